package bigcost_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/lispy/lispy/internal/arith/bigcost"
)

func TestWordsHaveRoomForTheMagnitudeAndASign(t *testing.T) {
	for bits, want := range map[uint]int{0: 1, 1: 1, 63: 1, 64: 2, 127: 2, 128: 3} {
		n := new(big.Int).Lsh(big.NewInt(1), bits)
		n.Sub(n, big.NewInt(1))
		if got, negated := bigcost.Words(n), bigcost.Words(new(big.Int).Neg(n)); got != want || negated != want {
			t.Errorf("%d bits: got %d words, and %d when negated; want %d", bits, got, negated, want)
		}
	}
}

func TestDoublingTheOperandsRaisesThePriceAsTheAlgorithmDoes(t *testing.T) {
	square := func(words int) int { return bigcost.Multiply(words, words) }
	for _, c := range []struct {
		name   string
		price  func(words int) int
		words  int
		factor float64
	}{
		{"memory", bigcost.Bytes, 1 << 14, 2},
		{"a product with one word", func(words int) int { return bigcost.Multiply(1, words) }, 1 << 14, 2},
		{"a schoolbook product", square, 32, 4},
		{"a Karatsuba product", square, 1 << 14, 3},
		{"a quotient", func(words int) int { return bigcost.Divide(2*words, words) }, 1 << 14, 3},
		{"formatting", bigcost.Format, 1 << 14, 3},
		{"parsing", bigcost.Parse, 1 << 14, 4},
	} {
		if got := float64(c.price(2*c.words)) / float64(c.price(c.words)); math.Round(got) != c.factor {
			t.Errorf("%s: the price rose %.2f times, want about %v", c.name, got, c.factor)
		}
	}
}

func TestAPriceNeverWrapsAroundToACheapOne(t *testing.T) {
	for name, price := range map[string]func(words int) int{
		"Bytes":    bigcost.Bytes,
		"Multiply": func(words int) int { return bigcost.Multiply(words, words) },
		"Divide":   func(words int) int { return bigcost.Divide(words, words/2) },
	} {
		for words, last := 1, 1; words > 0; words <<= 1 {
			got := price(words)
			if got < last {
				t.Fatalf("%s costs %d for %d words, and %d for half as many", name, got, words, last)
			}
			last = got
		}
	}
}
