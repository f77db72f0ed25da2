package evaltest

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/lispy/lispy/gate"
)

// Read returns a file's text.
func Read(name string) string { return string(Must(os.ReadFile(name))) }

// EachLine changes every line of a text.
func EachLine(text string, change func(string) string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(change(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return out.String()
}

// Brief writes a chain on one line, without its files.
func Brief(failure *gate.Traceback) string {
	if failure == nil {
		return "clean"
	}
	out := fmt.Sprintf("%s(%s)", failure.Type, failure.Message)
	for _, f := range failure.Frames {
		out += fmt.Sprintf(" %s:%d", f.Function, f.Line)
	}
	if failure.Cause != nil {
		out += " from " + Brief(failure.Cause)
	}
	return out
}

// WantRefusal fails the test unless err is a refusal with a code, which says some words.
func WantRefusal(t *testing.T, err error, code gate.Code, words string) {
	t.Helper()
	if refusal, ok := errors.AsType[*gate.Refusal](err); !ok || refusal.Code != code || !strings.Contains(Explain(refusal), words) {
		t.Errorf("got %v, want %s with %q", err, code, words)
	}
}
