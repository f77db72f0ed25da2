// Package heap measures what values keep alive, by marking from roots as a
// collector does. Its figures depend on the values alone, never on addresses or on
// when Go's collector ran, so a limit on them is met at the same point in every run.
package heap

import "github.com/lispy/lispy/internal/repr/word"

const pageBytes = 8 << 10

// A page has a mark bit for each of its bytes.
type page [pageBytes / 64]uint64

// A Census counts each object once, however many refer to it.
type Census struct {
	// Bytes and Objects are what has been counted so far.
	Bytes, Objects int

	pages    map[uintptr]*page
	last     *page
	lastName uintptr
	pending  []word.Word
}

// Data counts a value of package lisp and adds its parts. It reports false for the evaluator's own kinds.
var Data func(*Census, word.Word) bool

// Add queues a value to be counted.
func (c *Census) Add(w word.Word) {
	if w.IsTrue() && !w.IsNumber() {
		c.pending = append(c.pending, w)
	}
}

// Next counts queued data until it meets a value that the caller must count. It
// reports false when nothing is left, or when the count has passed most.
func (c *Census) Next(most int, poll func()) (word.Word, bool) {
	const objectsPerPoll = 1 << 14
	for len(c.pending) > 0 && c.Bytes <= most {
		w := c.pending[len(c.pending)-1]
		c.pending = c.pending[:len(c.pending)-1]
		if c.Objects++; c.Objects%objectsPerPoll == 0 {
			poll()
		}
		if !Data(c, w) {
			return w, true
		}
	}
	return word.Word{}, false
}

// Count counts the object at p, unless it has been counted. It reports whether it was new.
func Count[T any](c *Census, p *T, bytes int) bool {
	return p != nil && c.mark(word.Address(p), bytes)
}

// Text counts the bytes of a string that is no part of a longer one.
func (c *Census) Text(s string) {
	if s != "" {
		c.mark(word.TextAddress(s), len(s))
	}
}

func (c *Census) mark(address uintptr, bytes int) bool {
	if name := address / pageBytes; name != c.lastName {
		c.turnTo(name)
	}
	marks, bit := &c.last[address%pageBytes/64], uint64(1)<<(address%64)
	if *marks&bit != 0 {
		return false
	}
	*marks |= bit
	c.Bytes += bytes
	return true
}

func (c *Census) turnTo(name uintptr) {
	if c.last, c.lastName = c.pages[name], name; c.last == nil {
		if c.pages == nil {
			c.pages = map[uintptr]*page{}
		}
		c.last = new(page)
		c.pages[name] = c.last
	}
}

// A Meter is a lisp.Meter.
type Meter interface{ Spend(steps, bytes int) }

// A Keeper is a meter that tells bookkeeping from a program's own allocations.
type Keeper interface {
	// SpendOverhead charges bytes that count toward the memory limit and cost no steps.
	SpendOverhead(bytes int)
	// DeferSteps adds steps that are charged only if the run comes to need a census.
	DeferSteps(steps int)
	Shapes() *Shapes
}

// Shapes remembers the keys of the latest small dicts. A census empties it, so that it keeps nothing alive.
type Shapes [32]word.Link

// For returns the place for the keys that have a hash.
func (s *Shapes) For(hash uint64) *word.Link { return &s[hash*0x9e3779b97f4a7c15>>59] }

// SpendOverhead charges for a copy or a header that is made only so that the census is true.
func SpendOverhead(meter Meter, bytes int) {
	if keeper, ok := meter.(Keeper); ok {
		keeper.SpendOverhead(bytes)
	} else {
		meter.Spend(0, bytes)
	}
}
