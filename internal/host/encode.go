package host

import (
	"cmp"
	"encoding/json"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/arith/bigcost"
	"github.com/lispy/lispy/lisp"
)

// An encoder turns Go values into LisPy's, at the run's expense.
type encoder struct {
	m        *eval.Machine
	copies   bool // strings, which may be parts of the program's own
	visiting map[visit]bool
}

type visit struct {
	kind    reflect.Type
	address uintptr
	length  int
}

// Encode converts a Go value. It fails the run with a condition that names what does not fit.
func Encode(m *eval.Machine, name string, v any) lisp.Value {
	data, err := (&encoder{m: m}).encode(v, 0)
	if err != nil {
		raiseConversionError(m, err.from(name))
	}
	return data
}

// Define gives each input's name its value, in order of name.
func Define(m *eval.Machine, inputs map[string]any) {
	if len(inputs) == 0 {
		return
	}
	var few [4]namedValue
	for _, input := range sortedByName(few[:0], inputs) {
		m.Owning(func() { m.Define(input.name, Encode(m, input.name, input.value)) })
	}
}

func raiseConversionError(m *eval.Machine, err *conversionError) {
	m.Raise(m.NewCondition(eval.Failure{Category: lisp.InvalidData, Message: err.Error(), Err: err.cause, Unread: true}))
}

// Arguments is Encode for those of a call.
func Arguments(m *eval.Machine, args []any) []lisp.Value {
	data := make([]lisp.Value, len(args))
	m.Owning(func() {
		for i, arg := range args {
			var err *conversionError
			if data[i], err = (&encoder{m: m}).encode(arg, 0); err != nil {
				raiseConversionError(m, err.from("argument "+strconv.Itoa(i+1)))
			}
		}
	})
	return data
}

// encode takes the types that are special, and the commonest, without reflection.
func (e *encoder) encode(v any, depth int) (lisp.Value, *conversionError) {
	e.m.Spend(1, 0)
	switch v := v.(type) {
	case nil:
		return lisp.Nil(), nil
	case bool:
		return lisp.Bool(v), nil
	case int:
		return lisp.Int(int64(v)), nil
	case string:
		return e.text(v)
	case interface{ Data() lisp.Value }:
		if c, isCondition := v.(*eval.Condition); isCondition {
			return e.imported(eval.ConditionValue(c)), nil
		} else if reflect.TypeOf(v) == valueType {
			return e.imported(v.Data()), nil
		}
	case lisp.Value:
		return e.imported(v), nil
	case Opaque:
		return e.handle(v.Target), nil
	case big.Int:
		e.m.Spend(bigcost.Words(&v)/8, bigcost.Bytes(bigcost.Words(&v)))
		return lisp.BigInt(new(big.Int).Set(&v)), nil
	case json.Number:
		return e.json(string(v))
	case json.RawMessage:
		return e.json(cmp.Or(string(v), "null"))
	case map[string]any:
		if depth < untrackedDepth && depth < e.m.Limits().ReaderDepth {
			return e.object(v, depth+1)
		}
	}
	return e.reflected(reflect.ValueOf(v), depth)
}

// item is encode for what reflection has reached. It spares most values the trip through an interface.
func (e *encoder) item(v reflect.Value, depth int) (lisp.Value, *conversionError) {
	isPlainScalar := isScalar(v) && v.Type() != reflect.TypeFor[json.Number]()
	switch {
	case isPlainScalar || v.Kind() != reflect.Interface && !traitsOf(v.Type()).isSpecial:
		e.m.Spend(1, 0)
		return e.reflected(v, depth)
	case v.Kind() == reflect.Interface && v.Type().Implements(errorType) && !isNil(v.Elem()) && !traitsOf(v.Elem().Type()).isSpecial:
		return e.message(v.Interface().(error))
	}
	return e.encode(v.Interface(), depth)
}

func isNil(v reflect.Value) bool { return !v.IsValid() || canBeNil(v.Type()) && v.IsNil() }

