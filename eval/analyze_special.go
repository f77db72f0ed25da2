package eval

import (
	"math"

	"github.com/lispy/lispy/lisp"
)

// A special is a form that the analyzer knows. Those of the core are keywords.
// The others are globals, so that a program may use their names for its own ends.
type special struct {
	name, usage  string
	least, most  int // operands
	core         bool
	analyze      func(a *analyzer, cx lexical, form value) node
	doc, example string
}

var (
	specials []*special
	keywords = map[string]*special{}
)

// The table is filled here because the methods it holds refer to it.
func init() {
	const many = math.MaxInt
	specials = []*special{
		{
			name: "quote", usage: "(quote datum)", least: 1, most: 1, core: true, analyze: (*analyzer).quote,
			doc:     "The datum itself, not evaluated. 'x is short for (quote x).",
			example: "'(1 + 2) => (1 + 2)",
		},
		{
			name: "if", usage: "(if test then [else])", least: 2, most: 3, core: true, analyze: (*analyzer).ifForm,
			doc:     "Evaluates then unless test is #f or nil, and otherwise else, which is nil by default.",
			example: "(if (< 1 2) 'yes 'no) => yes",
		},
		{
			name: "cond", usage: "(cond (test body...)... [(else body...)])", least: 0, most: many, core: true, analyze: (*analyzer).cond,
			doc:     "Evaluates the body of the first clause whose test is true. A clause with only a test gives that test's value, and (test => f) calls f with it.",
			example: "(cond (#f 1) (else 2)) => 2",
		},
		{
			name: "define", usage: "(define name value) or (define (name param...) body...)", least: 2, most: many, core: true, analyze: (*analyzer).define,
			doc:     "Binds a name in the current scope, and returns the value. A dot before the last parameter makes it take the rest, and those after #!optional, each a name or (name default), may be left out.",
			example: "(begin (define (twice x) (* 2 x)) (twice 4)) => 8",
		},
		{
			name: "set!", usage: "(set! name value)", least: 2, most: 2, core: true, analyze: (*analyzer).set,
			doc:     "Gives a new value to a name that has one, and returns the value.",
			example: "(let ((n 1)) (set! n 2) n) => 2",
		},
		{
			name: "lambda", usage: "(lambda (param...) body...)", least: 2, most: many, core: true, analyze: (*analyzer).lambda,
			doc:     "A procedure. A single name in place of the parameters takes all the arguments as a list.",
			example: "((lambda (a . rest) rest) 1 2 3) => (2 3)",
		},
		{
			name: "let", usage: "(let [name] ((variable value)...) body...)", least: 2, most: many, core: true, analyze: (*analyzer).let,
			doc:     "Evaluates the values, then the body with the variables bound. With a name, the body can call itself by it.",
			example: "(let loop ((i 0)) (if (< i 3) (loop (+ i 1)) i)) => 3",
		},
		{
			name: "let*", usage: "(let* ((variable value)...) body...)", least: 2, most: many, core: true, analyze: (*analyzer).letInOrder,
			doc:     "Like let, but each value sees the variables before it.",
			example: "(let* ((a 1) (b (+ a 1))) b) => 2",
		},
		{
			name: "begin", usage: "(begin form...)", least: 0, most: many, core: true, analyze: (*analyzer).begin,
			doc:     "Evaluates the forms in order, and returns the last value.",
			example: "(begin 1 2) => 2",
		},
		{
			name: "and", usage: "(and form...)", least: 0, most: many, core: true, analyze: (*analyzer).logic,
			doc:     "The first false value, or else the last value.",
			example: "(and 1 2) => 2",
		},
		{
			name: "or", usage: "(or form...)", least: 0, most: many, core: true, analyze: (*analyzer).logic,
			doc:     "The first true value, or else #f.",
			example: "(or nil 2) => 2",
		},
		{
			name: "define-macro", usage: "(define-macro (name param...) body...)", least: 2, most: many, core: true, analyze: (*analyzer).defineMacro,
			doc:     "Defines a macro: its body gets the operands as data, and returns the form to evaluate.",
			example: "(begin (define-macro (square x) (list '* x x)) (square 3)) => 9",
		},
		{
			name: "quasiquote", usage: "(quasiquote template)", least: 1, most: 1, analyze: (*analyzer).quasiquote,
			doc:     "Written `template. Like quote, but ,x inserts the value of x and ,@xs the items of xs.",
			example: "`(1 ,(+ 1 1) ,@(list 3 4)) => (1 2 3 4)",
		},
		{
			name: "defun", usage: "(defun name (param...) body...)", least: 3, most: many, analyze: (*analyzer).defun,
			doc:     "Defines a procedure. A string before the rest of the body is its documentation.",
			example: "(begin (defun twice (x) (* 2 x)) (twice 4)) => 8",
		},
		{
			name: "defmacro", usage: "(defmacro name (param...) body...)", least: 2, most: many, analyze: (*analyzer).defmacro,
			doc:     "Defines a macro, as define-macro does.",
			example: "(begin (defmacro square (x) `(* ,x ,x)) (square 3)) => 9",
		},
		{
			name: "letrec", usage: "(letrec ((variable value)...) body...)", least: 2, most: many, analyze: (*analyzer).letInOrder,
			doc:     "Like let, but procedures among the values can call each other.",
			example: "(letrec ((f (lambda (n) (if (= n 0) 1 (* n (f (- n 1))))))) (f 5)) => 120",
		},
		{
			name: "do", usage: "(do ((variable start [step])...) (test result...) body...)", most: many, analyze: (*analyzer).do,
			doc:     "Scheme's loop: until test is true, evaluates the body and then gives each variable the value of its step.",
			example: "(do ((i 0 (+ i 1)) (total 0 (+ total i))) ((= i 4) total)) => 6",
		},
		{
			name: "try", usage: "(try body... [(catch name body...)] [(finally body...)])", least: 1, most: many, analyze: (*analyzer).try,
			doc:     "Evaluates the body. If it fails, catch runs with the condition bound; finally runs either way. Limits are never caught.",
			example: `(try (error "no") (catch c (condition-message c))) => "no"`,
		},
	}
	for _, s := range specials {
		if s.core || s.name == "quasiquote" || s.name == "do" {
			keywords[s.name] = s
		}
	}
	const strayComma = "a comma only works inside a quasiquote; the items of a list need only spaces between them"
	for _, name := range []string{"unquote", "unquote-splicing"} {
		keywords[name] = &special{name: name, most: many, analyze: func(a *analyzer, cx lexical, _ value) node {
			return a.errorNodeOf(lisp.Unsupported, cx, "%s", strayComma)
		}}
	}
}

