package twister_test

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/lispy/lispy/builtins/internal/twister"
)

// The expected numbers in this file are those of random.Random(seed) in CPython 3.11.

func TestASeedOfAnySizeGivesPythonsFloats(t *testing.T) {
	powerPlus := func(exponent uint, n int64) *big.Int {
		return new(big.Int).Add(new(big.Int).Lsh(big.NewInt(1), exponent), big.NewInt(n))
	}
	for name, c := range map[string]struct {
		seed              *big.Int
		first, thousandth float64
	}{
		"zero":                  {big.NewInt(0), 0.8444218515250481, 0.4804125346981437},
		"one word":              {big.NewInt(42), 0.6394267984578837, 0.8554501933059546},
		"negative":              {big.NewInt(-42), 0.6394267984578837, 0.8554501933059546},
		"two words":             {powerPlus(32, 0), 0.11299430095636409, 0.04156870367167198},
		"three words":           {powerPlus(70, 5), 0.46679953776226335, 0.43800262711382365},
		"longer than the state": {powerPlus(20000, 1), 0.6995331479054441, 0.7190119007329141},
	} {
		random := twister.New(c.seed)
		first := random.Float64()
		for range 998 {
			random.Float64()
		}
		if last := random.Float64(); first != c.first || last != c.thousandth {
			t.Errorf("%s: got %v and %v, want %v and %v", name, first, last, c.first, c.thousandth)
		}
	}
}

func TestIntegersAreThoseOfRandrange(t *testing.T) {
	random := twister.New(big.NewInt(7))
	for _, c := range []struct{ bound, want int64 }{
		{1, 0}, {2, 0}, {6, 3}, {1000, 666}, {1 << 31, 207388624}, {1<<32 - 1, 311111475}, {1 << 32, 404285457},
		{1e12, 62632597597}, {math.MaxInt64, 4680268584103075220},
	} {
		if got := random.Int64N(c.bound); got != c.want {
			t.Fatalf("below %d: got %d, want %d", c.bound, got, c.want)
		}
	}
}

func TestAShuffleGivesPythonsOrder(t *testing.T) {
	items := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
	twister.New(big.NewInt(7)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	if want := []int{8, 3, 1, 4, 7, 0, 9, 6, 2, 5}; !slices.Equal(items, want) {
		t.Errorf("got %v, want %v", items, want)
	}
}

func TestASavedGeneratorGoesOnWhereItStopped(t *testing.T) {
	original := twister.New(big.NewInt(7))
	original.Float64()
	saved := original.Append(nil)
	if len(saved) != twister.Size {
		t.Fatalf("saved %d bytes, want %d", len(saved), twister.Size)
	}
	restored := twister.Read(saved)
	for i := range 1000 {
		if got, want := restored.Float64(), original.Float64(); got != want {
			t.Fatalf("draw %d: got %v, want %v", i, got, want)
		}
	}
}
