package portable

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"testing"
)

// The stored hash is the point: CI also runs this on arm64, where Go fuses multiply-adds.
func TestResultsAreCloseAndNeverChange(t *testing.T) {
	random, hash := rand.New(rand.NewPCG(1, 2)), sha256.New()
	check := func(name string, x, got, want, tolerance float64) {
		if math.Abs(got-want) > tolerance*math.Abs(want) {
			t.Errorf("%s(%v) = %v, want about %v", name, x, got, want)
		}
		hash.Write(binary.LittleEndian.AppendUint64(nil, math.Float64bits(got)))
	}
	for range 2000 {
		x := math.Ldexp(float64(random.Int64N(1<<53)-1<<52), random.IntN(12)-56)
		angle := math.Ldexp(x, random.IntN(4)*random.IntN(300))
		check("Exp", x, Exp(x), math.Exp(x), 1e-15)
		check("Log", angle, Log(math.Abs(angle)), math.Log(math.Abs(angle)), 1e-15)
		check("Pow", x, Pow(math.Abs(x), x/2), math.Pow(math.Abs(x), x/2), 1e-13)
		check("Sin", angle, Sin(angle), math.Sin(angle), 1e-11)
		check("Cos", angle, Cos(angle), math.Cos(angle), 1e-11)
		check("Tan", angle, Tan(angle), math.Tan(angle), 1e-11)
	}
	if got := hex.EncodeToString(hash.Sum(nil)[:12]); got != "20aa6dacc7693a9c0ad28aa7" {
		t.Errorf("the results hash to %s", got)
	}
}

func TestAnglesAreCloseAndNeverChange(t *testing.T) {
	random, sum := rand.New(rand.NewPCG(1, 1)), uint64(0)
	for range 20_000 {
		y, x := math.Ldexp(float64(random.Int64N(1<<40)-1<<39), random.IntN(60)-70), math.Ldexp(float64(random.Int64N(1<<40)-1<<39), random.IntN(60)-70)
		got, want := Atan2(y, x), math.Atan2(y, x)
		if sum = sum*31 + math.Float64bits(got); math.Abs(got-want) > 5e-16*math.Abs(want) {
			t.Fatalf("the angle of (%v, %v) is %v, want %v", x, y, got, want)
		}
	}
	if sum != 0x62e4d0df546ebdf4 {
		t.Errorf("the bits now sum to %#x", sum)
	}
}

func TestPowAtItsEdges(t *testing.T) {
	for _, c := range [][3]float64{{2, 10, 1024}, {10, 15, 1e15}, {10, -5, 1e-5}, {-2, 3, -8}, {-1, 1e300, 1}, {0.5, 1e300, 0}, {2, -1074, 5e-324}, {2, 1024, math.Inf(1)}, {0, 3, 0}} {
		if got := Pow(c[0], c[1]); got != c[2] {
			t.Errorf("Pow(%v, %v) = %v, want %v", c[0], c[1], got, c[2])
		}
	}
}
