package word_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy/internal/repr/word"
)

func TestANumberKeepsItsBitsAndIsNeverTakenForATag(t *testing.T) {
	text := word.Text(word.ASCIIString, "abc")
	for _, bits := range []uint64{0, uint64(word.Pair), text.Bits(), 1 << 63, math.MaxUint64} {
		integer, float := word.Int(int64(bits)), word.FloatOfBits(bits)
		if !integer.IsInt() || integer.IsFloat() || integer.Int() != int64(bits) ||
			integer.KindBit() != 1<<word.BigInt {
			t.Errorf("the integer %#x is not itself", bits)
		}
		if !float.IsFloat() || float.IsInt() || math.Float64bits(float.Float()) != bits ||
			float.KindBit() != 2<<word.BigInt {
			t.Errorf("the float %#x is not itself", bits)
		}
		for _, w := range []word.Word{integer, float} {
			if !w.IsNumber() || !w.IsTrue() || w.Is(word.Tag(bits)) || w.IsKind(word.Tag(bits)) || w.IsASCII(text) {
				t.Errorf("the number %#x passes for another kind of value", bits)
			}
		}
	}
}

func TestATaggedWordKnowsItsLayoutKindSizeAndTruth(t *testing.T) {
	for name, c := range map[string]struct {
		w         word.Word
		tag, kind word.Tag
		size      int
		isTrue    bool
	}{
		"nil":        {word.Word{}, word.Nil, word.Nil, 0, false},
		"false":      {word.Falsy(word.Bool, 0), word.Bool, word.Bool, 0, false},
		"true":       {word.Truthy(word.Bool), word.Bool, word.Bool, 0, true},
		"empty text": {word.Text(word.ASCIIString, ""), word.ASCIIString, word.String, 0, true},
		"wide text":  {word.Text(word.WideString, "é"), word.WideString, word.String, 2, true},
		"resized":    {word.Ref(word.LargeDict, 7, new(int)).Resized(300), word.LargeDict, word.Dict, 300, true},
	} {
		if w := c.w; w.IsNumber() || !w.Is(c.tag) || !w.IsKind(c.kind) || w.KindBit() != 1<<c.kind ||
			w.Is(c.kind) != (c.tag == c.kind) || w.Size() != c.size || w.IsTrue() != c.isTrue {
			t.Errorf("%s: got tag %#x, size %d and truth %t", name, w.Tag(), w.Size(), w.IsTrue())
		}
	}
}

func TestTextAndSlicesComeBackWithoutACopy(t *testing.T) {
	items, text := []int{1, 2, 3}, strings.Repeat("ab", 3)
	if got := word.AsSlice[int](word.Slice(word.Record, items)); !slices.Equal(got, items) || &got[0] != &items[0] {
		t.Errorf("got %v at %p, want %v at %p", got, got, items, items)
	}
	if got := word.Text(word.ASCIIString, text).Text(); got != text || word.TextAddress(got) != word.TextAddress(text) {
		t.Errorf("got %q, want the very bytes of %q", got, text)
	}
}

func TestASCIIStringsAreComparedByTheirText(t *testing.T) {
	name := word.Text(word.ASCIIString, "name")
	for text, want := range map[string]bool{"name": true, "game": false, "nam": false, "": false} {
		if got := word.Text(word.ASCIIString, strings.Clone(text)).IsASCII(name); got != want {
			t.Errorf("%q: got %t, want %t", text, got, want)
		}
	}
	if word.Text(word.Symbol, "name").IsASCII(name) {
		t.Error("a symbol passes for a string")
	}
}

func TestEveryPairFindsTheStartOfItsRun(t *testing.T) {
	type pair [2]word.Word
	run := make([]pair, word.LongestRun)
	for i := range run {
		w := word.Ref(word.PairAt(i), 1, &run[i])
		if !w.IsKind(word.Pair) || w.Is(word.PlacedPair) || w.IndexInRun() != i || word.FirstOfRun[pair](w) != &run[0] {
			t.Fatalf("pair %d has tag %#x and index %d", i, w.Tag(), w.IndexInRun())
		}
	}
}

func TestAnIntegerIsAnExactFloatUpTo53Bits(t *testing.T) {
	for n, want := range map[int64]bool{
		0: true, 1 << 53: true, -1 << 53: true, 1<<53 + 1: false, -1<<53 - 1: false, math.MinInt64: false,
	} {
		if f, isExact := word.Int(n).ExactFloat(); isExact != want || isExact && int64(f) != n {
			t.Errorf("%d: got %v, %t; want %t", n, f, isExact, want)
		}
	}
	if _, isExact := word.Truthy(word.Bool).ExactFloat(); isExact {
		t.Error("true passes for a float")
	}
}
