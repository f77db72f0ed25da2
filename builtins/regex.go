package builtins

import (
	"strings"

	"github.com/lispy/lispy/builtins/internal/pattern"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

func regexes() eval.Topic {
	re := regexDialect(pattern.RE2)
	return eval.Topic{Name: "regular expressions", Builtins: []eval.Builtin{
		{
			Usage:   "regex-match pattern:string s:string",
			Doc:     `The first match of an RE2 pattern, or nil. \w, \d and \s are ASCII; \pL is any letter. {,n} and \Z work too. A count is at most 1000, and there is no lookaround.`,
			Example: `(regex-match "b+" "abbc") => "bb"`,
			Run:     re.first(wholeMatch),
		},
		{
			Usage:   "regex-match-all,regexp-match-all pattern:string s:string",
			Doc:     "Every whole match, in order, of a pattern without groups. (?:...) is no group.",
			Example: `(regex-match-all "\d+" "a1 b22") => ("1" "22")`,
			Run: func(m machine, args []value) value {
				p := re.compile(m, args[0])
				if hasGroups(p) {
					m.Fail(lisp.Evaluation, "%s", groupsWouldBeLost)
				}
				return allMatches(m, p, args[1], wholeMatch)
			},
			Vet: func(args []value) string {
				if p, err := pattern.Compile(lisp.Unmetered{}, text.Cut(args[0].Text(), 1024), pattern.RE2); err == nil && hasGroups(p) {
					return groupsWouldBeLost
				}
				return ""
			},
		},
		{
			Usage:   "regex-groups pattern:string s:string",
			Doc:     "The groups of the first match, or nil if there is none. A group that took no part is nil.",
			Example: `(regex-groups "(\w)=(\d)" "a=1") => ("a" "1")`,
			Run:     re.first(groupsOr(lisp.Nil())),
		},
		{
			Usage:   "regex-groups-all pattern:string s:string",
			Doc:     "The groups of every match.",
			Example: `(regex-groups-all "(\w)=(\d)" "a=1 b=2") => (("a" "1") ("b" "2"))`,
			Run:     re.all(groupsOr(lisp.Nil())),
		},
		{
			Usage: "regex-replace pattern:string replacement:string|proc s:string",
			Doc: `With every match replaced. In a string, \1 or $1 is the first group, $0 is the whole match, and \$ a dollar sign. ` +
				"A procedure gets the match, and what it returns stays plain text.",
			Example: `(regex-replace "(\w)(\d)" "\2\1" "a1 b2") => "1a 2b"`,
			Run:     re.replace,
		},
	}}
}

type regexDialect pattern.Dialect

type patternKey struct {
	dialect regexDialect
	source  string
}

func (re regexDialect) compile(m machine, source value) *pattern.Pattern {
	run, key := runOf(m), patternKey{re, source.Text()}
	m.Spend(len(key.source)/bytesPerStep, 0)
	if p := run.patterns[key]; p != nil {
		return p
	}
	p, err := pattern.Compile(m, key.source, pattern.Dialect(re))
	if err != nil {
		m.Fail(lisp.Evaluation, "%v", err)
	}
	if run.patterns == nil {
		run.patterns = map[patternKey]*pattern.Pattern{}
	}
	run.patterns[key] = p
	return p
}

// A matchValue makes a value of one match in s.
type matchValue func(m machine, s value, match []int) value

func wholeMatch(m machine, s value, match []int) value {
	return piece(m, s, s.Text()[match[0]:match[1]])
}

func groupsOr(absent value) matchValue {
	return func(m machine, s value, match []int) value {
		groups := lisp.NewListBuilder(m, len(match)/2-1)
		for group := match[2:]; len(group) > 0; group = group[2:] {
			if group[0] < 0 {
				groups.Add(absent)
			} else {
				groups.Add(wholeMatch(m, s, group))
			}
		}
		return groups.List()
	}
}

func (re regexDialect) first(valueOf matchValue) func(machine, []value) value {
	return func(m machine, args []value) value {
		for match := range re.compile(m, args[0]).Matches(m, args[1].Text()) {
			return valueOf(m, args[1], match)
		}
		return lisp.Nil()
	}
}

func (re regexDialect) all(valueOf matchValue) func(machine, []value) value {
	return func(m machine, args []value) value {
		return allMatches(m, re.compile(m, args[0]), args[1], valueOf)
	}
}

func allMatches(m machine, p *pattern.Pattern, s value, valueOf matchValue) value {
	all := lisp.NewListBuilder(m, 0)
	for match := range p.Matches(m, s.Text()) {
		all.Add(valueOf(m, s, match))
	}
	return all.List()
}

func hasGroups(p *pattern.Pattern) bool { return len(p.Names) > 1 }

const groupsWouldBeLost = "the pattern has a group; use regex-groups-all for the groups, or write it as (?:...) for whole matches"

func (re regexDialect) replace(m machine, args []value) value {
	p, replacement, subject := re.compile(m, args[0]), args[1], args[2]
	pieces, err := p.Template(m, replacement.Text())
	if err != nil {
		m.Fail(lisp.Evaluation, "%v", err)
	}
	var out strings.Builder
	write := func(part string) {
		m.Spend(1+len(part)/bytesPerStep, 3*len(part))
		out.WriteString(part)
	}
	s, end := subject.Text(), 0
	for match := range p.Matches(m, s) {
		write(s[end:match[0]])
		end = match[1]
		if replacement.Kind() == lisp.KindProcedure {
			write(display(m, m.Invoke(replacement, wholeMatch(m, subject, match))))
		}
		for _, part := range pieces {
			if part.IsGroup {
				part.Text = s[max(match[2*part.Group], 0):max(match[2*part.Group+1], 0)]
			}
			write(part.Text)
		}
	}
	write(s[end:])
	return newString(m, out.String())
}