func (a *analyzer) special(cx lexical, form value, s *special) node {
	if operands := form.Len() - 1; operands < s.least || operands > s.most {
		return a.errorNode(cx, "%s: expected %s, got %s", s.name, s.usage, lisp.Brief(form))
	}
	return s.analyze(a, cx, form)
}

// needsDefaultProfile reports whether a form that needs the default profile lacks it.
func (a *analyzer) needsDefaultProfile(form value) bool {
	return a.m.env.library.core && !identifierOf(form.Car()).library
}

func second(list value) value { return list.Cdr().Car() }

func afterSecond(list value) value { return list.Cdr().Cdr() }

func (a *analyzer) quote(_ lexical, form value) node { return &constant{second(form)} }

func (a *analyzer) begin(cx lexical, form value) node { return a.body(cx, form.Cdr()) }

func (a *analyzer) ifForm(cx lexical, form value) node {
	parts := append(a.operands(cx, form.Cdr()), &constant{lisp.Nil()})
	return &conditional{tests: parts[:1], results: parts[1:2], otherwise: parts[2]}
}

func (a *analyzer) cond(cx lexical, form value) node {
	for rest := form.Cdr(); rest.IsPair(); rest = rest.Cdr() {
		a.m.Spend(0, valueBytes)
		clause := rest.Car()
		here, isElse := cx, clause.Car().IsSymbol("else")
		here.place = cx.moveTo(clause)
		switch {
		case !clause.IsPair() || !clause.IsList() || isElse && clause.Len() == 1:
			return a.errorNode(here, "cond: expected a clause (test body...), got %s", Describe(clause))
		case isElse && rest.Len() > 1:
			return a.errorNode(here, "cond: else must be the last clause")
		case clause.Len() == 1 && a.needsDefaultProfile(form):
			return a.errorNode(here, "cond: a clause with only a test is not in the core profile")
		}
	}
	cx.certain = false
	c := &conditional{otherwise: &constant{lisp.Nil()}}
	if !identifierOf(form.Car()).library {
		c.otherwise = &unmatched{at: cx.at}
	}
	for rest := form.Cdr(); rest.IsPair(); rest = rest.Cdr() {
		clause := rest.Car()
		if clause.Car().IsSymbol("else") {
			c.otherwise = a.body(cx, clause.Cdr())
			break
		}
		if a.isArrowClause(form, clause) {
			c.otherwise = a.expression(cx, lisp.Cons(librarySymbol("%cond-arrow"), rest))
			break
		}
		c.tests = append(c.tests, a.operand(cx, clause.Car()))
		var result node
		if clause.Len() > 1 {
			result = a.body(cx, clause.Cdr())
		}
		c.results = append(c.results, result)
	}
	return c
}

func (a *analyzer) logic(cx lexical, form value) node {
	isOr := form.Car().IsSymbol("or")
	if form.Len() == 1 {
		return &constant{lisp.Bool(!isOr)}
	}
	return &logic{isOr, a.operands(cx, form.Cdr())}
}

func (a *analyzer) try(cx lexical, form value) node {
	var body []value
	var catch, finally value
	for part := range form.Cdr().Items() {
		a.m.Spend(0, 4*valueBytes)
		isCatch, isFinally := part.Car().IsSymbol("catch"), part.Car().IsSymbol("finally")
		switch {
		case finally.IsPair() || catch.IsPair() && !isFinally:
			return a.errorNode(cx, "try: the body comes first, then one catch, then one finally; got %s too late", Describe(part))
		case isCatch && (part.Len() < 2 || second(part).Kind() != lisp.KindSymbol):
			return a.errorNode(cx, "try: expected (catch name body...), got %s", lisp.Brief(part))
		case isFinally && !part.IsList():
			return a.errorNode(cx, "try: expected (finally body...), got %s", lisp.Brief(part))
		case isCatch:
			catch = part
		case isFinally:
			finally = part
		default:
			body = append(body, part)
		}
	}
	cx.certain = false
	cx.fn.size += expressionsPerStep // a recover is slow
	guarded := cx
	guarded.guarded = cx.guarded || catch.IsPair()
	t := &tryExpr{body: a.body(guarded, lisp.List(body...)), at: cx.at}
	if catch.IsPair() {
		inner := cx
		t.catch = &block{scope: a.newScope(&inner), at: cx.at}
		a.declare(inner.scope, second(catch))
		t.catch.body = a.body(inner, afterSecond(catch))
	}
	if finally.IsPair() {
		t.finally = a.body(cx, finally.Cdr())
	}
	return t
}
