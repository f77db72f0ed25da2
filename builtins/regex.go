package builtins

import (
	"errors"
	"io"
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func regexes() eval.Topic {
	return eval.Topic{Name: "regular expressions", Builtins: []eval.Builtin{
		{
			Usage:   "regex-match pattern:string s:string",
			Doc:     `The first match of an RE2 pattern, or nil. \w, \d and \s are ASCII; \pL is any letter.`,
			Example: `(regex-match "b+" "abbc") => "bb"`,
			Run:     regexMatch,
		},
		{
			Usage:   "regex-match-all,regexp-match-all pattern:string s:string",
			Doc:     "Every match, in order.",
			Example: `(regex-match-all "\d+" "a1 b22") => ("1" "22")`,
			Run:     regexMatchAll,
		},
		{
			Usage:   "regex-replace pattern:string replacement:string s:string",
			Doc:     `With every match replaced. In the replacement, \1 or $1 is the first group.`,
			Example: `(regex-replace "(\w)(\d)" "\2\1" "a1 b2") => "1a 2b"`,
			Run:     regexReplace,
		},
	}}
}

// A pattern is matched through a reader that charges for each character it is
// asked for. That meters even searches that go over the text many times.
type pattern struct {
	// Both have the match as group 1. From the middle of a text, the search starts
	// one character early, so that ^ and \b see what came before.
	fromStart, fromMiddle *regexp.Regexp
	stepsPerRune          int
}

func compilePattern(m machine, source string) *pattern {
	run := runOf(m)
	m.Spend(len(source)/bytesPerStep, 0)
	if p := run.patterns[source]; p != nil {
		return p
	}
	// Parsing \pL, or a case-blind range, makes a table of its own.
	classes := strings.Count(source, `\p`) + strings.Count(source, `\P`) + strings.Count(source, "[")
	parseSteps, parseBytes := 32*len(source)+2048*classes, 512*len(source)+(16<<10)*classes
	if strings.Contains(source, "(?") {
		parseSteps += 1 << 15 * countWideRanges(source)
	}
	var tree *syntax.Regexp
	var err error
	m.Await(parseSteps, parseBytes, func() { tree, err = syntax.Parse(source, syntax.Perl) })
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		m.Fail(lisp.Evaluation, "%s in the pattern, at %s; it is RE2, without lookaround or backreferences", bad.Code, lisp.Brief(lisp.String(bad.Expr)))
	}
	size := programSize(tree) + 8
	p := &pattern{stepsPerRune: 1 + times(size, 1+tree.MaxCap()/16)/8}
	if strings.Contains(source, `\Q`) && strings.LastIndex(source, `\Q`) > strings.LastIndex(source, `\E`) {
		if _, open := syntax.Parse("("+source+")", syntax.Perl); open != nil {
			source += `\E`
		}
	}
	m.Await(2*parseSteps+times(size, 32), 2*parseBytes+times(size, 512+64*tree.MaxCap()), func() {
		if p.fromStart, err = regexp.Compile(`\A(?s:.*?)(` + source + `)`); err == nil {
			p.fromMiddle, err = regexp.Compile(`\A(?s:.+?)(` + source + `)`)
		}
	})
	if err != nil {
		m.Fail(lisp.Evaluation, "the pattern is too large, or nests too deep")
	}
	if run.patterns == nil {
		run.patterns = map[string]*pattern{}
	}
	run.patterns[source] = p
	return p
}

// countWideRanges counts the ranges that may end beyond ASCII, each of which is
// folded a character at a time if case is ignored.
func countWideRanges(source string) (count int) {
	for i := range max(len(source)-1, 0) {
		if source[i] == '-' && (source[i+1] >= utf8.RuneSelf || source[i+1] == '\\') {
			count++
		}
	}
	return count
}

// programSize bounds the instructions that a pattern compiles to.
func programSize(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += 1 + programSize(sub)
	}
	return times(size, max(tree.Max, tree.Min, 1))
}

type meteredReader struct {
	m     machine
	rest  string
	steps int
}

func (r *meteredReader) ReadRune() (rune, int, error) {
	r.m.Spend(r.steps, 0)
	if r.rest == "" {
		return 0, 0, io.EOF
	}
	c, size := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[size:]
	return c, size, nil
}

// matches yields the start and end in s of each match, followed by those of its groups.
func (p *pattern) matches(m machine, s string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for at := 0; at <= len(s); {
			re, start := p.fromStart, 0
			if at > 0 {
				_, size := utf8.DecodeLastRuneInString(s[:at])
				re, start = p.fromMiddle, at-size
			}
			m.Spend(4, 64+16*re.NumSubexp())
			groups := re.FindReaderSubmatchIndex(&meteredReader{m, s[start:], p.stepsPerRune})
			if groups == nil {
				return
			}
			groups = groups[2:]
			for i, offset := range groups {
				if offset >= 0 {
					groups[i] += start
				}
			}
			if at = groups[1]; at == groups[0] {
				_, size := utf8.DecodeRuneInString(s[at:])
				at += max(size, 1)
			}
			if !yield(groups) {
				return
			}
		}
	}
}

func regexMatch(m machine, args []value) value {
	s := args[1].Text()
	for match := range compilePattern(m, args[0].Text()).matches(m, s) {
		return piece(m, args[1], s[match[0]:match[1]])
	}
	return lisp.Nil()
}

func regexMatchAll(m machine, args []value) value {
	s, all := args[1].Text(), lisp.NewListBuilder(m, 0)
	for match := range compilePattern(m, args[0].Text()).matches(m, s) {
		all.Add(piece(m, args[1], s[match[0]:match[1]]))
	}
	return all.List()
}

func regexReplace(m machine, args []value) value {
	replacement, s := args[1].Text(), args[2].Text()
	var out strings.Builder
	write := func(part string) {
		m.Spend(1+len(part)/bytesPerStep, 3*len(part))
		out.WriteString(part)
	}
	end := 0
	for match := range compilePattern(m, args[0].Text()).matches(m, s) {
		write(s[end:match[0]])
		end = match[1]
		m.Spend(len(replacement)/8, 0)
		start := 0
		for i := range max(len(replacement)-1, 0) {
			group := int(replacement[i+1] - '0')
			if (replacement[i] == '\\' || replacement[i] == '$') && group <= 9 && 2*group < len(match) {
				write(replacement[start:i])
				write(s[max(match[2*group], 0):max(match[2*group+1], 0)])
				start = i + 2
			}
		}
		write(replacement[start:])
	}
	write(s[end:])
	return newString(m, out.String())
}
