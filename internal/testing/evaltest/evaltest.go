// Package evaltest helps to test the evaluator. It has a plain evaluator to hold the
// fast one against, a generator of programs, and assertions.
package evaltest

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/lisp"
)

// Must panics on an error.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Run returns a result even if the source does not compile.
func Run(t testing.TB, in *lispy.Interpreter, source string, inputs lispy.Inputs) (*lispy.Result, error) {
	t.Helper()
	program, err := in.Compile("test.lisp", source)
	if err != nil {
		return new(lispy.Result), err
	}
	return program.Run(t.Context(), inputs)
}

// WantValue runs a source, which must give a value that prints as want.
func WantValue(t testing.TB, in *lispy.Interpreter, source string, inputs lispy.Inputs, want string) *lispy.Result {
	t.Helper()
	result, err := Run(t, in, source, inputs)
	if err != nil || result.Value.String() != want {
		t.Errorf("%s\ngave %v, %v\nwant %s", source, result.Value, err, want)
	}
	return result
}

// WantFailure checks for a condition whose message, or whose limit, grant or setting, has a part.
func WantFailure(t testing.TB, err error, category lisp.Category, part string) {
	t.Helper()
	c, ok := errors.AsType[*lispy.Condition](err)
	if !ok || c.Category() != category || !strings.Contains(Explain(c), part) {
		t.Fatalf("got %v, want a failure of category %s that says %q", err, category, part)
	}
}

// Explain returns an error's message, followed by the limit, grant or setting that it is about, as in "[limit: steps]".
func Explain(err error) string {
	message := fmt.Sprint(err)
	if c, ok := err.(*lispy.Condition); ok { //nolint:errorlint // a refusal that wraps a condition has a message of its own
		message = c.Message()
	}
	if limit, ok := errors.AsType[*lispy.LimitError](err); ok {
		return message + " [limit: " + string(limit.Limit) + "]"
	} else if grant, ok := errors.AsType[*lispy.GrantError](err); ok {
		return message + " [grant: " + string(grant.Grant) + "]"
	} else if setting, ok := errors.AsType[remedy.Setting](err); ok {
		return message + " [setting: " + string(setting) + "]"
	}
	return message
}

// Granted has the sources and state of testdata/library, and a gate.
func Granted(options ...lispy.Option) *lispy.Interpreter {
	return lispy.New(append(options, Grants()...)...)
}

// Grants are those of Granted.
func Grants() []lispy.Option {
	return []lispy.Option{
		lispy.WithSources(lispy.Dir(Path("testdata/library"))), lispy.WithState(lispy.Dir(Path("testdata/library/state"))),
		lispy.WithGate(Must(gate.New(nil, gate.Policy{}))),
	}
}

// Path returns the path of a file of the repository, from any package's folder.
func Path(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "../../..", name)
}

// LibraryDocs describes every name of the library.
func LibraryDocs(options ...lispy.Option) (docs []lispy.Doc) {
	session := lispy.New(options...).NewSession()
	for _, name := range session.Names() {
		doc, _ := session.Doc(name)
		docs = append(docs, doc)
	}
	return docs
}

// WantNoFindings checks a program that is known to be sound.
func WantNoFindings(t *testing.T, in *lispy.Interpreter, name, source string) {
	t.Helper()
	if findings := Must(in.Check(t.Context(), name, source)); len(findings) > 0 {
		t.Errorf("false alarm: %v", findings)
	}
}

// HeapBytes returns the size of Go's heap after a collection.
func HeapBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// Rounds returns how often a property test repeats itself: a sixth as often under -short.
func Rounds[N int | uint64](full N) N {
	if testing.Short() {
		return (full + 5) / 6
	}
	return full
}

// SkipIfShort is for a slow test that shares nothing between goroutines, so that the race detector has nothing to find.
func SkipIfShort(t *testing.T) {
	if t.Helper(); testing.Short() {
		t.Skip("this is slow")
	}
}
