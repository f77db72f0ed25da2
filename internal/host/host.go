// Package host converts between Go's values and LisPy's, and calls Go functions
// for programs. The documentation of lispy.Value.Decode has the rules.
package host

import (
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

// Limits returns the limits within which to work on the value.
func (v Value) Limits() eval.Limits {
	if v.limits == nil {
		return eval.Limits{}
	}
	return *v.limits
}

// valueType is lispy.Value, which this package cannot import.
var valueType reflect.Type

// SetPublicValue names the type, defined as Value, that hosts use. The root package calls it once, as it starts.
func SetPublicValue(t reflect.Type) { valueType = t }
