package eval

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// A snapshot is a header line, the session's size, records, and the SHA-256 of both. Users keep
// them, so a format can never change; docs/formats.md sets them out. Format 2 only adds kinds of record.
const (
	snapshotHeader = "lispy-snapshot "
	snapshotFormat = 2
)

// The first byte of each record. Those in lower case make a value, and number it.
const (
	recordString    = 's'
	recordSymbol    = 'y'
	recordBigInt    = 'n'
	recordPair      = 'p'
	recordDict      = 'd'
	recordSource    = 'w' // the whole of a source as one form
	recordCondition = 'x' // with its frames spelt out; only format 1 writes it
	recordFailure   = 'f' // a condition whose frames are numbered
	recordSlice     = 'u' // a part of an earlier string
	recordNamesake  = 'a' // a symbol with the name of an earlier one
	recordDelta     = 'e' // a dict as changes to an earlier one
	recordLibrary   = 'l' // a procedure or macro of the library's
	recordHost      = 'h'
	recordTied      = 't' // a builtin that is tied to some globals
	recordClosure   = 'c'
	recordMacro     = 'm'
	recordBox       = 'b'
	recordGlobals   = 'g'

	recordFile     = 'F'
	recordTemplate = 'T'
	recordFrame    = 'R'
	recordFillBox  = 'B'
	recordFillEnv  = 'G'
)

// A reference is one of these, or the number of a value plus firstNumbered.
const (
	referNil = iota
	referFalse
	referTrue
	referEmpty
	referUnbound
	referInt
	referFloat
	firstNumbered
)

// The flags of a free variable.
const (
	freeIsLibrarys = 1 << iota
	freeIsMacro
	freeIsUnsure
)

type snapshotWriter struct {
	walk[int]
	out       []byte
	charged   int
	global    string // that is being written, for errors
	files     map[*lisp.Source]int
	templates map[templateIn]int
	frames    map[*site]int
	symbols   map[nameAt]value
}

// A nameAt identifies the bytes of a name, which many symbols may share.
type nameAt struct {
	address uintptr
	length  int
}

// Snapshot returns a session's globals as bytes that Restore opens.
func (m *Machine) Snapshot(env *Env) []byte {
	w := &snapshotWriter{
		files: map[*lisp.Source]int{}, templates: map[templateIn]int{}, frames: map[*site]int{}, symbols: map[nameAt]value{},
	}
	w.walk = walk[int]{m: m, family: env, made: map[value]int{}, make: w.write, shared: new(m.surveySession(env))}
	w.out = fmt.Appendf(nil, "%s%d\n", snapshotHeader, snapshotFormat)
	w.numbers(max(env.Held(NoLimit)-env.allowance(), 0))
	w.visit(env.value(), isImmediate)
	for v, more := w.nextUnfilled(); more; v, more = w.nextUnfilled() {
		if isBox(v) {
			w.visit(asBox(v).value, isImmediate)
			w.start(recordFillBox).values(v, asBox(v).value)
		} else {
			w.fill(asEnv(v))
		}
	}
	sum := sha256.Sum256(w.out)
	return append(w.out, sum[:]...)
}

func (w *snapshotWriter) start(record byte) *snapshotWriter {
	w.m.Spend(1, len(w.out)-w.charged)
	w.charged, w.out = len(w.out), append(w.out, record)
	return w
}

func (w *snapshotWriter) numbers(numbers ...int) *snapshotWriter {
	for _, n := range numbers {
		w.out = binary.AppendUvarint(w.out, uint64(n))
	}
	return w
}

func (w *snapshotWriter) flag(set bool) *snapshotWriter { return w.numbers(bitIf(set, 1)) }

func bitIf(set bool, bit int) int {
	if set {
		return bit
	}
	return 0
}

func (w *snapshotWriter) text(s string) *snapshotWriter {
	w.m.Spend(len(s)/32, len(s))
	w.numbers(len(s))
	w.out, w.charged = append(w.out, s...), w.charged+len(s)
	return w
}

func (w *snapshotWriter) values(values ...value) *snapshotWriter {
	for _, v := range values {
		switch x := word.Word(v); {
		case x.IsInt():
			w.out = binary.AppendVarint(append(w.out, referInt), x.Int())
		case x.IsFloat():
			w.out = binary.LittleEndian.AppendUint64(append(w.out, referFloat), x.Bits())
		case v.Kind() == lisp.KindNil:
			w.numbers(referNil)
		case v.Kind() == lisp.KindBool:
			w.numbers(referFalse + bitIf(v.IsTrue(), 1))
		case v.Kind() == lisp.KindEmpty:
			w.numbers(referEmpty)
		case v == marker(unboundMarker):
			w.numbers(referUnbound)
		default:
			w.numbers(firstNumbered + w.made[v])
		}
	}
	return w
}

// declare writes the file of each position, unless it has been written.
func (w *snapshotWriter) declare(positions ...lisp.Position) *snapshotWriter {
	for _, at := range positions {
		if s := at.Source; s != nil && w.files[s] == 0 {
			w.files[s] = len(w.files) + 1
			if w.start(recordFile).text(s.Name).flag(s.Library); s.Library {
				w.text("")
			} else {
				w.text(s.Text)
			}
		}
	}
	return w
}

