package evaltest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A hotWriter writes loops and procedures that mostly compute, and so run as kernels. Now and
// then one overflows, changes the kind of a variable, rebinds a name, prints or fails.
type hotWriter struct{ programWriter }

// GenerateHot writes a program whose main loop has so many rounds. It uses only what Plain knows.
func GenerateHot(seed uint64, rounds int) string {
	w := &hotWriter{programWriter{Rand: rand.New(rand.NewPCG(seed, 2))}}
	s := scene{variables: []string{"g", "h"}, depth: 3}
	lines := []string{
		`(define xs '(3 1 4 1.5 9)) (define d (dict "k" 2 "f" 0.25 "none" nil)) (define mode "on")`,
		fmt.Sprintf("(define g %s) (define h %s)", w.literal(), w.literal()),
	}
	for i := range 4 {
		name, inner := fmt.Sprint("p", i), s.with("a")
		lines = append(lines, w.fill(inner, strings.ReplaceAll(w.pick(
			"(define (@ a) $)", "(define (@ a) $ $)", "(define (@ a) (define b $) (if (< b a) $ b))",
			"(define @ (let ((total 1)) (lambda (a) (set! total (mod (+ total $) 1009)) total)))",
			"(define (@-down n a) (if (< n 1) $ (+ $ (@-down (- n 1) $))))\n(define (@ a) (@-down 3 a))",
			"(define (@-twice n a) (if (< n 2) $ (- (@-twice (- n 1) a) (@-twice (- n 2) $))))\n(define (@ a) (@-twice 3 a))",
			"(define (@-on n a) (if (= n 0) $ (@-on (- n 1) $)))\n(define (@ a) (@-on 3 a))",
			"(define (@-even n a) (if (= n 0) $ (@-odd (- n 1) $)))\n(define (@-odd n a) (@-even (- n 1) $))\n(define (@ a) (@-even 4 a))",
			"(define (@-walk ys a) (or (and (null? ys) $) (@-walk (cdr ys) (+ (car ys) $))))\n(define (@ a) (@-walk xs a))",
		), "@", name)))
		s.procedures = append(slices.Clone(s.procedures), name)
	}
	event := fmt.Sprintf("(when (= i %d) %s)", rounds/2+w.IntN(rounds/2), w.pick(
		"(set! g 9223372036854775000)", "(set! h 0.5)", "(set! h 1e300)", "(set! abs -)", "(set! min max)", "(set! p0 (lambda (a) 1))", "(set! p1 p0)",
		"(display g)", `(set! mode "off")`, `(set! g (get d "missing"))`, "(set! xs '(1))", "(set! d 5)", `(error "stop" h)`, "(set! floor ceil)", "0", "0",
	))
	main := w.pick(
		"(let main ((i 0) (v 1)) (if (= i ROUNDS) v (begin EVENT (main (+ i 1) $))))",
		"(define (main i v) EVENT (if (>= i ROUNDS) v (main (+ i 1) $)))\n(main 0 1)",
		"(define (main i v) EVENT (or (and (= i ROUNDS) v) (main (+ i 1) $)))\n(main 0 1)",
		"(let ((v 0)) (dotimes (i ROUNDS) EVENT (set! v $) $) v)",
		"(define i 0) (define v 0) (while (< i ROUNDS) EVENT (set! v $) (set! i (+ i 1))) v",
		"(define v 2) (define (main i) EVENT $)\n(dotimes (i ROUNDS) (set! v (car (list (main i)))))",
	)
	main = w.fill(s.with("i", "v"), strings.NewReplacer("ROUNDS", fmt.Sprint(rounds), "EVENT", event).Replace(main))
	return strings.Join(lines, "\n") + "\n" + main + "\n(list g h " + w.pick("mode", "(p3 1)") + ")"
}

