package eval

// A table is a map that is cheap while it is small, as most of the compiler's stay. The zero table is empty.
type table[K comparable, V any] struct {
	few  []tableEntry[K, V]
	many map[K]V // in place of those
}

type tableEntry[K comparable, V any] struct {
	key   K
	value V
}

func (t *table[K, V]) find(key K) (_ V, found bool) {
	for i := range t.few {
		if t.few[i].key == key {
			return t.few[i].value, true
		}
	}
	v, found := t.many[key]
	return v, found
}

func (t *table[K, V]) get(key K) V {
	v, _ := t.find(key)
	return v
}

func (t *table[K, V]) set(key K, value V) {
	const mostFew = 8
	for i := range t.few {
		if t.few[i].key == key {
			t.few[i].value = value
			return
		}
	}
	if t.many == nil && len(t.few) < mostFew {
		t.few = append(t.few, tableEntry[K, V]{key, value})
		return
	} else if t.many == nil {
		t.many = map[K]V{}
		for _, e := range t.few {
			t.many[e.key] = e.value
		}
	}
	t.few, t.many[key] = nil, value
}
