package terminal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/lispy/lispy/internal/testing/evaltest"
)

func newFile(t *testing.T) *os.File {
	file := Must(os.Create(filepath.Join(t.TempDir(), "screen")))
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func wantShown(t *testing.T, s *Stream, want string) {
	t.Helper()
	Must(0, s.Flush())
	if got := string(Must(os.ReadFile(s.file.Name()))); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAProgramsEscapesReachAFileButNotATerminal(t *testing.T) {
	const printed = "\x1b[2J\tclear\n"
	for isTerminal, want := range map[bool]string{false: printed, true: "\\u001b[2J\tclear\n"} {
		s := NewStream(newFile(t))
		s.isTerminal = isTerminal
		if n := Must(s.Write([]byte(printed))); n != len(printed) || s.Written() != n {
			t.Errorf("wrote %d bytes and counted %d, want %d", n, s.Written(), len(printed))
		}
		wantShown(t, s, want)
	}
}

func TestOnlyAnOpenLineIsEnded(t *testing.T) {
	for printed, want := range map[string]string{"": "", "open": "open\n", "ended\n": "ended\n"} {
		s := NewStream(newFile(t))
		fmt.Fprint(s, printed)
		s.EndLine()
		s.EndLine()
		wantShown(t, s, want)
	}
}

func TestANoteIsMadeSafeAndFollowsWhatWasPrinted(t *testing.T) {
	file := newFile(t)
	c := Console{Out: NewStream(file), Err: NewStream(file), Advise: func(error) string { return "; try --this" }}
	fmt.Fprintln(c.Out, "printed")
	c.NoteError(errors.New("bell\a"))
	wantShown(t, c.Out, "printed\nbell\\u0007; try --this\n")
}

func TestAFailedWriteShowsAtTheFlush(t *testing.T) {
	s := NewStream(newFile(t))
	Must(0, s.file.Close())
	s.WriteRaw("lost")
	if err := s.Flush(); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v, want %v", err, os.ErrClosed)
	}
}

func TestColourNeedsACapableTerminalAndNoObjection(t *testing.T) {
	for _, c := range []struct {
		stream  *Stream
		noColor string
		want    bool
	}{
		{stream: NewStream(newFile(t))},
		{stream: &Stream{isCapable: true}, want: true},
		{stream: &Stream{isCapable: true}, noColor: "1"},
	} {
		t.Setenv("NO_COLOR", c.noColor)
		if got := new(Console).Style(c.stream).Coloured; got != c.want {
			t.Errorf("capable %t, NO_COLOR=%s: got %t", c.stream.IsCapable(), c.noColor, got)
		}
	}
}
