package builtins

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

const (
	// bytesPerStep makes copying or comparing text cost about what a call costs.
	bytesPerStep = 32
	// Work on less text than this is over before a cancellation could matter.
	shortText = 64 << 10
)

func stringFunctions() eval.Topic {
	return eval.Topic{Name: "strings", Builtins: append([]eval.Builtin{
		{
			Usage: "string-append,concat,string-concat x...", Core: 2,
			Doc:     "The values joined, each as display shows it.",
			Example: `(string-append "n=" 3) => "n=3"`,
			Run:     func(m machine, args []value) value { return joinTexts(m, args, "") },
		},
		{
			Usage: "string-length s:text|list|dict", Core: 1, Pure: true,
			Doc:     "The number of code points.",
			Example: `(string-length "héllo") => 5`,
			Run:     func(m machine, args []value) value { return integer(unsymbol(m, args[0]).Len()) },
		},
		{
			Usage: "substring s:text|list start:int [end:int]", Core: 1,
			Doc:     "The code points from start up to end. A negative index counts from the end, and none is out of range.",
			Example: `(substring "hello" 1 -1) => "ell"`,
			Run:     substring,
		},
		{
			Usage: "string-ref s:text|list i:int", Core: 1,
			Doc:     "The code point at index i, as a string.",
			Example: `(string-ref "añb" 1) => "ñ"`,
			Run:     stringRef,
		},
		{
			Usage: "string-upcase,char-upcase s:text", Core: 1,
			Doc:     "In upper case.",
			Example: `(string-upcase "éa") => "ÉA"`,
			Run:     changeCase(strings.ToUpper, cases.Upper),
		},
		{
			Usage: "string-downcase,char-downcase s:text", Core: 1,
			Doc:     "In lower case.",
			Example: `(string-downcase "ÀB") => "àb"`,
			Run:     changeCase(strings.ToLower, cases.Lower),
		},
		{
			Usage: "string-trim s:text", Core: 1,
			Doc:     "Without white space at either end.",
			Example: `(string-trim " a ") => "a"`,
			Run:     trim,
		},
		{
			Usage: "string-contains? s:text|list|dict part", Core: 1, Pure: true,
			Doc:     "Whether part occurs in s.",
			Example: `(string-contains? "abc" "bc") => #t`,
			Run:     contains,
		},
		{
			Usage:   "string-index s:text part:text",
			Doc:     "The index where part first occurs, or -1.",
			Example: `(string-index "añb" "b") => 2`,
			Run:     stringIndex,
		},
		{
			Usage: "string-prefix? prefix:string s:string", Pure: true,
			Doc:     "Whether s starts with prefix.",
			Example: `(string-prefix? "ab" "abc") => #t`,
			Run:     hasAffix(strings.HasPrefix, 1),
		},
		{
			Usage: "string-suffix? suffix:string s:string", Pure: true,
			Doc:     "Whether s ends with suffix.",
			Example: `(string-suffix? "c" "abc") => #t`,
			Run:     hasAffix(strings.HasSuffix, 1),
		},
		{
			Usage:   "string-starts-with? s:string prefix:string",
			Doc:     "Whether s starts with prefix.",
			Example: `(string-starts-with? "abc" "ab") => #t`,
			Run:     hasAffix(strings.HasPrefix, 0),
		},
		{
			Usage:   "string-ends-with? s:string suffix:string",
			Doc:     "Whether s ends with suffix.",
			Example: `(string-ends-with? "abc" "c") => #t`,
			Run:     hasAffix(strings.HasSuffix, 0),
		},
		{
			Usage: "string-split,split s:text [separator:text]", Core: 1,
			Doc:     "The pieces between separators, or else the words.",
			Example: `(string-split "a,,b" ",") => ("a" "" "b")`,
			Run:     split,
		},
		{
			Usage: "string-join xs:list [separator:text]", Core: 1,
			Doc:     "The items as display shows them, with the separator or a space between.",
			Example: `(string-join '(1 2) ", ") => "1, 2"`,
			Run:     stringJoin,
		},
		{
			Usage:   "join xs:list|string [separator:string|list]",
			Doc:     "string-join, with its arguments in either order.",
			Example: `(join "-" '("a" "b")) => "a-b"`,
			Run:     join,
		},
		{
			Usage: "string-replace s:text old:text new:text", Core: 1,
			Doc:     "With every old replaced by new.",
			Example: `(string-replace "a-b" "-" "+") => "a+b"`,
			Run:     replace,
		},
		{
			Usage:   "string-repeat s:string n:int",
			Doc:     "s, n times over.",
			Example: `(string-repeat "ab" 2) => "abab"`,
			Run:     func(m machine, args []value) value { return repeat(m, args[0].Text(), size(m, args, 1)) },
		},
		{
			Usage:   "make-string n:int [fill:string]",
			Doc:     "n of fill, or of a space.",
			Example: `(make-string 3 #\-) => "---"`,
			Run:     func(m machine, args []value) value { return repeat(m, textOr(args, 1, " "), size(m, args, 0)) },
		},
		{
			Usage:   "string->list s:string",
			Doc:     "The code points, as strings.",
			Example: `(string->list "añ") => ("a" "ñ")`,
			Run:     func(m machine, args []value) value { return characters(m, args[0]) },
		},
		{
			Usage:   "list->string xs:list",
			Doc:     "The items joined.",
			Example: `(list->string '("a" "b")) => "ab"`,
			Run:     func(m machine, args []value) value { return joinTexts(m, itemsOf(m, args[0]), "") },
		},
	}, stringComparisons()...)}
}

