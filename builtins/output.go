package builtins

import (
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func output() eval.Topic {
	return eval.Topic{Name: "output", Builtins: []eval.Builtin{
		{
			Usage: "display x...", Core: 1,
			Doc:     "Prints the values, strings without quotes, with nothing between or after.",
			Example: `(display "n=" 3) => ()`,
			Run:     printing("", "", false),
		},
		{
			Usage: "print,write x", Core: 1,
			Doc:     "Prints a value, strings with quotes, and ends no line.",
			Example: `(print "a") => ()`,
			Run:     printing("", "", true),
		},
		{
			Usage: "println x...", Core: 1, CoreMax: 1,
			Doc:     "Prints the values as display does, with spaces between, and ends the line.",
			Example: `(println "a" 1) => ()`,
			Run:     printing(" ", "\n", false),
		},
		{
			Usage: "log x...", Core: 1,
			Doc:     "Prints as println does. The logarithm is ln.",
			Example: `(log "day" 3) => ()`,
			Run:     printing(" ", "\n", false),
		},
		{
			Usage: "newline", Core: 1,
			Doc:     "Ends the line.",
			Example: "(newline) => ()",
			Run:     printing("", "\n", false),
		},
	}}
}

func printing(between, end string, quoted bool) func(machine, []value) value {
	return func(m machine, args []value) value {
		out, whole, room := make([]byte, 0, 64), true, m.OutputRoom()
		for i, arg := range args {
			if i > 0 {
				out = append(out, between...)
			}
			if s := arg.Text(); arg.Kind() != lisp.KindString || quoted {
				out, whole = lisp.Append(m, out, arg, room)
			} else if whole = len(out)+len(s) <= room; whole {
				m.Spend(1, 2*len(s))
				out = append(out, s...)
			}
			if !whole {
				break
			}
		}
		m.Print(append(out, end...), whole)
		return lisp.Nil()
	}
}
