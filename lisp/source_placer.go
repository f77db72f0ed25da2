package lisp

import "github.com/lispy/lispy/internal/repr/word"

// A Placer makes the symbols and lists of one source, many to an allocation. Any of
// them keeps the others alive, as it does through the source's Form.
type Placer struct {
	symbols slab[symbol]
	heads   slab[placedPair]
	pairs   slab[pair]
}

// A slab hands out parts of ever larger allocations.
type slab[T any] struct {
	free  []T
	given int
}

func (s *slab[T]) take(n int) []T {
	const smallest, largest = 8, 512
	if n > len(s.free) {
		s.free = make([]T, max(n, min(s.given/2, largest), smallest))
	}
	taken := s.free[:n:n]
	s.free, s.given = s.free[n:], s.given+n
	return taken
}

// Symbol is [Symbol] and then [Value.At].
func (p *Placer) Symbol(name string, at Position) Value {
	s := &p.symbols.take(1)[0]
	s.name, s.at = name, at
	return Value(word.Ref(word.Symbol, 0, s))
}

// List is [List] and then [Value.At].
func (p *Placer) List(items []Value, at Position) Value {
	if len(items) == 0 || len(items) > longestRun {
		return List(items...).At(at)
	}
	head, rest := &p.heads.take(1)[0], p.pairs.take(len(items)-1)
	head.car, head.at = items[0], at
	link := &head.cdr
	for i := range rest {
		*link, link = Value(word.Ref(word.PairAt(i), len(rest)-i, &rest[i])), &rest[i].cdr
		rest[i].car = items[1+i]
	}
	return Value(word.Ref(word.PlacedPair, len(items), head))
}
