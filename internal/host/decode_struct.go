package host

import (
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/lispy/lispy/internal/arith/bigcost"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

func (d *decoder) record(v lisp.Value, into reflect.Value, depth int) *conversionError {
	if into.Type() == valueType {
		into.Set(reflect.ValueOf(NewValue(v, new(d.m.Limits()))).Convert(valueType))
		return nil
	}
	if !into.CanInterface() && v.Kind() == lisp.KindDict { // an embedded struct of an unexported type
		return d.fields(v, into, depth)
	} else if !into.CanInterface() {
		return expected("a dict", v)
	}
	switch special := into.Addr().Interface().(type) {
	case *lisp.Value:
		*special = v
		return nil
	case *big.Int:
		if v = v.Whole(); v.Kind() != lisp.KindInt {
			return expected("an integer", v)
		}
		d.m.Spend(bigcost.Words(v.BigInt())/8, bigcost.Bytes(bigcost.Words(v.BigInt())))
		special.Set(v.BigInt())
		return nil
	case *time.Time:
		return expected("a time as RFC 3339 text", v)
	}
	switch t := traitsOf(into.Type()); {
	case hasOnlyPrivateFields(into.Type()) && t.readsText:
		return expected("the text of a "+into.Type().String(), v)
	case hasOnlyPrivateFields(into.Type()):
		return expectedHandle(v, into)
	case v.Kind() != lisp.KindDict:
		return expected("a dict", v)
	}
	return d.fields(v, into, depth)
}

func expectedHandle(v lisp.Value, into reflect.Value) *conversionError {
	if v == lisp.Nil() && into.Kind() == reflect.Chan {
		return nil
	}
	return expected("the handle of a "+into.Type().String(), v)
}

func (d *decoder) fields(v lisp.Value, into reflect.Value, depth int) *conversionError {
	fields := fieldsOf(into.Type())
	items, matched := make([]*lisp.Value, len(fields)), 0
	for i, f := range fields {
		d.m.Spend(2, 0)
		if item, found := v.Get(d.m, f.key); found {
			items[i], matched = &item, matched+1
		}
	}
	if matched < v.Len() && (d.isStrict || matched < len(fields)) {
		if err := d.matchLoosely(v, fields, items); err != nil {
			return err
		}
	}
	for i, f := range fields {
		if items[i] == nil || *items[i] == lisp.Nil() {
			continue // as encoding/json does with a missing key or null
		}
		if err := d.field(*items[i], into, f, depth); err != nil {
			return err.from("." + f.key.Text())
		}
	}
	return nil
}

// matchLoosely gives the fields that have no item yet one whose key differs only in case.
// A key that fits no field is an error if a field stays unset, since it may have been meant for that.
func (d *decoder) matchLoosely(v lisp.Value, fields []field, items []*lisp.Value) *conversionError {
	var unknown []lisp.Value
	for key, item := range v.Entries() {
		d.m.SpendOverhead(4 * len(fields))
		name := key.Text() + key.Name()
		i := slices.IndexFunc(fields, func(f field) bool { return f.key.Text() == name })
		if i < 0 {
			i = slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.key.Text(), name) })
		}
		if i >= 0 && items[i] == nil {
			items[i] = &item
		} else if i < 0 && len(unknown) < mostGuessedKeys {
			unknown = append(unknown, key)
		}
	}
	if unknown == nil || !d.isStrict && !slices.Contains(items, nil) {
		return nil
	}
	return unknownKey(unknown, fields, items)
}

const mostGuessedKeys = 16

// unknownKey names the first key that looks like that of an unset field, or else the first.
func unknownKey(unknown []lisp.Value, fields []field, items []*lisp.Value) *conversionError {
	var all, unset []string
	for i, f := range fields {
		if all = append(all, f.key.Text()); items[i] == nil {
			unset = append(unset, f.key.Text())
		}
	}
	keys := strings.Join(all, ", ")
	for _, key := range unknown {
		if likely := text.Nearest(key.Text()+key.Name(), slices.Values(unset)); likely != "" {
			return cannotConvert("unknown key %s; did you mean %q? The keys are %s", lisp.Brief(key), likely, keys)
		}
	}
	return cannotConvert("unknown key %s; the keys are %s", lisp.Brief(unknown[0]), keys)
}

func (d *decoder) field(item lisp.Value, of reflect.Value, f field, depth int) *conversionError {
	target, err := settableField(of, f.index)
	if err != nil {
		return err
	}
	if f.isQuoted && item.Kind() == lisp.KindString {
		// What is not spelt as JSON is taken as it is, or is reported as the string that it is.
		unquoted, notJSON := lisp.ParseJSON(d.m, item.Text(), 1)
		if notJSON == nil && d.decode(unquoted, target, depth+1) == nil {
			return nil
		}
	}
	return d.decode(item, target, depth+1)
}

// settableField makes the embedded structs that lie on the way.
func settableField(v reflect.Value, index []int) (reflect.Value, *conversionError) {
	for _, i := range index {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() && !v.CanSet() {
				return v, cannotConvert("it is behind a nil pointer to the unexported %s", v.Type().Elem())
			} else if v.IsNil() {
				v.Set(reflect.New(v.Type().Elem()))
			}
			v = v.Elem()
		}
		v = v.Field(i)
	}
	return v, nil
}
