// Package host converts between Go's values and LisPy's, and calls Go functions
// for programs. The documentation of lispy.Value.Decode has the rules.
package host

import (
	"cmp"
	"context"
	"reflect"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

// Value is the representation of lispy.Value: data, and the limits of the run that made it.
type Value struct {
	data   lisp.Value
	limits *eval.Limits // nil for the defaults
}

// NewValue pairs data with limits, which may be nil.
func NewValue(data lisp.Value, limits *eval.Limits) Value { return Value{data: data, limits: limits} }

// Data returns the value itself.
func (v Value) Data() lisp.Value { return v.data }

// Within does work within the value's limits.
func (v Value) Within(work func(*eval.Machine) error) error {
	return Isolated(context.Background(), DefaultLibrary(), *cmp.Or(v.limits, &eval.Limits{}), work)
}

// Encode returns any data as JSON, within the value's limits.
func (v Value) Encode(data lisp.Value, style lisp.JSONStyle) (out []byte, err error) {
	err = v.Within(func(m *eval.Machine) (err error) {
		out, err = lisp.AppendJSON(m, nil, data, style, m.Limits().ReaderDepth)
		return err
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

// valueType is lispy.Value, which this package cannot import.
var valueType reflect.Type

// SetPublicValue names the type, defined as Value, that hosts use. The root package calls it once, as it starts.
func SetPublicValue(t reflect.Type) { valueType = t }
