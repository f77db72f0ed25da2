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
			Run:     jsonDump,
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

func jsonDump(m machine, args []value) value {
	out, err := lisp.AppendJSON(m, nil, args[0], lisp.IndentedJSON, m.Limits().ReaderDepth)
	if err != nil {
		failWith(m, err)
	}
	return buildString(m, 0, len(out), func() string { return string(out) })
}
