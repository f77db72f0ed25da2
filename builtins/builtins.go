// Package builtins has the procedures written in Go, a file for each topic. Each
// is declared once, with its names, parameters, documentation and an example.
// Bots import the root package. What this one exports changes without notice.
//
// A builtin pays for its work, by size, before it does it.
package builtins

import (
	"errors"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/lisp"
)

type (
	value   = lisp.Value
	machine = *eval.Machine
)

// Topics returns all the builtins, in the order of the manual.
func Topics() []eval.Topic {
	return []eval.Topic{
		numbers(), integers(), mathematics(), predicates(), lists(), searches(), mapping(), sorting(),
		stringFunctions(), characterFunctions(), formatting(), regexes(), conversions(), timeFunctions(),
		dicts(), multipleValues(), json(), output(), chance(), conditions(), code(), keys(), fileAccess(), rappterbook(), runtime(),
	}
}

// failWith raises err as a condition: a *lisp.Error in its own category.
func failWith(m machine, err error) {
	if bad, ok := errors.AsType[*lisp.Error](err); ok {
		failToRead(m, "", bad)
	}
	if errors.Is(err, files.ErrOutside) {
		m.Fail(lisp.Capability, "%w", remedy.Errorf(remedy.Folders, "%v that was granted", err))
	}
	m.Poll()
	m.Fail(lisp.Evaluation, "%v", err)
}

// failToRead raises an error of the reader's or of JSON's, in its own category.
func failToRead(m machine, prefix string, bad *lisp.Error) {
	if bad.Err != nil {
		m.Fail(bad.Category, "%w", remedy.Errorf(bad.Err, "%s%s", prefix, bad.Message))
	}
	m.Fail(bad.Category, "%s%s", prefix, bad.Message)
}

// clamp returns an integer as an int, or the nearest that is safe to add and is larger than any collection.
func clamp(v value) int {
	const bound = 1 << 50
	if n, fits := v.Int(); fits {
		return int(max(min(n, bound), -bound))
	}
	return v.BigInt().Sign() * bound
}

// whole returns the integer that a float such as 6.0 stands for, outside the core profile, and any other value as it is.
func whole(m machine, v value) value {
	if v.Kind() != lisp.KindFloat || m.Env().Core() {
		return v
	}
	return v.Whole()
}

// size returns argument i, an integer that must not be negative.
func size(m machine, args []value, i int) int {
	n := clamp(args[i])
	if n < 0 {
		m.RejectArgument(args, i, "an integer that is not negative")
	}
	return n
}

// times multiplies two sizes, and stops short of overflow.
func times(a, b int) int {
	const bound = 1 << 56
	if b != 0 && a > bound/b {
		return bound
	}
	return a * b
}

func integer(n int) value { return lisp.Int(int64(n)) }

// optional returns argument i, or nil.
func optional(args []value, i int) value {
	if i < len(args) {
		return args[i]
	}
	return lisp.Nil()
}

// record makes a dict from alternating string keys and values.
func record(m machine, fields ...any) value {
	d := lisp.NewDictBuilder(m)
	for i := 0; i < len(fields); i += 2 {
		d.Set(lisp.String(fields[i].(string)), fields[i+1].(value))
	}
	return d.Dict()
}

func stringList(m machine, texts []string) value {
	list := lisp.NewListBuilder(m, len(texts))
	for _, s := range texts {
		list.Add(newString(m, s))
	}
	return list.List()
}
