package bridge

import (
	"encoding"
	"encoding/json"
	"errors"
	"math/big"
	"reflect"
	"sync"
	"time"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

// Opaque is the representation of lispy.Opaque's result.
type Opaque struct{ Target any }

// traits say how a type converts, where that is not by its kind.
type traits struct {
	isSpecial bool // encode has a case for it
	// These hold whichever receiver the method has.
	writesJSON, writesText, readsJSON, readsText, isError bool
	isOpaque                                              bool // it shows nothing of itself, and so is no data
}

var traitsByType sync.Map

func traitsOf(t reflect.Type) traits {
	if known, ok := traitsByType.Load(t); ok {
		return known.(traits)
	}
	p := reflect.PointerTo(t)
	found := traits{
		writesJSON: p.Implements(reflect.TypeFor[json.Marshaler]()), writesText: p.Implements(reflect.TypeFor[encoding.TextMarshaler]()),
		readsJSON: p.Implements(reflect.TypeFor[json.Unmarshaler]()), readsText: p.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()),
		isError: p.Implements(errorType),
	}
	switch t {
	case valueType, reflect.TypeFor[lisp.Value](), reflect.TypeFor[big.Int](), reflect.TypeFor[json.Number](), reflect.TypeFor[json.RawMessage](),
		reflect.TypeFor[*eval.Condition](), reflect.TypeFor[map[string]any](), reflect.TypeFor[Opaque]():
		found = traits{isSpecial: true}
	case reflect.TypeFor[time.Time]():
		found.writesJSON, found.readsJSON = false, false
	default:
		found.isOpaque = t.Kind() == reflect.Chan || !found.writesJSON && !found.writesText && hasOnlyPrivateFields(t)
	}
	traitsByType.Store(t, found)
	return found
}

func hasOnlyPrivateFields(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || len(fieldsOf(t)) > 0 {
		return false
	}
	for f := range t.Fields() {
		if f.IsExported() && !f.Anonymous {
			return false
		}
	}
	return t.NumField() > 0
}

// receiver returns a pointer to v or to a copy, which has the methods of both receivers.
func receiver(v reflect.Value) any {
	if v.CanAddr() {
		return v.Addr().Interface()
	}
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return copied.Interface()
}

// safely calls a method of the host's, and makes its panic an error.
func safely[T any](method func() (T, error)) (result T, err error) {
	defer returnPanic(&err)
	return method()
}

func (e *encoder) marshalled(v reflect.Value, asJSON bool) (lisp.Value, *conversionError) {
	spelt, err := safely(func() ([]byte, error) {
		if asJSON {
			return receiver(v).(json.Marshaler).MarshalJSON()
		}
		return receiver(v).(encoding.TextMarshaler).MarshalText()
	})
	switch {
	case err != nil:
		return lisp.Nil(), &conversionError{reason: err.Error(), cause: err}
	case asJSON:
		return e.json(string(spelt))
	}
	return e.text(string(spelt))
}

func (e *encoder) message(failure error) (lisp.Value, *conversionError) {
	message, err := safely(func() (string, error) { return failure.Error(), nil })
	if err != nil {
		return lisp.Nil(), cannotConvert("%v", err)
	}
	return e.text(message)
}

func (e *encoder) handle(target any) lisp.Value {
	if target == nil {
		return lisp.Nil()
	}
	return e.m.NewHandle(reflect.TypeOf(target).String(), target)
}

// unmarshalled reports whether the target has a method for v, and what came of calling it.
func (d *decoder) unmarshalled(v lisp.Value, into reflect.Value) (bool, *conversionError) {
	t := traitsOf(into.Type())
	// A named scalar takes the value that it gives, and any other through its methods.
	if isScalar(into) && (!t.readsText && !t.readsJSON || decodeScalar(v, reflect.New(into.Type()).Elem()) == nil) {
		return false, nil
	}
	var err error
	switch {
	case t.readsText && isText(v) && (!t.readsJSON || !t.writesJSON):
		d.chargeText(v)
		_, err = safely(func() (any, error) {
			return nil, receiver(into).(encoding.TextUnmarshaler).UnmarshalText([]byte(v.Text() + v.Name()))
		})
		if err != nil {
			return true, expected("the text of a "+into.Type().String(), v).because(err)
		}
	case t.readsJSON:
		if v.Kind() == lisp.KindSymbol {
			v = lisp.String(v.Name())
		}
		spelt, notJSON := lisp.AppendJSON(d.m, nil, v, lisp.CompactJSON, d.m.Limits().ReaderDepth)
		if err = notJSON; err == nil {
			_, err = safely(func() (any, error) { return nil, receiver(into).(json.Unmarshaler).UnmarshalJSON(spelt) })
		}
		if err != nil {
			return true, cannotConvert("expected a %s, got %s: %v", into.Type(), eval.Describe(v), err).because(err)
		}
	default:
		return false, nil
	}
	return true, nil
}

// unwrap stores what a handle stands for.
func unwrap(v lisp.Value, into reflect.Value) *conversionError {
	target := reflect.ValueOf(eval.HandleTarget(v))
	if !target.Type().AssignableTo(into.Type()) {
		return expected("a "+into.Type().String(), v)
	}
	into.Set(target)
	return nil
}

func (d *decoder) failure(v lisp.Value, into reflect.Value) *conversionError {
	switch c := eval.AsCondition(v); {
	case c != nil:
		into.Set(reflect.ValueOf(c))
	case isText(v):
		d.chargeText(v)
		into.Set(reflect.ValueOf(errors.New(v.Text() + v.Name())))
	default:
		return expected("a message, a condition or nil", v)
	}
	return nil
}

// typesOf returns the types of value that may convert to t, as a Builtin's Usage spells them.
func typesOf(t reflect.Type) string {
	zero, traits := reflect.Zero(t), traitsOf(t)
	switch {
	case t == reflect.TypeFor[big.Int]():
		return "int"
	case t == reflect.TypeFor[*eval.Condition]():
		return "condition|nil"
	case t == reflect.TypeFor[map[string]any]():
		return "dict|nil"
	case t == reflect.TypeFor[time.Time]():
		return "text"
	case traits.isSpecial || traits.readsJSON || traits.readsText:
		return "any"
	case traits.isOpaque:
		return "handle"
	case zero.CanInt() || zero.CanUint():
		return "int"
	case zero.CanFloat():
		return "number"
	case isBytes(t):
		return "text|list"
	case t.Kind() == reflect.Pointer && t.Elem().Kind() != reflect.Pointer && typesOf(t.Elem()) != "any":
		return typesOf(t.Elem()) + "|nil"
	}
	if types, known := typesByKind[t.Kind()]; known {
		return types
	}
	return "any"
}

var typesByKind = map[reflect.Kind]string{
	reflect.Bool: "bool", reflect.String: "text", reflect.Slice: "list", reflect.Array: "list",
	reflect.Map: "dict|nil", reflect.Struct: "dict", reflect.Func: "proc",
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]()
}
