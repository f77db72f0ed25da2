package bridge

import (
	"cmp"

	"github.com/lispy/lispy/lisp"
)

// Most host functions take a few strings or numbers. Each such signature has a
// call that is made without reflection, which would take as long as the rest of a small rule.

// A directCall declines if an argument is not plainly of the right type, and leaves the call to reflection.
type directCall struct {
	call func(args []lisp.Value) (result directResult, err error)
}

// A directResult is text if the function returns a string, and else a value.
type directResult struct {
	value      lisp.Value
	text       string
	isDeclined bool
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
		var a A
		if !take(&a, args[0]) {
			return directResult{isDeclined: true}, nil
		} else if infallible != nil {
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
		var a A
		var b B
		if !take(&a, args[0]) || !take(&b, args[1]) {
			return directResult{isDeclined: true}, nil
		} else if infallible != nil {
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
		var a, b, c A
		if !take(&a, args[0]) || !take(&b, args[1]) || !take(&c, args[2]) {
			return directResult{isDeclined: true}, nil
		} else if infallible != nil {
			return resultOf(infallible(a, b, c), nil)
		}
		return resultOf(fallible(a, b, c))
	}}
}

// take reports whether v is plainly of the type that into points at.
func take(into any, v lisp.Value) (fits bool) {
	n, isInt := v.Int()
	switch into := into.(type) {
	case *string:
		*into, fits = v.Text(), v.Kind() == lisp.KindString
	case *int:
		*into, fits = int(n), isInt && int64(int(n)) == n
	case *float64:
		*into, fits = v.Float()
	}
	return fits
}

func resultOf[R directOut](r R, err error) (directResult, error) { return converted(&r), err }

func converted(from any) (result directResult) {
	switch from := from.(type) {
	case *string:
		result.text = *from
	case *int:
		result.value = lisp.Int(int64(*from))
	case *float64:
		result.value = lisp.Float(*from)
	case *bool:
		result.value = lisp.Bool(*from)
	}
	return result
}

func (d *directCall) safely(args []lisp.Value) (result directResult, err error) {
	defer returnPanic(&err)
	return d.call(args)
}
