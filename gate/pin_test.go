package gate_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/lisplang"
	"github.com/lispy/lispy/gate/python"
	"github.com/lispy/lispy/internal/testing/evaltest"
)

// committed returns a repository that has some files, and links given as names and targets in turn.
func committed(t *testing.T, root fstest.MapFS, links ...string) string {
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" && links != nil {
		t.Skip("this takes git, and links")
	}
	dir := t.TempDir()
	check(t, os.CopyFS(dir, root))
	for i := 0; i < len(links); i += 2 {
		check(t, os.Symlink(links[i+1], filepath.Join(dir, links[i])))
	}
	for _, args := range []string{"init", "add .", "-c user.name=a -c user.email=a@example.org -c commit.gpgsign=false commit -m one"} {
		check(t, exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).Run())
	}
	return dir
}

func largeTarget() fstest.MapFS {
	pairs := []string{"main.lisp", `(load (concat "parts/1" ".lisp")) (car 5)`}
	for i := range 1100 {
		pairs = append(pairs, fmt.Sprintf("parts/%d.lisp", i), "1")
	}
	return files(pairs...)
}

func TestALargeTargetHasAShortChallenge(t *testing.T) {
	evaltest.SkipIfShort(t)
	t.Parallel()
	dir := committed(t, largeTarget())
	for name, checkout := range map[string]gate.Checkout{"in git": {Root: lispy.Dir(dir)}, "elsewhere": {Root: largeTarget()}} {
		g := must(gate.New(pin(checkout), gate.Policy{Source: "https://example.org/" + strings.Repeat("x", 100)}))
		challenge, copied := []byte(must(g.Challenge(t.Context(), "ada"))), largeTarget()
		if len(challenge) > 2000 {
			t.Errorf("%s, the challenge has %d characters", name, len(challenge))
		}
		maps.Copy(copied, files("stray.lisp", "", "parts/mine.lisp", ""))
		for _, own := range []gate.Checkout{checkout, {Root: copied}} {
			must(g.Submit(t.Context(), "ada", []byte(must(gate.Prove(t.Context(), challenge, own, lisplang.Language())).String())))
		}
		maps.Copy(copied, files("parts/7.lisp", "2", "parts/8.lisp", "2"))
		delete(copied, "parts/9.lisp")
		_, err := gate.Prove(t.Context(), challenge, gate.Checkout{Root: copied}, lisplang.Language())
		if wantRefusal(t, name, err, gate.WrongTarget); !strings.Contains(err.Error(), "parts/7.lisp and parts/8.lisp differ from the gate's copy, and it lacks 1 file") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestALinkPinsOnlyWhatGitTracks(t *testing.T) {
	dir := committed(t, files("main.py", "", "data/a.txt", ""), "copy", "data", "b.txt", "data/a.txt", "settings", ".env", "loop", ".")
	check(t, os.CopyFS(dir, files(".env", "TOKEN=none", "data/mine.txt", "")))
	target := must(gate.Pin(python.Runtime{}, gate.Checkout{Root: lispy.Dir(dir)}, gate.Invocation{Entry: "main.py"}))
	if got := strings.Join(target.Names(), " "); got != "b.txt copy/a.txt data/a.txt main.py" || target.Commit == "" {
		t.Errorf("it pinned %s, at commit %q", got, target.Commit)
	}
}

func TestRequirementsAboveTheRoot(t *testing.T) {
	dir := committed(t, files("app/main.py", "", "requirements.txt", "a>=1\nb @ https://me:secret@example.org/b.zip\n"))
	target := must(gate.Pin(python.Runtime{}, gate.Checkout{Root: lispy.Dir(filepath.Join(dir, "app"))}, gate.Invocation{Entry: "main.py"}))
	if got := fmt.Sprint(target.Requires, target.Folder); got != "[a>=1 b]app" {
		t.Errorf("got %s", got)
	}
}

func TestWarningsAboutThePin(t *testing.T) {
	const main = `(load (concat "lib/a" ".lisp")) (car 5)`
	withSamples := files("main.lisp", main, "lib/a.lisp", "", "lib/big.lisp", strings.Repeat("\n", 1<<20-1))
	for i := range 1000 {
		withSamples[fmt.Sprintf("samples/%d.lisp", i)] = &fstest.MapFile{}
	}
	for want, root := range map[string]gate.Checkout{
		"does not read exclude /samples}":                   {Root: withSamples},
		"every candidate needs them all  }":                 {Root: largeTarget()},
		"Lib and lib differ only in letter case":            {Root: files("main.lisp", main, "lib/a.lisp", "", "Lib/b.lisp", "")},
		"e\u0301.lisp and \u00e9.lisp differ":               {Root: files("main.lisp", main, "lib/a.lisp", "", "\u00e9.lisp", "", "e\u0301.lisp", "")},
		"name aux.lisp and Windows forbids the name b:c":    {Root: files("main.lisp", main, "lib/a.lisp", "", "aux.lisp", "", "b:c/d.lisp", "")},
		"lib/a.lisp is a link; rename or replace those fil": {Root: lispy.Dir(committed(t, files("main.lisp", main, "lib/b.lisp", ""), "lib/a.lisp", "b.lisp"))},
	} {
		g := must(gate.New(nil, gate.Policy{}))
		check(t, g.Retarget(t.Context(), pin(root), nil))
		if got := fmt.Sprint(must(g.Assess(t.Context())).Warnings); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
