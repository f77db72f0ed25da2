package bridge

import "github.com/lispy/lispy/lisp"

// Most host functions look one thing up. Calling those without reflection takes a quarter off the run of a small rule.

// A directCall calls a host function of one argument. If the argument is not
// plainly of the right type it declines, and leaves the call to reflection.
// A string comes back as text, with a result of nil.
type directCall func(arg lisp.Value) (result lisp.Value, text string, declined bool, err error)

// directCallOf returns nil unless fn takes a string or an int, and returns a string, an int or a bool.
func directCallOf(fn any) directCall {
	asString := func(v lisp.Value) (string, bool) { return v.Text(), v.Kind() == lisp.KindString }
	asInt := func(v lisp.Value) (int, bool) {
		n, fits := v.Int()
		return int(n), fits
	}
	ofString := func(s string) (lisp.Value, string) { return lisp.Nil(), s }
	ofInt := func(n int) (lisp.Value, string) { return lisp.Int(int64(n)), "" }
	ofBool := func(b bool) (lisp.Value, string) { return lisp.Bool(b), "" }
	for _, call := range []directCall{
		direct(fn, asString, ofString), direct(fn, asString, ofInt), direct(fn, asString, ofBool),
		direct(fn, asInt, ofString), direct(fn, asInt, ofInt), direct(fn, asInt, ofBool),
	} {
		if call != nil {
			return call
		}
	}
	return nil
}

func direct[Arg, Result any](fn any, from func(lisp.Value) (Arg, bool), to func(Result) (lisp.Value, string)) directCall {
	infallible, _ := fn.(func(Arg) Result)
	fallible, _ := fn.(func(Arg) (Result, error))
	if infallible == nil && fallible == nil {
		return nil
	}
	return func(v lisp.Value) (result lisp.Value, text string, declined bool, err error) {
		arg, fits := from(v)
		if !fits {
			return result, "", true, nil
		}
		defer returnPanic(&err)
		var goResult Result
		if infallible != nil {
			goResult = infallible(arg)
		} else {
			goResult, err = fallible(arg)
		}
		result, text = to(goResult)
		return result, text, false, err
	}
}
