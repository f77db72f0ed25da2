package lispy_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/lisp"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// run returns a result even if the source does not compile.
func run(t testing.TB, in *lispy.Interpreter, source string, inputs lispy.Inputs) (*lispy.Result, error) {
	t.Helper()
	program, err := in.Compile("test.lisp", source)
	if err != nil {
		return new(lispy.Result), err
	}
	return program.Run(t.Context(), inputs)
}

func wantValue(t testing.TB, in *lispy.Interpreter, source string, inputs lispy.Inputs, want string) *lispy.Result {
	t.Helper()
	result, err := run(t, in, source, inputs)
	if err != nil || result.Value.String() != want {
		t.Errorf("%s\ngave %v, %v\nwant %s", source, result.Value, err, want)
	}
	return result
}

func wantFailure(t testing.TB, err error, category lisp.Category, part string) {
	t.Helper()
	c, ok := errors.AsType[*lispy.Condition](err)
	if !ok || c.Category() != category || !strings.Contains(c.Message(), part) {
		t.Fatalf("got %v, want a failure of category %s that says %q", err, category, part)
	}
}

// granted has the sources and state of testdata/library, and a gate.
func granted(options ...lispy.Option) *lispy.Interpreter {
	return lispy.New(append(options, lispy.WithSources(lispy.Dir("testdata/library")),
		lispy.WithState(lispy.Dir("testdata/library/state")), lispy.WithGate(must(gate.New(nil, gate.Policy{}))))...)
}

func shared(t testing.TB, name string) string {
	t.Helper()
	path := "../shared/" + name
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the shared material is not beside the checkout: %v", err)
	}
	return path
}
