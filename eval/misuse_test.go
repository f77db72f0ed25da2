package eval_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

func TestTheCoreProfileKeepsTheReferencesResultAndWarns(t *testing.T) {
	for source, want := range map[string][2]string{
		"(reduce + '() (range 3))":               {"(0 1 2)", "1:1: warning: reduce: the list to fold is empty"},
		"(reduce append (list) '((1)))":          {"((1))", "1:1: warning: reduce:"},
		`(define (f) (get "a" (make-dict))) (f)`: {"()", `1:13: warning: get: "a" has no keys`},
		"(define (f a &rest r) r) (f 1 2 3)":     {"3", "1:1: warning: &rest is a parameter like any other"},
		"(list (log 10))":                        {"(())", "1:7: warning: log prints"},

		`(define xs '()) (log 1) (list (log "day" 1)) (get (make-dict) "a") (reduce + xs '(1))`: {"(1)", ""},
	} {
		in := lispy.New(lispy.WithCoreProfile())
		program := Must(in.Compile("test.lisp", source))
		first, again := Must(program.Run(t.Context(), nil)), Must(program.Run(t.Context(), nil))
		if got := first.Value.String(); got != want[0] {
			t.Errorf("%s: got %s, want %s", source, got, want[0])
		}
		for _, found := range [][]lispy.Finding{first.Warnings, again.Warnings, Must(in.Check(t.Context(), "test.lisp", source))} {
			if len(found) != min(len(want[1]), 1) || !strings.Contains(fmt.Sprint(found), want[1]) {
				t.Errorf("%s: got %v, want %q", source, found, want[1])
			}
		}
	}
}

func TestAMisuseFailsARunAndACheckAlike(t *testing.T) {
	for source, want := range map[string]string{
		`(dotimes 2 (eval "(* 6 7)"))`:        "1:12: eval: expected a form, got a string of code; write (eval (read-string text))",
		`(regex-match-all "(\w)=" "a=")`:      "1:1: regex-match-all: the pattern has a group; use regex-groups-all",
		`(define (f) (get "a" (dict))) (f)`:   `1:13: get: "a" has no keys; the arguments look swapped`,
		`(get 0 '(a b))`:                      "1:1: get: 0 has no keys",
		"(define (f a &key b) b)":             "1:1: f: &key is not supported",
		"(lambda (&rest a b) b)":              "1:1: lambda: &rest must come just before the last parameter",
		"(define x (log 10))":                 "1:11: log prints, and gives nil; the logarithm is ln",
		"(list (if #t (log 8 2) 0))":          "1:14: log prints",
		"(define (f p) (* 2 (log p))) (f 10)": "1:20: log prints",
	} {
		in := lispy.New()
		result, err := Must(in.Compile("test.lisp", source)).Run(t.Context(), nil)
		if err == nil || !strings.Contains(err.Error(), want) || result.Output != "" {
			t.Errorf("%s: got %v and the output %q, want %q", source, err, result.Output, want)
		}
		if found := Must(in.Check(t.Context(), "test.lisp", source)); len(found) != 1 || !strings.Contains(fmt.Sprint(found), want) {
			t.Errorf("%s: check found %v, want %q", source, found, want)
		}
	}
}

func TestTheForumsProfileKeepsItsOwnMeanings(t *testing.T) {
	in := lispy.New(lispy.WithRappterbookProfile())
	WantValue(t, in, `(list (eval "(* 6 7)") (regex-match-all "(\w)=" "a=") (+ 1 (log 1)))`, nil, `(42 ("a") 1.0)`)
	WantValue(t, in, `(define (f a &rest r) r) (list (f 1 2) (fold cons '() '(1 2)) (reduce (lambda (a x) (cons x a)) '() '(1 2)))`, nil, `((2) (2 1) (2 1))`)
}
