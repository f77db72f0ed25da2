package pattern

import (
	"iter"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/lispy/lispy/lisp"
)

// threads is a sparse set of instructions, in order of priority, each with where its groups lie.
type threads struct {
	order   []uint32
	indexOf []uint32
	groups  []int
	width   int
}

func newThreads(instructions, width int) threads {
	return threads{indexOf: make([]uint32, instructions), groups: make([]int, instructions*width), width: width}
}

func (t *threads) groupsOf(pc uint32) []int { return t.groups[int(pc)*t.width:][:t.width] }

// claim reports whether pc is new to the set.
func (t *threads) claim(pc uint32) bool {
	if i := t.indexOf[pc]; int(i) < len(t.order) && t.order[i] == pc {
		return false
	}
	t.indexOf[pc], t.order = uint32(len(t.order)), append(t.order, pc)
	return true
}

// Matches yields the start and end in s of each match, followed by those of its groups. A group that took no part has -1.
func (p *Pattern) Matches(meter lisp.Meter, s string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for at, wasEmpty := 0, false; at <= len(s); {
			match := p.search(meter, s, at, wasEmpty)
			if match == nil || !yield(match) {
				return
			}
			// After an empty match, Python looks for a longer one at the same place, and RE2 moves on.
			if at, wasEmpty = match[1], match[0] == match[1]; wasEmpty && p.dialect == RE2 {
				_, size := utf8.DecodeRuneInString(s[at:])
				at, wasEmpty = at+max(size, 1), false
			}
		}
	}
}

// search returns the first match from start on. If mustAdvance is set, it does not end there.
func (p *Pattern) search(meter lisp.Meter, s string, start int, mustAdvance bool) (match []int) {
	meter.Spend(4, 64+32*len(p.Names))
	unset, now, next := slices.Repeat([]int{-1}, p.now.width), &p.now, &p.next
	now.order = now.order[:0]
	for at := start; match == nil || len(now.order) > 0; now, next = next, now {
		meter.Spend(p.stepsPerRune, 0)
		if match == nil {
			unset[0] = at
			p.add(now, uint32(p.program.Start), s, at, unset)
		}
		r, size := utf8.DecodeRuneInString(s[at:])
		next.order = next.order[:0]
		for _, pc := range now.order {
			instruction := &p.program.Inst[pc]
			if instruction.Op == syntax.InstMatch && (at > start || !mustAdvance) {
				match = append(match[:0], now.groupsOf(pc)...)
				match[1] = at
				break // the threads after it have less priority
			}
			if size > 0 && accepts(instruction, r) {
				p.add(next, instruction.Out, s, at+size, now.groupsOf(pc))
			}
		}
		if at += size; size == 0 {
			break
		}
	}
	return match
}

func accepts(instruction *syntax.Inst, r rune) bool {
	switch instruction.Op {
	case syntax.InstRune:
		return instruction.MatchRune(r)
	case syntax.InstRune1:
		return r == instruction.Rune[0]
	case syntax.InstRuneAnyNotNL:
		return r != '\n'
	default:
		return instruction.Op == syntax.InstRuneAny
	}
}

// add follows the instructions from pc that consume nothing.
func (p *Pattern) add(to *threads, pc uint32, s string, at int, groups []int) {
	for to.claim(pc) {
		instruction := &p.program.Inst[pc]
		switch op := instruction.Op; {
		case op == syntax.InstAlt || op == syntax.InstAltMatch:
			p.add(to, instruction.Out, s, at, groups)
			pc = instruction.Arg
			continue
		case op == syntax.InstCapture:
			old := groups[instruction.Arg]
			groups[instruction.Arg] = at
			p.add(to, instruction.Out, s, at, groups)
			groups[instruction.Arg] = old
			return
		case op == syntax.InstEmptyWidth:
			if syntax.EmptyOp(instruction.Arg)&^p.context(s, at) != 0 {
				return
			}
		case op == syntax.InstRune1 && instruction.Rune[0] == pythonDollar:
			if at < len(s) && s[at:] != "\n" {
				return
			}
		case op != syntax.InstNop:
			copy(to.groupsOf(pc), groups)
			return
		}
		pc = instruction.Out
	}
}

// context returns the assertions that hold at a place.
func (p *Pattern) context(s string, at int) syntax.EmptyOp {
	neighbour := func(r rune, size int) rune {
		switch {
		case size == 0:
			return -1
		case p.isUnicode && (unicode.IsLetter(r) || unicode.IsNumber(r)):
			return 'a'
		}
		return r
	}
	return syntax.EmptyOpContext(neighbour(utf8.DecodeLastRuneInString(s[:at])), neighbour(utf8.DecodeRuneInString(s[at:])))
}
