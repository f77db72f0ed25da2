package builtins_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/internal/tools/testrun"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/reader"
)

var update = flag.Bool("update", false, "rewrite docs/library.md")

const rappterbookTopic = "the rappterbook profile"

// allDocs describes the default profile, and then what the forum's adds or changes.
func allDocs() []lispy.Doc {
	return append(LibraryDocs(), slices.DeleteFunc(LibraryDocs(lispy.WithRappterbookProfile()), func(d lispy.Doc) bool { return d.Topic != rappterbookTopic })...)
}

func TestEveryExampleRuns(t *testing.T) {
	scratch := t.TempDir()
	if err := os.CopyFS(scratch, os.DirFS(Path("testdata/library"))); err != nil {
		t.Fatal(err)
	}
	for _, doc := range allDocs() {
		options := []lispy.Option{lispy.WithTrusted(scratch)}
		if doc.Topic == rappterbookTopic {
			options = append(options, lispy.WithRappterbookProfile())
		}
		source, want, hasExample := strings.Cut(doc.Example, " => ")
		if isConstant := doc.Usage == doc.Name; doc.Text == "" || !hasExample && !isConstant {
			t.Errorf("%s lacks a doc or an example", doc.Name)
		} else if hasExample {
			WantValue(t, Granted(options...), source, nil, want)
		}
	}
}

func TestReferenceIsCurrent(t *testing.T) {
	path := Path("docs/library.md")
	page := "# Library\n\nLook a name up here, with `(help name)`, or with the command:\n\n" +
		"```console\n$ lispy doc cons\n(cons head tail)\n  A pair; a list if tail is one.\n  Example: (cons 1 '(2)) => (1 2)\n```\n\n" +
		"Names in **bold** are in the core profile too.\n" +
		"A parameter in square brackets is optional, and one with `...` takes any number.\n\n" +
		"This page is made from the declarations: `go test -run TestReferenceIsCurrent ./builtins -update`.\n"
	docs, topic := allDocs(), ""
	cell := strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`, "`", "\\`", `\`, `\\`, "_", `\_`)
	code := func(s string) string {
		if s == "" {
			return ""
		}
		return "`` " + strings.ReplaceAll(s, "|", `\|`) + " ``"
	}
	for i, doc := range docs {
		if i > 0 && slices.Contains(doc.Also, docs[i-1].Name) {
			continue
		}
		if doc.Topic != topic {
			topic = doc.Topic
			page += "\n## " + strings.ToUpper(topic[:1]) + topic[1:] + "\n\n| Names | Usage | Meaning | Example |\n|---|---|---|---|\n"
		}
		var names []string
		for _, spelling := range docs[i : i+1+len(doc.Also)] {
			if name := cell.Replace(spelling.Name); spelling.Core {
				names = append(names, "**"+name+"**")
			} else {
				names = append(names, name)
			}
		}
		page += fmt.Sprintf("| %s | %s | %s | %s |\n", strings.Join(names, ", "), code(doc.Usage), cell.Replace(doc.Text), code(doc.Example))
	}
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if saved, _ := os.ReadFile(path); strings.ReplaceAll(string(saved), "\r\n", "\n") != page {
		t.Errorf("%s is stale; run go test -run TestReferenceIsCurrent ./builtins -update", path)
	}
}

func TestCoreProfileSaysWhatItLacks(t *testing.T) {
	core := lispy.New(lispy.WithCoreProfile())
	sources := []string{"`(1)", "(let loop () 1)", "(cond (1))", "(< 1 2 3)", "(round 1.5 1)", "(println 1 2)", "(dict-set (make-dict) 1 2 3 4)"}
	for _, doc := range LibraryDocs() {
		if !doc.Core && doc.Name != "quasiquote" {
			sources = append(sources, "("+doc.Name+")")
		}
	}
	for _, source := range sources {
		if _, err := Run(t, core, source, nil); err == nil || !strings.Contains(err.Error(), "core profile") {
			t.Errorf("%s: got %v, want an error about the core profile", source, err)
		}
	}
	WantValue(t, core, `(define (sum xs) 7) (list (sum 1) "\r" '#\a)`, nil, `(7 "\\r" #\a)`)
}

// Every example, with any one part removed or replaced, gives a value or an error of its own.
func TestMalformedFormsNeverPanic(t *testing.T) {
	SkipIfShort(t)
	in := Granted(lispy.WithLimits(lispy.Limits{Steps: 100_000}))
	junk := Must(reader.Read(&lisp.Source{Text: `() -1 x (x . y) ((x)) ,@x`}, reader.Options{MaxDepth: 9}))
	for _, doc := range LibraryDocs() {
		source, _, _ := strings.Cut(doc.Example, " => ")
		if strings.Contains(source, "(0 . ") || len(doc.Also) > 0 && doc.Name > slices.Min(doc.Also) {
			continue // another spelling, or one of the many accessors
		}
		for _, form := range Must(reader.Read(&lisp.Source{Text: source}, reader.Options{MaxDepth: 99})) {
			for _, broken := range mutations(form, junk) {
				_, err := Run(t, in, broken.String(), nil)
				if _, isCondition := errors.AsType[*lispy.Condition](err); err != nil && (!isCondition || strings.Contains(err.Error(), "internal error")) {
					t.Errorf("%v: %v", broken, err)
				}
			}
		}
	}
}

func mutations(form lisp.Value, junk []lisp.Value) (all []lisp.Value) {
	if !form.IsPair() {
		return nil
	}
	all = append(all, form.Cdr(), lisp.Cons(form.Car(), lisp.Int(1)))
	for _, car := range append(mutations(form.Car(), junk), junk...) {
		all = append(all, lisp.Cons(car, form.Cdr()))
	}
	for _, cdr := range mutations(form.Cdr(), junk) {
		all = append(all, lisp.Cons(form.Car(), cdr))
	}
	return all
}

func TestCheckIsSilentOnOurOwnPrograms(t *testing.T) {
	var paths []string
	for _, pattern := range []string{"stdlib/*/*.lisp", "examples/*/*.lisp", "bench/programs/*.lisp"} {
		paths = append(paths, Must(filepath.Glob(Path(pattern)))...)
	}
	if len(paths) < 10 {
		t.Fatalf("found only %v", paths)
	}
	for _, path := range paths {
		options := []lispy.Option{lispy.WithSources(lispy.Dir(filepath.Dir(path)))}
		if host, err := os.ReadFile(filepath.Join(filepath.Dir(path), "host.json")); err == nil {
			options = append(options, lispy.WithManifest(Must(lispy.ParseManifest(host))))
		}
		if strings.HasSuffix(path, "_test.lisp") {
			options = append(options, testrun.Names()...)
		}
		in := lispy.New(options...)
		WantNoFindings(t, in, filepath.Base(path), string(Must(os.ReadFile(path))))
	}
}
