package lisp

import (
	"math/bits"

	"github.com/lispy/lispy/internal/repr/heap"
	"github.com/lispy/lispy/internal/repr/word"
)

func init() { heap.Data = count }

// Sizes are those of Go's allocator on a 64-bit machine.
const (
	placedPairBytes = 64
	symbolBytes     = 48
	sourceBytes     = 64
	bigIntBytes     = 32
	historyBytes    = 176
	indexEntryBytes = 16 // with the spare room around it
)

func count(c *heap.Census, w word.Word) bool {
	switch v := Value(w); v.Kind() {
	case KindBool, KindEmpty:
	case KindPair:
		countPairs(c, v)
	case KindString:
		countString(c, v)
	case KindSymbol:
		if s := word.Deref[symbol](w); heap.Count(c, s, symbolBytes) {
			c.Text(s.name)
			countSource(c, s.at.Source)
		}
	case KindInt:
		heap.Count(c, v.BigInt(), bigIntBytes+8*cap(v.BigInt().Bits()))
	case KindDict:
		countDict(c, v)
	default:
		return false
	}
	return true
}

// countPairs counts from the start of v's run, since Go frees a run only as a whole.
func countPairs(c *heap.Census, v Value) {
	p, bytes := word.FirstOfRun[pair](v.word()), pairBytes
	if v.word().Is(word.PlacedPair) {
		bytes = placedPairBytes
		countSource(c, v.Position().Source)
	}
	if !heap.Count(c, p, bytes) {
		return
	}
	last := p
	for index := 1; last.cdr.IsPair() && last.cdr.word().IndexInRun() == index && word.FirstOfRun[pair](last.cdr.word()) == p; index++ {
		last = last.cdr.pair()
		c.Bytes, c.Objects = c.Bytes+pairBytes, c.Objects+1
	}
	c.Add(last.cdr.word()) // first, so that it is counted last and the queue stays short
	for ; p != last; p = p.cdr.pair() {
		c.Add(p.car.word())
	}
	c.Add(last.car.word())
}

func countSource(c *heap.Census, s *Source) {
	if s != nil && !s.Library && heap.Count(c, s, sourceBytes) {
		c.Text(s.Text)
		c.Add(s.Form.word())
	}
}

func countString(c *heap.Census, v Value) {
	if !v.word().Is(word.WideString) {
		c.Text(v.Text())
		return
	}
	if w := v.wide(); heap.Count(c, w, wideBytes) {
		c.Text(w.whole)
		if cap(w.marks) > 0 {
			heap.Count(c, &w.marks[:1][0], 8*cap(w.marks))
		}
	}
}

func countDict(c *heap.Census, v Value) {
	if !v.isLargeDict() {
		countSmallDict(c, v.small())
	} else if d := v.large(); heap.Count(c, d, dictBytes) {
		// The shape of the index differs from process to process, so it is priced by formula:
		// a path for each root, and a share for each entry.
		heap.Count(c, d.index, nodeBytes*(1+bits.Len32(uint32(d.entries.slots))/fanBits))
		countTree(c, d.entries.root, d.entries.height)
		countTree(c, word.LinkTo(d.entries.last), 0)
	}
}

func countSmallDict(c *heap.Census, d smallDict) {
	if !heap.Count(c, &d[0], valueBytes*len(d)) {
		return
	}
	c.Objects += len(d.values())
	for _, v := range d.values() {
		c.Add(v.word())
	}
	if s := d.shape(); heap.Count(c, s, shapeBytes+valueBytes*len(s.Keys)) {
		c.Objects += len(s.Keys)
		for _, key := range s.Keys {
			c.Add(key)
		}
	}
}

func countTree(c *heap.Census, link word.Link, height uint8) {
	c.Objects++
	if height == 0 {
		if leaf := word.Follow[entryLeaf](link); heap.Count(c, leaf, nodeBytes+len(leaf)*indexEntryBytes) {
			countEntries(c, leaf[:])
		}
	} else if branch := word.Follow[entryBranch](link); heap.Count(c, branch, nodeBytes) {
		for _, child := range branch {
			countTree(c, child, height-1)
		}
	}
}

func countEntries(c *heap.Census, entries []entry) {
	c.Objects += len(entries)
	for _, e := range entries {
		c.Add(e.key.word())
		if w := e.value.word(); !w.Is(word.History) {
			c.Add(w)
		} else if h := word.Deref[history](w); heap.Count(c, h, historyBytes) {
			for i := range h.length.Load() {
				c.Add(h.values[i].word())
			}
		}
	}
}
