package kernel

import (
	"slices"

	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// A Host does what a kernel cannot. Where it reports false, the kernel bails.
type Host interface {
	// Refuel raises Allowed to at least need.
	Refuel(s *State, need int) bool
	// MakeRoom raises Room to at least need.
	MakeRoom(s *State, need Room) bool
	// Apply calls a builtin that has no effects, and adds its price to Spent.
	Apply(s *State, builtin uint64, args []lisp.Value) lisp.Value
}

// A File is a set of registers.
type File struct {
	Nums [Registers]uint64
	Refs [Registers]lisp.Value
}

// A State is all that a kernel works on.
type State struct {
	File
	Host           Host
	Spent, Allowed int // steps
	Room           Room

	// A checkpoint copies the registers that these list to Kept, and Spent to Committed.
	NumsToKeep, RefsToKeep []uint8
	Committed              int
	Kept                   File

	*Stack
	used     Room // by the calls in progress
	saved    int  // the height of the Stack
	operands [2]lisp.Value
}

// A Stack holds the registers of callers, each set followed by where to return. Kernels never nest, so they share one.
type Stack struct {
	savedNums []uint64
	savedRefs []lisp.Value
}

// Run reports whether the code finished, or else bailed.
func (s *State) Run(code []Instruction) bool {
	s.used, s.saved = 0, 0
	for pc := 0; ; {
		if pc = s.runWithoutCalls(code, pc); pc < 0 {
			return pc == finished
		}
		if pc = s.step(&code[pc], pc); pc < 0 {
			return false
		}
	}
}

// step does an instruction that needs a call, or mends what it lacks. It returns where to go on.
func (s *State) step(in *Instruction, pc int) int {
	switch in.Op {
	case Builtin:
		s.Refs[in.A] = s.Host.Apply(s, in.K, s.Refs[in.B:int(in.B)+int(in.C)])
		return pc + 1
	case Get:
		if !s.get(in) {
			return bailed
		}
		return pc + 1
	case IfEqual, IfIdentical:
		if s.compare(in, word.Word(s.Refs[in.B]), word.Word(s.Refs[in.C])) == in.When {
			return int(in.To)
		}
		return pc + 1
	case Enter, Call:
		if need := s.used + Room(in.K); !s.Room.Holds(need) && !s.Host.MakeRoom(s, need) {
			return bailed
		}
		if in.Op == Call && s.saved+Registers >= len(s.savedNums) {
			s.savedNums = slices.Grow(s.savedNums, s.saved+Registers+1)[:len(s.savedNums)+s.saved+Registers+1]
			s.savedRefs = slices.Grow(s.savedRefs, s.saved+Registers+1)[:len(s.savedNums)]
		}
	default:
	}
	if need := s.Spent + int(in.Cost); need > s.Allowed && !s.Host.Refuel(s, need) {
		return bailed
	}
	return pc
}

// IsCode reports whether v is a procedure or a macro.
func IsCode(v lisp.Value) bool {
	return word.Word(v).IsKind(word.Procedure) || word.Word(v).IsKind(word.Macro)
}

func (s *State) compare(in *Instruction, x, y word.Word) bool {
	a, b := lisp.Value(x), lisp.Value(y)
	switch {
	case x.Is(word.ASCIIString) && y.Is(word.ASCIIString) && IsShort(a):
		return x.Text() == y.Text()
	case !x.IsNumber() && IsShort(a):
		return lisp.Identical(lisp.Unmetered{}, a, b)
	}
	s.operands = [2]lisp.Value{a, b}
	return s.Host.Apply(s, in.K, s.operands[:]).IsTrue()
}

func (s *State) get(in *Instruction) bool {
	d, key := s.Refs[in.B], s.Refs[in.C]
	if !word.Word(d).IsKind(word.Dict) || !IsShort(key) || word.Word(key).IsFloat() {
		return false
	}
	v, found := d.Get(lisp.Unmetered{}, key)
	if !found {
		v = s.Refs[in.D]
	}
	if s.Refs[in.A] = v; in.K != 0 && v == lisp.Nil() {
		s.Nums[uint8(in.To)] = in.K
	}
	return true
}

// LongestFree is the length of the longest text that costs no step to compare or to hash.
const LongestFree = 31

// IsShort reports whether v is a number, a string or a symbol that costs no step to compare or to hash.
func IsShort(v lisp.Value) bool {
	switch w := word.Word(v); {
	case w.IsNumber():
		return true
	case w.Tag() == word.ASCIIString:
		return w.Size() <= LongestFree
	default:
		return w.Tag() == word.Symbol && len(v.Name()) <= LongestFree
	}
}
