package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestDividingByAConstantIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		divisor := max(2, []int64{random.Int64() >> random.IntN(63), 1<<random.IntN(63) + random.Int64N(3) - 1, math.MaxInt64}[random.IntN(3)])
		multiple := int64(random.Uint64()) / divisor * divisor
		dividend := []int64{math.MinInt64, math.MaxInt64, multiple, multiple - 1, int64(random.Uint64()) >> random.IntN(64)}[random.IntN(5)]
		var in Instruction
		in.K, in.D = Reciprocal(divisor)
		if got, want := int64(floorDivideBy(uint64(dividend), &in)), new(big.Int).Div(big.NewInt(dividend), big.NewInt(divisor)); got != want.Int64() {
			t.Fatalf("%d // %d gave %d, want %d", dividend, divisor, got, want)
		}
	}
}
