package builtins

import (
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func json() eval.Topic {
	return eval.Topic{Name: "JSON", Builtins: []eval.Builtin{
		{
			Usage: "json-parse,json->sexp,json-decode text", Core: 2,
			Doc:     "Strict JSON as data: objects keep their order, null is nil, and a duplicate key is an error.",
			Example: `(json-parse "[1, 2.0, true]") => (1 2.0 #t)`,
			Run:     jsonParse,
		},
		{
			Usage: "json-dump,sexp->json,json-encode x", Core: 2,
			Doc:     "Data as JSON, in ASCII and indented by two spaces.",
			Example: `(json-dump '(1)) => "[\n  1\n]"`,
			Run:     jsonIn(lisp.IndentedJSON),
		},
		{
			Usage:   "json-line x",
			Doc:     "Data as JSON, in ASCII and on one line.",
			Example: `(json-line (dict "a" '(1 2))) => "{\"a\":[1,2]}"`,
			Run:     jsonIn(lisp.CompactJSON),
		},
		{
			Usage:   "serialize x",
			Doc:     "Any data as text that deserialize gives back exactly: dicts with their order and keys, symbols, pairs, and nil apart from the empty list.",
			Example: `(serialize 'a) => "{\"tag\":\"symbol\",\"value\":\"a\"}"`,
			Run:     jsonIn(lisp.OrderedWireJSON),
		},
		{
			Usage:   "deserialize text:string",
			Doc:     "The data that serialize wrote. It runs nothing.",
			Example: "(deserialize (serialize (dict 2 'b 1 'a))) => (dict (2 . b) (1 . a))",
			Run:     deserialize,
		},
	}}
}

func jsonParse(m machine, args []value) value {
	if !isText(args[0]) {
		m.Fail(lisp.InvalidData, "expected a string of JSON, got %s", eval.Describe(args[0]))
	}
	v, err := lisp.ParseJSON(m, textOf(args[0]), m.Limits().ReaderDepth)
	if err != nil {
		failWith(m, err)
	}
	return v
}

func deserialize(m machine, args []value) value {
	v, err := lisp.ParseWire(m, args[0].Text(), m.Limits().ReaderDepth)
	if err != nil {
		failWith(m, err)
	}
	return v
}

func jsonIn(style lisp.JSONStyle) func(machine, []value) value {
	return func(m machine, args []value) value {
		out, err := lisp.AppendJSON(m, nil, args[0], style, m.Limits().ReaderDepth)
		if err != nil {
			failWith(m, err)
		}
		return buildString(m, 0, len(out), func() string { return string(out) })
	}
}