func (w *hotWriter) literal() string {
	if w.IntN(40) == 0 {
		return w.pick("4611686018427387904", "-9223372036854775808", "9007199254740993", "-0.0", "1e308")
	}
	return w.pick("0", "1", "2", "-3", "7", "1000", "2.5", "-0.125")
}

func (w *hotWriter) fill(s scene, pattern string) string {
	var filled strings.Builder
	for i, c := range pattern {
		switch {
		case c == '$':
			filled.WriteString(w.number(s))
		case c == '?' && (pattern[i-1] == ' ' || pattern[i-1] == '('):
			filled.WriteString(w.test(s))
		default:
			filled.WriteRune(c)
		}
	}
	return filled.String()
}

func (w *hotWriter) test(s scene) string {
	if s.depth--; s.depth < 0 {
		return w.fill(s, "(< $ $)")
	}
	return w.fill(s, w.pick("(< $ $)", "(> $ $)", "(<= $ $)", "(>= $ $)", "(= $ $)", "(!= $ $)", "(eq? $ $)", "(zero? $)", "(odd? (floor $))", "(even? (floor $))",
		"(not ?)", "(and ? ?)", "(or ? ?)", `(equal? mode "on")`, "(pair? (cdr xs))", "(null? $)", `(get d "none")`, "(integer? $)", "(< $ $ $)", "(cond (? $))",
		"(null? (let outer ((j 0)) (if (= j 2) nil (let inner ((k 0)) (cond ((or (> k 0) ?) (outer (+ j 1))) (else (or ? (inner 1))))))))"))
}

func (w *hotWriter) number(s scene) string {
	if s.depth--; s.depth < 0 || w.IntN(8) == 0 {
		return w.pick(w.pick(s.variables...), w.pick(s.variables...), w.literal())
	}
	name, variable := w.fresh("v"), w.pick(s.variables...)
	switch roll := w.IntN(16); {
	case roll < 6:
		return w.fill(s, w.pick("(+ $ $)", "(- $ $)", "(mod (+ $ $) 97)", "(- $)", "(+ $ $ $)", "(* $ 3)", "(* $ 0.5)", "(* (mod $ 9) $)", "(/ $ 4)", "(mod $ 7)", "(mod $ 1024)", "(// $ 3)", "(// $ -2)",
			"(quotient (floor $) 5)", "(mod $ (+ 1 (abs $)))", "(abs $)", "(add1 $)", "(dec $)", "(min $ $)", "(max $ $)", "(max $ 0 $)", "(round $)", "(sqrt (abs $))"))
	case roll < 7:
		return w.fill(s, w.pick("(car xs)", "(cadr xs)", "(length xs)", "(nth xs (mod (floor $) 5))", `(get d "k")`, `(get d "f")`, `(get d "other" $)`))
	case roll < 10:
		return w.fill(s, w.pick("(if ? $ $)", "(cond (? $) (? $) (else $))", "(or (and ? $) $)", "(begin (when ? $) $)", "(cond ((and ? $)) (else $))", "(or (cond (? $)) $)"))
	case roll < 11:
		return w.fill(s, "(let (("+name+" $)) ") + w.fill(s.with(name), "$ $)")
	case roll < 12 && variable != "i":
		return w.fill(s, w.pick("(set! "+variable+" (mod $ 1000))", "(begin (set! "+variable+" $) $)", "(+ "+variable+" (set! "+variable+" $))"))
	case roll < 13:
		other, loop := w.fresh("v"), w.fresh("loop")
		again := w.pick("(%s (+ j 1) $ $)", "(%s (+ j 1) "+other+" "+name+")", "(or (null? $) (%s (+ j 1) $ "+name+"))")
		return w.fill(s, "(let "+loop+" ((j 0) ("+name+" $) ("+other+" $)) ") + w.fill(s.with(name, other), "(if (= j 3) $ "+fmt.Sprintf(again, loop)+"))")
	case len(s.procedures) > 0:
		return w.fill(s, "("+w.pick(s.procedures...)+" $)")
	}
	return w.number(s)
}
