package lispytest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lispytest"
)

func folder(t *testing.T, sources map[string]string) string {
	dir, contents := t.TempDir(), fstest.MapFS{}
	for name, source := range sources {
		contents[name] = &fstest.MapFile{Data: []byte(source)}
	}
	Must(0, os.CopyFS(dir, contents))
	return dir
}

func TestEachTestFileRunsWithTheHostsFunctionsAndInputs(t *testing.T) {
	dir := folder(t, map[string]string{
		"a_test.lisp":      `(load "lib.lisp") (deftest loads (report from-lib))`,
		"deep/b_test.lisp": `(deftest reads (report given))`,
		"lib.lisp":         `(define from-lib "loaded")`,
		"other.lisp":       `(report "no test file")`,
	})
	var reports []string
	report := lispy.WithFunc("report", func(what string) { reports = append(reports, what) })
	lispytest.RunWith(t, dir, lispy.Inputs{"given": "input"}, report)
	lispytest.Run(t, filepath.Join(dir, "a_test.lisp"), report)
	if want := []string{"loaded", "input", "loaded"}; !slices.Equal(reports, want) {
		t.Errorf("got %q, want %q", reports, want)
	}
}

// A failing subtest fails its parent, so each case runs in another process of this test.
func TestGoTestFailsIfATestDoesOrNothingIsChecked(t *testing.T) {
	const variable = "LISPYTEST_FOLDER"
	if dir := os.Getenv(variable); dir != "" {
		lispytest.Run(t, dir)
		return
	}
	for want, sources := range map[string]map[string]string{
		"a_test.lisp:1: sum: assert-equal":     {"a_test.lisp": "(deftest sum (assert-equal 3 (+ 1 1)))"},
		"a_test.lisp has no test and no claim": {"a_test.lisp": "(+ 1 1)"},
		"has no *_test.lisp":                   {"a.lisp": "(deftest sum)"},
	} {
		command := exec.CommandContext(t.Context(), Must(os.Executable()), "-test.run=^"+t.Name()+"$")
		command.Env = append(os.Environ(), variable+"="+folder(t, sources))
		if out, err := command.CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("got %v, want a failure that says %q:\n%s", err, want, out)
		}
	}
}
