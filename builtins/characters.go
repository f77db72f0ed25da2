package builtins

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func characterFunctions() eval.Topic {
	declared := []eval.Builtin{
		{
			Usage:   "char? x",
			Doc:     "Whether x is a character, which is a string of one code point.",
			Example: `(char? #\a) => #t`,
			Run:     satisfies(isCharacter),
		},
		{
			Usage:   "char->integer c:string",
			Doc:     "The code point.",
			Example: `(char->integer #\a) => 97`,
			Run:     func(m machine, args []value) value { return integer(int(character(m, args))) },
		},
		{
			Usage:   "integer->char code:int",
			Doc:     "The character with this code point.",
			Example: `(integer->char 241) => "ñ"`,
			Run:     integerToCharacter,
		},
	}
	for _, class := range []struct {
		name, meaning, sample string
		has                   func(rune) bool
	}{
		{"alphabetic", "a letter", "ñ", unicode.IsLetter},
		{"numeric", "a decimal digit", "7", unicode.IsDigit},
		{"whitespace", "white space", "space", isSpace},
		{"upper-case", "in upper case", "A", unicode.IsUpper},
		{"lower-case", "in lower case", "a", unicode.IsLower},
	} {
		declared = append(declared, eval.Builtin{
			Usage: "char-" + class.name + "? c:string", Doc: "Whether the character is " + class.meaning + ".",
			Example: "(char-" + class.name + `? #\` + class.sample + ") => #t",
			Run:     func(m machine, args []value) value { return lisp.Bool(class.has(character(m, args))) },
		})
	}
	return eval.Topic{Name: "characters", Builtins: declared}
}

func isCharacter(v value) bool { return v.Kind() == lisp.KindString && v.Len() == 1 }

func character(m machine, args []value) rune {
	if !isCharacter(args[0]) {
		m.RejectArgument(args, 0, "one character")
	}
	r, _ := utf8.DecodeRuneInString(args[0].Text())
	return r
}

func integerToCharacter(m machine, args []value) value {
	code := clamp(args[0])
	if code < 0 || code > utf8.MaxRune || !utf8.ValidRune(rune(code)) {
		m.RejectArgument(args, 0, "a Unicode code point that is no surrogate")
	}
	m.Spend(0, 8)
	return newString(m, string(rune(code)))
}

// stringComparisons declares string<? and its kin, for characters too, and each also without regard to case.
func stringComparisons() (declared []eval.Builtin) {
	const params = " a:string b:string more:string..."
	for _, c := range []struct {
		sign, meaning, operands string
		compare                 func(machine, []value) value
	}{
		{"=", "are equal", `"a" "a"`, allEqual},
		{"<", "increase, by code point", `"a" "b"`, ordered(-1, -1)},
		{">", "decrease", `"b" "a"`, ordered(1, 1)},
		{"<=", "never decrease", `"a" "a"`, ordered(-1, 0)},
		{">=", "never increase", `"b" "a"`, ordered(0, 1)},
	} {
		exact, blind := "string"+c.sign+"?", "string-ci"+c.sign+"?"
		declared = append(declared, eval.Builtin{
			Usage: exact + ",char" + c.sign + "?" + params, Doc: "Whether the strings " + c.meaning + ".",
			Example: "(" + exact + " " + c.operands + ") => #t", Run: c.compare,
		}, eval.Builtin{
			Usage: blind + ",char-ci" + c.sign + "?" + params, Doc: "Like " + exact + ", whatever the case.",
			Example: "(" + blind + " " + strings.Replace(c.operands, "a", "A", 1) + ") => #t",
			Run:     func(m machine, args []value) value { return c.compare(m, caseFolded(m, args)) },
		})
	}
	return declared
}

func caseFolded(m machine, texts []value) []value {
	folded := newValues(m, len(texts))
	for i, v := range texts {
		s := v.Text()
		folded[i] = buildString(m, 4+len(s)/2, 3*len(s), func() string { return cases.Fold().String(s) })
	}
	return folded
}
