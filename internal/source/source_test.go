package source_test

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/source"
	"github.com/lispy/lispy/lisp"
)

func loaderOf(texts map[string]string) source.Loader {
	root := files.Memory{}
	for name, text := range texts {
		root[name] = []byte(text)
	}
	return source.Loader{Root: root, Limits: eval.Limits{SourceBytes: 100, ReaderDepth: 10}, Meter: lisp.Unmetered{}}
}

func TestASourceBecomesOneFormHoweverItWasSaved(t *testing.T) {
	loader := loaderOf(nil)
	loader.Posts = func(post string) (string, error) { return strings.TrimPrefix(post, "prose"), nil }
	for name, data := range map[string]string{
		"plain.lisp":   "a\nb",
		"windows.lisp": "\ufeffa\r\nb",
		"utf16.lisp":   "\xff\xfea\x00\n\x00b\x00",
		"post.md":      "prosea\nb",
	} {
		file, err := loader.Read(name, []byte(data))
		if err != nil || file.Text != "a\nb" || file.Form.String() != "(begin a b)" {
			t.Errorf("%s: got %+v, %v", name, file, err)
		}
	}
}

func TestABadSourceIsRefusedWithItsCategory(t *testing.T) {
	loader := loaderOf(nil)
	for data, want := range map[string]lisp.Category{
		"a\xff": lisp.Syntax, "(a": lisp.Syntax, strings.Repeat("a", 101): lisp.ResourceLimit,
		strings.Repeat("(", 11) + strings.Repeat(")", 11): lisp.ResourceLimit,
	} {
		_, err := loader.Read("a.lisp", []byte(data))
		if bad, ok := errors.AsType[*lisp.Error](err); !ok || bad.Category != want {
			t.Errorf("%q: got %v, want category %v", data, err, want)
		}
	}
}

func TestOpenKeepsTheLimitAndReportsWhatItLookedFor(t *testing.T) {
	full := strings.Repeat("a", 100)
	loader := loaderOf(map[string]string{"full.lisp": full, "over.lisp": full + "a"})
	if _, err := loader.Open("over.lisp"); !errors.As(err, new(*lisp.LimitError)) {
		t.Errorf("a file over the limit gave %v", err)
	}
	var seen []files.Access
	loader.Observe = func(access files.Access) { seen = append(seen, access) }
	if _, err := loader.Open("full.lisp"); err != nil {
		t.Errorf("a file at the limit gave %v", err)
	}
	if _, err := loader.Open("gone.lisp"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	want := []files.Access{
		{Name: "full.lisp", Content: files.FingerprintOf([]byte(full))}, {Name: "gone.lisp", Missing: true},
	}
	if !slices.Equal(seen, want) {
		t.Errorf("observed %v, want %v", seen, want)
	}
}

func TestAPathIsLookedForBelowTheRootAndThenBesideTheFile(t *testing.T) {
	loader := loaderOf(map[string]string{"both.lisp": "", "lib/both.lisp": "", "lib/near.lisp": ""})
	for name, want := range map[string]string{
		"both.lisp": "both.lisp", "near.lisp": "lib/near.lisp", "../both.lisp": "both.lisp", "gone.lisp": "gone.lisp",
	} {
		if got, err := loader.Resolve(name, "lib/main.lisp"); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
	for _, name := range []string{"../../both.lisp", "/near.lisp"} {
		if got, err := loader.Resolve(name, "lib/main.lisp"); !errors.Is(err, files.ErrOutside) {
			t.Errorf("%s: got %q, %v; want a refusal", name, got, err)
		}
	}
}

func TestAProgramIsTheFilesItNamesUnlessItComputesAName(t *testing.T) {
	const named, all = "a.lisp b.lisp main.lisp", "a.lisp b.lisp main.lisp spare.lisp"
	for main, want := range map[string]string{
		`(+ 1 2)`: "main.lisp", `(load "gone.lisp")`: "main.lisp",
		`(load "a.lisp")`: named, `(require "b.lisp")`: named,
		`(load name)`: all, `(require (pick))`: all, `(map load names)`: all,
	} {
		loader := loaderOf(map[string]string{
			"main.lisp": main, "a.lisp": `(load "b.lisp")`, "b.lisp": `(load "a.lisp")`,
			"spare.lisp": "", "notes.txt": "",
		})
		if got, err := loader.List("main.lisp"); strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: got %v, %v; want %s", main, got, err, want)
		}
	}
}
