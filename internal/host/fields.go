package host

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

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

func (e *conversionError) because(cause error) *conversionError {
	e.cause = cause
	return e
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
	isTagged, isQuoted  bool
}

var fieldsByType sync.Map

func fieldsOf(t reflect.Type) []field {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]field)
	}
	all := gatherFields(nil, t, nil, nil)
	// Of those with one name the shallowest wins, and then the tagged one. A tie hides both.
	rank := func(f field) int {
		if f.isTagged {
			return 2 * len(f.index)
		}
		return 2*len(f.index) + 1
	}
	fields := slices.DeleteFunc(slices.Clone(all), func(f field) bool {
		return slices.ContainsFunc(all, func(rival field) bool {
			return rival.key.Text() == f.key.Text() && rank(rival) <= rank(f) && !slices.Equal(rival.index, f.index)
		})
	})
	fieldsByType.Store(t, fields)
	return fields
}

// gatherFields adds the fields of t, which lies at index inside the structs of outer.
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
		if tag == "-" || !f.IsExported() && (!f.Anonymous || !isMereRecord(f.Type)) {
			continue
		}
		has := func(option string) bool { return slices.Contains(strings.Split(options, ","), option) }
		plain := f.Type
		if plain.Kind() == reflect.Pointer {
			plain = plain.Elem()
		}
		fields = append(fields, field{
			key: lisp.String(cmp.Or(name, f.Name)), index: at, omitEmpty: has("omitempty"), omitZero: has("omitzero"),
			isTagged: name != "", isQuoted: has("string") && isScalar(reflect.Zero(plain)),
		})
	}
	return fields
}

// isMereRecord reports whether a type converts by its fields alone, which reflection allows of an unexported one.
func isMereRecord(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() > 0 && t.Field(0).IsExported() && methodsOf(t) == traits{}
}

func isPlainStruct(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct && t != reflect.TypeFor[time.Time]() && t != valueType
}

func (f field) omits(v reflect.Value) bool {
	return f.omitEmpty && isEmpty(v) || f.omitZero && isZero(v)
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Slice, reflect.Map, reflect.Array:
		return v.Len() == 0
	default:
		return v.Kind() != reflect.Struct && v.IsZero()
	}
}

func isZero(v reflect.Value) bool {
	if isNil(v) || !v.CanInterface() {
		return !v.IsValid() || v.IsZero()
	}
	if knows, ok := receiver(reflect.Indirect(v)).(interface{ IsZero() bool }); ok {
		return knows.IsZero()
	}
	return v.IsZero()
}
