package kernel

import (
	"math"

	"github.com/lispy/lispy/internal/arith/checked"
	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// In place of an instruction's index.
const (
	bailed   = -1
	finished = -2
)

// runWithoutCalls stops at an instruction for which it would have to call something, and returns
// its index. So Go keeps its variables in the processor's registers.
func (s *State) runWithoutCalls(code []Instruction, pc int) int {
	nums, refs := &s.Nums, &s.Refs
	for {
		in := &code[pc]
		pc++
		switch in.Op {
		case Bail:
			return bailed
		case Finish:
			s.checkpoint()
			return finished
		case Jump:
			pc = int(in.To)
		case Round:
			if !s.pay(in) {
				return pc - 1
			}
			pc = int(in.To)
		case Commit:
			if !s.pay(in) {
				return pc - 1
			} else if in.When {
				s.checkpoint()
			} else {
				kept := &s.Kept.Nums
				s.Committed, kept[in.A], kept[in.B], kept[in.C], kept[in.D] = s.Spent, nums[in.A], nums[in.B], nums[in.C], nums[in.D]
			}
			pc = int(in.To)
		case Enter:
			if !s.Room.Holds(s.used+Room(in.K)) || !s.pay(in) {
				return pc - 1
			}
		case Call:
			if s.saved+Registers >= len(s.savedNums) || !s.Room.Holds(s.used+Room(in.K)) || !s.pay(in) {
				return pc - 1
			}
			frame := (*[Registers]uint64)(s.savedNums[s.saved:])
			frame[in.C] = uint64(pc)
			if save(frame, nums, in); in.When {
				save((*[Registers]lisp.Value)(s.savedRefs[s.saved:]), refs, in)
			}
			s.used, s.saved, pc = s.used+in.Frame, s.saved+int(in.C)+1, int(in.To)
		case Return:
			pc = int(s.savedNums[s.saved-1])
			call := &code[pc-1]
			s.used, s.saved = s.used-call.Frame, s.saved-int(call.C)-1
			if restore((*[Registers]uint64)(s.savedNums[s.saved:]), nums, call, in.B); call.When {
				restore((*[Registers]lisp.Value)(s.savedRefs[s.saved:]), refs, call, in.B)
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
				return bailed
			}
			nums[in.A] = x.Bits()
		case UnboxFloat:
			f, isExact := word.Word(refs[in.B]).ExactFloat()
			if !isExact {
				return bailed
			}
			nums[in.A] = math.Float64bits(f)
		case IntToFloat:
			n := int64(nums[in.B])
			if nums[in.A] = math.Float64bits(float64(n)); uint64(n+1<<53) > 1<<54 {
				return bailed
			}

		case AddInt:
			sum, fits := checked.Add(int64(nums[in.B]), int64(nums[in.C]))
			if nums[in.A] = uint64(sum); !fits {
				return bailed
			}
		case SubtractInt:
			difference, fits := checked.Subtract(int64(nums[in.B]), int64(nums[in.C]))
			if nums[in.A] = uint64(difference); !fits {
				return bailed
			}
		case MultiplyInt:
			product, fits := checked.Multiply(int64(nums[in.B]), int64(nums[in.C]))
			if nums[in.A] = uint64(product); !fits {
				return bailed
			}
		case Quotient:
			a, b := int64(nums[in.B]), int64(nums[in.C])
			if b <= 0 {
				return bailed
			}
			nums[in.A] = uint64(a / b)
		case FloorDivide:
			a, b := int64(nums[in.B]), int64(nums[in.C])
			if b <= 0 {
				return bailed
			}
			nums[in.A] = uint64(a/b + a%b>>63)
		case Modulo:
			a, b := int64(nums[in.B]), int64(nums[in.C])
			if b <= 0 {
				return bailed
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
				return bailed
			}
		case MinInt:
			nums[in.A] = uint64(min(int64(nums[in.B]), int64(nums[in.C])))
		case MaxInt:
			nums[in.A] = uint64(max(int64(nums[in.B]), int64(nums[in.C])))

		case AddFloat:
			if !s.store(in, float(nums[in.B])+float(nums[in.C])+0) { // a sum is never -0.0
				return bailed
			}
		case SubtractFloat:
			if !s.store(in, float(nums[in.B])-float(nums[in.C])) {
				return bailed
			}
		case MultiplyFloat:
			if !s.store(in, float(nums[in.B])*float(nums[in.C])) {
				return bailed
			}
		case DivideFloat:
			if !s.store(in, float(nums[in.B])/float(nums[in.C])) {
				return bailed
			}
		case AbsFloat:
			nums[in.A] = nums[in.B] &^ signBit
		case MinFloat:
			nums[in.A] = nums[in.choose(float(nums[in.C]) < float(nums[in.B]))]
		case MaxFloat:
			nums[in.A] = nums[in.choose(float(nums[in.C]) > float(nums[in.B]))]

		case Add, Subtract, Multiply:
			x, y := word.Word(refs[in.B]), word.Word(refs[in.C])
			var fits bool
			if x.IsInt() && y.IsInt() {
				var result int64
				switch in.Op {
				case Add:
					result, fits = checked.Add(x.Int(), y.Int())
				case Subtract:
					result, fits = checked.Subtract(x.Int(), y.Int())
				default:
					result, fits = checked.Multiply(x.Int(), y.Int())
				}
				refs[in.A] = lisp.Int(result)
			} else {
				a, aIsExact := x.ExactFloat()
				b, bIsExact := y.ExactFloat()
				result := operate(in.Op, a, b)
				refs[in.A], fits = lisp.Float(result), aIsExact && bIsExact && isFinite(result)
			}
			if !fits {
				return bailed
			}
		case Abs:
			switch x := word.Word(refs[in.B]); {
			case x.IsFloat():
				refs[in.A] = lisp.Float(math.Abs(x.Float()))
			case x.IsInt() && x.Int() != math.MinInt64:
				refs[in.A] = lisp.Int(max(x.Int(), -x.Int()))
			default:
				return bailed
			}
		case Min, Max, IfLess, IfAtMost:
			a, aIsExact := word.Word(refs[in.B]).ExactFloat()
			b, bIsExact := word.Word(refs[in.C]).ExactFloat()
			switch {
			case !aIsExact || !bIsExact:
				return bailed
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
			if (!x.IsInt() || !y.IsInt()) && !isPlainlyEqualOrNot(x, y) {
				return pc - 1
			} else if x == y == in.When {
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
				return bailed
			}
			refs[in.A] = refs[in.B].Car()
		case Cdr:
			if !refs[in.B].IsPair() {
				return bailed
			}
			refs[in.A] = refs[in.B].Cdr()
		case Get, Builtin:
			return pc - 1
		case FalseIfNil:
			if refs[in.A] = refs[in.B]; !refs[in.A].IsTrue() {
				refs[in.A] = lisp.Bool(false)
			}
		case RefuseNil:
			if refs[in.B] == lisp.Nil() {
				return bailed
			}
		case RefuseCode:
			if IsCode(refs[in.B]) {
				return bailed
			}
		}
	}
}

func (s *State) pay(in *Instruction) bool {
	spent := s.Spent + int(in.Cost)
	if spent > s.Allowed {
		return false
	}
	s.Spent = spent
	return true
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

// save keeps the caller's registers, and moves the arguments down. Loops are quicker than copy, for so few.
func save[T any](frame, registers *[Registers]T, call *Instruction) {
	for r := range call.C {
		frame[r] = registers[r]
	}
	for r := range call.B {
		registers[r] = registers[call.D+r]
	}
}

func restore[T any](frame, registers *[Registers]T, call *Instruction, result uint8) {
	x := registers[result]
	for r := range call.C {
		registers[r] = frame[r]
	}
	registers[call.A] = x
}

// isPlainlyEqualOrNot reports whether x == y tells if two values are equal, at no price.
func isPlainlyEqualOrNot(x, y word.Word) bool {
	return x.Is(word.ASCIIString) && x.Size() <= LongestFree && (x == y || x.Bits() != y.Bits() && y.Is(word.ASCIIString))
}
