package builtins

import (
	"crypto/sha256"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/arith/bigcost"
	"github.com/lispy/lispy/lisp"
)

func conversions() eval.Topic {
	return eval.Topic{Name: "conversion", Builtins: []eval.Builtin{
		{
			Usage: "->string,string,symbol->string,to-string x", Core: 3,
			Doc:     "The value as display shows it.",
			Example: `(->string 1e22) => "1e+22"`,
			Run:     func(m machine, args []value) value { return toString(m, args[0]) },
		},
		{
			Usage: "number->string x [radix:int]", Core: 1, CoreMax: 1,
			Doc:     "Like ->string; or an integer in a radix from 2 to 36.",
			Example: `(number->string 255 16) => "ff"`,
			Run:     numberToString,
		},
		{
			Usage: "string->number,number,->number s:string", Core: 3,
			Doc:     "The integer or float that s spells.",
			Example: `(string->number "2.5") => 2.5`,
			Run:     stringToNumber,
		},
		{
			Usage: "string->symbol s", Core: 1,
			Doc:     "The symbol with this name.",
			Example: `(string->symbol "a") => a`,
			Run:     stringToSymbol,
		},
		{
			Usage:   "write-to-string x",
			Doc:     "The value as print shows it. read-string reads back lists, numbers, strings and plain symbols, but not dicts, and nil as the empty list; serialize loses nothing.",
			Example: `(write-to-string '(1 "a")) => "(1 \"a\")"`,
			Run:     func(m machine, args []value) value { return newString(m, written(m, args[0])) },
		},
		{
			Usage:   "sha256 s:string",
			Doc:     "The SHA-256 of the text in UTF-8, in hexadecimal.",
			Example: `(substring (sha256 "abc") 0 8) => "ba7816bf"`,
			Run: func(m machine, args []value) value {
				s := args[0].Text()
				m.Spend(0, len(s))
				return buildString(m, 8+len(s)/8, 2*sha256.Size, func() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) })
			},
		},
	}}
}

func written(m machine, v value) string {
	out, _ := lisp.Append(m, nil, v, math.MaxInt)
	var s string
	m.Await(len(out)/bytesPerStep, len(out), func() { s = string(out) })
	return s
}

// display returns v as text, and a string without its quotes.
func display(m machine, v value) string {
	if n, small := v.Int(); small {
		m.Spend(1, 24)
		return strconv.FormatInt(n, 10)
	}
	if v.Kind() == lisp.KindString {
		return v.Text()
	}
	return written(m, v)
}

func toString(m machine, v value) value {
	if v.Kind() == lisp.KindString {
		return v
	}
	return joinTexts(m, []value{v}, "")
}

func numberToString(m machine, args []value) value {
	if len(args) == 1 || args[1] == lisp.Int(10) {
		return toString(m, args[0])
	}
	radix := clamp(args[1])
	if args[0].Kind() != lisp.KindInt {
		m.RejectArgument(args, 0, "an integer, to write in another radix,")
	} else if radix < 2 || radix > 36 {
		m.RejectArgument(args, 1, "a radix from 2 to 36")
	}
	n := args[0].BigInt()
	return buildString(m, bigcost.Format(bigcost.Words(n)), n.BitLen()+2, func() string { return n.Text(radix) })
}

func stringToNumber(m machine, args []value) value {
	n, _ := lisp.ParseNumber(m, args[0].Text())
	if !n.IsNumber() {
		m.RejectArgument(args, 0, "the text of a finite number")
	}
	return n
}

func stringToSymbol(m machine, args []value) value {
	m.Spend(0, 48)
	name := display(m, args[0])
	m.SpendOverhead(len(name))
	return lisp.Symbol(strings.Clone(name)) // which may be part of a longer text
}
