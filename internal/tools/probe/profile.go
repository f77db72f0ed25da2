package probe

import (
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/lispy/lispy/lisp"
)

// Deepest is how many of a stack's innermost frames a profile keeps.
const Deepest = 128

// A Profile counts steps by stack.
type Profile struct {
	places []lisp.Frame
	ids    map[lisp.Frame]int // from 1
	steps  map[string]int     // by the ids of a stack, as varints
}

// Add counts steps for a stack, whose innermost frame comes first.
func (p *Profile) Add(stack []lisp.Frame, steps int) {
	if p.ids == nil {
		p.ids, p.steps = map[lisp.Frame]int{}, map[string]int{}
	}
	var ids []byte
	for _, frame := range stack {
		if frame.Column = 0; p.ids[frame] == 0 {
			p.places = append(p.places, frame)
			p.ids[frame] = len(p.places)
		}
		ids = binary.AppendUvarint(ids, uint64(p.ids[frame]))
	}
	p.steps[string(ids)] += steps
}

// A message is a protocol buffer. Package pprof/profile would slow the start of every command.
type message []byte

func (m message) number(field, n int) message {
	return binary.AppendUvarint(append(m, byte(field<<3)), uint64(n))
}

func (m message) bytes(field int, content []byte) message {
	return append(binary.AppendUvarint(append(m, byte(field<<3|2)), uint64(len(content))), content...)
}

// The fields of pprof's profile.proto that hold messages. Within those, fields are numbered where they are written.
const (
	fieldSampleType = 1
	fieldSample     = 2
	fieldMapping    = 3
	fieldLocation   = 4
	fieldFunction   = 5
	fieldString     = 6
)

// Write writes the profile for go tool pprof.
func (p *Profile) Write(w io.Writer) error {
	var out message
	indexes := map[string]int{}
	intern := func(s string) int {
		if _, isKnown := indexes[s]; !isKnown {
			indexes[s], out = len(indexes), out.bytes(fieldString, []byte(s))
		}
		return indexes[s]
	}
	intern("")
	kind, unit, program := intern("steps"), intern("count"), intern("lispy")
	out = out.bytes(fieldSampleType, message{}.number(1, kind).number(2, unit))
	out = out.bytes(fieldMapping, message{}.number(1, 1).number(5, program).number(7, 1)) // id, file, has functions
	for i, place := range p.places {
		id, name, file := i+1, intern(place.Function), intern(place.File)
		out = out.bytes(fieldFunction, message{}.number(1, id).number(2, name).number(4, file))
		line := message{}.number(1, id).number(2, place.Line)
		out = out.bytes(fieldLocation, message{}.number(1, id).number(2, 1).bytes(4, line)) // id, mapping, line
	}
	for _, ids := range slices.Sorted(maps.Keys(p.steps)) {
		out = out.bytes(fieldSample, message{}.bytes(1, []byte(ids)).number(2, p.steps[ids]))
	}
	zipped := gzip.NewWriter(w)
	_, err := zipped.Write(out)
	return errors.Join(err, zipped.Close())
}
