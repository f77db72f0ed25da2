package lisp

import (
	"iter"

	"github.com/lispy/lispy/internal/repr/record"
	"github.com/lispy/lispy/internal/repr/word"
)

// A dict of up to record.MostKeys entries is small (dict_small.go), and
// any other is a tree (dict_large.go). Both keep the order of insertion.

func (v Value) isLargeDict() bool { return v.word().Is(word.LargeDict) }

// Get returns what a dict holds under key. Like Set and Remove, it takes a symbol
// for the string with the same text, and the reverse, if the dict has only that.
func (v Value) Get(meter Meter, key Value) (Value, bool) {
	if !isShortText(key) && !key.word().IsNumber() {
		if key.IsPair() && !key.CanBeKey() {
			meter.Spend(LargestKey/8, 0)
			return Nil(), false
		}
		chargeLongKey(meter, key)
	}
	if v.isLargeDict() {
		return v.large().get(key, v.version())
	}
	r := v.small()
	if slot := r.find(key); slot >= 0 {
		return r.values()[slot], true
	}
	return Nil(), false
}

// spelling returns the key of the dict v that Get would find, or else key.
func (v Value) spelling(key Value) Value {
	if v.isLargeDict() {
		if _, found := v.large().find(hashKey(key), key); found != nil {
			return found.key
		}
	} else if slot := v.small().find(key); slot >= 0 {
		return Value(v.small().shape().Keys[slot])
	}
	return key
}

// Entries yields the keys and values of a dict in insertion order.
func (v Value) Entries() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		for slot := range v.slots() {
			if e := v.entryAt(slot); e.key != Nil() && !yield(e.key, e.value) {
				return
			}
		}
	}
}

// slots counts the entries, with those that have been removed.
func (v Value) slots() int {
	if v.isLargeDict() {
		return int(v.large().entries.slots)
	}
	return len(v.small().values())
}

func (v Value) entryAt(slot int) entry {
	if v.isLargeDict() {
		e := v.large().entries.at(slot)
		return entry{e.key, resolve(e.value, v.version())}
	}
	return entry{Value(v.small().shape().Keys[slot]), v.small().values()[slot]}
}

// Set returns a dict like v with value under key, which must satisfy CanBeKey.
func (v Value) Set(meter Meter, key, value Value) Value {
	chargeKey(meter, key)
	if v.isLargeDict() {
		return v.large().set(meter, v.version(), entry{key, value})
	}
	old := v.small()
	if slot := old.find(key); slot >= 0 {
		return old.with(meter, slot, value)
	}
	b := NewDictBuilder(meter)
	b.draft.startFrom(old)
	b.draft.add(entry{key, value}, tagOf(key))
	return b.Dict()
}

// SetEach is Set for each of the keys and values, which alternate.
func (v Value) SetEach(meter Meter, keysAndValues []Value) Value {
	var own smallDict // once v is a copy that no one else has seen
	for ; len(keysAndValues) > 0; keysAndValues = keysAndValues[2:] {
		key, value := keysAndValues[0], keysAndValues[1]
		if own != nil && isShortText(key) {
			if slot := own.find(key); slot >= 0 {
				meter.Spend(1, 0)
				own.values()[slot] = value
				continue
			}
		}
		v = v.Set(meter, key, value)
		own = v.small()
	}
	return v
}

// WithValues returns a dict with the keys of v, and the values in their order. There must be one for each.
func (v Value) WithValues(meter Meter, values []Value) Value {
	if !v.isLargeDict() {
		meter.Spend(len(values), 0)
		return newSmallDict(meter, v.small().shape(), values[:v.Len()]).value()
	}
	b := NewDictBuilder(meter)
	for key := range v.Entries() {
		b.Set(key, values[0])
		values = values[1:]
	}
	return b.Dict()
}

