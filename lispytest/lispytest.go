// Package lispytest runs LisPy's tests inside go test, with a bot's own host functions.
package lispytest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/show"
	"github.com/lispy/lispy/internal/tools/testrun"
)

// Run does what `lispy test` does for a file, a post, or each *_test.lisp below a folder. Every file is a
// subtest, and so is each test and claim in it. They may load what lies below that folder, or beside that
// file, unless the options grant other sources. It fails if it finds nothing to check.
func Run(t *testing.T, path string, options ...lispy.Option) {
	t.Helper()
	RunWith(t, path, nil, options...)
}

// RunWith is [Run] with inputs.
func RunWith(t *testing.T, path string, inputs lispy.Inputs, options ...lispy.Option) {
	t.Helper()
	root, names := filepath.Dir(path), []string{filepath.Base(path)}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		root = path
		names, err = files.Walk(lispy.Dir(root), testrun.IsTestFile)
	}
	if err != nil {
		t.Fatal(err)
	} else if len(names) == 0 {
		t.Fatalf("%s has no *_test.lisp", path)
	}
	config := testrun.Config{Options: append([]lispy.Option{lispy.WithSources(lispy.Dir(root))}, options...), Inputs: inputs, Locals: true}
	for _, name := range names {
		t.Run(name, func(t *testing.T) { runFile(t, config, root, name) })
	}
}

func runFile(t *testing.T, config testrun.Config, root, name string) {
	saved, err := os.ReadFile(filepath.Join(root, name))
	if err != nil {
		t.Fatal(err)
	}
	results, warnings, err := testrun.File(t.Context(), config, name, saved)
	if err != nil {
		t.Fatal(err)
	} else if len(results) == 0 {
		t.Fatalf("%s has no test and no claim", name)
	}
	for _, warning := range warnings {
		t.Log(warning)
	}
	for _, result := range results {
		result.File = filepath.Join(root, result.File)
		t.Run(result.Name, func(t *testing.T) {
			if !result.OK {
				t.Error("\n" + result.Describe(show.Style{}))
			} else if result.IsSkipped {
				t.Skip("the run never reached it")
			}
		})
	}
}