func (w *snapshotWriter) position(at lisp.Position) *snapshotWriter {
	if w.numbers(w.files[at.Source]); at.Source != nil {
		w.numbers(int(at.Line), int(at.Column), int(at.Start), int(at.End))
	}
	return w
}

// write returns the number that it gives v.
func (w *snapshotWriter) write(v value) int {
	at := v.Position()
	switch w.declare(at); {
	case isBox(v):
		w.start(recordBox)
	case asEnv(v) != nil:
		w.start(recordGlobals)
	case isWholeSource(v):
		w.start(recordSource).numbers(w.files[at.Source])
	case v.Kind() == lisp.KindString:
		if part, isPart := w.shared.slices[v]; isPart {
			w.start(recordSlice).values(part.of).numbers(part.from, part.to)
		} else {
			w.start(recordString).text(v.Text())
		}
	case v.Kind() == lisp.KindSymbol:
		w.symbol(v)
	case v.IsTree():
		w.delta(w.shared.deltas[v])
	case v.Kind() == lisp.KindInt:
		w.start(recordBigInt).flag(v.BigInt().Sign() < 0).text(string(v.BigInt().Bytes()))
	case v.IsPair():
		w.start(recordPair).values(v.Car(), v.Cdr()).position(at)
	case v.Kind() == lisp.KindDict:
		w.start(recordDict).numbers(v.Len())
		for key, item := range v.Entries() {
			w.values(key, item)
		}
	case AsCondition(v) != nil:
		w.condition(AsCondition(v))
	default:
		w.operator(v)
	}
	return len(w.made)
}

func (w *snapshotWriter) symbol(v value) {
	name := nameAt{word.TextAddress(v.Name()), len(v.Name())}
	if namesake, found := w.symbols[name]; found {
		w.start(recordNamesake).values(namesake).position(v.Position())
		return
	}
	if name.length >= shortestSlice {
		w.symbols[name] = v
	}
	w.start(recordSymbol).text(v.Name()).position(v.Position())
}

func (w *snapshotWriter) delta(delta lisp.Delta) {
	w.start(recordDelta).values(delta.Base).numbers(len(delta.Places))
	next := 0
	for _, p := range delta.Places {
		w.numbers(p.Index-next).values(p.Key, p.Value)
		next = p.Index + 1
	}
}

func (w *snapshotWriter) condition(c *Condition) {
	var frames []int
	for _, s := range c.sites {
		if s.frames > 0 {
			frames = append(frames, w.frame(s))
		}
	}
	w.start(recordFailure).text(string(c.category)).text(c.message).values(c.data, ConditionValue(c.cause))
	w.numbers(len(frames)).numbers(frames...)
}

// frame returns the number of a site from 1, or 0 for none. It recurses as deeply as loops nest in the source.
func (w *snapshotWriter) frame(s *site) int {
	if s == nil || s.frames == 0 {
		return 0
	}
	if w.frames[s] == 0 {
		outer := w.frame(s.outer)
		w.declare(s.at).start(recordFrame).text(s.function).position(s.at).numbers(outer)
		w.frames[s] = len(w.frames) + 1
	}
	return w.frames[s]
}

func (w *snapshotWriter) operator(v value) {
	library, name := w.family.library, v.Name()
	own, _ := library.own(name)
	switch c := w.ownClosure(v); {
	case c != nil && asMacro(v) != nil:
		w.start(recordMacro).values(c.value())
	case c != nil:
		_, captured := c.freeVariables()
		template := w.template(c)
		w.start(recordClosure).numbers(template).values(captured...)
	case w.ownPrimitive(v) != nil:
		w.start(recordTied).text(name).values(asPrimitive(v).env.value())
	case v == own:
		w.start(recordLibrary).text(name)
	case v == library.hosts[name] || v == library.initial(name):
		w.start(recordHost).text(name)
	default:
		w.m.fail(lisp.Unsupported, "a snapshot cannot hold %s, which is the host's or another session's; it is reached from %s", lisp.Brief(v), w.global)
	}
}

func (w *snapshotWriter) template(c *closure) int {
	key := templateOf(c)
	if known, isWritten := w.templates[key]; isWritten {
		return known
	}
	t := c.lifted()
	w.declare(t.at, t.bounds).start(recordTemplate).values(c.env.value()).text(t.name).flag(t.library).flag(t.variadic)
	w.numbers(len(t.params)).values(t.params...).values(t.body).position(t.at).position(t.bounds)
	w.values(t.expansions).flag(t.keepsExpansions).numbers(len(t.free))
	for _, v := range t.free {
		w.text(v.name).numbers(bitIf(v.library, freeIsLibrarys) | bitIf(v.isMacro, freeIsMacro) | bitIf(v.unsure, freeIsUnsure))
	}
	number := len(w.templates)
	w.templates[key] = number
	return number
}

func (w *snapshotWriter) fill(env *Env) {
	names, macros := env.changedNames(), env.expectedMacros()
	values := make([]value, len(names))
	for i, name := range names {
		w.global = "the global " + cutName(name)
		values[i], _ = env.Lookup(name)
		w.visit(values[i], isImmediate)
	}
	w.global = "a procedure's variable"
	w.start(recordFillEnv).values(env.value()).text(string(saveHost(env.Host))).numbers(env.gensyms, len(macros))
	for _, name := range macros {
		w.text(name)
	}
	w.numbers(len(names))
	for i, name := range names {
		w.text(name).values(values[i])
	}
}