// Remove returns a dict like v without key.
func (v Value) Remove(meter Meter, key Value) Value {
	chargeKey(meter, key)
	if !v.isLargeDict() {
		if slot := v.small().find(key); slot >= 0 {
			return v.without(meter, Value(v.small().shape().Keys[slot]))
		}
		return v
	}
	d := v.large()
	switch slot, found := d.find(hashKey(key), key); {
	case found == nil:
		return v
	case int(d.removed) > d.len():
		return v.without(meter, found.key)
	default:
		return d.remove(meter, slot).atVersion(v.version())
	}
}

// without copies all but one of v's own keys.
func (v Value) without(meter Meter, except Value) Value {
	b := NewDictBuilder(meter)
	for key, value := range v.Entries() {
		if key != except {
			b.Set(key, value)
		}
	}
	return b.Dict()
}

// A DictBuilder makes a dict in place, which is cheaper than a Set for each key.
type DictBuilder struct{ draft *draft }

// A draft usually stays on the stack of whoever builds.
type draft struct {
	meter  Meter
	count  int
	tags   record.Tags
	keys   [record.MostKeys]word.Word
	values [record.MostKeys]Value
	large  *largeDict // in place of those, once they are too few
}

// NewDictBuilder starts a dict.
func NewDictBuilder(meter Meter) DictBuilder { return DictBuilder{&draft{meter: meter}} }

// Get returns what has been set under key.
func (b DictBuilder) Get(key Value) (Value, bool) {
	d := b.draft
	if d.large != nil {
		built := d.large.atVersion(0)
		if value, found := built.Get(d.meter, key); found && !areTwins(built.spelling(key), key) {
			return value, true
		}
		return Nil(), false
	} else if !key.CanBeKey() {
		return Nil(), false
	}
	chargeKey(d.meter, key)
	if slot := findKey(&d.tags, d.keys[:], key, tagOf(key)); slot >= 0 {
		return d.values[slot], true
	}
	return Nil(), false
}

// Set puts value under key, which must satisfy CanBeKey, and reports whether the key is new.
func (b DictBuilder) Set(key, value Value) bool {
	d, tag := b.draft, tagOf(key)
	chargeKey(d.meter, key)
	if d.large != nil {
		return d.large.setInPlace(d.meter, entry{key, value})
	}
	if slot := findKey(&d.tags, d.keys[:], key, tag); slot >= 0 {
		d.meter.Spend(2, 0)
		d.values[slot] = value
		return false
	}
	d.add(entry{key, value}, tag)
	return true
}

// Merge is like Set, but replaces the value of a symbol or string with the same text, as [Value.Set] does.
func (b DictBuilder) Merge(key, value Value) {
	if d := b.draft; d.large != nil {
		key = d.large.atVersion(0).spelling(key)
	} else if twin := findTwin(&d.tags, d.keys[:], key); twin >= 0 && findKey(&d.tags, d.keys[:], key, tagOf(key)) < 0 {
		key = Value(d.keys[twin])
	}
	b.Set(key, value)
}

func (d *draft) startFrom(r smallDict) {
	d.count, d.tags = copy(d.keys[:], r.shape().Keys), r.shape().Tags
	copy(d.values[:], r.values())
}

// add takes a key that is new.
func (d *draft) add(e entry, tag uint8) {
	if d.count < record.MostKeys {
		d.meter.Spend(1, 0)
		d.keys[d.count], d.values[d.count] = e.key.word(), e.value
		d.tags.Put(d.count, tag)
		d.count++
		return
	}
	d.large = newLargeDict(d.meter)
	for i := range d.keys {
		chargeKey(d.meter, Value(d.keys[i]))
		d.large.setInPlace(d.meter, entry{Value(d.keys[i]), d.values[i]})
	}
	d.large.setInPlace(d.meter, e)
}

// Dict returns the dict. After that, Set must not be called.
func (b DictBuilder) Dict() Value {
	d := b.draft
	if d.large != nil {
		return d.large.atVersion(0)
	}
	return newSmallDict(d.meter, shapeOf(d.meter, d.tags, d.keys[:d.count]), d.values[:d.count]).value()
}