func canBeNil(t reflect.Type) bool {
	return slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map, reflect.Func}, t.Kind())
}

// imported returns data that some run has made already.
func (e *encoder) imported(data lisp.Value) lisp.Value {
	e.m.Import(data)
	return data
}

func (e *encoder) text(s string) (lisp.Value, *conversionError) {
	if e.m.Spend(len(s)/32, len(s)); e.copies {
		s = strings.Clone(s)
	}
	v := lisp.String(s)
	if v.Text() != s {
		return v, cannotConvert("the string %s is not UTF-8; pass binary data as a []byte", lisp.Brief(v))
	}
	return v, nil
}

// quoted is the json tag's string option.
func (e *encoder) quoted(v lisp.Value) (lisp.Value, *conversionError) {
	spelt, err := lisp.AppendJSON(e.m, nil, v, lisp.CompactJSON, 1)
	if err != nil {
		return v, cannotConvert("%v", err)
	}
	return e.text(string(spelt))
}

func (e *encoder) json(source string) (lisp.Value, *conversionError) {
	e.m.Spend(0, len(source))
	data, err := lisp.ParseJSON(e.m, source, e.m.Limits().ReaderDepth)
	if err != nil {
		return data, &conversionError{reason: err.Error(), cause: err}
	}
	return data, nil
}

func (e *encoder) object(fields map[string]any, depth int) (lisp.Value, *conversionError) {
	var few [8]namedValue
	d := lisp.NewDictBuilder(e.m)
	for _, f := range sortedByName(few[:0], fields) {
		item, err := e.encode(f.value, depth)
		if err != nil {
			return item, err.atKey(lisp.String(f.name))
		}
		key, err := e.text(f.name)
		if err != nil {
			return key, err.atKey(key)
		}
		d.Set(key, item)
	}
	return d.Dict(), nil
}

type namedValue struct {
	name  string
	value any
}

// sortedByName keeps Go's map order from showing, in a dict or in where a limit is met.
func sortedByName(sorted []namedValue, fields map[string]any) []namedValue {
	for name, value := range fields {
		if sorted = append(sorted, namedValue{name, value}); len(fields) == 1 {
			return sorted
		}
	}
	slices.SortFunc(sorted, func(a, b namedValue) int { return strings.Compare(a.name, b.name) })
	return sorted
}

func (e *encoder) reflected(v reflect.Value, depth int) (lisp.Value, *conversionError) {
	switch {
	case v.CanInt():
		return lisp.Int(v.Int()), nil
	case v.CanUint():
		return lisp.BigInt(new(big.Int).SetUint64(v.Uint())), nil
	case v.Kind() == reflect.Float32: // whose author wrote 0.1, not 0.10000000149011612
		f, _ := strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'g', -1, 32), 64)
		return encodeFloat(f)
	case v.CanFloat():
		return encodeFloat(v.Float())
	}
	switch v.Kind() {
	case reflect.Bool:
		return lisp.Bool(v.Bool()), nil
	case reflect.String:
		return e.text(v.String())
	case reflect.Func:
		if v.IsNil() {
			return lisp.Nil(), nil
		}
		procedure, _, err := Declare(Declaration{Name: "host-function", Fn: v.Interface()}, false)
		if err != nil {
			return procedure, cannotConvert("%v", err)
		}
		return procedure, nil
	case reflect.Pointer, reflect.Map, reflect.Slice, reflect.Array, reflect.Struct, reflect.Chan:
		return e.compound(v, depth)
	default:
		return lisp.Nil(), cannotConvert("a %s has no LisPy form", v.Type())
	}
}

