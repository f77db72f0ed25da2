package kernel

import (
	"math"
	"math/bits"

	"github.com/lispy/lispy/internal/word"
)

const signBit = 1 << 63

func float(bits uint64) float64 { return math.Float64frombits(bits) }

func isFinite(f float64) bool { return math.Float64bits(f)<<1 < math.Float64bits(math.Inf(1))<<1 }

// store reports whether the result is finite.
func (s *State) store(in *Instruction, result float64) bool {
	s.Nums[in.A] = math.Float64bits(result)
	return isFinite(result)
}

func add(a, b uint64) (sum uint64, fits bool) {
	sum = a + b
	return sum, (sum^a)&(sum^b)&signBit == 0
}

func subtract(a, b uint64) (difference uint64, fits bool) {
	difference = a - b
	return difference, (a^b)&(a^difference)&signBit == 0
}

func multiply(a, b uint64) (product uint64, fits bool) {
	high, low := bits.Mul64(a, b)
	x, y := int64(a), int64(b)
	return low, int64(high)-x>>63&y-y>>63&x == int64(low)>>63
}

// arithmetic is Add, Subtract or Multiply.
func arithmetic(op Op, x, y word.Word) (_ word.Word, fits bool) {
	if x.IsInt() && y.IsInt() {
		var result uint64
		switch op {
		case Add:
			result, fits = add(x.Bits(), y.Bits())
		case Subtract:
			result, fits = subtract(x.Bits(), y.Bits())
		default:
			result, fits = multiply(x.Bits(), y.Bits())
		}
		return word.Int(int64(result)), fits
	}
	a, aIsExact := x.ExactFloat()
	b, bIsExact := y.ExactFloat()
	switch op {
	case Add:
		a = a + b + 0
	case Subtract:
		a -= b
	default:
		a *= b
	}
	return word.Float(a), aIsExact && bIsExact && isFinite(a)
}
