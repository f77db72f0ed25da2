package builtins

import (
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func predicates() eval.Topic {
	return eval.Topic{Name: "tests", Pure: true, Builtins: []eval.Builtin{
		{
			Usage: "=,equal? a b more...", Core: 2, CoreMax: 2,
			Doc:     "Whether the values are the same data. Numbers compare exactly, whatever their kind.",
			Example: "(= '(1 2.0) '(1.0 2)) => #t",
			Run:     allEqual,
		},
		{
			Usage: "!= a b", Core: 1,
			Doc:     "Whether a and b are not equal.",
			Example: "(!= 1 2) => #t",
			Run:     func(m machine, args []value) value { return lisp.Bool(!lisp.Equal(m, args[0], args[1])) },
		},
		{
			Usage: "eq? a b", Core: 1,
			Doc:     "Whether a and b are the very same list, dict or procedure, or equal atoms of one kind.",
			Example: "(list (eq? 'a 'a) (eq? (list 1) (list 1))) => (#t #f)",
			Run:     func(m machine, args []value) value { return lisp.Bool(lisp.Identical(m, args[0], args[1])) },
		},
		{
			Usage: "not x", Core: 1,
			Doc:     "Whether x is #f or nil.",
			Example: "(not '()) => #f",
			Run:     satisfies(func(v value) bool { return !v.IsTrue() }),
		},
		{
			Usage: "null?,nil? x", Core: 1,
			Doc:     "Whether x is nil or the empty list.",
			Example: "(null? '()) => #t",
			Run:     satisfies(value.IsNull),
		},
		{
			Usage: "empty? x", Core: 1,
			Doc:     "Whether x is nil, or a list, string or dict with nothing in it.",
			Example: `(empty? "") => #t`,
			Run:     satisfies(isEmpty),
		},
		{
			Usage: "pair? x", Core: 1,
			Doc:     "Whether x has a car and a cdr.",
			Example: "(pair? '(1)) => #t",
			Run:     satisfies(value.IsPair),
		},
		{
			Usage: "list? x", Core: 1,
			Doc:     "Whether x is a list. The empty list is, and nil is not.",
			Example: "(list? (cons 1 2)) => #f",
			Run:     satisfies(func(v value) bool { return v.IsList() && v.IsTrue() }),
		},
		{
			Usage: "number? x", Core: 1,
			Doc:     "Whether x is an integer or a float.",
			Example: "(number? 1.5) => #t",
			Run:     satisfies(value.IsNumber),
		},
		{
			Usage: "integer? x", Core: 1,
			Doc:     "Whether x is an integer.",
			Example: "(integer? 2.0) => #f",
			Run:     hasKind(lisp.KindInt),
		},
		{
			Usage: "string? x", Core: 1,
			Doc:     "Whether x is a string.",
			Example: `(string? "a") => #t`,
			Run:     hasKind(lisp.KindString),
		},
		{
			Usage: "symbol? x", Core: 1,
			Doc:     "Whether x is a symbol.",
			Example: "(symbol? 'a) => #t",
			Run:     hasKind(lisp.KindSymbol),
		},
		{
			Usage: "boolean? x", Core: 1,
			Doc:     "Whether x is #t or #f.",
			Example: "(boolean? nil) => #f",
			Run:     hasKind(lisp.KindBool),
		},
		{
			Usage: "procedure? x", Core: 1,
			Doc:     "Whether x can be called.",
			Example: "(procedure? car) => #t",
			Run:     hasKind(lisp.KindProcedure),
		},
		{
			Usage: "dict? x", Core: 1,
			Doc:     "Whether x is a dict.",
			Example: "(dict? (make-dict)) => #t",
			Run:     hasKind(lisp.KindDict),
		},
		{
			Usage:   "void ignored...",
			Doc:     "Returns nil.",
			Example: "(void 1) => ()",
			Run:     func(machine, []value) value { return lisp.Nil() },
		},
	}, Constants: []eval.Constant{
		{Name: "true", Core: true, Value: lisp.Bool(true), Doc: "#t."},
		{Name: "false", Core: true, Value: lisp.Bool(false), Doc: "#f."},
		{Name: "null", Value: lisp.Nil(), Doc: "nil."},
	}}
}

func satisfies(holds func(value) bool) func(machine, []value) value {
	return func(_ machine, args []value) value { return lisp.Bool(holds(args[0])) }
}

func hasKind(kind lisp.Kind) func(machine, []value) value {
	return func(_ machine, args []value) value { return lisp.Bool(args[0].Kind() == kind) }
}

func isEmpty(v value) bool {
	return v.IsNull() || v.Len() == 0 && (v.Kind() == lisp.KindString || v.Kind() == lisp.KindDict)
}

func allEqual(m machine, args []value) value {
	m.Spend(len(args)/4, 0)
	for i := range args[1:] {
		if !lisp.Equal(m, args[i], args[i+1]) {
			return lisp.Bool(false)
		}
	}
	return lisp.Bool(true)
}
