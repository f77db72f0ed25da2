package checked_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/lispy/lispy/internal/arith/checked"
)

// operands returns the edges of int64 and of its square root, and random numbers of every width.
func operands() []int64 {
	all := []int64{0, math.MinInt64}
	for _, n := range []int64{1, 2, 1 << 31, 1 << 32, 3037000499, 3037000500, 1 << 62, math.MaxInt64} {
		all = append(all, n, -n)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 128 {
		all = append(all, int64(random.Uint64())>>(i/2))
	}
	return all
}

func TestAResultFitsExactlyWhenMathBigSaysSo(t *testing.T) {
	all := operands()
	for _, op := range []struct {
		sign    string
		checked func(a, b int64) (int64, bool)
		exact   func(result, a, b *big.Int) *big.Int
	}{
		{"+", checked.Add, (*big.Int).Add},
		{"-", checked.Subtract, (*big.Int).Sub},
		{"*", checked.Multiply, (*big.Int).Mul},
	} {
		for _, a := range all {
			for _, b := range all {
				want := op.exact(new(big.Int), big.NewInt(a), big.NewInt(b))
				if got, fits := op.checked(a, b); fits != want.IsInt64() || fits && got != want.Int64() {
					t.Fatalf("%d %s %d: got %d, %t; want %v", a, op.sign, b, got, fits, want)
				}
			}
		}
	}
}
