package lisp

import "github.com/lispy/lispy/internal/repr/word"

// Equal reports whether a and b are the same data. Numbers are compared by
// value, dicts in any order, and procedures and conditions by identity.
func Equal(meter Meter, a, b Value) bool {
	if !a.IsPair() && a.Kind() != KindDict {
		return equalAtoms(meter, a, b)
	}
	// What is left to compare waits here, since data may nest deeper than Go's stack.
	pending := make([][2]Value, 0, 8)
	later := func(a, b Value) {
		if len(pending) == cap(pending) {
			meter.Spend(0, 2*cap(pending)*pairBytes)
		}
		pending = append(pending, [2]Value{a, b})
	}
	for {
		meter.Spend(1, 0)
		switch {
		case a == b:
		case a.IsPair() && b.IsPair():
			if a.Len() != b.Len() {
				return false
			}
			if a.Cdr() != b.Cdr() {
				later(a.Cdr(), b.Cdr())
			}
			a, b = a.Car(), b.Car()
			continue
		case a.Kind() == KindDict && b.Kind() == KindDict:
			if a.Len() != b.Len() {
				return false
			}
			for key, mine := range a.Entries() {
				meter.Spend(2, 0)
				theirs, found := b.Get(meter, key)
				if !found || (key.word().Is(word.Symbol) || key.word().IsKind(word.String)) && areTwins(b.spelling(key), key) {
					return false
				}
				later(mine, theirs)
			}
		case !equalAtoms(meter, a, b):
			return false
		}
		if len(pending) == 0 {
			return true
		}
		a, b = pending[len(pending)-1][0], pending[len(pending)-1][1]
		pending = pending[:len(pending)-1]
	}
}

func equalAtoms(meter Meter, a, b Value) bool {
	if a.IsNumber() && b.IsNumber() {
		return CompareNumbers(meter, a, b) == 0
	}
	return Identical(meter, a, b)
}

// Identical reports whether a and b are the same pair, dict, procedure or
// condition, or else atoms of one kind and one value.
func Identical(meter Meter, a, b Value) bool {
	if a.Kind() != b.Kind() {
		return false
	}
	if a.Kind() == KindString { // which is compared in wide words
		if size := min(len(a.Text()), len(b.Text())); size >= 8*bytesPerStep {
			meter.Spend(size/(8*bytesPerStep), 0)
		}
	} else {
		chargeAtom(meter, a)
	}
	return sameAtom(a, b)
}

// isShortText reports whether v is a string that chargeKey charges nothing for.
func isShortText(v Value) bool {
	return v.word().Is(word.ASCIIString) && v.word().Size() < bytesPerStep
}

// chargeAtom pays for one pass over an atom that may be long.
func chargeAtom(meter Meter, v Value) {
	size := 0
	switch w := v.word(); {
	case w.IsKind(word.String):
		size = len(v.Text())
	case w.Is(word.Symbol):
		size = len(v.Name())
	case w.Is(word.BigInt):
		size = v.BigInt().BitLen() / 8
	}
	if size >= bytesPerStep {
		meter.Spend(size/bytesPerStep, 0)
	}
}

func sameAtom(a, b Value) bool {
	x, y := a.word(), b.word()
	if x.IsKind(word.String) && y.IsKind(word.String) {
		return a.Text() == b.Text()
	}
	if x.Bits() != y.Bits() || x.IsNumber() || y.IsNumber() {
		return a == b
	}
	switch x.Tag() {
	case word.Symbol:
		return a.Name() == b.Name()
	case word.BigInt:
		return a.BigInt().Cmp(b.BigInt()) == 0
	default:
		return a == b
	}
}
