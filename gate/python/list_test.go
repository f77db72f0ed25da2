package python_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate/python"
)

func TestList(t *testing.T) {
	root := folder(
		".gitignore", "# built\r\n*.log\r\n!keep.log\n/top.txt\nbuild/\n!build/saved.py\ndocs/**/*.html\nout/**\nv[0-9].txt\nw[!a].txt\n\\#odd\nspace\\ \nun[closed\nrun?.py  \n",
		"pkg/.gitignore", "!debug.log\n/local.py\n",
		".git/info/exclude", "mine.txt\n",
	)
	kept := strings.Fields(`.gitignore pkg/.gitignore run1.py data/table.csv .settings keep.log pkg/debug.log pkg/top.txt
		pkg/build local.py pkg/sub/local.py docs/a.md vx.txt wa.txt env/__init__.py`)
	left := append(strings.Fields(`a.log pkg/b.log top.txt build/saved.py lib/build/x.py docs/a.html docs/a/b/c.html out/a/b v1.txt wb.txt
		#odd run2.py pkg/local.py mine.txt .git/HEAD sub/.git __pycache__/a.pyc pkg/old.pyc .mypy_cache/x .venv/x.py
		tools/pyvenv.cfg tools/lib/x.py conda/conda-meta/history conda/x.py cache/CACHEDIR.TAG`), "space ")
	for _, name := range slices.Concat(kept, left) {
		if root[name] == nil {
			root[name] = folder(name, "")[name]
		}
	}
	slices.Sort(kept)
	got, err := python.Runtime{}.List(root, "run1.py")
	if err != nil || !slices.Equal(got, kept) {
		t.Errorf("got %q, %v\nwant %q", got, err, kept)
	}
	got, err = python.Runtime{}.List(root, ".")
	if err != nil || len(got) != len(kept)-1 || slices.Contains(got, "run1.py") {
		t.Errorf("with no entry, got %q, %v", got, err)
	}
}

func TestListIgnoresWhatGitDoes(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	t.Parallel()
	top, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	git := func(dir string, args ...string) string {
		command := exec.Command("git", append([]string{"-c", "core.excludesFile=", "-c", "core.ignoreCase=false"}, args...)...)
		command.Dir = dir
		out, err := command.Output()
		check(t, err)
		return string(out)
	}
	git(top, "init")
	root := filepath.Join(top, "src", "app")
	for _, dir := range []string{"", "a/", "a/b/", "a/a/b/", "c/"} {
		check(t, os.CopyFS(root, folder(dir+".env", "", dir+"x.log", "", dir+"-", "", dir+"b.py", "", dir+"B1", "")))
	}
	pieces := strings.Fields(`a b c * ** *** ? .env *.log [!-a] [a-c]* [[:upper:]]? b.* a/b **/b a/** a/**/b \- src/app/a */app/c`)
	for range 120 {
		var rules []string
		for _, dir := range []string{".git/info", "", "src", "src/app", "src/app/a"} {
			lines := ""
			for range random.IntN(3) {
				lines += []string{"", "", "!", "/"}[random.IntN(4)] + pieces[random.IntN(len(pieces))] + []string{"\n", "\r\n", "/\n", " \n"}[random.IntN(4)]
			}
			name := map[bool]string{true: "exclude", false: ".gitignore"}[dir == ".git/info"]
			check(t, os.WriteFile(filepath.Join(top, dir, name), []byte(lines), 0o600))
			rules = append(rules, dir+": "+lines)
		}
		// Where git ignores the root itself it lists nothing, and a gate goes on by the other rules.
		if exec.Command("git", "-C", top, "check-ignore", "-q", "src/app").Run() == nil {
			continue
		}
		want := strings.Fields(git(root, "ls-files", "--others", "--exclude-standard"))
		if got, err := (python.Runtime{}).List(lispy.Dir(root), "."); err != nil || !slices.Equal(got, want) {
			t.Fatalf("with %q\ngot %q, %v\nwant %q", rules, got, err, want)
		}
	}
	check(t, os.CopyFS(top, folder("build/.gitignore", ".env\nout/\n", "build/out/main.py", "", "build/out/.env", "")))
	check(t, errors.Join(os.Remove(filepath.Join(top, ".gitignore")), os.Remove(filepath.Join(top, ".git/info/exclude"))))
	if got, err := (python.Runtime{}).List(lispy.Dir(filepath.Join(top, "build/out")), "."); err != nil || !slices.Equal(got, []string{"main.py"}) {
		t.Errorf("in an ignored root, got %q, %v", got, err)
	}
}
