package builtins

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

func formatting() eval.Topic {
	return eval.Topic{Name: "formatting", Builtins: []eval.Builtin{
		{
			Usage: "format template:string|bool|nil x...",
			Doc: "The template with each ~a or ~d replaced by a value as display shows it, and ~s as print does. ~% and ~n are a newline, and ~~ a tilde. " +
				"With #t before the template it prints the text; #f changes nothing.",
			Example: `(format "~a has ~s~%" "ada" "x") => "ada has \"x\"\n"`,
			Run:     format,
			Vet:     vetFormat,
		},
		{
			Usage:   "format-number n:number digits:int",
			Doc:     "The number as text, with exactly so many digits after the point.",
			Example: `(format-number 12.5 2) => "12.50"`,
			Run:     formatNumber,
		},
		{
			Usage:   "string-pad-left x width:int [fill:string]",
			Doc:     "The value as display shows it, after as much fill, or space, as makes it so many cells wide on a terminal. It never cuts.",
			Example: `(string-pad-left "7" 3) => "  7"`,
			Run:     pad(func(s, fill string) string { return fill + s }),
		},
		{
			Usage:   "string-pad-right x width:int [fill:string]",
			Doc:     "Like string-pad-left, with the fill at the end.",
			Example: `(string-pad-right "7" 3 ".") => "7.."`,
			Run:     pad(func(s, fill string) string { return s + fill }),
		},
	}}
}

// templateOf returns what follows the destination, if there is one.
func templateOf(args []value) []value {
	if first := args[0]; len(args) > 1 && (first.Kind() == lisp.KindBool || first == lisp.Nil()) {
		return args[1:]
	}
	return args
}

// nextDirective cuts a template at its first tilde. The directive is 0 if there is none, and -1 if it is cut off.
func nextDirective(template string) (plain string, directive rune, rest string) {
	plain, rest, found := strings.Cut(template, "~")
	if !found {
		return plain, 0, ""
	}
	for _, directive := range rest {
		return plain, directive, rest[len(string(directive)):]
	}
	return plain, -1, ""
}

func vetFormat(args []value) (mistake string) {
	args = templateOf(args)
	template, wanted := args[0], 0
	if template.Kind() != lisp.KindString {
		return ""
	}
	for rest := template.Text(); rest != ""; {
		var directive rune
		switch _, directive, rest = nextDirective(rest); {
		case strings.ContainsRune("aAsSdD", directive):
			wanted++
		case directive < 0:
			return "the template ends in a lone ~; a tilde is written ~~"
		case directive != 0 && !strings.ContainsRune("%n~", directive):
			return "the template has the unknown directive " + lisp.Brief(lisp.String("~"+string(directive))) +
				"; there are ~a, ~s, ~d, ~%, ~n and ~~, and format-number and string-pad-left set digits and widths"
		}
	}
	if wanted == len(args)-1 {
		return ""
	}
	mistake = "the template " + lisp.Brief(template) + " takes " + text.Count(wanted, "value") + ", got " + strconv.Itoa(len(args)-1)
	if wanted == 0 {
		mistake += "; the place for a value is written ~a"
	}
	return mistake
}

func format(m machine, args []value) value {
	rest := templateOf(args)
	if rest[0].Kind() != lisp.KindString {
		m.Fail(lisp.Evaluation, "expected a string for argument %d (template), got %s", len(args)-len(rest)+1, eval.Describe(rest[0]))
	}
	template, values := rest[0].Text(), rest[1:]
	m.Spend(len(template)/4, 0)
	if mistake := vetFormat(args); mistake != "" {
		m.Fail(lisp.Evaluation, "%s", mistake)
	}
	var few [8]string
	pieces, size, copying, isASCII := few[:0], 0, 0, isShortASCII(template)
	for template != "" {
		var plain, filled string
		var directive rune
		switch plain, directive, template = nextDirective(template); directive {
		case 0:
		case '~':
			filled = "~"
		case '%', 'n':
			filled = "\n"
		case 's', 'S':
			filled, values, isASCII = written(m, values[0]), values[1:], false
		default:
			filled = display(m, values[0])
			values, isASCII = values[1:], isASCII && isASCIIText(values[0], filled)
		}
		m.Spend(1, 0)
		m.SpendOverhead(4 * valueBytes)
		pieces, size, copying = append(pieces, plain, filled), size+len(plain)+len(filled), copying+len(filled)/bytesPerStep
	}
	if isASCII && size >= bytesCopiedPerStep && args[0] != lisp.Bool(true) {
		many := slices.Clone(pieces) // so that few can stay on the stack
		return copyASCII(m, size, func() string { return strings.Join(many, "") })
	}
	m.Spend(copying, 2*size)
	out := strings.Join(pieces, "")
	if args[0] == lisp.Bool(true) {
		m.Print([]byte(out), true)
		return lisp.Nil()
	}
	return newString(m, out)
}

func formatNumber(m machine, args []value) value {
	const mostDigits = 1100 // no float has more
	n, digits := args[0], size(m, args, 1)
	if digits > mostDigits {
		m.RejectArgument(args, 1, "at most "+strconv.Itoa(mostDigits)+" digits")
	}
	m.Spend(4+2*digits, 32+2*digits)
	if n.Kind() == lisp.KindInt {
		return newString(m, strings.TrimSuffix(display(m, n)+"."+strings.Repeat("0", digits), "."))
	}
	f := toFloat(m, n)
	exponent := math.Ilogb(max(math.Abs(f), 1e-320))
	m.Spend(max(exponent, -exponent)/2, max(exponent, 0)/2)
	return newString(m, strconv.FormatFloat(f, 'f', digits, 64))
}

func pad(join func(s, fill string) string) func(machine, []value) value {
	return func(m machine, args []value) value {
		s, fill, width := display(m, args[0]), textOr(args, 2, " "), 0
		if len(fill) > bytesPerStep || text.Width(fill) != 1 {
			m.RejectArgument(args, 2, "a string that is one cell wide")
		}
		m.Await(len(s), 0, func() { width = text.Width(s) })
		missing := max(clamp(args[1])-width, 0)
		if missing == 0 {
			return toString(m, args[0])
		}
		return buildString(m, 0, len(s)+times(len(fill), 2*missing), func() string { return join(s, strings.Repeat(fill, missing)) })
	}
}
