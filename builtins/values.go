package builtins

import (
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func multipleValues() eval.Topic {
	return eval.Topic{Name: "several values", Builtins: []eval.Builtin{
		{
			Usage: "values x...", Core: 1, CoreMax: 1,
			Doc:     "Of one dict, its values in order. Of anything else, and not in the core profile, several results for call-with-values or let-values.",
			Example: `(values (make-dict "z" 1 "a" 2)) => (1 2)`,
			Run:     values,
		},
		{
			Usage:   "call-with-values producer:proc consumer:proc",
			Doc:     "Calls consumer with the values that producer returns.",
			Example: "(call-with-values (lambda () (values 1 2)) +) => 3",
			Run: func(m machine, args []value) value {
				consumer := args[1]
				return m.Invoke(consumer, itemsOf(m, valuesAsList(m, m.Apply(args[0])))...)
			},
		},
		{Usage: "%values->list x", Run: func(m machine, args []value) value { return valuesAsList(m, args[0]) }},
	}}
}

// Several values are a list that starts with this, which a program's own symbol of that name is not.
var valuesMark = lisp.Symbol("values").At(lisp.Position{Source: &lisp.Source{Name: "values", Library: true}})

func values(m machine, args []value) value {
	switch {
	case len(args) == 1 && isDict(args[0]):
		return dictValues(m, args)
	case m.Env().Core():
		m.Fail(lisp.Evaluation, "expected a dict in the core profile, got %s", eval.Describe(optional(args, 0)))
	case len(args) == 1:
		return args[0]
	}
	return cons(m, valuesMark, listOf(m, args))
}

func valuesAsList(m machine, v value) value {
	if mark := v.Car(); v.IsList() && mark.IsSymbol("values") && mark.Position().Source != nil && mark.Position().Source.Library {
		return skip(m, v, 1)
	}
	return listOf(m, []value{v})
}
