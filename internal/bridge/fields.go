package bridge

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A conversionError is a value that does not convert, and the way to it.
type conversionError struct {
	reason string
	path   []string // innermost first
	cause  error
}

func cannotConvert(format string, args ...any) *conversionError {
	return &conversionError{reason: fmt.Sprintf(format, args...)}
}

// from adds the step that led to the value. It keeps nil as it is.
func (e *conversionError) from(step string) *conversionError {
	if e != nil {
		e.path = append(e.path, step)
	}
	return e
}

func (e *conversionError) atIndex(i int) *conversionError { return e.from(fmt.Sprintf("[%d]", i)) }

func (e *conversionError) atKey(key lisp.Value) *conversionError {
	return e.from("[" + lisp.Brief(key) + "]")
}

func (e *conversionError) Unwrap() error { return e.cause }

func (e *conversionError) Error() string {
	path := slices.Clone(e.path)
	slices.Reverse(path)
	return text.Cut(strings.Join(path, ""), 300) + ": " + e.reason
}

// A field is one of a struct's, as encoding/json would see it.
type field struct {
	key                 lisp.Value
	index               []int
	omitEmpty, omitZero bool
}

var fieldsByType sync.Map

func fieldsOf(t reflect.Type) []field {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]field)
	}
	fields := gatherFields(nil, t, nil, nil)
	fieldsByType.Store(t, fields)
	return fields
}

// gatherFields adds the fields of t, which lies at index inside the structs of outer.
// Of two with one name, the shallower wins.
func gatherFields(fields []field, t reflect.Type, index []int, outer []reflect.Type) []field {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if slices.Contains(outer, t) {
		return fields
	}
	for f := range t.Fields() {
		tag, at := f.Tag.Get("json"), slices.Concat(index, f.Index)
		name, options, _ := strings.Cut(tag, ",")
		if f.Anonymous && name == "" && isPlainStruct(f.Type) {
			fields = gatherFields(fields, f.Type, at, append(outer, t))
			continue
		}
		if tag == "-" || !f.IsExported() {
			continue
		}
		has := func(option string) bool { return slices.Contains(strings.Split(options, ","), option) }
		next := field{lisp.String(cmp.Or(name, f.Name)), at, has("omitempty"), has("omitzero")}
		switch rival := slices.IndexFunc(fields, func(other field) bool { return other.key.Text() == next.key.Text() }); {
		case rival < 0:
			fields = append(fields, next)
		case len(at) < len(fields[rival].index):
			fields[rival] = next
		}
	}
	return fields
}

func isPlainStruct(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct && t != timeType && t != valueType
}

func (f field) omits(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Slice, reflect.Map:
		return f.omitEmpty && v.Len() == 0 || f.omitZero && v.IsZero()
	case reflect.Struct:
		return f.omitZero && v.IsZero()
	default:
		return (f.omitEmpty || f.omitZero) && v.IsZero()
	}
}
