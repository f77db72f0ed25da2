package evaltest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A programWriter writes random programs that end, and that often fail.
type programWriter struct {
	*rand.Rand
	names int
	// dynamic adds the program's own macros, eval and load.
	dynamic bool
	// redefining adds calls of the names that GenerateRedefining keeps changing.
	redefining bool
}

// scene is what an expression may use.
type scene struct {
	variables, procedures []string
	depth                 int
	inFunction            bool // n is the calls left, and must stay as it is
}

const generatedFunctions = 3

// Generate writes a program and the library.lisp that it may load. Dynamic adds macros, eval and load.
func Generate(seed uint64, dynamic bool) (main, library string) {
	w := &programWriter{Rand: rand.New(rand.NewPCG(seed, 0)), dynamic: dynamic}
	var lines []string
	for i := range generatedFunctions {
		s := scene{variables: []string{"a", "b", "g"}, depth: 4, inFunction: true}
		lines = append(lines, fmt.Sprintf("(define (f%d n a b)\n  (if (< n 1) %s\n      %s))", i, w.expression(scene{variables: s.variables, depth: 1}), w.expression(s)))
	}
	calls := fmt.Sprintf("(define g 1)\n(display (f0 3 1 2))\n%s\n(f1 2 g 0.5)", w.expression(scene{variables: []string{"g"}, depth: 3}))
	if !dynamic {
		return strings.Join(lines, "\n") + "\n" + calls, ""
	}
	library = "(defmacro twice (x) `(begin ,x ,x))\n(defmacro later (x) `((lambda () (- ,x 1))))\n" + lines[2]
	return "(load \"library.lisp\")\n" + strings.Join(lines[:2], "\n") + "\n" + calls, library
}

func (w *programWriter) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *programWriter) fresh(prefix string) string {
	w.names++
	return fmt.Sprint(prefix, w.names)
}

func (s scene) with(names ...string) scene {
	s.variables = slices.Concat(s.variables, names, names)
	return s
}

// fill replaces each $ of a pattern with an expression.
func (w *programWriter) fill(s scene, pattern string) string {
	pieces := strings.Split(pattern, "$")
	for i := range pieces[1:] {
		pieces[i] += w.expression(s)
	}
	return strings.Join(pieces, "")
}

func (w *programWriter) expression(s scene) string {
	if s.depth--; s.depth < 0 || w.IntN(8) == 0 {
		switch roll := w.IntN(100); {
		case roll < 60:
			return w.pick(s.variables...)
		case roll < 99:
			return w.pick("0", "1", "2", "-3", "7", "2.5", "9223372036854775807", "-9223372036854775808")
		}
		return w.pick("nil", `"s"`, "'y", "#f", "'(1)")
	}
	if w.redefining && w.IntN(4) == 0 {
		return w.fill(s, w.pick("(m0 $ $)", "(m1 $ $)", "(or (unless $ $) 0)"))
	}
	switch w.IntN(6) {
	case 0:
		return w.fill(s, w.pick("(+ $ $)", "(- $ $)", "(* $ 3)", "(* 2 $)", "(/ $ 4)", "(mod $ 5)", "(// $ -2)", "(quotient $ 3)", "(abs $)", "(add1 $)", "(+ $ $ $)", "(* $ 2 0.5)", "(* 2 3 $)", "(cadr (list $ $))", "(length (string-append $ $))",
			"(car (cons $ $))", "(car (cdr (list $ $)))", `(get (dict "k" $) "k" $)`, "(mod $ $)"))
	case 1:
		test := w.pick("(< $ $)", "(= $ $)", "(>= $ 1)", "(not (> $ $))", "(zero? $)", "(null? $)", "(and (<= $ $) (!= $ 2))", "(or (eq? $ 'y) (pair? $) $)")
		return w.fill(s, fmt.Sprintf(w.pick("(if %s $ $)", "(cond (%s $) ((< $ 0) $) (else $))", "(or (and %s $) $)", "(begin (when %s $) $)",
			"(cond ((null? $) 1) ((null? $) 2) ((null? $) 3) (%s $) ($) (else 4))", "(if (or %s (if (< $ 0) nil #f)) 1 0)"), test))
	case 2:
		return w.binding(s)
	case 3:
		return w.loop(s)
	case 4:
		return w.call(s)
	}
	if w.dynamic && w.IntN(2) == 0 {
		global := w.expression(scene{variables: []string{"g"}, depth: s.depth})
		return w.pick(w.fill(s, "(twice $)"), w.fill(s, "(later $)"), "(eval '"+global+")", "(eval (list '+ 1 '"+global+"))", "(car (map eval '("+global+")))",
			w.fill(s, "(with-exception-handler (lambda (c) $) (lambda () $))"), w.fill(s, "(match (list $) ((m) (pipe m (+ $))))"))
	}
	variable := w.pick(s.variables...)
	return w.fill(s, w.pick("(set! "+variable+" $)", "(begin (set! "+variable+" $) $)", "(begin (display $) $)", "(try $ (catch c $))", "(try $ (finally $))",
		`(try (error "thrown" $) (catch c $))`, `(if (= $ 7) (error "seven") $)`, "(if (= $ 2) (begin (set! abs -) $) $)"))
}

