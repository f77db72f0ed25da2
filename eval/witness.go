package eval

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"hash/fnv"
	"strconv"
	"sync"

	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// A Witness folds what a run does into a SHA-256. Stored proofs depend on every
// byte of this encoding, which docs/formats.md sets out: a version can never change.
type Witness struct {
	version int
	hash    hash.Hash
	// One batch of events is hashed on another goroutine while the next is gathered.
	pending, spare []byte
	hashing        sync.WaitGroup

	untilRefill int // events
	allowance   int // the items of long values that version 2 may still fold
	counts      WitnessCounts
}

// WitnessCounts says what a witness has folded.
type WitnessCounts struct {
	Calls, Rounds, Outputs int
	// Values counts parameters and assignments.
	Values int
}

// The first byte of each event.
const (
	eventAssignment = 'A'
	eventEntry      = 'E'
	eventOutput     = 'O'
	eventRound      = 'R'
	eventText       = 'T'
)

const witnessBatch = 256 << 10

// NewWitness returns a witness of version 1 or 2.
func NewWitness(version int) *Witness {
	return &Witness{version: version, hash: sha256.New(), untilRefill: eventsPerRefill, allowance: largestAllowance}
}

// Counts returns what the witness has folded so far.
func (w *Witness) Counts() WitnessCounts { return w.counts }

// Fold adds texts from outside the run, such as the nonce and the outcome.
func (w *Witness) Fold(texts ...string) {
	for _, text := range texts {
		w.foldBytes(eventText, []byte(text))
	}
}

func (w *Witness) foldOutput(text []byte) {
	w.counts.Outputs++
	w.foldBytes(eventOutput, text)
}

func (w *Witness) foldBytes(kind byte, data []byte) {
	w.pending = append(binary.LittleEndian.AppendUint64(append(w.pending, kind), uint64(len(data))), data...)
	w.flushIfFull()
}

func (w *Witness) foldRound() {
	w.counts.Rounds++
	w.pending = append(w.pending, eventRound)
	w.endEvent()
}

// witnessing returns code that also folds the value, as an assignment.
//
//go:noinline
func witnessing(source code) code {
	return func(m *Machine) value {
		v := source(m)
		w := m.witness
		if w == nil {
			return v
		}
		if end := len(w.pending); word.Word(v).IsNumber() && cap(w.pending)-end > longestNumber {
			out := (*[1 + longestNumber]byte)(w.pending[end : end+1+longestNumber])
			out[0] = eventAssignment
			w.pending = w.pending[:end+1+encodeNumber((*[longestNumber]byte)(out[1:]), word.Word(v))]
		} else {
			w.pending = append(w.pending, eventAssignment)
			w.foldValue(v)
		}
		w.counts.Values++
		w.endEvent()
		return v
	}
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
		switch x, end := word.Word(arg), len(out); {
		case x.IsNumber() && cap(out)-end >= longestNumber:
			out = out[:end+encodeNumber((*[longestNumber]byte)(out[end:end+longestNumber]), x)]
		case w.allowance == 0 && arg.IsPair() && 0 < x.Size() && x.Size() < 0x80 && w.version > 1:
			out = append(out, valueList, byte(x.Size()))
		default:
			out = w.appendValue(out, arg)
		}
	}
	if w.pending = out; len(out) >= witnessBatch {
		w.flushIfFull()
	}
	w.counts.Calls++
	w.counts.Values += len(t.params)
	w.endEvent()
}

// endEvent follows an entry, a round or an assignment.
func (w *Witness) endEvent() {
	if w.untilRefill--; w.untilRefill == 0 {
		w.refill()
	}
}

//go:noinline
func (w *Witness) refill() {
	w.untilRefill = eventsPerRefill
	w.allowance = min(w.allowance+itemsPerRefill, largestAllowance)
	w.flushIfFull()
}

func (w *Witness) flushIfFull() {
	if len(w.pending) < witnessBatch {
		return
	}
	w.hashing.Wait()
	batch := w.pending
	w.pending, w.spare = w.spare[:0], batch
	w.hashing.Go(func() { w.hash.Write(batch) })
}

// Sum returns the hash of all that has been folded.
func (w *Witness) Sum() []byte {
	w.hashing.Wait()
	w.hash.Write(w.pending)
	w.pending = w.pending[:0]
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
