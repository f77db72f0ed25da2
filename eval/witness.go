package eval

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"hash/fnv"
	"math/bits"
	"strconv"
	"sync"

	"github.com/lispy/lispy/internal/word"
	"github.com/lispy/lispy/lisp"
)

// A Witness folds what a run does into a SHA-256. Stored proofs depend on every
// byte of this encoding, which docs/gate.md sets out: it can never change.
type Witness struct {
	hash hash.Hash
	// One batch of events is hashed on another goroutine while the next is gathered.
	pending, spare []byte
	hashing        sync.WaitGroup
}

// The first byte of each event and of each argument.
const (
	eventEntry  = 'E'
	eventOutput = 'O'
	eventText   = 'T'

	// 0 to 8 begin an integer of that many bytes.
	argFloat  = 'f'
	argTrue   = 't'
	argFalse  = 'n'
	argNull   = '0'
	argString = 's'
	argSymbol = 'y'
	argBig    = 'b'
	argOther  = '_'
)

const (
	witnessBatch = 64 << 10
	// Only so much of a long argument is folded, so that an entry takes bounded time.
	witnessedBytes = 32
)

// NewWitness returns a witness that has seen nothing.
func NewWitness() *Witness { return &Witness{hash: sha256.New()} }

// Fold adds texts from outside the run, such as the nonce and the outcome.
func (w *Witness) Fold(texts ...string) {
	for _, text := range texts {
		w.event(eventText, []byte(text))
	}
}

func (w *Witness) event(kind byte, data []byte) {
	w.pending = append(binary.LittleEndian.AppendUint64(append(w.pending, kind), uint64(len(data))), data...)
	if len(w.pending) >= witnessBatch {
		w.flush()
	}
}

func (w *Witness) flush() {
	w.hashing.Wait()
	batch := w.pending
	w.pending, w.spare = w.spare[:0], batch
	w.hashing.Go(func() { w.hash.Write(batch) })
}

// Sum returns the hash of all that has been folded.
func (w *Witness) Sum() []byte {
	w.flush()
	w.hashing.Wait()
	return w.hash.Sum(nil)
}

// placeID stands for a procedure, or for a place that calls one.
func placeID(function string, at lisp.Position) uint32 {
	h := fnv.New32a()
	id := append(make([]byte, 0, 96), function...)
	id = append(append(id, ' '), at.Source.Name...)
	id = strconv.AppendInt(append(id, ':'), int64(at.Line), 10)
	id = strconv.AppendInt(append(id, ':'), int64(at.Column), 10)
	h.Write(id)
	return h.Sum32()
}

// witnessEntry folds an entry into t, whose parameters are at base.
func (m *Machine) witnessEntry(at *site, t *template, base int) {
	if t.library || t.toplevel {
		return
	}
	if at == fromBuiltin && m.sites >= 2 {
		at = m.calls[m.sites-2]
	}
	w := m.witness
	out := binary.LittleEndian.AppendUint64(append(w.pending, eventEntry), uint64(t.id)|uint64(at.id)<<32)
	for _, arg := range m.stack[base : base+len(t.params)] {
		switch v := word.Word(arg); {
		case v.IsInt():
			zigzag := uint64(v.Int()<<1 ^ v.Int()>>63)
			size := (bits.Len64(zigzag) + 7) / 8
			out = binary.LittleEndian.AppendUint64(append(out, byte(size)), zigzag)
			out = out[:len(out)-8+size]
		case v.IsFloat():
			out = binary.LittleEndian.AppendUint64(append(out, argFloat), v.Bits())
		default:
			out = appendBoxed(out, arg)
		}
	}
	if w.pending = out; len(out) >= witnessBatch {
		w.flush()
	}
}

func appendBoxed(out []byte, arg value) []byte {
	switch arg.Kind() {
	case lisp.KindNil, lisp.KindEmpty:
		return append(out, argNull)
	case lisp.KindBool:
		if arg.IsTrue() {
			return append(out, argTrue)
		}
		return append(out, argFalse)
	case lisp.KindString:
		return appendWitnessed(append(out, argString), arg.Text())
	case lisp.KindSymbol:
		return appendWitnessed(append(out, argSymbol), arg.Name())
	case lisp.KindInt:
		n := arg.BigInt()
		out = binary.AppendVarint(append(out, argBig), int64(n.Sign()*n.BitLen()))
		return binary.LittleEndian.AppendUint32(out, uint32(n.Bits()[0]))
	default:
		return append(out, argOther)
	}
}

func appendWitnessed(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text[:min(len(text), witnessedBytes)]...)
}
