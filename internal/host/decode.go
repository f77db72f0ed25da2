package host

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

// A decoder turns LisPy values into Go's, within a machine's budget.
type decoder struct {
	m        *eval.Machine
	call     *hostCall // nil unless these are a host function's arguments
	isStrict bool      // an unknown key is an error even if every field of its struct is set
}

// Decode stores v in a settable target.
func Decode(m *eval.Machine, v lisp.Value, target reflect.Value, isStrict bool) error {
	return (&decoder{m: m, isStrict: isStrict}).decode(v, target, 0).asError()
}

// DecodeScalar is Decode for a target that needs no budget. It reports whether it is one.
func DecodeScalar(v lisp.Value, target reflect.Value) (isDone bool, err error) {
	if !isScalar(target) || target.Type().PkgPath() != "" || v.Kind() == lisp.KindHandle {
		return false, nil
	}
	return true, decodeScalar(v, target).asError()
}

func (e *conversionError) asError() error {
	if e == nil {
		return nil
	}
	return fmt.Errorf("lispy: %w", e.from("value"))
}

func expected(what string, got lisp.Value) *conversionError {
	return cannotConvert("expected %s, got %s", what, eval.Describe(got))
}

func (d *decoder) decode(v lisp.Value, into reflect.Value, depth int) *conversionError {
	d.m.Spend(2, int(into.Type().Size()))
	if depth > d.m.Limits().ReaderDepth {
		return tooDeep(d.m)
	}
	if into.Type() == reflect.TypeFor[json.Number]() && v.IsNumber() {
		digits, _ := lisp.Append(d.m, nil, v, math.MaxInt)
		v = lisp.String(string(digits))
	}
	if t := into.Type(); v.Kind() == lisp.KindHandle && t != valueType && t != reflect.TypeFor[lisp.Value]() {
		return unwrap(v, into)
	} else if t.PkgPath() != "" || t.Kind() == reflect.Struct { // no other type has methods
		if isDone, err := d.unmarshalled(v, into); isDone {
			return err
		}
	}
	if isScalar(into) {
		d.chargeText(v)
		return decodeScalar(v, into)
	}
	switch into.Kind() {
	case reflect.Interface:
		return d.anything(v, into, depth)
	case reflect.Pointer:
		return d.pointer(v, into, depth)
	case reflect.Slice, reflect.Array:
		return d.sequence(v, into, depth)
	case reflect.Map:
		return d.mapping(v, into, depth)
	case reflect.Struct:
		return d.record(v, into, depth)
	case reflect.Func:
		return d.callback(v, into)
	case reflect.Chan:
		return expectedHandle(v, into)
	default:
		return cannotConvert("no LisPy value converts to %s", into.Type())
	}
}

func isScalar(into reflect.Value) bool {
	return into.CanInt() || into.CanUint() || into.CanFloat() || into.Kind() == reflect.Bool || into.Kind() == reflect.String
}

func isText(v lisp.Value) bool { return v.Kind() == lisp.KindString || v.Kind() == lisp.KindSymbol }

// decodeScalar takes constant time, so it needs no budget.
func decodeScalar(v lisp.Value, into reflect.Value) *conversionError {
	switch f, isNumber := v.Float(); {
	case into.Kind() == reflect.String && isText(v):
		into.SetString(v.Text() + v.Name())
	case into.Kind() == reflect.String:
		return expected("a string", v)
	case into.Kind() == reflect.Bool && v.Kind() == lisp.KindBool:
		into.SetBool(v.IsTrue())
	case into.Kind() == reflect.Bool:
		return expected("#t or #f", v)
	case !into.CanFloat():
		return decodeInteger(v, into)
	case !isNumber || into.OverflowFloat(f):
		return expected("a number that fits "+into.Type().String(), v)
	default:
		into.SetFloat(f)
	}
	return nil
}

func decodeInteger(v lisp.Value, into reflect.Value) *conversionError {
	v = v.Whole()
	switch n, small := v.Int(); {
	case v.Kind() != lisp.KindInt:
		return expected("an integer", v)
	case into.CanInt() && small && !into.OverflowInt(n):
		into.SetInt(n)
	case into.CanUint() && v.BigInt().IsUint64() && !into.OverflowUint(v.BigInt().Uint64()):
		into.SetUint(v.BigInt().Uint64())
	default:
		return expected("an integer that fits "+into.Type().String(), v)
	}
	return nil
}

