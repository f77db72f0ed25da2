package record_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy/internal/repr/record"
	"github.com/lispy/lispy/internal/repr/word"
)

// key copies its text, so that equal keys do not share an address.
func key(text string) word.Word { return word.Text(word.ASCIIString, strings.Clone(text)) }

func shapeOf(keys ...word.Word) *record.Shape {
	shape := &record.Shape{Keys: keys}
	for slot, k := range keys {
		shape.Tags.Put(slot, record.TagOf(k.Text()))
	}
	return shape
}

// recordOf leaves out the values, which this package never reads.
func recordOf(keys ...word.Word) word.Word {
	return word.Slice(word.Record, []word.Word{word.Ref(word.Shape, 0, shapeOf(keys...))})
}

func TestAKeyIsFoundWhereAPlainSearchFindsIt(t *testing.T) {
	// Names that differ only in the middle share a tag, and those that end in the next letter have the next tag.
	names := []string{"", "a", "b", "\x00", "\x7f"}
	for _, letter := range "abcdefgh" {
		names = append(names, "a"+string(letter)+"z", "aa"+string(letter))
	}
	random := rand.New(rand.NewPCG(1, 2))
	field := &record.Field{Key: key("abz")} // kept throughout, so that its key moves many times
	for range 500 {
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		present := names[:random.IntN(record.MostKeys+1)]
		var keys []word.Word
		for _, name := range present {
			keys = append(keys, key(name))
		}
		for _, name := range names {
			if got, want := shapeOf(keys...).Find(key(name)), slices.Index(present, name); got != want {
				t.Fatalf("%q in %q: got slot %d, want %d", name, present, got, want)
			}
		}
		if got, want := field.Find(recordOf(keys...)), slices.Index(present, "abz"); got != want {
			t.Fatalf("the field in %q: got slot %d, want %d", present, got, want)
		}
	}
}

func TestAFieldGuessesTheSlotWhereItLastFoundItsKey(t *testing.T) {
	id, name := key("id"), key("name")
	field, usual := &record.Field{Key: name}, recordOf(id, name)
	if before, found, after := field.Guess(usual), field.Find(usual), field.Guess(usual); before != -1 ||
		found != 1 || after != 1 {
		t.Errorf("guessed %d, found %d, then guessed %d; want -1, 1, 1", before, found, after)
	}
	for what, other := range map[string]word.Word{"reordered": recordOf(name, id), "shorter": recordOf(id)} {
		if got := field.Guess(other); got != -1 {
			t.Errorf("guessed slot %d in a %s record, want -1", got, what)
		}
	}
}
