package eval

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/lispy/lispy/lisp"
)

// ErrBadSnapshot is behind the failure to restore bytes that are damaged, or are no snapshot that this release opens.
var ErrBadSnapshot = errors.New("not a snapshot that can be restored")

// A snapshotReader trusts nothing that it reads: the checksum shows damage, and anyone can compute it.
type snapshotReader struct {
	m       *Machine
	size    int
	rest    []byte
	newHost NewHost
	parse   func(*lisp.Source) error

	session   *Env
	values    []value
	files     []*lisp.Source
	templates []templateIn
	frames    []*site
}

// Restore returns the globals in a snapshot, with the machine's library. It returns nil
// if they took more than most bytes when it was made. Parse sets the Form of a
// source from its text.
func (m *Machine) Restore(snapshot []byte, most int, newHost NewHost, parse func(*lisp.Source) error) *Env {
	r := &snapshotReader{m: m, newHost: newHost, parse: parse}
	r.open(snapshot)
	held := r.number(NoLimit)
	if held > most {
		return nil
	}
	for len(r.rest) > 0 {
		r.record()
	}
	r.require(r.session != nil, "it has no globals")
	r.session.credit = max(r.session.Held(NoLimit)-held, 0)
	return r.session
}

func (r *snapshotReader) refuse(format string, args ...any) {
	r.m.Raise(r.m.NewCondition(Failure{Category: lisp.InvalidData, Message: fmt.Sprintf(format, args...), Err: ErrBadSnapshot, Unread: true}))
}

func (r *snapshotReader) require(holds bool, otherwise string) {
	if !holds {
		r.refuse("the snapshot is damaged near byte %d: %s", r.size-len(r.rest), otherwise)
	}
}

func (r *snapshotReader) open(snapshot []byte) {
	line, _, _ := bytes.Cut(snapshot[:min(len(snapshot), 32)], []byte("\n"))
	digits, hasHeader := strings.CutPrefix(string(line), snapshotHeader)
	format, err := strconv.Atoi(digits)
	r.size = len(snapshot) - sha256.Size
	switch {
	case !hasHeader || err != nil || format < 1:
		r.refuse("this is no lispy snapshot, or it was saved as text; a snapshot is binary, and starts with %q", snapshotHeader)
	case format > snapshotFormat:
		r.refuse("the snapshot has format %d, and this release opens up to %d; upgrade lispy", format, snapshotFormat)
	case r.size <= len(line) || sha256.Sum256(snapshot[:r.size]) != [sha256.Size]byte(snapshot[r.size:]):
		r.refuse("the snapshot is damaged or cut short: its checksum does not match")
	}
	r.rest = snapshot[len(line)+1 : r.size]
}

