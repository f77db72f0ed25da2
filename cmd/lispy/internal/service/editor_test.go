package service_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lispy/lispy/cmd/lispy/internal/document"
	"github.com/lispy/lispy/cmd/lispy/internal/service"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

// opened returns a text in an editor, and the place of the ‸ in it.
func opened(path, text string) (*service.Editor, *document.Document, int) {
	e := Must(new(service.Service).OpenEditor(service.Terms{}))
	e.Put(path, strings.Replace(text, "‸", "", 1))
	return e, e.Document(path), strings.Index(text, "‸")
}

func diagnosticsOf(t *testing.T, e *service.Editor, d *document.Document) string {
	var shown []string
	for _, found := range e.Diagnose(t.Context(), d) {
		cause, _, _ := strings.Cut(found.Message, ";")
		shown = append(shown, fmt.Sprintf("%d:%d-%d %s", found.Start.Line, found.Start.Unit, found.End.Unit, cause))
	}
	return strings.Join(shown, "\n")
}

func TestDiagnosticsOfHalfWrittenCode(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff(f \"😀\" x)\r\n(define (f a b) y)":         "0:9-10 unbound variable: x\n1:16-17 unbound variable: y",
		"(define (f x) (if ; so\n(define (g) (f) zz)":     "0:14-22 the ( opened at 1:15 is never closed\n1:12-15 f: expected 1 argument, got 0\n1:16-18 unbound variable: zz",
		"(define s \"open)\n(println s \"x\" zz)":         "0:10-16 the string opened at 1:11 is never closed\n1:15-17 unbound variable: zz",
		"(define (f) “x”)\n(f zz))":                       "0:12-15 “ is a typographic quote\n1:6-7 this ) closes nothing\n1:3-5 unbound variable: zz",
		"(defmacro m (x) 1e999)\n(m (anything at all)) '": "0:16-21 the number 1e999 is too large for a float\n1:22-23 ' needs a form after it",
	} {
		if e, d, _ := opened(filepath.Join(t.TempDir(), "a.lisp"), text); diagnosticsOf(t, e, d) != want {
			t.Errorf("%q: got\n%s\nwant\n%s", text, diagnosticsOf(t, e, d), want)
		}
	}
	if e, d, _ := opened(filepath.Join(t.TempDir(), "a.md"), "Prose (\n> ```lisp\n> (car zz)\n> ```"); diagnosticsOf(t, e, d) != "2:7-9 unbound variable: zz" {
		t.Errorf("a post gave %s", diagnosticsOf(t, e, d))
	}
}

func TestAFileIsReadAsPartOfItsProgram(t *testing.T) {
	dir := t.TempDir()
	Must(0, os.WriteFile(filepath.Join(dir, "main.lisp"), []byte(`(define rate 1) (require "lib.lisp") (require "other.lisp")`), 0o600))
	Must(0, os.WriteFile(filepath.Join(dir, "lib.lisp"), nil, 0o600))
	e, d, at := opened(filepath.Join(dir, "lib.lisp"), "(unsaved ‸rate)")
	e.Put(filepath.Join(dir, "other.lisp"), "(define (unsaved n) n)")
	if b, isFound := e.Binding(d, d.At(at)); diagnosticsOf(t, e, d) != "" || !isFound || filepath.Base(b.Document.Path) != "main.lisp" {
		t.Errorf("got %q and %+v", diagnosticsOf(t, e, d), b)
	}
}