func (e *encoder) compound(v reflect.Value, depth int) (lisp.Value, *conversionError) {
	isPointer, pointee := v.Kind() == reflect.Pointer, reflect.Indirect(v)
	if !pointee.IsValid() || v.Kind() == reflect.Chan && v.IsNil() {
		return lisp.Nil(), nil
	}
	switch t := traitsOf(pointee.Type()); {
	case t.isError && (t.isOpaque || pointee.Kind() == reflect.Struct && pointee.NumField() == 0):
		return e.message(receiver(pointee).(error))
	case t.isOpaque:
		return e.handle(v.Interface()), nil
	case !isPointer && (t.writesJSON || t.writesText):
		return e.marshalled(v, t.writesJSON)
	case t.plan != nil && depth+2 <= min(untrackedDepth, e.m.Limits().ReaderDepth):
		if isPointer {
			e.m.Spend(1, 0)
			depth++
		}
		return e.planned(t.plan, pointee, depth+1)
	}
	return e.container(v, depth+1)
}

func encodeFloat(f float64) (lisp.Value, *conversionError) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return lisp.Nil(), cannotConvert("the float %v is not finite", f)
	}
	return lisp.Float(f), nil
}

// Cycles are looked for only below this depth, which any cycle reaches.
const untrackedDepth = 8

func (e *encoder) container(v reflect.Value, depth int) (lisp.Value, *conversionError) {
	kind := v.Kind()
	if depth > untrackedDepth && kind != reflect.Struct && kind != reflect.Array {
		here := visit{kind: v.Type(), address: v.Pointer()}
		if kind == reflect.Slice {
			here.length = v.Len()
		}
		if e.visiting[here] {
			return lisp.Nil(), cannotConvert("the value has a cycle, through a %s", v.Type())
		}
		if e.visiting == nil {
			e.visiting = map[visit]bool{}
		}
		e.visiting[here] = true
		defer delete(e.visiting, here)
	}
	switch {
	case depth > e.m.Limits().ReaderDepth:
		return lisp.Nil(), tooDeep(e.m)
	case kind == reflect.Pointer:
		return e.item(v.Elem(), depth)
	case kind == reflect.Map:
		return e.dict(v, depth)
	case kind == reflect.Struct:
		return e.record(v, depth)
	case isBytes(v.Type()) && utf8.Valid(v.Bytes()):
		return e.text(string(v.Bytes()))
	}
	list := lisp.NewListBuilder(e.m, v.Len())
	for i := range v.Len() {
		item, err := e.item(v.Index(i), depth)
		if err != nil {
			return item, err.atIndex(i)
		}
		list.Add(item)
	}
	return list.List(), nil
}

func sameKey(key lisp.Value) *conversionError {
	return cannotConvert("two keys both become %s", lisp.Brief(key))
}

func tooDeep(m *eval.Machine) *conversionError {
	err := cannotConvert("the value nests more than %d deep", m.Limits().ReaderDepth)
	err.cause = &lisp.LimitError{Limit: lisp.LimitReaderDepth}
	return err
}

func (e *encoder) dict(v reflect.Value, depth int) (lisp.Value, *conversionError) {
	e.m.Spend(8*v.Len(), 64*v.Len())
	type entry struct {
		key  lisp.Value
		item reflect.Value
	}
	entries := make([]entry, 0, v.Len())
	for next := v.MapRange(); next.Next(); {
		key, err := e.item(next.Key(), depth)
		if err != nil {
			return key, err.atKey(key)
		} else if !key.IsKey() {
			return key, cannotConvert("a %s has keys that are neither strings nor integers", v.Type())
		}
		entries = append(entries, entry{key, next.Value()})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.key.IsNumber() && b.key.IsNumber() {
			return lisp.CompareNumbers(lisp.Unmetered{}, a.key, b.key)
		}
		return cmp.Or(cmp.Compare(a.key.Kind(), b.key.Kind()), cmp.Compare(a.key.Text()+a.key.Name(), b.key.Text()+b.key.Name()))
	})
	d := lisp.NewDictBuilder(e.m)
	for _, entry := range entries {
		item, err := e.item(entry.item, depth)
		if err != nil {
			return item, err.atKey(entry.key)
		}
		if !d.Set(entry.key, item) {
			return item, sameKey(entry.key)
		}
	}
	return d.Dict(), nil
}
