package paste

import (
	"errors"
	"strings"

	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/reader"
)

// The limits of a traceback, in either language.
const (
	MostFrames = 100_000
	// MostFrameBytes bounds the text of all frames together, with repeats counted in full.
	MostFrameBytes = 16 << 20
)

var (
	errTooDeep  = errors.New("it nests too deep")
	errTooLarge = errors.New("it is far larger than any that a run gives")
	errUnclosed = errors.New("a bracket or a string is never closed")
)

// Form reads the list that a stranger's text starts with, whatever follows it.
//
// The reader works under a meter that allows a few thousand innermost lists. Each
// distinct one is read once, so the frames of a deep recursion still fit.
func Form(pasted string, maxDepth int) (form lisp.Value, err error) {
	defer func() {
		if thrown := recover(); thrown == errTooLarge { //nolint:errorlint // the meter's own panic value
			err = errTooLarge
		} else if thrown != nil {
			panic(thrown)
		}
	}()
	f := formReader{rest: pasted, known: map[string]lisp.Value{}, steps: 4 << 20, bytes: 48 << 20, lists: MostFrames + 100}
	return f.list(maxDepth)
}

// A formReader is also the reader's meter.
type formReader struct {
	rest                string
	known               map[string]lisp.Value
	steps, bytes, lists int // that are left
}

func (f *formReader) Spend(steps, bytes int) {
	if f.steps, f.bytes = f.steps-steps, f.bytes-bytes; min(f.steps, f.bytes, f.lists) < 0 {
		panic(errTooLarge)
	}
}

func (f *formReader) Await(steps, bytes int, work func()) {
	f.Spend(steps, bytes)
	work()
}

// list reads from an opening bracket to its closing one.
func (f *formReader) list(depth int) (lisp.Value, error) {
	if depth == 0 {
		return lisp.Nil(), errTooDeep
	}
	f.lists--
	f.Spend(1, 0)
	f.rest = f.rest[1:]
	var items []lisp.Value
	for first := true; ; first = false {
		end := nextBracket(f.rest)
		if end < 0 {
			return lisp.Nil(), errUnclosed
		}
		between, closes := strings.TrimSpace(f.rest[:end]), f.rest[end] == ')'
		f.rest = f.rest[end:]
		atoms, err := f.atoms(between)
		if err != nil {
			return lisp.Nil(), err
		}
		if closes && first {
			f.rest = f.rest[1:]
			return atoms, nil
		}
		for atom := range atoms.Items() {
			f.Spend(64, 0)
			items = append(items, atom)
		}
		if closes {
			f.rest = f.rest[1:]
			return lisp.List(items...), nil
		}
		inner, err := f.list(depth - 1)
		if err != nil {
			return lisp.Nil(), err
		}
		items = append(items, inner)
	}
}

// atoms returns as a list the forms of a text that has no round brackets.
func (f *formReader) atoms(text string) (lisp.Value, error) {
	if text == "" {
		return lisp.Empty(), nil
	}
	if list, seen := f.known[text]; seen {
		return list, nil
	}
	f.Spend(0, 4096)
	forms, err := reader.Read(&lisp.Source{Text: text}, reader.Options{MaxDepth: 1, Unplaced: true, Meter: f})
	if bad, ok := errors.AsType[*lisp.Error](err); ok && bad.Category == lisp.ResourceLimit {
		return lisp.Nil(), errTooDeep
	} else if ok {
		return lisp.Nil(), errors.New(bad.Message)
	}
	f.known[text] = lisp.List(forms...)
	return f.known[text], nil
}

// nextBracket returns the index of the first round bracket outside a string, or -1.
func nextBracket(s string) int {
	inString := false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case !inString && (c == '(' || c == ')'):
			return i
		}
	}
	return -1
}