func TestANameLeadsToItsBinding(t *testing.T) {
	// The name at ‸ is bound by the one after §.
	for _, text := range []string{
		"(define §x 1) (let ((x ‸x)) x)", "(define x 1) (let* ((§x 2) (y x‸)) y)", "(define (f x #!optional (§y 1)) (lambda (z) ‸y",
		"(let §loop ((i 0)) (‸loop i))", "(define (f) (‸g) (define (§g) 1))", "(match v ((dict \"k\" (§a . b)) ‸a))",
		"(do ((§i 0 (+ ‸i 1))) (#t))", "(try 1 (catch §c 'x ‸c))", "(define-record-type p (mk x) p? (x §p-x)) (‸p-x 1)", "(let-values (((a §b) (f))) ‸b)",
	} {
		e, d, at := opened("a.lisp", strings.Replace(text, "§", "", 1))
		if b, isFound := e.Binding(d, d.At(at)); !isFound || b.Name.Start != strings.Index(strings.Replace(text, "‸", "", 1), "§") {
			t.Errorf("%s: got %+v", text, b.Name)
		}
	}
}

func FuzzEditor(f *testing.F) {
	f.Add("(define (f a . b) \"doc\" (let loop ((x 'y)) (load \"b", 30, false)
	f.Add("```lisp\n(defun g #;x\n) ]\"\n(match", 12, true)
	f.Fuzz(func(t *testing.T, text string, unit int, isPost bool) {
		e, d, _ := opened(map[bool]string{false: "/none/a.lisp", true: "/none/a.md"}[isPost], strings.ToValidUTF8(text, "?"))
		for _, found := range e.Diagnose(t.Context(), d) {
			if d.Offset(found.Start) > d.Offset(found.End) {
				t.Errorf("%+v ends before it starts", found)
			}
		}
		at := d.Offset(document.Position{Line: unit % 3, Unit: unit})
		if _, start := e.Complete(d, at); start > at || d.Offset(d.Position(at)) != at {
			t.Errorf("the cursor at %d moved", at)
		}
		e.Describe(d, d.At(at))
		d.CallAt(at)
	})
}

func BenchmarkDiagnostics(b *testing.B) {
	var lines strings.Builder
	for i := range 400 {
		fmt.Fprintf(&lines, "(define (tally-%d ballots quorum)\n  (let ((votes (filter (lambda (b) (get b \"valid\" #f)) ballots)))\n"+
			"    (when (null? votes) (println \"none\" %[1]d))\n    (cond ((< (length votes) quorum) 'short)\n          (else (tally-%d (cdr votes) quorum)))))\n", i, i/2)
	}
	for name, text := range map[string]string{"whole": lines.String(), "half-written": strings.Replace(lines.String(), "quorum)))))", "quorum", 1)} {
		b.Run(name, func(b *testing.B) {
			e, _, _ := opened("/none/a.lisp", "")
			for b.Loop() {
				if e.Put("/none/a.lisp", text); len(e.Diagnose(b.Context(), e.Document("/none/a.lisp"))) > 1 {
					b.Fatal("false alarms")
				}
			}
		})
	}
}

func TestPlacesOnOneLongLine(t *testing.T) {
	line := strings.Repeat(`"é😀" `, 1000)
	e, d, at := opened(filepath.Join(t.TempDir(), "a.lisp"), "1\n"+line+"‸lenght "+line+")")
	if got, want := diagnosticsOf(t, e, d), "1:12007-12008 this ) closes nothing\n1:6000-6006 unbound variable: lenght"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if p := d.Position(at); p != (document.Position{Line: 1, Unit: 6000}) || d.Offset(p) != at || d.Offset(document.Position{Unit: 9}) != 1 {
		t.Errorf("the offset %d is at %v, which is the offset %d", at, p, d.Offset(p))
	}
}

// BenchmarkOneLongLine compares the same code on many lines and on one.
func BenchmarkOneLongLine(b *testing.B) {
	for name, separator := range map[string]string{"lines": "\n", "one line": " "} {
		var text strings.Builder
		for i := range 10_000 {
			fmt.Fprintf(&text, `(define (f%d x) (list "é" y))%s`, i, separator)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				e, d, _ := opened("/none/a.lisp", text.String()+"(")
				e.Diagnose(b.Context(), d)
				for _, definition := range d.Definitions(d.Root) {
					d.RangeOf(definition.Form)
				}
			}
		})
	}
}
