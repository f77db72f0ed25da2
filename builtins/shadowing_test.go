package builtins_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

func TestAProgramKeepsItsOwnMeaningOfEveryNameOfTheLibrary(t *testing.T) {
	for _, doc := range allDocs() {
		name := doc.Name
		isUsedHere := slices.Contains([]string{"list", "append", "+"}, name)
		defeatsCheck := slices.Contains([]string{"eval", "load", "read-source"}, name)
		if doc.Topic == "forms" || doc.Usage == name || isUsedHere || defeatsCheck {
			continue
		}
		own := func(source string) string { return strings.ReplaceAll(source, "NAME", name) }
		sources := fstest.MapFS{"own.lisp": {Data: []byte(own("(define (NAME a b) (list a b))"))}}
		options := []lispy.Option{lispy.WithSources(sources)}
		if doc.Topic == rappterbookTopic {
			options = append(options, lispy.WithRappterbookProfile())
		}
		in := lispy.New(options...)
		for _, source := range []string{
			"(define (use) (NAME 1 2)) (define (NAME a b) (list a b)) (use)",
			"(define use (let ((a 1)) (lambda () (NAME a 2)))) (define (NAME a b) (list a b)) (use)",
			"(define (use) (NAME 1 2)) (load \"own.lisp\") (use)",
			"(define (main a) (load \"own.lisp\") (NAME a 2)) (main 1)",
			"(define (main) (define (use) (NAME 1 2)) (define (NAME a b) (list a b)) (use)) (main)",
			"(defmacro NAME (a b) `'(,a ,b)) (NAME 1 2)",
			"((lambda (NAME) (NAME 1 2)) list)",
			"(define all '()) (dotimes (NAME 2) (set! all (append all (list (+ NAME 1))))) all",
		} {
			WantValue(t, in, own(source), nil, "(1 2)")
		}
		WantNoFindings(t, in, "own.lisp", own("(define (NAME a b) (list a b)) (NAME 1 2)"))
		if findings := Must(in.Check(t.Context(), "own.lisp", own("(define (NAME a b) (list a b)) (NAME 1)"))); len(findings) != 1 {
			t.Errorf("check found %v in a wrong call of the program's own %s", findings, name)
		}
		WantValue(t, in, own("(define (use) NAME) (use)"), lispy.Inputs{name: 7}, "7")
		WantValue(t, lispy.New(append(options, lispy.WithFunc(name, func(a, b int) string { return fmt.Sprint(a, b) }))...), own("(NAME 1 2)"), nil, `"1 2"`)
	}

}
