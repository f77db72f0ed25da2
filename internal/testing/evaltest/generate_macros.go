package evaltest

import (
	"fmt"
	"math/rand/v2"
)

// GenerateRedefining writes top-level forms that make procedures and closures, call
// them, and in between give new meanings to the macros that they use.
func GenerateRedefining(seed uint64) (forms []string) {
	w := &programWriter{Rand: rand.New(rand.NewPCG(seed, 2)), redefining: true}
	body := func(variables ...string) string {
		return w.fill(scene{variables: append(variables, "g"), depth: 4}, w.pick("(m0 $ $)", "(+ (m1 $ $) $)", "$"))
	}
	forms = []string{
		"(define g 1)", "(define expansions 0)", w.meaning("m0"), w.meaning("m1"),
		"(define (direct a) " + body("a") + ")",
		"(define (make b) (lambda (a) " + body("a", "b") + "))",
		"(define made (make 2))",
		"(define kept (let ((b 3)) (lambda (a) " + body("a", "b") + ")))",
	}
	for range 3 {
		forms = append(forms, "(display (list (direct 1) (made 2) (kept 3) ((make 4) 5)))", w.meaning(w.pick("m0", "m0", "m1", "unless")))
	}
	return append(forms, "(list (direct 1) (made 2) (kept 3) g)")
}

// meaning defines a name as a macro or a procedure of two operands.
func (w *programWriter) meaning(name string) string {
	return fmt.Sprintf(w.pick(
		"(defmacro %s (x y) x)",
		"(defmacro %s (x y) (list '+ y 1))",
		"(defmacro %s (x y) (list 'begin y x))",
		"(defmacro %s (x y) (list (list 'lambda '() (list '- x y))))",
		"(defmacro %s (x y) (set! expansions (+ expansions 1)) (list '+ x (* 0 expansions)))",
		"(define (%s x y) (* x y))",
	), name)
}
