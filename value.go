package lispy

import (
	"errors"
	"reflect"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/lisp"
)

// A Value is something that a program made. The zero Value is nil.
//
// A few steps can make data that shares so much structure that walking it would
// never end. So each method works within the limits of the run that made the
// value, afresh, and returns a *Condition if it meets one.
type Value host.Value

func init() { host.SetPublicValue(reflect.TypeFor[Value]()) }

// ValueOf returns data, such as a condition's, as a Value with the default limits.
func ValueOf(data lisp.Value) Value { return Value(host.NewValue(data, nil)) }

// Data returns the value itself, for walking it with package lisp.
func (v Value) Data() lisp.Value { return host.Value(v).Data() }

// IsTrue reports whether v is anything but #f and nil.
func (v Value) IsTrue() bool { return v.Data().IsTrue() }

// String returns v as print shows it, cut after a megabyte.
func (v Value) String() string { return v.Data().String() }

// Printed returns all of v as print shows it, within the output limit.
func (v Value) Printed() (string, error) {
	var out []byte
	err := host.Value(v).Within(func(m *eval.Machine) error {
		var whole bool
		out, whole = lisp.Append(m, nil, v.Data(), m.OutputRoom())
		m.Print(out, whole)
		return nil
	})
	if err != nil {
		return "", err
	}
	return string(out), nil
}

// MarshalJSON returns v as plain JSON. A symbol, a dotted pair or a procedure has no such form.
func (v Value) MarshalJSON() ([]byte, error) { return host.Value(v).Encode(v.Data(), lisp.CompactJSON) }

// UnmarshalJSON reads plain JSON, within the default limits.
func (v *Value) UnmarshalJSON(data []byte) error {
	return v.parse(lisp.ParseJSON, data)
}

// Wire returns v as lispy-value@1 JSON, which tells all data apart.
func (v Value) Wire() ([]byte, error) { return host.Value(v).Encode(v.Data(), lisp.WireJSON) }

// ParseWire is the inverse of [Value.Wire], within the default limits.
func ParseWire(wire []byte) (v Value, err error) {
	err = v.parse(lisp.ParseWire, wire)
	return v, err
}

func (v *Value) parse(parser func(lisp.Meter, string, int) (lisp.Value, error), text []byte) error {
	return host.Value{}.Within(func(m *eval.Machine) error {
		data, err := parser(m, string(text), m.Limits().ReaderDepth)
		if err == nil {
			*v = ValueOf(data)
		}
		return err
	})
}

// Decode stores v in what into points at. Values convert the same way for
// inputs, arguments and host functions, in both directions:
//
//	bool                       #t and #f
//	string                     a string, which must be UTF-8 (or, to Go, a symbol)
//	[]byte                     a string, or a list of integers if it is not UTF-8
//	any integer type, *big.Int an integer, which must fit (or, to Go, a whole float)
//	any float type             a finite float (or, to Go, an integer)
//	slice, array               a list
//	map                        a dict, from Go in sorted order of its string or integer keys
//	struct                     a dict, by the fields' json tags as encoding/json treats them
//	pointer                    what it points at, or nil
//	time.Time                  an RFC 3339 string
//	JSON and text marshalers   what they write and read, on either receiver; a named
//	                           number or string stays one, and the number also reads its text
//	error                      its message (or, to Go, a condition)
//	func                       a procedure, or nil
//	[Opaque], chan, and a struct with only private fields or a pointer to one
//	                           a handle, which is the same Go value when it comes back
//	json.RawMessage, Number    the data that it spells
//	Value                      itself
//
// Into an interface go nil, bool, int64, *big.Int, float64, string, []any and
// map[string]any, and a Value for anything else. An error gives the path to what does not fit.
// A key for which a struct has no field is an error if one of its fields stays unset.
func (v Value) Decode(into any) error { return v.decode(into, false) }

// DecodeStrict is [Value.Decode] that always refuses a key for which a struct has no field.
func (v Value) DecodeStrict(into any) error { return v.decode(into, true) }

func (v Value) decode(into any, isStrict bool) error {
	target := reflect.ValueOf(into)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return errors.New("lispy: Decode needs a pointer that is not nil")
	}
	if isDone, err := host.DecodeScalar(v.Data(), target.Elem()); isDone {
		return err
	}
	return host.Value(v).Within(func(m *eval.Machine) error { return host.Decode(m, v.Data(), target.Elem(), isStrict) })
}