func (w *programWriter) binding(s scene) string {
	name, other := w.pick(w.fresh("v"), w.pick(s.variables...)), w.fresh("v")
	switch w.IntN(5) {
	case 0:
		return w.fill(s, "(let (("+name+" $) ("+other+" $)) ") + w.fill(s.with(name, other), "$ $)")
	case 1:
		return w.fill(s, "(let* (("+name+" $) ") + w.fill(s.with(name), "("+other+" $)) ") + w.fill(s.with(name, other), "$)")
	case 2:
		name = w.pick(s.variables...)
		return w.fill(s, "(let () (if (< $ 2) (define "+name+" $)) $)")
	}
	procedure := w.fresh("p")
	inner := s
	inner.procedures = append(slices.Clone(s.procedures), procedure)
	return w.fill(s.with(other), w.pick("(let () (define ("+procedure+" "+other+") $) ", "(let (("+procedure+" (lambda ("+other+") $))) ")) + w.fill(inner, "$ ("+procedure+" $))")
}

func (w *programWriter) loop(s scene) string {
	name, i, total := w.fresh("loop"), w.fresh("i"), w.fresh("v")
	again := "(" + name + " (+ " + i + " 1) $)"
	body := w.pick(again, again, "(or (null? $) "+again+")", "(+ 1 "+again+")", "(let ((z $)) "+again+")", "((lambda () "+again+"))")
	switch w.IntN(4) {
	case 0:
		return w.fill(s, "(let (("+total+" $)) (dotimes ("+i+" 2) ") + w.fill(s.with(total), "(set! "+total+" $)) "+total+")")
	case 1:
		return w.fill(s, "(let (("+i+" 0)) (while (< "+i+" 2) $ (set! "+i+" (+ "+i+" 1))) $)")
	}
	return w.fill(s, "(let "+name+" (("+i+" 0) ("+total+" $)) ") + w.fill(s.with(total), "(if (>= "+i+" 2) $ "+body+"))")
}

func (w *programWriter) call(s scene) string {
	f, v := fmt.Sprint("f", w.IntN(generatedFunctions)), w.fresh("v")
	switch roll := w.IntN(6); {
	case roll == 0 && len(s.procedures) > 0:
		return w.fill(s, "("+w.pick(s.procedures...)+" $)")
	case roll == 1:
		return w.fill(s.with(v), "(car (map (lambda ("+v+") $) ") + w.fill(s, "(list $ $)))")
	case !s.inFunction:
		return w.fill(s.with(v), "((lambda ("+v+" . more) $) ") + w.fill(s, "$ 0)")
	}
	return w.fill(s, w.pick("("+f+" (- n 1) $ $)", "("+f+" (- n 1) b a)", "("+f+" (- n 1) a $)", "(apply "+f+" (list (- n 1) $ $))"))
}