func isText(v value) bool { return v.Kind() == lisp.KindString || v.Kind() == lisp.KindSymbol }

// textOf takes a symbol for a string, as the reference does.
func textOf(v value) string {
	if v.Kind() == lisp.KindSymbol {
		return v.Name()
	}
	return v.Text()
}

func textOr(args []value, i int, byDefault string) string {
	if i < len(args) {
		return textOf(args[i])
	}
	return byDefault
}

func unsymbol(m machine, v value) value {
	if v.Kind() == lisp.KindSymbol {
		return newString(m, v.Name())
	}
	return v
}

// newString makes a value of bytes that have been paid for, and pays for indexing them.
func newString(m machine, s string) value {
	if len(s) >= shortText {
		return buildString(m, 0, len(s), func() string { return s })
	}
	v := lisp.String(s)
	if v.Len() != len(s) {
		m.Spend(1+len(s)/4, 64+len(s)/4)
	} else {
		m.Spend(len(s)/bytesPerStep, 0)
	}
	return v
}

// piece is newString for a slice of a string's or a symbol's text.
func piece(m machine, whole value, part string) value { return newString(m, part).CutFrom(m, whole) }

// orSame returns s in place of a string that was made from it and is no different, since that may share its bytes.
func orSame(made, s value) value {
	if s.Kind() == lisp.KindString && made.Text() == s.Text() {
		return s
	}
	return made
}

// buildString pays for steps of work that make a string of up to size bytes.
func buildString(m machine, steps, size int, build func() string) value {
	return awaitString(m, steps+size/8, 16+size+size/4, build)
}

// copyASCII is buildString for text that is known to be ASCII, and so needs no index.
func copyASCII(m machine, size int, build func() string) value {
	return awaitString(m, size/bytesCopiedPerStep, 16+size, build)
}

// bytesCopiedPerStep prices what the processor does in wide words: copying, and looking for one byte.
const bytesCopiedPerStep = 256

func awaitString(m machine, steps, bytes int, build func() string) value {
	if bytes < shortText && steps < shortText {
		m.Spend(steps, bytes)
		return lisp.String(build())
	}
	var v value
	m.Await(steps, bytes, func() { v = lisp.String(build()) })
	return v
}

// joinShort is joinTexts for a few short ASCII strings and integers, at the same price in steps.
func joinShort(m machine, items []value) (value, bool) {
	const longest, scratchBytes = bytesPerStep - 1, 64
	var room [longest + 20]byte
	out, steps := room[:0], len(items)/2
	for _, item := range items {
		if n, small := item.Int(); small {
			out, steps = strconv.AppendInt(out, n, 10), steps+1
		} else if s := item.Text(); s != "" && len(out)+len(s) <= longest && item.Len() == len(s) {
			out = append(out, s...)
		} else {
			return lisp.Nil(), false
		}
		if len(out) > longest {
			return lisp.Nil(), false
		}
	}
	m.Spend(steps, len(out))
	w, hasWorld := worldIfAny(m)
	if !hasWorld {
		return lisp.String(string(out)), true
	}
	scratch := &w.scratch
	if scratch.Cap()-scratch.Len() < len(out) {
		scratch.Reset()
		scratch.Grow(scratchBytes)
	}
	scratch.Write(out)
	return lisp.String(scratch.String()[scratch.Len()-len(out):]), true
}

