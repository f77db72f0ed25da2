package kernel

import (
	"math"
	"math/bits"

	"github.com/lispy/lispy/internal/word"
	"github.com/lispy/lispy/lisp"
)

// A Host does what a kernel cannot. Where it reports false, the kernel bails.
type Host interface {
	// Refuel raises Allowed to at least Spent.
	Refuel(*State) bool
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

	used      Room // by the calls in progress
	savedNums []uint64
	savedRefs []lisp.Value
	operands  [2]lisp.Value
}

// Run reports whether the code finished, or else bailed.
func (s *State) Run(code []Instruction) bool {
	s.used, s.savedNums, s.savedRefs = 0, s.savedNums[:0], s.savedRefs[:0]
	nums, refs := &s.Nums, &s.Refs
	for pc := 0; ; {
		in := &code[pc]
		pc++
		switch in.Op {
		case Bail:
			return false
		case Finish:
			s.checkpoint()
			return true
		case Jump:
			pc = int(in.To)
		case Round:
			if s.Spent += int(in.Cost); s.Spent > s.Allowed && !s.Host.Refuel(s) {
				return false
			}
			pc = int(in.To)
		case Commit:
			if s.Spent += int(in.Cost); s.Spent > s.Allowed && !s.Host.Refuel(s) {
				return false
			}
			s.checkpoint()
			pc = int(in.To)
		case Enter, Call:
			if need := s.used + Room(in.K); !s.Room.Holds(need) && !s.Host.MakeRoom(s, need) {
				return false
			}
			if s.Spent += int(in.Cost); s.Spent > s.Allowed && !s.Host.Refuel(s) {
				return false
			}
			if in.Op == Enter {
				continue
			}
			s.used += in.Frame
			s.savedNums = append(saved(s.savedNums, nums, in), uint64(pc))
			if in.When {
				s.savedRefs = saved(s.savedRefs, refs, in)
			}
			pc = int(in.To)
		case Return:
			top := len(s.savedNums) - 1
			pc = int(s.savedNums[top])
			call := &code[pc-1]
			s.used -= call.Frame
			nums[call.A] = nums[in.B]
			s.savedNums = s.savedNums[:restore(s.savedNums[:top], nums, call)]
			if call.When {
				refs[call.A] = refs[in.B]
				s.savedRefs = s.savedRefs[:restore(s.savedRefs, refs, call)]
			}

		case MoveNum:
			nums[in.A] = nums[in.B]
		case MoveRef:
			refs[in.A] = refs[in.B]
		case BoxInt:
			refs[in.A] = lisp.Int(int64(nums[in.B]))
		case BoxFloat:
			refs[in.A] = lisp.Float(float(nums[in.B]))
		case UnboxInt:
			x := word.Word(refs[in.B])
			if !x.IsInt() {
				return false
			}
			nums[in.A] = x.Bits()
		case UnboxFloat:
			f, isExact := word.Word(refs[in.B]).ExactFloat()
			if !isExact {
				return false
			}
			nums[in.A] = math.Float64bits(f)
		case IntToFloat:
			n := int64(nums[in.B])
			if nums[in.A] = math.Float64bits(float64(n)); uint64(n+1<<53) > 1<<54 {
				return false
			}

		case AddInt:
			sum, fits := add(nums[in.B], nums[in.C])
			if nums[in.A] = sum; !fits {
				return false
			}
		case SubtractInt:
			difference, fits := subtract(nums[in.B], nums[in.C])
			if nums[in.A] = difference; !fits {
				return false
			}
		case MultiplyInt:
			product, fits := multiply(nums[in.B], nums[in.C])
			if nums[in.A] = product; !fits {
				return false
			}
		case Quotient:
			a, b := int64(nums[in.B]), int64(nums[in.C])
			if b <= 0 {
				return false
			}
			nums[in.A] = uint64(a / b)
		case FloorDivide:
			a, b := int64(nums[in.B]), int64(nums[in.C])
			if b <= 0 {
				return false
			}
			nums[in.A] = uint64(a/b + a%b>>63)
		case Modulo:
			a, b := int64(nums[in.B]), int64(nums[in.C])
			if b <= 0 {
				return false
			}
			nums[in.A] = uint64(a%b + a%b>>63&b)
		case FloorDivideBy:
			nums[in.A] = floorDivideBy(nums[in.B], in)
		case ModuloBy:
			a := nums[in.B]
			nums[in.A] = a - floorDivideBy(a, in)*nums[in.C]
		case AbsInt:
			n := int64(nums[in.B])
			if nums[in.A] = uint64(max(n, -n)); n == math.MinInt64 {
				return false
			}
		case MinInt:
			nums[in.A] = uint64(min(int64(nums[in.B]), int64(nums[in.C])))
		case MaxInt:
			nums[in.A] = uint64(max(int64(nums[in.B]), int64(nums[in.C])))

		case AddFloat:
			if !s.store(in, float(nums[in.B])+float(nums[in.C])+0) { // a sum is never -0.0
				return false
			}
		case SubtractFloat:
			if !s.store(in, float(nums[in.B])-float(nums[in.C])) {
				return false
			}
		case MultiplyFloat:
			if !s.store(in, float(nums[in.B])*float(nums[in.C])) {
				return false
			}
		case DivideFloat:
			if !s.store(in, float(nums[in.B])/float(nums[in.C])) {
				return false
			}
		case AbsFloat:
			nums[in.A] = nums[in.B] &^ signBit
		case MinFloat:
			nums[in.A] = nums[in.choose(float(nums[in.C]) < float(nums[in.B]))]
		case MaxFloat:
			nums[in.A] = nums[in.choose(float(nums[in.C]) > float(nums[in.B]))]

		case Add, Subtract, Multiply:
			result, fits := arithmetic(in.Op, word.Word(refs[in.B]), word.Word(refs[in.C]))
			if refs[in.A] = lisp.Value(result); !fits {
				return false
			}
		case Abs:
			switch x := word.Word(refs[in.B]); {
			case x.IsFloat():
				refs[in.A] = lisp.Float(math.Abs(x.Float()))
			case x.IsInt() && x.Int() != math.MinInt64:
				refs[in.A] = lisp.Int(max(x.Int(), -x.Int()))
			default:
				return false
			}
		case Min, Max, IfLess, IfAtMost:
			a, aIsExact := word.Word(refs[in.B]).ExactFloat()
			b, bIsExact := word.Word(refs[in.C]).ExactFloat()
			switch {
			case !aIsExact || !bIsExact:
				return false
			case in.Op == Min:
				refs[in.A] = refs[in.choose(b < a)]
			case in.Op == Max:
				refs[in.A] = refs[in.choose(b > a)]
			case a < b || a == b && in.Op == IfAtMost:
				pc = int(in.To)
			}

		case IfLessInt:
			if int64(nums[in.B]) < int64(nums[in.C]) {
				pc = int(in.To)
			}
		case IfAtMostInt:
			if int64(nums[in.B]) <= int64(nums[in.C]) {
				pc = int(in.To)
			}
		case IfEqualInt:
			if nums[in.B] == nums[in.C] == in.When {
				pc = int(in.To)
			}
		case IfLessFloat:
			if float(nums[in.B]) < float(nums[in.C]) {
				pc = int(in.To)
			}
		case IfAtMostFloat:
			if float(nums[in.B]) <= float(nums[in.C]) {
				pc = int(in.To)
			}
		case IfEqualFloat:
			if float(nums[in.B]) == float(nums[in.C]) == in.When {
				pc = int(in.To)
			}
		case IfEqual, IfIdentical:
			x, y := word.Word(refs[in.B]), word.Word(refs[in.C])
			isSame := x == y
			if !x.IsInt() || !y.IsInt() {
				isSame = s.compare(in, x, y)
			}
			if isSame == in.When {
				pc = int(in.To)
			}
		case IfOdd:
			if nums[in.B]&1 != 0 == in.When {
				pc = int(in.To)
			}
		case IfTrue:
			if refs[in.B].IsTrue() == in.When {
				pc = int(in.To)
			}
		case IfNull:
			if refs[in.B].IsNull() == in.When {
				pc = int(in.To)
			}
		case IfPair:
			if refs[in.B].IsPair() == in.When {
				pc = int(in.To)
			}

		case Car:
			if !refs[in.B].IsPair() {
				return false
			}
			refs[in.A] = refs[in.B].Car()
		case Cdr:
			if !refs[in.B].IsPair() {
				return false
			}
			refs[in.A] = refs[in.B].Cdr()
		case Get:
			if !s.get(in) {
				return false
			}
		case Builtin:
			refs[in.A] = s.Host.Apply(s, in.K, refs[in.B:int(in.B)+int(in.C)])
		case FalseIfNil:
			if refs[in.A] = refs[in.B]; !refs[in.A].IsTrue() {
				refs[in.A] = lisp.Bool(false)
			}
		case RefuseNil:
			if refs[in.B] == lisp.Nil() {
				return false
			}
		case RefuseCode:
			if IsCode(refs[in.B]) {
				return false
			}
		}
	}
}

func (in *Instruction) choose(isSecond bool) uint8 {
	if isSecond {
		return in.C
	}
	return in.B
}

func (s *State) checkpoint() {
	s.Committed = s.Spent
	for _, r := range s.NumsToKeep {
		s.Kept.Nums[r] = s.Nums[r]
	}
	for _, r := range s.RefsToKeep {
		s.Kept.Refs[r] = s.Refs[r]
	}
}

// saved pushes the caller's registers, and moves the arguments down. Loops are quicker than copy, for so few.
func saved[T any](stack []T, registers *[Registers]T, call *Instruction) []T {
	for r := range call.A {
		stack = append(stack, registers[r])
	}
	for r := range call.B {
		registers[r] = registers[call.A+r]
	}
	return stack
}

// restore returns the height of the stack without the caller's registers.
func restore[T any](stack []T, registers *[Registers]T, call *Instruction) int {
	height := len(stack) - int(call.A)
	for r, x := range stack[height:] {
		registers[uint8(r)] = x
	}
	return height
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

func floorDivideBy(dividend uint64, in *Instruction) uint64 {
	sign := uint64(int64(dividend) >> 63)
	high, _ := bits.Mul64(dividend^sign, in.K)
	return high>>(in.D&63) ^ sign
}
