package kernel

import (
	"math"
	"math/bits"
)

const signBit = 1 << 63

func float(bits uint64) float64 { return math.Float64frombits(bits) }

func isFinite(f float64) bool { return math.Float64bits(f)<<1 < math.Float64bits(math.Inf(1))<<1 }

// store reports whether the result is finite.
func (s *State) store(in *Instruction, result float64) bool {
	s.Nums[in.A] = math.Float64bits(result)
	return isFinite(result)
}

// operate is Add, Subtract or Multiply.
func operate(op Op, a, b float64) float64 {
	switch op {
	case Add:
		return a + b + 0
	case Subtract:
		return a - b
	default:
		return a * b
	}
}

func floorDivideBy(dividend uint64, in *Instruction) uint64 {
	sign := uint64(int64(dividend) >> 63)
	high, _ := bits.Mul64(dividend^sign, in.K)
	return high>>(in.D&63) ^ sign
}
