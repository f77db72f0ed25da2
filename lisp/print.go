package lisp

import (
	"fmt"
	"math"
	"strings"

	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/internal/text"
)

// Append adds v to out as the reader would read it. It gives up soon after out
// grows longer than limit, and reports whether the text is whole.
func Append(meter Meter, out []byte, v Value, limit int) (_ []byte, whole bool) {
	p := printer{buffer: buffer{meter, out}, limit: limit}
	p.print(v)
	return p.out, len(p.out) <= limit && !p.abridged
}

// Brief returns v as text short enough for a message. Its cost has a fixed bound.
func Brief(v Value) string { return abridge(v, 80) }

// String returns v as text, cut after a megabyte. Use [Append] for all of it.
func (v Value) String() string { return abridge(v, 1<<20) }

func abridge(v Value, limit int) string {
	p := printer{buffer: buffer{meter: Unmetered{}}, limit: limit}
	p.print(v)
	return text.Cut(string(p.out), limit)
}

// A buffer is text whose growth is charged before it happens.
type buffer struct {
	meter Meter
	out   []byte
}

// reserve makes room for size more bytes. It does its own growing, because that
// of append may differ between versions of Go and a charge must not.
func (b *buffer) reserve(size int) {
	b.meter.Spend(1+size/bytesPerStep, 0)
	if len(b.out)+size <= cap(b.out) {
		return
	}
	room := max(len(b.out)+size, 2*len(b.out), 64)
	old := b.out
	var grown []byte
	b.meter.Await(len(old)/bytesPerStep, room, func() { grown = append(make([]byte, 0, room), old...) })
	b.out = grown
}

func (b *buffer) write(s string) {
	b.reserve(len(s))
	b.out = append(b.out, s...)
}

func (b *buffer) writeNumber(v Value) {
	var room [32]byte
	b.write(string(appendNumber(b.meter, room[:0], v)))
}

type printer struct {
	buffer
	limit    int
	abridged bool
	skipped  int         // removed slots of dicts
	open     []openValue // data may nest deeper than Go's stack
}

// An openValue is a list or dict that has been begun.
type openValue struct {
	rest   Value // of a list, or the whole dict
	slot   int   // the dict's next
	isDict bool
	begun  bool
}

func (p *printer) print(v Value) {
	outer := len(p.open)
	p.begin(v)
	for len(p.open) > outer && len(p.out) <= p.limit {
		if top := &p.open[len(p.open)-1]; top.isDict {
			p.continueDict(top)
		} else {
			p.continueList(top)
		}
	}
}

func (p *printer) begin(v Value) {
	switch v.Kind() {
	case KindPair:
		p.push("(", openValue{rest: v})
	case KindDict:
		p.push("(dict ", openValue{rest: v, isDict: true})
	case KindNil, KindEmpty:
		p.write("()")
	case KindBool:
		if v.IsTrue() {
			p.write("#t")
		} else {
			p.write("#f")
		}
	case KindInt, KindFloat:
		p.number(v)
	case KindString:
		p.quoted(p.fit(v.Text()))
	case KindSymbol:
		p.write(p.fit(v.Name()))
	case KindProcedure:
		p.write("#<procedure " + p.fit(v.Name()) + ">")
	case KindMacro:
		p.write("#<macro " + p.fit(v.Name()) + ">")
	case KindHandle:
		p.write("#<handle " + p.fit(*word.Deref[word.Object](v.word()).Name) + ">")
	case KindCondition:
		p.write("#<condition " + p.fit(*word.Deref[word.Object](v.word()).Name) + ">")
	}
}

// fit drops what lies well past the limit.
func (p *printer) fit(s string) string {
	return text.Cut(s, min(max(p.limit-len(p.out), 0), math.MaxInt-8)+8)
}

func (p *printer) number(v Value) {
	// An integer has more than a digit for every four bits, and its first digits cost as much as all.
	if v.word().Is(word.BigInt) && v.BigInt().BitLen()/4 > max(p.limit, 256) {
		p.write(fmt.Sprintf("#<integer of %d bits>", v.BigInt().BitLen()))
		p.abridged = true
		return
	}
	p.writeNumber(v)
}

func (p *printer) quoted(s string) {
	p.write(`"`)
	for s != "" {
		piece := s[:min(len(s), 4096)]
		at := strings.IndexAny(piece, "\"\\\n")
		if at < 0 {
			p.write(piece)
			s = s[len(piece):]
			continue
		}
		p.write(s[:at])
		if s[at] == '\n' {
			p.write(`\n`)
		} else {
			p.write(`\` + s[at:at+1])
		}
		s = s[at+1:]
	}
	p.write(`"`)
}

func (p *printer) push(opening string, v openValue) {
	if depth := len(p.open); depth >= 8 && depth == cap(p.open) {
		p.meter.Spend(0, 2*depth*pairBytes)
		p.open = append(make([]openValue, 0, 2*depth), p.open...)
	}
	p.open = append(p.open, v)
	p.write(opening)
}

func (p *printer) pop() {
	p.open = p.open[:len(p.open)-1]
	p.write(")")
}

func (p *printer) continueList(list *openValue) {
	rest := list.rest
	switch {
	case rest.IsNull():
		p.pop()
	case rest.IsPair():
		if list.begun {
			p.write(" ")
		}
		list.rest, list.begun = rest.Cdr(), true
		p.begin(rest.Car())
	default:
		p.write(" . ")
		list.rest = Nil()
		p.begin(rest)
	}
}

func (p *printer) continueDict(open *openValue) {
	d := open.rest
	for open.slot < d.slots() && d.entryAt(open.slot).key == Nil() {
		p.meter.Spend(1, 0)
		// Where nothing is charged, the limit on the text bounds these too.
		if open.slot, p.skipped = open.slot+1, p.skipped+1; p.meter == Meter(Unmetered{}) && p.skipped/8 > p.limit {
			p.write("…")
			p.open, p.abridged = nil, true
			return
		}
	}
	if open.begun {
		p.write(")")
	}
	if open.slot == d.slots() {
		p.pop()
		return
	}
	if open.begun {
		p.write(" ")
	}
	e := d.entryAt(open.slot)
	open.slot, open.begun = open.slot+1, true
	p.write("(")
	p.print(e.key) // which has no dict in it
	p.write(" . ")
	p.begin(e.value)
}