// chargeText charges for bytes that are shared, since the host will go on to copy them.
func (d *decoder) chargeText(v lisp.Value) {
	size := len(v.Text()) + len(v.Name())
	d.m.Spend(size/32, size)
}

func (d *decoder) anything(v lisp.Value, into reflect.Value, depth int) *conversionError {
	if v == lisp.Nil() {
		into.SetZero()
		return nil
	}
	if into.Type() == errorType {
		return d.failure(v, into)
	}
	natural := reflect.New(naturalType(v)).Elem()
	if !natural.Type().AssignableTo(into.Type()) {
		return expected("a "+into.Type().String(), v)
	}
	d.m.Spend(2, 16)
	err := d.decode(v, natural, depth)
	into.Set(natural)
	return err
}

func naturalType(v lisp.Value) reflect.Type {
	switch _, small := v.Int(); {
	case small:
		return reflect.TypeFor[int64]()
	case v.Kind() == lisp.KindInt:
		return reflect.TypeFor[*big.Int]()
	case v.Kind() == lisp.KindFloat:
		return reflect.TypeFor[float64]()
	case v.Kind() == lisp.KindBool:
		return reflect.TypeFor[bool]()
	case isText(v):
		return reflect.TypeFor[string]()
	case v.IsList():
		return reflect.TypeFor[[]any]()
	case v.Kind() == lisp.KindDict:
		return reflect.TypeFor[map[string]any]()
	}
	return valueType
}

func (d *decoder) pointer(v lisp.Value, into reflect.Value, depth int) *conversionError {
	switch c := eval.AsCondition(v); {
	case v == lisp.Nil():
		into.SetZero()
	case into.Type() != reflect.TypeFor[*eval.Condition]():
		target := reflect.New(into.Type().Elem())
		into.Set(target.Convert(into.Type()))
		return d.decode(v, target.Elem(), depth+1)
	case c == nil:
		return expected("a condition", v)
	default:
		into.Set(reflect.ValueOf(c))
	}
	return nil
}

func (d *decoder) sequence(v lisp.Value, into reflect.Value, depth int) *conversionError {
	t := into.Type()
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		out, err := lisp.AppendJSON(d.m, nil, v, lisp.CompactJSON, d.m.Limits().ReaderDepth)
		if err != nil {
			return cannotConvert("%v", err)
		}
		into.SetBytes(out)
		return nil
	case isBytes(t) && isText(v):
		d.chargeText(v)
		into.SetBytes([]byte(v.Text() + v.Name()))
		return nil
	case !v.IsList():
		return expected("a list", v)
	case t.Kind() == reflect.Array && v.Len() != t.Len():
		return expected("a list that fits "+t.String(), v)
	case t.Kind() == reflect.Slice && v == lisp.Nil():
		into.SetZero()
	case t.Kind() == reflect.Slice:
		d.m.Spend(0, v.Len()*int(t.Elem().Size()))
		into.Set(reflect.MakeSlice(t, v.Len(), v.Len()))
	}
	i := 0
	for item := range v.Items() {
		if err := d.decode(item, into.Index(i), depth+1); err != nil {
			return err.atIndex(i)
		}
		i++
	}
	return nil
}

func (d *decoder) mapping(v lisp.Value, into reflect.Value, depth int) *conversionError {
	t := into.Type()
	if v == lisp.Nil() {
		into.SetZero()
		return nil
	}
	if v.Kind() != lisp.KindDict {
		return expected("a dict", v)
	}
	d.m.Spend(4*v.Len(), 384+2*v.Len()*int(t.Key().Size()+t.Elem().Size()))
	into.Set(reflect.MakeMapWithSize(t, v.Len()))
	for key, item := range v.Entries() {
		if key.Kind() == lisp.KindInt && t.Key().Kind() == reflect.String || !key.IsKey() && t.Key().Kind() != reflect.Bool {
			key = lisp.KeyText(d.m, key)
		}
		if key.Kind() == lisp.KindString && typesOf(t.Key()) == "int" { // as JSON spells it
			if n, _ := lisp.ParseNumber(d.m, key.Text()); n.Kind() == lisp.KindInt {
				key = n
			}
		}
		goKey, goItem := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		err := d.decode(key, goKey, depth+1)
		if err == nil && into.MapIndex(goKey).IsValid() {
			err = sameKey(key)
		}
		if err == nil {
			err = d.decode(item, goItem, depth+1)
		}
		if err != nil {
			return err.atKey(key)
		}
		into.SetMapIndex(goKey, goItem)
	}
	return nil
}
