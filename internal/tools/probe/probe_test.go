package probe_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"testing"

	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/internal/tools/probe"
	"github.com/lispy/lispy/lisp"
)

func TestAFormHasOneMarkHoweverOftenItsFileIsRead(t *testing.T) {
	in := func(file string) lisp.Position {
		return lisp.Position{Source: &lisp.Source{Name: file}, Line: 3, Start: 10, End: 20}
	}
	coverage := probe.Coverage{}
	coverage.Mark(in("a.lisp")).IsReached = true
	for file, want := range map[string]probe.Mark{"a.lisp": {Line: 3, IsReached: true}, "b.lisp": {Line: 3}} {
		if got := *coverage.Mark(in(file)); got != want {
			t.Errorf("%s: got %+v, want %+v", file, got, want)
		}
	}
}

func TestOnlyAProgramsOwnFormsAreMarked(t *testing.T) {
	for what, mark := range map[string]*probe.Mark{
		"a form from nowhere":  probe.Coverage{}.Mark(lisp.Position{}),
		"a form of a library":  probe.Coverage{}.Mark(lisp.Position{Source: &lisp.Source{Name: "a", Library: true}}),
		"a form of a bare run": probe.Coverage(nil).Mark(lisp.Position{Source: &lisp.Source{Name: "a"}}),
	} {
		if mark != nil {
			t.Errorf("%s has a mark", what)
		}
	}
}

func TestAProfileAddsUpTheStepsOfAStackByLine(t *testing.T) {
	at := func(line, column int) lisp.Frame {
		return lisp.Frame{Function: "f", File: "a.lisp", Line: line, Column: column}
	}
	var profile probe.Profile
	profile.Add([]lisp.Frame{at(1, 1), at(2, 1)}, 3)
	profile.Add([]lisp.Frame{at(2, 1)}, 5)
	profile.Add([]lisp.Frame{at(1, 9), at(2, 9)}, 4)
	var zipped bytes.Buffer
	Must(0, profile.Write(&zipped))
	// The samples come last. In protocol buffers, each is: tag, size, tag, count, the ids of its lines, tag, steps.
	want := []byte{
		0x12, 6, 0x0a, 2, 1, 2, 0x10, 3 + 4,
		0x12, 5, 0x0a, 1, 2, 0x10, 5,
	}
	if got := Must(io.ReadAll(Must(gzip.NewReader(&zipped)))); !bytes.HasSuffix(got, want) {
		t.Errorf("got % x, want it to end in % x", got, want)
	}
}

func TestAProfileReportsAFailedWrite(t *testing.T) {
	r, w := io.Pipe()
	Must(0, r.Close())
	if err := new(probe.Profile).Write(w); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, want %v", err, io.ErrClosedPipe)
	}
}
