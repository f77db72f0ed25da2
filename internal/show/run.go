package show

import (
	"errors"
	"io"
	"strings"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// An Effect is a lispy.Effect.
type Effect struct {
	Type    string
	Payload lisp.Value
}

// An Output is a variable that a run left.
type Output struct {
	Name  string
	Value lisp.Value
}

// A Run is what a run did.
type Run[C Condition[C], Warning any] struct {
	Value    lisp.Value
	Output   string
	Effects  []Effect
	Failure  C
	Usage    any
	Warnings []Warning
	// Outputs are the variables that were asked for.
	Outputs []Output
	// Encode works within the run's limits.
	Encode func(lisp.Value, lisp.JSONStyle) ([]byte, error)
}

// WriteJSON writes a run as one line. It returns the failure, which may be that of encoding the value.
func (r Run[C, Warning]) WriteJSON(w io.Writer, style Style) (C, error) {
	var none C
	// A value with no such form is null. One too large to encode fails the run.
	form := func(v lisp.Value, style lisp.JSONStyle) []byte {
		if r.Failure != none {
			return nil
		}
		encoded, err := r.Encode(v, style)
		r.Failure, _ = errors.AsType[C](err)
		return encoded
	}
	var plain, wire []byte
	if style.LongestValue == 0 {
		plain, wire = form(r.Value, lisp.CompactJSON), form(r.Value, lisp.WireJSON)
	}
	var all []lisp.Value
	for _, effect := range r.Effects {
		all = append(all, effect.Payload)
	}
	for _, output := range r.Outputs {
		all = append(all, output.Value)
	}
	if len(all) > 1 {
		form(lisp.List(all...), lisp.CompactJSON) // so that the limits bound them together
	}
	asked := r.Outputs != nil
	if r.Failure != none {
		plain, r.Effects, r.Outputs = nil, nil, nil
	}
	e := newEncoder(w)
	e.object(func() {
		e.member("ok").value(r.Failure == none)
		if style.LongestValue > 0 {
			e.shortForm("value", r.Value, style.LongestValue)
		} else {
			e.member("value").encoded(plain)
			e.member("value_wire").encoded(wire)
		}
		e.member("output").longString(r.Output)
		e.member("effects").array(func() {
			for _, effect := range r.Effects {
				e.item().object(func() {
					if e.member("type").value(effect.Type); style.LongestValue > 0 {
						e.shortForm("payload", effect.Payload, style.LongestValue)
						return
					}
					payload, _ := r.Encode(effect.Payload, lisp.CompactJSON) // null, as for the value
					e.member("payload").encoded(payload)
				})
			}
		})
		if asked {
			e.member("outputs").object(func() {
				for _, output := range r.Outputs {
					encoded, _ := r.Encode(output.Value, lisp.CompactJSON)
					e.member(output.Name).encoded(encoded)
				}
			})
		}
		if e.member("error"); r.Failure == none {
			e.encoded(nil)
		} else {
			e.object(func() { failureMembers(e, r.Failure, style) })
		}
		if len(r.Warnings) > 0 {
			e.member("warnings").value(r.Warnings)
		}
		e.member("usage").value(r.Usage)
	})
	return r.Failure, e.end()
}

// shortForm writes a value as the member of that name, or else as the member "printed".
func (e *encoder) shortForm(name string, v lisp.Value, longest int) {
	if encoded := jsonWithin(v, longest); encoded != nil {
		e.member(name).encoded(encoded)
		return
	}
	printed, isWhole := lisp.Append(lisp.Unmetered{}, nil, v, longest)
	if e.member("printed").longString(strings.ToValidUTF8(string(printed), "")); !isWhole {
		e.member("cut").value(true)
	}
}

type frameWithLocals struct {
	lisp.Frame
	Locals []shownLocal `json:"locals,omitempty"`
}

type shownLocal struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func failureMembers[C Condition[C]](e *encoder, c C, style Style) {
	e.member("category").value(c.Category())
	e.member("message").longString(text.Cut(c.Message(), 1<<20) + style.Advice(c.Err()))
	frames := c.Traceback()
	if style.MostFrames > 0 && len(frames) > style.MostFrames {
		e.member("frames_left_out").value(len(frames) - style.MostFrames)
		frames = frames[:style.MostFrames]
	}
	e.member("traceback").array(func() {
		for i, frame := range frames {
			shown := frameWithLocals{Frame: frame}
			for _, local := range c.Locals(i) {
				shown.Locals = append(shown.Locals, shownLocal{Name: text.Cut(local.Name, 200), Value: Brief(local.Value)})
			}
			e.item().value(shown)
		}
	})
}

// WriteCondition writes a condition as a run's error, and with its data and its first few causes.
func WriteCondition[C Condition[C]](w io.Writer, c C, dataOf func(C) lisp.Value) error {
	e := newEncoder(w)
	var write func(c C, depth int)
	write = func(c C, depth int) {
		var none C
		if c == none || depth > causesShown {
			e.encoded(nil)
			return
		}
		e.object(func() {
			failureMembers(e, c, Style{})
			e.member("data").encoded(jsonWithin(dataOf(c), 1<<20))
			e.member("cause")
			write(c.Cause(), depth+1)
		})
	}
	write(c, 0)
	return e.end()
}

// jsonWithin returns nil for a value that prints longer, or has no JSON form.
func jsonWithin(v lisp.Value, longest int) []byte {
	const deepest = 1000
	if _, whole := lisp.Append(lisp.Unmetered{}, nil, v, longest); !whole {
		return nil
	}
	encoded, err := lisp.AppendJSON(lisp.Unmetered{}, nil, v, lisp.CompactJSON, deepest)
	if err != nil {
		return nil
	}
	return encoded
}
