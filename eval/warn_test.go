package eval_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/evaltest"
)

func TestARunAndCheckGiveTheSameWarning(t *testing.T) {
	for source, want := range map[string]string{
		"(reduce + '() (range 3))":            "1:1: warning: reduce: the list to fold is empty",
		"(reduce append (list) '((1)))":       "1:1: warning: reduce:",
		`(dotimes 2 (eval "(* 6 7)"))`:        "1:12: warning: eval: a string evaluates to itself",
		`(regex-match-all "(\w)=" "a=")`:      "1:1: warning: regex-match-all gives whole matches",
		"(foldl cons '() '(1 2))":             "1:1: warning: fold calls (f total item)",
		`(define (f) (get "a" (dict))) (f)`:   "1:13: warning: get: a string has no keys",
		"(define (f a &rest r) r)":            "1:1: warning: &rest is a parameter like any other",
		"(define x (log 10))":                 "1:11: warning: log prints",
		"(define (f p) (* 2 (log p))) (f 10)": "1:20: warning: log prints",

		`(define xs '()) (reduce + xs '(1)) (reduce + '() 0) (eval "plain") (regex-match-all "(?:a)\(b[(]" "")`: "",
		`(fold-right cons '() '(1)) (log 1) (list (log "day" 1)) (defun f (a &rest r) r) (get (dict) "a")`:      "",
	} {
		in := lispy.New()
		program := Must(in.Compile("test.lisp", source))
		first, _ := program.Run(t.Context(), nil)
		again, _ := program.Run(t.Context(), nil)
		for _, found := range [][]lispy.Finding{first.Warnings, again.Warnings, Must(in.Check(t.Context(), "test.lisp", source))} {
			if len(found) != min(len(want), 1) || !strings.Contains(fmt.Sprint(found), want) {
				t.Errorf("%s: got %v, want %q", source, found, want)
			}
		}
	}
	const forums = `(list (eval "(* 6 7)") (regex-match-all "(\w)=" "a=") (+ 1 (log 1)))`
	if result := WantValue(t, lispy.New(lispy.WithRappterbookProfile()), forums, nil, `(42 ("a") 1.0)`); result.Warnings != nil {
		t.Errorf("the forum's profile gave %v", result.Warnings)
	}
}
