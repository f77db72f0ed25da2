package host

import (
	"cmp"
	"reflect"

	"github.com/lispy/lispy/lisp"
)

// Most host functions take a few strings or numbers. Each such signature has a
// call that is made without reflection, which would take as long as the rest of a small rule.

// A directCall takes arguments that arePlain. It is a struct, so that a pointer to one can be compared.
type directCall struct {
	call func(args []lisp.Value) (directResult, error)
}

// A directResult is text if the function returns a string, and else a value.
type directResult struct {
	value lisp.Value
	text  string
}

type (
	directArg interface{ string | int | float64 }
	directOut interface{ directArg | bool }
)

// directCallOf returns nil unless fn takes up to two directArgs, or three of one type, and returns a directOut and perhaps an error.
func directCallOf(fn any) *directCall {
	return cmp.Or(returning[string](fn), returning[int](fn), returning[float64](fn), returning[bool](fn))
}

func returning[R directOut](fn any) *directCall {
	return cmp.Or(ofNone[R](fn), startingWith[string, R](fn), startingWith[int, R](fn), startingWith[float64, R](fn))
}

func startingWith[A directArg, R directOut](fn any) *directCall {
	return cmp.Or(ofOne[A, R](fn), ofTwo[A, string, R](fn), ofTwo[A, int, R](fn), ofTwo[A, float64, R](fn), ofThree[A, R](fn))
}

func ofNone[R directOut](fn any) *directCall {
	infallible, _ := fn.(func() R)
	fallible, _ := fn.(func() (R, error))
	if infallible == nil && fallible == nil {
		return nil
	}
	return &directCall{func([]lisp.Value) (directResult, error) {
		if infallible != nil {
			return resultOf(infallible(), nil)
		}
		return resultOf(fallible())
	}}
}

func ofOne[A directArg, R directOut](fn any) *directCall {
	infallible, _ := fn.(func(A) R)
	fallible, _ := fn.(func(A) (R, error))
	if infallible == nil && fallible == nil {
		return nil
	}
	return &directCall{func(args []lisp.Value) (directResult, error) {
		a := argument[A](args[0])
		if infallible != nil {
			return resultOf(infallible(a), nil)
		}
		return resultOf(fallible(a))
	}}
}

func ofTwo[A, B directArg, R directOut](fn any) *directCall {
	infallible, _ := fn.(func(A, B) R)
	fallible, _ := fn.(func(A, B) (R, error))
	if infallible == nil && fallible == nil {
		return nil
	}
	return &directCall{func(args []lisp.Value) (directResult, error) {
		a, b := argument[A](args[0]), argument[B](args[1])
		if infallible != nil {
			return resultOf(infallible(a, b), nil)
		}
		return resultOf(fallible(a, b))
	}}
}

func ofThree[A directArg, R directOut](fn any) *directCall {
	infallible, _ := fn.(func(A, A, A) R)
	fallible, _ := fn.(func(A, A, A) (R, error))
	if infallible == nil && fallible == nil {
		return nil
	}
	return &directCall{func(args []lisp.Value) (directResult, error) {
		a, b, c := argument[A](args[0]), argument[A](args[1]), argument[A](args[2])
		if infallible != nil {
			return resultOf(infallible(a, b, c), nil)
		}
		return resultOf(fallible(a, b, c))
	}}
}

// arePlain reports whether each argument is of the very kind of its parameter. Reflection converts or refuses any other.
func arePlain(args []lisp.Value, params []reflect.Type) bool {
	for i, arg := range args {
		fits := arg.Kind() == lisp.KindString
		if kind := params[i].Kind(); kind == reflect.Int {
			_, fits = arg.Int()
		} else if kind == reflect.Float64 {
			_, fits = arg.Float()
		}
		if !fits {
			return false
		}
	}
	return true
}

func argument[A directArg](v lisp.Value) (a A) {
	switch into := any(&a).(type) {
	case *string:
		*into = v.Text()
	case *int:
		n, _ := v.Int()
		*into = int(n)
	case *float64:
		*into, _ = v.Float()
	}
	return a
}

func resultOf[R directOut](r R, err error) (result directResult, _ error) {
	switch from := any(&r).(type) {
	case *string:
		result.text = *from
	case *int:
		result.value = lisp.Int(int64(*from))
	case *float64:
		result.value = lisp.Float(*from)
	case *bool:
		result.value = lisp.Bool(*from)
	}
	return result, err
}

func (d *directCall) safely(args []lisp.Value) (result directResult, err error) {
	defer returnPanic(&err)
	return d.call(args)
}
