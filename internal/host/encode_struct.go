package host

import (
	"reflect"
	"slices"

	"github.com/lispy/lispy/internal/repr/record"
	"github.com/lispy/lispy/lisp"
)

// A structPlan is prepared once for a struct that always gives the same few keys. All its dicts share those.
type structPlan struct {
	keys   lisp.Value // a dict
	fields []plannedField
}

type plannedField struct {
	index int
	kind  reflect.Kind // that of a type which converts by its kind alone, or Invalid
	name  string
}

// planFor returns nil unless every field of t is its own, and always converts.
func planFor(t reflect.Type) *structPlan {
	fields := fieldsOf(t)
	if len(fields) > record.MostKeys || slices.ContainsFunc(fields, func(f field) bool { return f.omitEmpty || f.omitZero || f.isQuoted || len(f.index) > 1 }) {
		return nil
	}
	plan, keys := new(structPlan), lisp.NewDictBuilder(lisp.Unmetered{})
	for _, f := range fields {
		planned := plannedField{index: f.index[0], name: "." + f.key.Text()}
		if fieldType := t.Field(planned.index).Type; fieldType.PkgPath() == "" {
			planned.kind = fieldType.Kind()
		}
		keys.Set(f.key, lisp.Nil())
		plan.fields = append(plan.fields, planned)
	}
	plan.keys = keys.Dict()
	return plan
}

func (e *encoder) planned(plan *structPlan, v reflect.Value, depth int) (lisp.Value, *conversionError) {
	var values [record.MostKeys]lisp.Value
	for i := range plan.fields {
		var err *conversionError
		switch f := &plan.fields[i]; f.kind {
		case reflect.String:
			e.m.Spend(1, 0)
			values[i], err = e.text(v.Field(f.index).String())
		case reflect.Int, reflect.Int64:
			e.m.Spend(1, 0)
			values[i] = lisp.Int(v.Field(f.index).Int())
		default:
			values[i], err = e.item(v.Field(f.index), depth)
		}
		if err != nil {
			return values[i], err.from(plan.fields[i].name)
		}
	}
	return plan.keys.WithValues(e.m, values[:len(plan.fields)]), nil
}

func (e *encoder) record(v reflect.Value, depth int) (lisp.Value, *conversionError) {
	if plan := traitsOf(v.Type()).plan; plan != nil {
		return e.planned(plan, v, depth)
	}
	fields := fieldsOf(v.Type())
	d := lisp.NewDictBuilder(e.m)
	for _, f := range fields {
		goItem, behindNil := v.FieldByIndexErr(f.index)
		if behindNil != nil || f.omits(goItem) {
			continue
		}
		item, err := e.item(goItem, depth)
		if err == nil && f.isQuoted && item != lisp.Nil() {
			item, err = e.quoted(item)
		}
		if err != nil {
			return item, err.from("." + f.key.Text())
		}
		d.Set(f.key, item)
	}
	return d.Dict(), nil
}
