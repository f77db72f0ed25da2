package show

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/text"
)

// WriteJSON writes a value as one line, which is safe to show on a terminal.
func WriteJSON(w io.Writer, v any) error {
	e := newEncoder(w)
	e.value(v)
	return e.end()
}

// An encoder writes JSON piece by piece. encoding/json holds a whole document in
// memory, twice, and refuses one that nests as deep as a program's values may.
type encoder struct {
	out     *bufio.Writer
	scratch bytes.Buffer
	err     error
	started bool // the innermost object or array has a member already
}

func newEncoder(w io.Writer) *encoder { return &encoder{out: bufio.NewWriter(w)} }

func (e *encoder) end() error {
	e.write("\n")
	if err := e.out.Flush(); e.err == nil {
		return err
	}
	return e.err
}

func (e *encoder) write(s string) { _, _ = e.out.WriteString(s) } // the buffer keeps its error for end

// encode returns the JSON of a small value.
func (e *encoder) encode(v any) string {
	e.scratch.Reset()
	std := json.NewEncoder(&e.scratch)
	std.SetEscapeHTML(false)
	if err := std.Encode(v); e.err == nil {
		e.err = err
	}
	// JSON lets some control characters stand raw, and the way Safe spells them is JSON's too.
	return text.Safe(string(bytes.TrimSuffix(e.scratch.Bytes(), []byte("\n"))))
}

func (e *encoder) value(v any) { e.write(e.encode(v)) }

// encoded writes a value that is JSON already, or null if it is empty.
func (e *encoder) encoded(v []byte) {
	if len(v) == 0 {
		e.write("null")
	}
	_, _ = e.out.Write(v)
}

// longString writes a string in pieces, since escaping can make it six times as long.
func (e *encoder) longString(s string) {
	const piece = 64 << 10
	e.write(`"`)
	for s != "" {
		end := min(piece, len(s))
		for end < len(s) && end > piece-utf8.UTFMax && !utf8.RuneStart(s[end]) {
			end--
		}
		quoted := e.encode(s[:end])
		e.write(quoted[1 : len(quoted)-1])
		s = s[end:]
	}
	e.write(`"`)
}

func (e *encoder) object(members func()) { e.enclose("{", "}", members) }

func (e *encoder) array(items func()) { e.enclose("[", "]", items) }

func (e *encoder) enclose(opening, closing string, contents func()) {
	e.write(opening)
	e.started = false
	contents()
	e.started = true
	e.write(closing)
}

// item starts the next item of an array.
func (e *encoder) item() *encoder {
	if e.started {
		e.write(",")
	}
	e.started = true
	return e
}

// member starts the next member of an object.
func (e *encoder) member(name string) *encoder {
	e.item().value(name)
	e.write(":")
	return e
}
