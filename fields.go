package lispy

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A misfit is a value that does not convert, and the way to it.
type misfit struct {
	reason string
	path   []string // innermost first
}

func misfitf(format string, args ...any) *misfit {
	return &misfit{reason: fmt.Sprintf(format, args...)}
}

// from adds the step that led to the value. It keeps nil as it is.
func (e *misfit) from(step string) *misfit {
	if e != nil {
		e.path = append(e.path, step)
	}
	return e
}

func (e *misfit) atIndex(i int) *misfit { return e.from(fmt.Sprintf("[%d]", i)) }

func (e *misfit) atKey(key lisp.Value) *misfit { return e.from("[" + lisp.Brief(key) + "]") }

func (e *misfit) Error() string {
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
	var fields []field
	var closed [][]int // embedded structs whose own fields are not promoted
	for _, f := range reflect.VisibleFields(t) {
		if slices.ContainsFunc(closed, func(outer []int) bool { return len(f.Index) > len(outer) && slices.Equal(f.Index[:len(outer)], outer) }) {
			continue
		}
		tag := f.Tag.Get("json")
		name, options, _ := strings.Cut(tag, ",")
		if f.Anonymous && name == "" && isPlainStruct(f.Type) {
			continue
		}
		closed = append(closed, f.Index)
		if tag == "-" || !f.IsExported() {
			continue
		}
		if name == "" {
			name = f.Name
		}
		has := func(option string) bool { return slices.Contains(strings.Split(options, ","), option) }
		next := field{lisp.String(name), f.Index, has("omitempty"), has("omitzero")}
		switch rival := slices.IndexFunc(fields, func(other field) bool { return other.key.Text() == name }); {
		case rival < 0:
			fields = append(fields, next)
		case len(next.index) < len(fields[rival].index):
			fields[rival] = next
		}
	}
	fieldsByType.Store(t, fields)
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
