package bridge

import "github.com/lispy/lispy/lisp"

// Most host functions look one thing up. Calling those without reflection takes a quarter off the run of a small rule.

// A directCall calls a host function of one argument. If the argument is not
// plainly of the right type it declines, and leaves the call to reflection.
type directCall func(arg lisp.Value) (result lisp.Value, declined bool, err error)

// directCallOf returns nil unless fn takes a string or an int, and returns a string, an int or a bool.
func directCallOf(fn any) directCall {
	asString := func(v lisp.Value) (string, bool) { return v.Text(), v.Kind() == lisp.KindString }
	asInt := func(v lisp.Value) (int, bool) {
		n, fits := v.Int()
		return int(n), fits
	}
	ofInt := func(n int) lisp.Value { return lisp.Int(int64(n)) }
	for _, call := range []directCall{
		direct(fn, asString, lisp.String), direct(fn, asString, ofInt), direct(fn, asString, lisp.Bool),
		direct(fn, asInt, lisp.String), direct(fn, asInt, ofInt), direct(fn, asInt, lisp.Bool),
	} {
		if call != nil {
			return call
		}
	}
	return nil
}

func direct[Arg, Result any](fn any, from func(lisp.Value) (Arg, bool), to func(Result) lisp.Value) directCall {
	infallible, _ := fn.(func(Arg) Result)
	fallible, _ := fn.(func(Arg) (Result, error))
	if infallible == nil && fallible == nil {
		return nil
	}
	return func(v lisp.Value) (result lisp.Value, declined bool, err error) {
		arg, fits := from(v)
		if !fits {
			return result, true, nil
		}
		defer returnPanic(&err)
		if infallible != nil {
			return to(infallible(arg)), false, nil
		}
		goResult, err := fallible(arg)
		return to(goResult), false, err
	}
}