func (r *snapshotReader) take(size int) []byte {
	r.require(size <= len(r.rest), "a record is cut short")
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

func (r *snapshotReader) number(most int) int {
	n, size := binary.Uvarint(r.rest)
	r.require(size > 0 && most >= 0 && n <= uint64(most), "a number is out of range")
	r.take(size)
	return int(n)
}

// count reads how many items follow, each of which takes at least a byte.
func (r *snapshotReader) count() int { return r.number(len(r.rest)) }

func (r *snapshotReader) flag() bool { return r.number(1) == 1 }

func (r *snapshotReader) bytes() []byte {
	taken := r.take(r.count())
	r.m.Spend(len(taken)/32, len(taken))
	return taken
}

func (r *snapshotReader) text() string { return strings.ToValidUTF8(string(r.bytes()), "\ufffd") }

// reference may return a box, globals or the unbound marker, which no program must see.
func (r *snapshotReader) reference() value {
	r.m.Spend(1, 0)
	switch n := r.number(firstNumbered + len(r.values) - 1); n {
	case referNil:
		return lisp.Nil()
	case referFalse, referTrue:
		return lisp.Bool(n == referTrue)
	case referEmpty:
		return lisp.Empty()
	case referUnbound:
		return marker(unboundMarker)
	case referInt:
		integer, size := binary.Varint(r.rest)
		r.require(size > 0, "an integer is out of range")
		r.take(size)
		return lisp.Int(integer)
	case referFloat:
		f := math.Float64frombits(binary.LittleEndian.Uint64(r.take(8)))
		r.require(math.Abs(f) <= math.MaxFloat64, "a float is not finite")
		return lisp.Float(f)
	default:
		return r.values[n-firstNumbered]
	}
}

func isVisible(v value) bool { return !isMarker(v) && !isBox(v) && asEnv(v) == nil }

func (r *snapshotReader) value() value {
	v := r.reference()
	r.require(isVisible(v), "expected a value")
	return v
}

func (r *snapshotReader) env() *Env {
	env := asEnv(r.reference())
	r.require(env != nil, "expected globals")
	return env
}

func (r *snapshotReader) position() lisp.Position {
	file := r.number(len(r.files))
	if file == 0 {
		return lisp.Position{}
	}
	next := func() int32 { return int32(r.number(math.MaxInt32)) }
	return lisp.Position{Source: r.files[file-1], Line: next(), Column: next(), Start: next(), End: next()}
}

func (r *snapshotReader) place() lisp.Position {
	at := r.position()
	r.require(at.Source != nil, "expected a position")
	return at
}

func (r *snapshotReader) placed(v value) value {
	if at := r.position(); at.Source != nil {
		r.m.Spend(0, 2*valueBytes)
		return v.At(at)
	}
	return v
}

func (r *snapshotReader) record() {
	r.m.Spend(1, 2*valueBytes)
	switch kind := r.take(1)[0]; kind {
	case recordFile:
		r.m.Spend(0, 4*valueBytes)
		r.files = append(r.files, &lisp.Source{Name: r.text(), Library: r.flag(), Text: r.text()})
	case recordTemplate:
		r.template()
	case recordFrame:
		r.frame()
	case recordFillBox:
		holder, v := r.reference(), r.reference()
		r.require(isBox(holder) && (isVisible(v) || v == marker(unboundMarker)), "expected a box and its value")
		asBox(holder).value = v
	case recordFillEnv:
		r.fill(r.env())
	default:
		r.values = append(r.values, r.make(kind))
	}
}

func (r *snapshotReader) make(kind byte) value {
	switch kind {
	case recordString:
		return lisp.String(r.text())
	case recordSymbol:
		return r.placed(lisp.Symbol(r.text()))
	case recordSlice:
		whole := r.value()
		from := r.number(whole.Len())
		to := r.number(whole.Len())
		r.require(whole.Kind() == lisp.KindString && from <= to, "expected a part of a string")
		return whole.Substring(r.m, from, to)
	case recordNamesake:
		namesake := r.value()
		r.require(namesake.Kind() == lisp.KindSymbol, "expected a symbol")
		return r.placed(lisp.Symbol(namesake.Name()))
	case recordDelta:
		return r.delta()
	case recordBigInt:
		isNegative, n := r.flag(), new(big.Int)
		if n.SetBytes(r.bytes()); isNegative {
			n.Neg(n)
		}
		return lisp.BigInt(n)
	case recordPair:
		return r.placed(lisp.Cons(r.value(), r.value()))
	case recordDict:
		return r.dict()
	case recordSource:
		return r.wholeSource()
	case recordCondition, recordFailure:
		return r.condition(kind)
	case recordBox:
		return new(box).asValue()
	case recordGlobals:
		return r.globals()
	case recordClosure:
		return r.closure()
	case recordMacro:
		expander := asClosure(r.value())
		r.require(expander != nil && expander.env != nil, "expected the procedure of a macro")
		return newMacro(expander)
	default:
		return r.named(kind)
	}
}

func (r *snapshotReader) dict() value {
	size := r.count()
	d := lisp.NewDictBuilder(r.m)
	for range size {
		key := r.value()
		r.require(key.CanBeKey() && d.Set(key, r.value()), "expected a new key")
	}
	return d.Dict()
}

func (r *snapshotReader) delta() value {
	delta, next := lisp.Delta{Base: r.value()}, 0
	for range r.count() {
		r.m.Spend(0, valueBytes)
		p := lisp.Place{Index: next + r.number(math.MaxInt32), Key: r.value(), Value: r.value()}
		delta.Places, next = append(delta.Places, p), p.Index+1
	}
	d, isValid := delta.Apply(r.m)
	r.require(isValid, "expected changes to a dict")
	return d
}

// wholeSource reads the text again, since a gate takes a source's text as proof of what ran.
func (r *snapshotReader) wholeSource() value {
	number := r.number(len(r.files))
	r.require(number > 0, "expected a file")
	file := r.files[number-1]
	if !file.Form.IsPair() {
		r.require(!file.Library && r.parse(file) == nil, "a source does not read")
	}
	return file.Form
}

// condition makes one that is no evidence.
func (r *snapshotReader) condition(kind byte) value {
	r.m.Spend(0, conditionBytes)
	c := newCondition(lisp.Category(r.text()), r.text())
	c.data, c.cause = r.value(), AsCondition(r.value())
	count := r.count()
	r.m.Spend(count/8, 8*count)
	c.sites = make([]*site, count)
	frames := 0
	for i := range c.sites {
		if kind == recordCondition {
			r.m.Spend(1, 2*siteBytes)
			c.sites[i], c.foreignBytes = &site{frames: 1, function: r.text(), at: r.place()}, c.foreignBytes+2*siteBytes
			continue
		}
		c.sites[i] = r.numberedFrame()
		r.require(c.sites[i] != nil, "expected a frame")
		// A run pays for the frames of each condition that it makes, though a census counts only the sites.
		frames += c.sites[i].frames
		r.require(frames <= r.m.limits.Memory/siteBytes, "a traceback is too long")
	}
	return ConditionValue(c)
}

func (r *snapshotReader) frame() {
	r.m.Spend(0, 2*siteBytes)
	s := &site{frames: 1, function: r.text(), at: r.place(), outer: r.numberedFrame()}
	if s.outer != nil {
		s.frames += s.outer.frames
	}
	r.require(s.frames <= deepestReading, "loops nest too deeply")
	r.frames = append(r.frames, s)
}

func (r *snapshotReader) numberedFrame() *site {
	if number := r.number(len(r.frames)); number > 0 {
		return r.frames[number-1]
	}
	return nil
}

func (r *snapshotReader) named(kind byte) value {
	r.require(kind == recordLibrary || kind == recordHost || kind == recordTied, "a record is of no known kind")
	library, name := r.m.env.library, r.text()
	v, isKnown := library.own(name)
	if kind == recordHost {
		v, isKnown = library.hosts[name]
	}
	if library.shadowed[name] != nil && (kind == recordTied || !isKnown) {
		v, isKnown = library.offered(name)
	}
	if !isKnown {
		r.refuse("the snapshot holds the procedure %s, which this interpreter does not have; give it the profile, host functions and libraries that the session had", cutName(name))
	}
	if kind == recordTied {
		r.m.Spend(0, primitiveBytes)
		return r.env().bindToEnv(name, v)
	}
	return v
}

func (r *snapshotReader) template() {
	r.m.Spend(0, templateBytes)
	env, t := r.env(), &template{name: cutName(r.text()), library: r.flag(), variadic: r.flag()}
	seen := map[identifier]bool{}
	for range r.count() {
		param := r.value()
		r.m.Spend(len(param.Name())/32, valueBytes)
		r.require(param.Kind() == lisp.KindSymbol && !seen[identifierOf(param)], "expected a new parameter")
		t.params, seen[identifierOf(param)] = append(t.params, param), true
	}
	t.body, t.at, t.bounds = r.value(), r.place(), r.position()
	t.expansions, t.keepsExpansions = r.value(), r.flag()
	r.require(t.body.IsList() && t.required() >= 0, "expected a procedure")
	for range r.count() {
		r.m.Spend(1, 2*valueBytes)
		name, flags := r.text(), r.number(2*freeIsUnsure-1)
		t.free = append(t.free, freeVariable{identifier{name, flags&freeIsLibrarys != 0}, flags&freeIsMacro != 0, flags&freeIsUnsure != 0})
	}
	r.templates = append(r.templates, templateIn{template: t, env: env})
}

func (r *snapshotReader) closure() value {
	t := r.templates[r.number(len(r.templates)-1)]
	r.m.Spend(0, closureBytes+(valueBytes+boxBytes)*len(t.free))
	c := newClosure(t.template, t.env)
	for range t.free {
		v := r.reference()
		r.require(asEnv(v) == nil, "expected a variable")
		c.captured = append(c.captured, inBox(v))
	}
	return c.value()
}

func (r *snapshotReader) globals() value {
	r.m.Spend(0, 4*envBytes)
	env := NewEnv(r.m.env.library, r.newHost(r.session == nil))
	if r.session == nil {
		r.session = env
	}
	env.family, env.restored, env.held = r.session, true, NoLimit
	return env.value()
}

func (r *snapshotReader) fill(env *Env) {
	r.require(loadHost(env.Host, r.bytes()) == nil, "the state of random does not read")
	env.gensyms = r.number(NoLimit)
	for range r.count() {
		r.m.Spend(1, globalBytes)
		env.expectMacro(r.text())
	}
	r.m.in(env, func() {
		for range r.count() {
			slot := r.m.slot(r.text())
			env.values[slot] = r.value()
		}
	})
}
