// Package pattern matches regular expressions on a run's budget, in time that is linear in the text.
//
// Package regexp/syntax parses and compiles them. The matcher, a Pike VM, is our own because that
// of package regexp cannot be charged as it goes, and lacks Python's $ and its Unicode \b.
package pattern

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A Dialect says whose meaning a pattern has.
type Dialect int

// The dialects. Neither has lookaround or backreferences.
const (
	RE2 Dialect = iota
	Python
)

// A Pattern belongs to one goroutine at a time.
type Pattern struct {
	// Names has the name of each group, or "". The first stands for the whole match.
	Names []string

	program      *syntax.Prog
	dialect      Dialect
	isUnicode    bool // for \b
	stepsPerRune int
	now, next    threads
}

// Compile returns an error that names the cause.
func Compile(meter lisp.Meter, source string, dialect Dialect) (*Pattern, error) {
	meter.Spend(len(source)/8, 0)
	source, isUnicode := translate(meter, source, dialect)
	// Parsing \pL, or a case-blind range, makes a table of its own.
	classes := strings.Count(source, `\p`) + strings.Count(source, `\P`) + strings.Count(source, "[")
	steps, bytes := 32*len(source)+2048*classes, 512*len(source)+(16<<10)*classes
	if strings.Contains(source, "(?") {
		steps += 1 << 15 * countWideRanges(source)
	}
	var tree *syntax.Regexp
	var err error
	meter.Await(steps, bytes, func() { tree, err = syntax.Parse(source, syntax.Perl) })
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, explain(bad)
	}
	size, groups := programSize(tree)+8, tree.MaxCap()
	p := &Pattern{Names: tree.CapNames(), dialect: dialect, isUnicode: isUnicode, stepsPerRune: 1 + size*(1+groups/16)/8}
	meter.Await(32*size, size*(512+64*groups), func() {
		if dialect == Python {
			markDollars(tree)
		}
		if p.program, err = syntax.Compile(tree.Simplify()); err == nil {
			p.now, p.next = newThreads(len(p.program.Inst), 2*len(p.Names)), newThreads(len(p.program.Inst), 2*len(p.Names))
		}
	})
	return p, err
}

var backreference = text.Pattern(`^(\\[1-9]|\(\?P=|\\k)`)

func explain(bad *syntax.Error) error {
	cause := bad.Code.String()
	switch rest := strings.TrimPrefix(strings.TrimPrefix(bad.Expr, "(?"), "<"); {
	case strings.HasPrefix(bad.Expr, "(?") && strings.IndexAny(rest, "=!") == 0:
		cause = "RE2 has no lookaround, so match that text too, and take a group with regex-groups"
	case backreference().MatchString(bad.Expr) || bad.Expr == "(?P":
		cause = "RE2 has no backreferences, so take the groups with regex-groups, and compare them"
	case bad.Code == syntax.ErrInvalidRepeatSize:
		cause = "a count goes from less to more, and is at most 1000, also when counts inside each other are multiplied"
	}
	return fmt.Errorf("the pattern fails at %s: %s", lisp.Brief(lisp.String(bad.Expr)), cause)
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

// programSize bounds the instructions that a pattern compiles to. The parser keeps that to some millions.
func programSize(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += 1 + programSize(sub)
	}
	return size * max(tree.Max, tree.Min, 1)
}

// pythonDollar is no character. It stands for the end of the text, or the place before its final newline.
const pythonDollar = utf8.MaxRune + 1

func markDollars(tree *syntax.Regexp) {
	if tree.Op == syntax.OpEndText && tree.Flags&syntax.WasDollar != 0 {
		*tree = syntax.Regexp{Op: syntax.OpLiteral, Rune: []rune{pythonDollar}}
	}
	for _, sub := range tree.Sub {
		markDollars(sub)
	}
}
