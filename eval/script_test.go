package eval_test

import (
	"testing"

	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lispytest"
)

func TestScripts(t *testing.T) { lispytest.Run(t, Path("testdata/scripts"), Grants()...) }

// A script can neither hold text that does not read, nor catch a limit, nor see which setting an error is about.
func TestFailuresThatNoScriptCanClaim(t *testing.T) {
	for category, cases := range map[lisp.Category]map[string]string{
		lisp.Syntax: {
			"(println “hello”)": "typographic quote",
			"(list 1 2]":        "expected ) to close the ( opened at 1:1, found ]",
			"(list 1))":         "closes nothing; there is one too many",
			`(println "open)`:   "the string opened at 1:10 is never closed",
			"(define (f x)\n  (let ((y 1))\n    (+ x y)\n  (println x))": "by the indentation, the ( at 2:3 lacks its ) at the end of line 3",
			"(define (f x)\n  (let ((y 1))\n    (f y))\n    (f x)))":     "line 3 has one too many, which closes the ( at 2:3 early",
		},
		lisp.ResourceLimit: {
			"(define (forever) (+ 1 (forever))) (try (eval '(forever)) (catch c 'caught) (finally (car 'never)))": "[limit: call depth]",
		},
		lisp.Capability: {
			`(rb-state "../answer.lisp")`:       "[setting: folders]",
			`(read-source "../outside.lisp")`:   "[setting: folders]",
			`(read-source "state/agents.json")`: "[grant: trusted]",
		},
		lisp.Evaluation: {"(total-posts)": "[setting: rappterbook]"},
	} {
		for source, part := range cases {
			_, err := Run(t, Granted(), source, nil)
			WantFailure(t, err, category, part)
		}
	}
}