func isShortASCII(s string) bool {
	return len(s) < bytesCopiedPerStep && !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

// isASCIIText reports whether the text that v is displayed as is plainly ASCII.
func isASCIIText(v value, displayed string) bool {
	return v.IsNumber() || v.Kind() == lisp.KindString && v.Len() == len(displayed)
}

func joinTexts(m machine, items []value, separator string) value {
	if separator == "" {
		if joined, ok := joinShort(m, items); ok {
			return joined
		}
	}
	var few [8]string
	texts, size := few[:0], times(len(separator), max(len(items)-1, 0))
	if len(items) > len(few) {
		m.Spend(0, valueBytes*len(items))
		texts = make([]string, 0, len(items))
	}
	isASCII := isShortASCII(separator)
	for i, item := range items {
		m.Spend(i&1, 0)
		texts = append(texts, display(m, item))
		size += len(texts[i])
		isASCII = isASCII && isASCIIText(item, texts[i])
	}
	if len(items) > 0 && items[0].Kind() == lisp.KindString && separator == "" && len(texts[0]) >= lisp.ShortestAppendedInPlace {
		if w, hasWorld := worldIfAny(m); hasWorld {
			return w.appender.Append(m, items[0], slices.Clone(texts[1:]), m.MemoryRoom())
		}
	}
	if len(items) == 1 && items[0].Kind() == lisp.KindString {
		return items[0]
	}
	if size >= shortText || isASCII && size >= bytesCopiedPerStep {
		many := append([]string(nil), texts...) // so that few can stay on the stack
		join := func() string { return strings.Join(many, separator) }
		if isASCII {
			return copyASCII(m, size, join)
		}
		return buildString(m, 0, size, join)
	}
	m.Spend(0, size)
	return newString(m, strings.Join(texts, separator))
}

func stringJoin(m machine, args []value) value {
	return joinTexts(m, itemsOf(m, args[0]), textOr(args, 1, " "))
}

func join(m machine, args []value) value {
	switch {
	case args[0].IsList() && len(args) == 2 && args[1].IsList():
		m.RejectArgument(args, 1, "a string")
	case args[0].IsList():
		return stringJoin(m, args)
	case len(args) == 1 || !args[1].IsList():
		m.RejectArgument(args, 0, "a list")
	}
	return stringJoin(m, []value{args[1], args[0]})
}

func substring(m machine, args []value) value {
	s := unsymbol(m, args[0])
	bound := func(index int) int {
		if index < 0 {
			index += s.Len()
		}
		return max(min(index, s.Len()), 0)
	}
	start, end := bound(clamp(args[1])), s.Len()
	if len(args) == 3 {
		end = max(bound(clamp(args[2])), start)
	}
	if s.IsList() {
		return prefix(m, skip(m, s, start), end-start)
	}
	return s.Substring(m, start, end)
}

func stringRef(m machine, args []value) value {
	s, i := unsymbol(m, args[0]), clamp(args[1])
	if i < 0 {
		i += s.Len()
	}
	switch {
	case i < 0 || i >= s.Len():
		m.Fail(lisp.Evaluation, "index %s is out of range for %s, of length %d", lisp.Brief(args[1]), lisp.Brief(s), s.Len())
	case s.IsList():
		return skip(m, s, i).Car()
	}
	return s.Substring(m, i, i+1)
}

// changeCase uses Unicode's full mappings, as Python does: ß becomes SS.
func changeCase(ofASCII func(string) string, caser func(language.Tag, ...cases.Option) cases.Caser) func(machine, []value) value {
	return func(m machine, args []value) value {
		s := textOf(args[0])
		if args[0].Len() == len(s) {
			return orSame(buildString(m, 0, len(s), func() string { return ofASCII(s) }), args[0])
		}
		return orSame(buildString(m, 4+len(s)/2, 3*len(s), func() string { return caser(language.Und).String(s) }), args[0])
	}
}

// isSpace is Python's idea of white space.
func isSpace(r rune) bool { return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f' }

func trim(m machine, args []value) value {
	isPaidSpace := func(r rune) bool {
		m.Spend(1, 0)
		return isSpace(r)
	}
	return piece(m, args[0], strings.TrimFunc(textOf(args[0]), isPaidSpace))
}

// index is strings.Index, a window at a time, so that it pays only as far as it gets.
func index(m machine, s, part string) int {
	window, perStep := max(1024, 4*len(part)), 16
	if len(part) == 1 {
		perStep = bytesCopiedPerStep
	}
	for start := 0; start+len(part) <= len(s); start += window {
		within := s[start:min(start+window+len(part), len(s))]
		var at int
		if len(part) < 64 {
			at = strings.Index(within, part)
		} else {
			at = indexOfLong(m, within, part)
		}
		if at >= 0 {
			m.Spend(1+at/perStep, 0)
			return start + at
		}
		m.Spend(1+len(within)/perStep, 0)
	}
	return -1
}

// indexOfLong pays for the worst case, in which many places nearly match.
func indexOfLong(m machine, s, part string) (at int) {
	m.Await(len(s)/8+times(len(s), len(part))/16384, 0, func() { at = strings.Index(s, part) })
	return at
}

func stringIndex(m machine, args []value) value {
	if !isText(args[1]) {
		m.RejectArgument(args, 1, "a string")
	}
	s := textOf(args[0])
	at := index(m, s, textOf(args[1]))
	if at <= 0 || args[0].Len() == len(s) {
		return integer(at)
	}
	before, count := s[:at], 0
	m.Await(at/16, 0, func() { count = utf8.RuneCountInString(before) })
	return integer(count)
}

func hasAffix(has func(s, affix string) bool, subject int) func(machine, []value) value {
	return func(m machine, args []value) value {
		affix := args[1-subject].Text()
		m.Spend(len(affix)/bytesPerStep, 0)
		return lisp.Bool(has(args[subject].Text(), affix))
	}
}

func characters(m machine, whole value) value {
	list, s := lisp.NewListBuilder(m, 0), whole.Text()
	for i, r := range s {
		list.Add(piece(m, whole, s[i:i+utf8.RuneLen(r)]))
	}
	return list.List()
}

func split(m machine, args []value) value {
	s, separator := textOf(args[0]), textOr(args, 1, " ")
	switch {
	case len(args) == 1:
		return words(m, args[0])
	case separator == "":
		m.RejectArgument(args, 1, "a separator that is not empty (string->list gives the characters)")
	}
	pieces := lisp.NewListBuilder(m, 0)
	for at := index(m, s, separator); at >= 0; at = index(m, s, separator) {
		pieces.Add(piece(m, args[0], s[:at]))
		s = s[at+len(separator):]
	}
	pieces.Add(piece(m, args[0], s))
	return pieces.List()
}

func words(m machine, whole value) value {
	list, seen := lisp.NewListBuilder(m, 0), 0
	for word := range strings.FieldsFuncSeq(textOf(whole), func(r rune) bool {
		if seen++; seen%8 == 0 {
			m.Spend(1, 0)
		}
		return isSpace(r)
	}) {
		list.Add(piece(m, whole, word))
	}
	return list.List()
}

func replace(m machine, args []value) value {
	s, old, replacement := textOf(args[0]), textOf(args[1]), textOf(args[2])
	count := len(s) + 1
	if old != "" {
		count = 0
		for rest := s; ; count++ {
			at := index(m, rest, old)
			if at < 0 {
				break
			}
			rest = rest[at+len(old):]
		}
	}
	if count == 0 && args[0].Kind() == lisp.KindString {
		return args[0]
	}
	size := len(s) - count*len(old) + times(count, len(replacement))
	return orSame(buildString(m, count+len(s)/16, size, func() string { return strings.ReplaceAll(s, old, replacement) }), args[0])
}

func repeat(m machine, s string, n int) value {
	return buildString(m, 0, times(len(s), n), func() string {
		if n == 1 {
			return strings.Clone(s) // which may be part of a longer text
		}
		return strings.Repeat(s, n)
	})
}
