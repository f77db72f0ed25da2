package eval_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/lisplang"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

func TestCheckFindsMistakes(t *testing.T) {
	for source, want := range map[string]string{
		"(define (f) (car 1)":                                      "1:1: the ( opened at 1:1 is never closed",
		"(define (f) (if))":                                        "1:13: if: expected (if test then [else])",
		"(define (f) (when))":                                      "1:13: when: expected at least 1 argument",
		"(define (f xs) (lenght xs))":                              "1:17: unbound variable: lenght; did you mean length?",
		"(define (f) (set! nowhere 1))":                            "1:19: unbound variable: nowhere",
		"(define (f) (let ((a 1) (b a)) b))":                       "1:28: unbound variable: a; the values of a let",
		"(define (f) (mapcar car '()))":                            "1:14: unbound variable: mapcar; here that is spelt map",
		"(define (f) (g 1)) (define (g a b) a)":                    "1:13: g: expected 2 arguments, got 1",
		"(let loop ((i 0)) (loop))":                                "1:19: loop: expected 1 argument, got 0",
		"(define (f) (partial))":                                   "1:13: partial: expected at least 1 argument",
		"(define (f xs) (take 2 xs))":                              "1:16: take: expected a list for argument 1 (xs), got 2; the arguments look swapped",
		"(define (f xs) (sort > xs))":                              "1:16: sort: expected a list for argument 1 (xs), got #<procedure >>; the arguments look swapped",
		"(define (f n) (+ n nil))":                                 "1:15: +: expected a number for argument 2 (n), got nil",
		`(define (f d) (dict-set! d "k" 1))`:                       "1:15: dict-set! rebinds only the parameter d",
		`(define (f d) (dict-set! d "k" 1) d)`:                     "1:15: warning: dict-set! rebinds",
		`(define (f d) (dict-set! d "k" 1)) (f (dict)) (f (dict))`: "1:15: dict-set! rebinds",
		`(define (f d) (dict-set! d "k" 1)) (print (f (dict)))`:    "1:15: warning: dict-set! rebinds",
		"(defn f [x] x)":                                           "1:2: unbound variable: defn; here that is spelt defun",
		"(define (f) (1 2))":                                       "1:13: 1 is not a procedure",
		"(try (missing) (catch c 0))":                              "1:7: warning: unbound variable: missing",
		`(load "answer.lisp") (define (f) (+ answr 1))`:            "1:37: unbound variable: answr; did you mean answer?",
	} {
		if got := fmt.Sprint(Must(Granted().Check(t.Context(), "a", source))); !strings.HasPrefix(got, "[a:"+want) || strings.Count(got, " a:") > 0 {
			t.Errorf("%s\ngave %s\nwant %s", source, got, want)
		}
	}
}

func TestCheckRaisesNoFalseAlarm(t *testing.T) {
	for _, source := range []string{
		"(define (f) (g input)) (define (g x) x)",
		"(define (f car) (car 1 2))",
		"(define (take n xs) xs) (take 2 '(1))",
		"(define (f) 1) (set! f (lambda (x) x)) (f 1)",
		"(define (match a) a) (match 1)",
		"(define w when) (w #f (car 5))",
		"(defmacro def (name v) `(define ,name ,v)) (def x 1) (+ x 1)",
		"(defmacro with-it body `(let ((it 1)) ,@body)) (with-it (+ it 1))",
		"(eval '(define made 1)) (+ made 1)",
		"(define (f name) (load name) (whatever))",
		"(try (car 5) (catch c (condition-message c)))",
		"(define (f c) (if c (define y 1)) y)",
		"(define (f) (define (ev? n) (od? n)) (define (od? n) (ev? n)) (ev? 1))",
		`(define (f) (let ((d (dict))) (dict-set! d "k" 1) d))`,
		"(reduce + 0 '(1)) (dotimes (i 3) i) (match '(1) ((x . more) (list x more))) (case 1 ((a) 1) (else 2)) (help car)",
	} {
		if findings := Must(Granted().Check(t.Context(), "a", source, "input")); len(findings) > 0 {
			t.Errorf("%s: %v", source, findings)
		}
	}
}

func TestRealTracebacksOfRareKindsAreConsistent(t *testing.T) {
	for _, source := range []string{
		"(defmacro m (x) (car x)) (macroexpand '(m 1))",
		"(define (rounds n) (car n)) (dotimes (rounds 5) 1)",
		"(define (f) (define-macro (m) (car 5)) (m)) (f)",
		"((lambda (w) (w #t (car 5))) when)",
		`(eval (read-string "((lambda () (car 5)))"))`,
		"(let ((a)) a)",
	} {
		_, err := Run(t, lispy.New(), source, nil)
		frames := err.(*lispy.Condition).Traceback() //nolint:errorlint // Run returns it as it is
		if err := lisplang.Language().Check(t.Context(), pinned(checkoutOf(source, "")), &gate.Traceback{Frames: frames}); err != nil {
			t.Errorf("%s: %v", source, err)
		}
	}
}
