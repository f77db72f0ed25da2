package lisp

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/lispy/lispy/internal/repr/word"
)

// A Nested is a large dict, and how deeply others nest inside it.
type Nested struct {
	Dict  Value
	Depth int
}

// Deltas spells each dict as few changes to an earlier one, in time that grows with
// the storage that they have together. No dict's base holds that dict.
func Deltas(meter Meter, dicts []Nested) map[Value]Delta {
	slices.SortStableFunc(dicts, func(a, b Nested) int {
		return cmp.Or(cmp.Compare(a.Depth, b.Depth),
			cmp.Compare(a.Dict.large().generation, b.Dict.large().generation), cmp.Compare(a.Dict.version(), b.Dict.version()))
	})
	x := &differ{meter: meter, owners: map[word.Link]int{}, updates: map[*atomic.Uint32][]update{}}
	bases, latest := make([][]int, len(dicts)), map[*atomic.Uint32]int{}
	for i, n := range dicts {
		// The likely bases: the latest dict that shares histories, and the latest to have brought a shared node.
		d := n.Dict.large()
		if previous, found := latest[d.newest]; found && d.newest != nil {
			bases[i] = append(bases[i], previous)
		}
		latest[d.newest] = i
		lastLeaf := int(d.entries.slots-1) &^ (leafSize - 1)
		owner := max(x.claim(i, d, d.entries.root, d.entries.height, 0), x.claim(i, d, word.LinkTo(d.entries.last), 0, lastLeaf))
		if owner >= 0 {
			bases[i] = append(bases[i], owner)
		}
	}
	for _, updates := range x.updates {
		slices.SortFunc(updates, func(a, b update) int { return cmp.Compare(a.version, b.version) })
	}
	deltas, places := make(map[Value]Delta, len(dicts)), make([]int, len(dicts))
	for i, n := range dicts {
		// A dict that is made from a longer base keeps the places that it has no use for.
		usable := slices.DeleteFunc(bases[i], func(base int) bool { return !isDenseEnough(places[base], n.Dict.Len()) })
		delta, base := x.shortest(n.Dict, dicts, usable)
		if deltas[n.Dict], places[i] = delta, n.Dict.slots(); base >= 0 {
			places[i] = max(places[i], places[base])
		}
	}
	return deltas
}

type differ struct {
	meter   Meter
	owners  map[word.Link]int // the first dict to have each node
	updates map[*atomic.Uint32][]update

	// These are for one comparison.
	effort   int // that is left
	suspects []int
}

// An update is a value that a version added to the history in a slot.
type update struct{ version, slot int }

// claim gives a dict the nodes that have no owner. It returns the latest owner of the others, or -1.
func (x *differ) claim(dict int, d *largeDict, link word.Link, height uint8, start int) (owner int) {
	if link == (word.Link{}) {
		return -1
	}
	if owner, isOwned := x.owners[link]; isOwned {
		return owner
	}
	x.meter.Spend(1, 0)
	x.owners[link], owner = dict, -1
	if height > 0 {
		for i, child := range word.Follow[entryBranch](link) {
			owner = max(owner, x.claim(dict, d, child, height-1, start+i*slotsUnder(height-1)))
		}
		return owner
	}
	for i, e := range word.Follow[entryLeaf](link) {
		if w := e.value.word(); w.Is(word.History) {
			h := word.Deref[history](w)
			for _, version := range h.versions[1:h.length.Load()] {
				x.updates[d.newest] = append(x.updates[d.newest], update{int(version), start + i})
			}
		}
	}
	return owner
}

func slotsUnder(height uint8) int { return leafSize << (fanBits * height) }

// shortest tries the bases with ever more effort, so that a poor one costs little. The base is -1 for none.
func (x *differ) shortest(v Value, dicts []Nested, bases []int) (_ Delta, base int) {
	for effort := 64; len(bases) > 0 && effort < 8*v.slots()+128; effort *= 2 {
		for _, base := range bases {
			x.meter.Spend(effort/8, 0)
			if places, isDone := x.diff(dicts[base].Dict, v, effort); isDone {
				return Delta{Base: dicts[base].Dict, Places: places}, base
			}
		}
	}
	x.meter.Spend(v.slots(), v.slots()*entryBytes)
	places := make([]Place, v.slots())
	for slot := range places {
		places[slot] = placeAt(v, slot)
	}
	return Delta{Places: places}, -1
}

func placeAt(v Value, slot int) Place {
	if slot >= v.slots() {
		return Place{Index: slot}
	}
	e := v.entryAt(slot)
	return Place{Index: slot, Key: e.key, Value: e.value}
}

// diff returns the places that turn base into v, or false if that takes more effort.
func (x *differ) diff(base, v Value, effort int) (places []Place, isDone bool) {
	a, b := base.large(), v.large()
	x.effort, x.suspects = effort, x.suspects[:0]
	inBothTrees := (min(base.slots(), v.slots()) - 1) &^ (leafSize - 1)
	x.compare(&a.entries, &b.entries, min(a.entries.height, b.entries.height), 0, inBothTrees)
	x.suspect(inBothTrees, max(base.slots(), v.slots()))
	if a.newest == b.newest { // even a shared node may differ
		updates := x.updates[a.newest]
		first, _ := slices.BinarySearchFunc(updates, min(base.version(), v.version())+1, func(u update, version int) int {
			return cmp.Compare(u.version, version)
		})
		for _, u := range updates[first:] {
			if u.version > max(base.version(), v.version()) || x.effort < 0 {
				break
			}
			x.suspect(u.slot, u.slot+1)
		}
	}
	if x.effort < 0 {
		return nil, false
	}
	slices.Sort(x.suspects)
	for _, slot := range slices.Compact(x.suspects) {
		if p := placeAt(v, slot); p != placeAt(base, slot) || base.slots() <= slot && slot < v.slots() {
			places = append(places, p)
		}
	}
	x.meter.Spend(0, len(places)*entryBytes)
	return places, true
}

// compare suspects the slots before end, under the nodes of a height at start, that are not in a shared leaf.
func (x *differ) compare(a, b *entryTree, height uint8, start, end int) {
	switch {
	case start >= end || x.effort < 0 || a.node(height, start) == b.node(height, start):
	case height == 0:
		x.suspect(start, start+leafSize)
	default:
		x.effort--
		for i := range fan {
			x.compare(a, b, height-1, start+i*slotsUnder(height-1), end)
		}
	}
}

func (x *differ) suspect(from, to int) {
	if x.effort -= to - from; x.effort >= 0 {
		for slot := from; slot < to; slot++ {
			x.suspects = append(x.suspects, slot)
		}
	}
}

// node returns the node of a height on the path to a slot that is not in the last leaf.
func (t *entryTree) node(height uint8, slot int) word.Link {
	link := t.root
	for level := t.height; level > height; level-- {
		link = word.Follow[entryBranch](link)[childOf(slot, level)]
	}
	return link
}
