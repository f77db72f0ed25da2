package builtins

import (
	"github.com/lispy/lispy/builtins/internal/pattern"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

// RappterbookDialect returns what the rappterbook profile adds or changes, of what is written in Go.
func RappterbookDialect() eval.Topic {
	re := regexDialect(pattern.Python)
	return eval.Topic{Name: "the rappterbook profile", Builtins: append([]eval.Builtin{
		{
			Usage: "eval form", Privileged: true,
			Doc:     "As in the default profile, but a string is source.",
			Example: `(eval "(* 6 7)") => 42`,
			Run:     evaluateText,
		},
		{
			Usage:   "json-encode x",
			Doc:     "Data as JSON on one line, spaced as by Python's json.dumps.",
			Example: `(json-encode '(1 2)) => "[1, 2]"`,
			Run:     jsonIn(lisp.SpacedJSON),
		},
		{
			Usage:   "regex-match pattern:string s:string",
			Doc:     `The first match, or nil. As in Python, \w, \d, \s and \b know Unicode, and $ matches before a final newline.`,
			Example: `(regex-match "\w+$" "un café\n") => "café"`,
			Run:     re.first(wholeMatch),
		},
		{
			Usage:   "regex-match-all,regexp-match-all pattern:string s:string",
			Doc:     "Python's findall: every match, or its one group, or a list of its groups.",
			Example: `(regex-match-all "(\w)=\d" "a=1 b=2") => ("a" "b")`,
			Run:     re.all(asFindall),
		},
		{
			Usage:   "regex-groups pattern:string s:string",
			Doc:     "The groups of the first match of a Python pattern, or nil.",
			Example: `(regex-groups "(\w)=(\d)" "é=1") => ("é" "1")`,
			Run:     re.first(groupsOr(lisp.Nil())),
		},
		{
			Usage:   "regex-groups-all pattern:string s:string",
			Doc:     "The groups of every match of a Python pattern.",
			Example: `(regex-groups-all "(\w)=" "é=") => (("é"))`,
			Run:     re.all(groupsOr(lisp.Nil())),
		},
		{
			Usage:   "regex-replace pattern:string replacement:string|proc s:string",
			Doc:     `Python's sub: in the replacement \1 and \g<name> are groups, and $ is plain text.`,
			Example: `(regex-replace "(?P<n>\d+)" "$\g<n>" "5 each") => "$5 each"`,
			Run:     re.replace,
		},
		{
			Usage:   "log n:number [base:number]",
			Doc:     "The logarithm, natural unless a base is given.",
			Example: "(log 8 2) => 3.0",
			Run:     logarithm,
		},
		{
			Usage:   "nth xs:list i:int [default]",
			Doc:     "The item at index i, or default past the end.",
			Example: "(nth '(a) 5 'none) => none",
			Run:     nth,
		},
		{
			Usage:   "string-contains s:text part:text",
			Doc:     "Whether part occurs in s.",
			Example: `(string-contains "abc" "bc") => #t`,
			Run:     contains,
		},
	}, chanceFrom(twisterOf, "Python's generator. ")...)}
}

func evaluateText(m machine, args []value) value {
	if args[0].Kind() == lisp.KindString {
		args = []value{cons(m, lisp.Symbol("begin"), listOf(m, readForms(m, args[0])))}
	}
	return evaluate(m, args)
}

func asFindall(m machine, s value, match []int) value {
	if len(match) == 2 {
		return wholeMatch(m, s, match)
	}
	groups := groupsOr(lisp.String(""))(m, s, match)
	if groups.Len() == 1 {
		return groups.Car()
	}
	return groups
}

func logarithm(m machine, args []value) value {
	if len(args) == 1 {
		return ln(m, args)
	}
	if sign(args[1]) <= 0 {
		m.RejectArgument(args, 1, "a number above zero")
	}
	return divide(m, ln(m, args), ln(m, args[1:]))
}
