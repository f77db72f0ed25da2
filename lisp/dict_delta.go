package lisp

import (
	"math/bits"

	"github.com/lispy/lispy/internal/repr/word"
)

// A Delta spells a large dict as changes to another, so that versions which share
// storage still do when they have been stored.
//
// A dict is a row of places. Each has a key and its value, or is empty since its key was removed.
type Delta struct {
	Base   Value   // nil for none
	Places []Place // in order; the one after the last adds a place
}

// A Place is what a Delta puts at an index.
type Place struct {
	Index      int
	Key, Value Value // a nil key empties the place
}

// isDenseEnough bounds the empty places, which cost time and no steps.
func isDenseEnough(places, keys int) bool { return places <= 3*keys+32 }

// Apply returns the dict, or false if the delta spells none.
func (delta Delta) Apply(meter Meter) (Value, bool) {
	for i, p := range delta.Places {
		if i > 0 && p.Index <= delta.Places[i-1].Index || p.Key != Nil() && !p.Key.CanBeKey() {
			return Nil(), false
		}
		chargeKey(meter, p.Key)
	}
	var made Value
	var isValid bool
	if delta.Base == Nil() {
		made, isValid = buildFrom(meter, delta.Places)
	} else if delta.Base.isLargeDict() {
		made, isValid = edit(meter, delta.Base, delta.Places)
	}
	return made, isValid && isDenseEnough(made.slots(), made.Len())
}

func buildFrom(meter Meter, places []Place) (Value, bool) {
	d := newLargeDict(meter)
	for i, p := range places {
		d.index.table.claimed.Store(d.entries.slots)
		switch {
		case p.Index != i:
			return Nil(), false
		case p.Key == Nil():
			meter.Spend(1, entryBytes)
			d.entries, d.removed = d.entries.with(i, entry{}, inPlace), d.removed+1
		case !d.setInPlace(meter, entry{p.Key, p.Value}):
			return Nil(), false
		}
	}
	return d.atVersion(0), len(places) > 0
}

// edit charges for what the result keeps, and not for the paths that it copies more than once.
func edit(meter Meter, v Value, places []Place) (Value, bool) {
	var free Unmetered
	for _, p := range places { // first, since a key may move to an earlier place
		if p.Index < v.slots() {
			if old := v.entryAt(p.Index).key; old != Nil() && !sameKey(old, p.Key) {
				chargeKey(meter, old)
				meter.Spend(4, 0)
				v = v.large().remove(free, p.Index).atVersion(v.version())
			}
		}
	}
	meter.Spend(1, dictBytes)
	previous := -1
	for _, p := range places {
		d, version := v.large(), v.version()
		switch {
		case p.Index > v.slots():
			return Nil(), false
		case p.Index < v.slots() && v.entryAt(p.Index).key != Nil():
			if v = d.set(free, version, entry{p.Key, p.Value}); v.version() != version {
				meter.Spend(4, 0)
				continue
			}
			if v.large().entries.at(p.Index).value.word().Is(word.History) {
				meter.Spend(0, historyBytes)
			}
		case p.Key != Nil() && d.has(p.Key):
			return Nil(), false
		default:
			meter.Spend(0, 2*indexEntryBytes)
			v = d.fill(p.Index, entry{p.Key, p.Value}).atVersion(version)
		}
		meter.Spend(4, nodeBytes*d.nodesApart(previous, p.Index))
		previous = p.Index
	}
	return v, true
}

// nodesApart counts the nodes on the path to slot b that are not on that to a, which may be -1 for none.
func (d *largeDict) nodesApart(a, b int) int {
	if a < 0 {
		return int(d.entries.height) + 1
	}
	if differing := bits.Len(uint(a^b) >> leafBits); differing > 0 {
		return (differing-1)/fanBits + 1
	}
	return 0
}

func (d *largeDict) has(key Value) bool {
	_, found := d.find(hashKey(key), key)
	return found != nil && sameKey(found.key, key)
}

// fill returns d with a new key, or none, in a slot that is empty or is one past the end.
func (d *largeDict) fill(slot int, e entry) *largeDict {
	changed := d.successor()
	if slot == int(d.entries.slots) {
		changed.removed++
	}
	if e.key == Nil() {
		e.value = Nil()
	} else {
		changed.removed--
		changed.index = d.index.with(indexEntry{hashKey(e.key), int32(slot)}, d.removed > 0)
	}
	changed.entries = d.entries.with(slot, e, copyNodes)
	return &changed
}
