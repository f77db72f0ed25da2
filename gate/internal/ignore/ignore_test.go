package ignore_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lispy/lispy/gate/internal/ignore"
	"github.com/lispy/lispy/internal/files"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

// wantIgnored takes a name that ends in a slash for a folder.
func wantIgnored(t *testing.T, rules *ignore.Rules, wanted map[string]bool) {
	t.Helper()
	for name, want := range wanted {
		if got := rules.Match(strings.CutSuffix(name, "/")); got != want {
			t.Errorf("%q: ignored is %t, want %t", name, got, want)
		}
	}
}

func TestPatternsReadLikeAGitignoreAtTheRoot(t *testing.T) {
	wantIgnored(t, Must(ignore.Patterns([]string{"*.log", "!keep.log", "build/", "./notes"})), map[string]bool{
		"a.log": true, "deep/a.log": true, "keep.log": false,
		"build/": true, "build/a": true, "build": false,
		"notes": true, "deep/notes": false,
	})
}

func TestAPatternThatCannotBeUsedIsNamed(t *testing.T) {
	const bad = "[[:nothing:]]"
	if _, err := ignore.Patterns([]string{"fine", bad}); err == nil || !strings.Contains(err.Error(), bad) {
		t.Errorf("got %v, want an error that names %s", err, bad)
	}
}

func TestALiteralMatchesItsOwnNameAndNoOther(t *testing.T) {
	names := []string{"a", "ab", "a*", "a?", "[a]", "!a", "#a", `\a`, "a b", "a ", "deep/a"}
	for _, name := range names {
		rules := Must(ignore.Patterns([]string{ignore.Literal(name)}))
		for _, other := range names {
			if got := rules.Match(other, false); got != (other == name) {
				t.Errorf("the pattern for %q gives %t for %q", name, got, other)
			}
		}
	}
}

func TestARepositorysRulesReachARootThatTheyIgnore(t *testing.T) {
	top := t.TempDir()
	Must(0, os.CopyFS(top, fstest.MapFS{
		".git/objects/none":  {},
		".git/info/exclude":  {Data: []byte("*.mine\n")},
		".gitignore":         {Data: []byte("app/\n*.log\n/top.txt\n")},
		"app/lib/.gitignore": {Data: []byte("*.tmp\n!keep.log\n")},
	}))
	root := files.Dir(filepath.Join(top, "app"))
	rules := ignore.Above(root)
	rules.Enter(root, ".") // which has no .gitignore
	rules.Enter(root, "lib")
	wantIgnored(t, rules, map[string]bool{
		"main.py": false, "top.txt": false, "a.mine": true, "a.log": true,
		"lib/a.tmp": true, "a.tmp": false, "lib/keep.log": false,
	})
}

func TestClutterIsWhatFileManagersAndPythonLeave(t *testing.T) {
	for name, want := range map[string]bool{
		".DS_Store": true, "Thumbs.db": true, "._a.py": true, "a.pyc": true,
		"a.py": false, "_a.py": false, ".env": false,
	} {
		if got := ignore.IsClutter(name); got != want {
			t.Errorf("%s: got %t, want %t", name, got, want)
		}
	}
}
