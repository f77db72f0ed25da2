package heap_test

import (
	"math"
	"strings"
	"testing"

	"github.com/lispy/lispy/internal/repr/heap"
	"github.com/lispy/lispy/internal/repr/word"
)

// onHeap keeps what the tests count off the stack, where an address can change.
var onHeap any

func TestEachObjectIsCountedOnce(t *testing.T) {
	objects := make([]byte, 40_000) // neighbours, over several pages of marks
	onHeap = objects
	var census heap.Census
	for _, wantNew := range []bool{true, false} {
		for i := range objects {
			if isNew := heap.Count(&census, &objects[i], 3); isNew != wantNew {
				t.Fatalf("object %d: new is %t, want %t", i, isNew, wantNew)
			}
		}
	}
	if heap.Count[byte](&census, nil, 3) || census.Bytes != 3*len(objects) {
		t.Errorf("counted %d bytes, want %d", census.Bytes, 3*len(objects))
	}
}

func TestSharedTextCountsOnceAndACopyCountsAgain(t *testing.T) {
	text := strings.Repeat("a", 100)
	texts := []string{text, "", text, strings.Clone(text)}
	onHeap = texts
	var census heap.Census
	for _, s := range texts {
		census.Text(s)
	}
	if census.Bytes != 200 {
		t.Errorf("counted %d bytes, want 200", census.Bytes)
	}
}

// A node stands for data: it takes 16 bytes, and may refer to another value.
type node struct{ next word.Word }

// chain returns a census of so many nodes that end in last, and has Data count nodes until the test ends.
func chain(t *testing.T, nodes int, last word.Word) *heap.Census {
	original := heap.Data
	t.Cleanup(func() { heap.Data = original })
	heap.Data = func(c *heap.Census, w word.Word) bool {
		if w.Is(word.Pair) && heap.Count(c, word.Deref[node](w), 16) {
			c.Add(word.Deref[node](w).next)
		}
		return w.Is(word.Pair)
	}
	for range nodes {
		last = word.Ref(word.Pair, 0, &node{next: last})
	}
	onHeap = last
	census := new(heap.Census)
	census.Add(last)
	return census
}

func TestNextCountsDataAndHandsBackWhatItCannotCount(t *testing.T) {
	closure := word.Ref(word.Closure, 0, new(word.Object))
	census, polls := chain(t, 20_000, closure), 0
	got, found := census.Next(math.MaxInt, func() { polls++ })
	if !found || got != closure || census.Bytes != 16*20_000 || polls == 0 {
		t.Errorf("got %v, %t, after %d bytes and %d polls", got, found, census.Bytes, polls)
	}
	for _, weightless := range []word.Word{word.Int(1), word.Float(1), {}} {
		census.Add(weightless)
	}
	if got, found := census.Next(math.MaxInt, func() {}); found {
		t.Errorf("got %v, want nothing left to count", got)
	}
}

func TestNextStopsOnceTheLimitIsPassed(t *testing.T) {
	census := chain(t, 100, word.Word{})
	if _, found := census.Next(32, func() {}); found || census.Bytes != 48 {
		t.Errorf("got %t after %d bytes, want false after 48", found, census.Bytes)
	}
}

type meter struct {
	steps, bytes int
}

func (m *meter) Spend(steps, bytes int) { m.steps, m.bytes = m.steps+steps, m.bytes+bytes }

type keeper struct {
	meter
	heap.Keeper
	overhead int
}

func (k *keeper) SpendOverhead(bytes int) { k.overhead += bytes }

func TestOverheadIsChargedApartWhereTheMeterCanTellItApart(t *testing.T) {
	var plain meter
	var keeping keeper
	heap.SpendOverhead(&plain, 24)
	heap.SpendOverhead(&keeping, 24)
	if plain != (meter{bytes: 24}) || keeping != (keeper{overhead: 24}) {
		t.Errorf("a plain meter has %+v, and a keeper %+v", plain, keeping)
	}
}
