package python_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/python"
	"github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lisp"
)

func TestEvaluate(t *testing.T) {
	t.Parallel()
	c := somePython(t)
	for source, want := range map[string]string{
		"print('Traceback (most recent call last):')":    "clean",
		"import sys\nsys.exit()":                         "clean",
		"import sys\nsys.exit(0)":                        "clean",
		"import sys\nsys.exit(3)":                        "SystemExit(3) <module>:2",
		"import sys\nsys.exit('no input')":               "SystemExit(no input) <module>:2",
		"input()":                                        "EOFError(EOF when reading a line) <module>:1",
		"import sys\nsys.stdout.close()\nraise OSError":  "OSError() <module>:3",
		"import os\nos.chdir('..')\nraise OSError":       "OSError() <module>:3",
		"raise OSError('\\ud800')":                       `OSError(\ud800) <module>:1`,
		"a = OSError(1)\na.__cause__ = a\nraise a":       "OSError(1) <module>:3",
		"class E(Exception):\n  __str__ = None\nraise E": "E(<exception str() failed>) <module>:3",
		"try: [][0]\nexcept Exception: raise OSError(1)": "OSError(1) <module>:2 from IndexError(list index out of range) <module>:1",
		"raise SyntaxError('mine')":                      "SyntaxError(mine) <module>:1",
	} {
		result, err := c.Evaluate(t.Context(), pin(t, c, folder("main.py", source), mainPy), io.Discard)
		if err != nil || brief(result.Exception) != want || result.Unparsed {
			t.Errorf("%q: got %+v, %v; want %s", source, result, err, want)
		}
	}
}

func TestEvaluateGivesPlacesAndTheSignature(t *testing.T) {
	t.Parallel()
	c := pythons(t)[len(pythons(t))-1]
	target := pin(t, c, folder("main.py", "import lib.sums", "lib/sums.py", "import json\né = 'é'; json.loads(é)\n"), mainPy)
	result, err := c.Evaluate(t.Context(), target, io.Discard)
	check(t, err)
	want := []lisp.Frame{{Function: "<module>", File: "lib/sums.py", Line: 2}, {Function: "<module>", File: "main.py", Line: 1}}
	if c.minor >= 11 {
		want[0].Column, want[1].Column = 10, 1
	}
	if !slices.Equal(result.Exception.Frames, want) {
		t.Errorf("got %v, want %v", result.Exception.Frames, want)
	}
	run, err := c.Run(t.Context(), target, "")
	check(t, err)
	if brief(run.Failure) != brief(result.Signature) {
		t.Errorf("Run gives %s, and Evaluate %s", brief(run.Failure), brief(result.Signature))
	}
	result, err = c.Evaluate(t.Context(), pin(t, c, folder("main.py", "x = 1\nreturn x"), mainPy), io.Discard)
	if err != nil || !result.Unparsed || result.Exception.Frames[0].Line != 2 {
		t.Errorf("got %+v, %v; want a syntax error on line 2", result, err)
	}
}

func TestRunsThatDoNotEnd(t *testing.T) {
	t.Parallel()
	c := somePython(t)
	for _, run := range []struct {
		source  string
		timeout time.Duration
		limit   bool
		words   string
	}{
		{"while True: pass", 300 * time.Millisecond, true, "more than 300ms [limit: time]"},
		{"while True: print('x' * 99)", 0, true, "more than 1000 bytes [limit: output bytes]"},
		{"import sys\nwhile True: sys.stderr.write('x' * 99)", 0, true, "[limit: output bytes]"},
		{"import os, sys\nprint('bye', file=sys.stderr)\nos._exit(0)", 0, false, "as os._exit does (exit status 0); its last words were: bye"},
	} {
		target := pin(t, c, folder("main.py", run.source), gate.Invocation{Entry: "main.py", Timeout: run.timeout, Limits: lispy.Limits{OutputBytes: 1000}})
		var output strings.Builder
		_, err := c.Evaluate(t.Context(), target, &output)
		if err == nil || errors.Is(err, python.ErrLimit) != run.limit || !strings.Contains(evaltest.Explain(err), run.words) || output.Len() > 1000 {
			t.Errorf("%q: got %v after %d bytes, want %q", run.source, err, output.Len(), run.words)
		}
		_, err = c.Run(t.Context(), target, "")
		wantRefusal(t, err, gate.OutcomeNotAccepted, run.words)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestCallerCanStopARun(t *testing.T) {
	t.Parallel()
	c := somePython(t)
	target := pin(t, c, folder("main.py", "print('started')\nwhile True: pass"), mainPy)
	ctx, cancel := context.WithCancel(t.Context())
	_, err := c.Evaluate(ctx, target, writerFunc(func(data []byte) (int, error) {
		cancel()
		return len(data), nil
	}))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	_, err = c.Evaluate(t.Context(), target, writerFunc(func([]byte) (int, error) { return 0, io.ErrClosedPipe }))
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, want the writer's error", err)
	}
}

func TestRunIsApartFromItsCaller(t *testing.T) {
	c, scratch := somePython(t), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	t.Setenv("LISPY_TEST_SECRET", "x")
	target := pin(t, c, folder("data.txt", "old", "main.py", `import os, random
seen = open("data.txt").read(), os.getenv("LISPY_TEST_SECRET"), os.getenv("LISPY_NONCE"), random.randrange(1000)
open("data.txt", "w").write("new")
os.chmod(".", 0o500)
raise OSError("%s %s %s %s" % seen)`), mainPy)
	for nonce, want := range map[string]string{"": "old None None 864", "abc": "old None abc 864"} {
		run, err := c.Run(t.Context(), target, nonce)
		if err != nil || run.Failure.Message != want {
			t.Errorf("got %+v, %v; want %s", run, err, want)
		}
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("the runs left %v behind", left)
	}
}

func TestWithoutPython(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	target := pin(t, cpython{}, folder("main.py", ""), mainPy)
	for interpreter, words := range map[string]string{
		"":                                 "python3 was not found, and python was not found",
		filepath.Join(t.TempDir(), "nope"): "nope was not found",
	} {
		_, err := python.Runtime{Interpreter: interpreter}.Evaluate(t.Context(), target, io.Discard)
		if !errors.Is(err, python.ErrNoPython) || !strings.Contains(err.Error(), words) || !strings.Contains(evaltest.Explain(err), "[setting: python]") {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
