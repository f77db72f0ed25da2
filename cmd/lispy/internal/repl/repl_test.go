package repl

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/cmd/lispy/internal/terminal"
	"github.com/lispy/lispy/internal/testing/evaltest"
)

// withoutEditor returns a REPL, and the name of the file that both of its streams write to.
func withoutEditor(t *testing.T) (*repl, string) {
	file := evaltest.Must(os.Create(filepath.Join(t.TempDir(), "screen")))
	workspace := evaltest.Must(new(service.Service).Open(service.RunRequest{}))
	t.Cleanup(func() { evaltest.Must(0, errors.Join(workspace.Close(), file.Close())) })
	screen := terminal.NewStream(file)
	return &repl{
		Console:   &terminal.Console{Out: screen, Err: screen, Advise: func(error) string { return "" }},
		workspace: workspace, session: workspace.NewSession(),
		interruptible: func() (context.Context, context.CancelFunc) { return context.WithCancel(t.Context()) },
	}, file.Name()
}

func TestAnEntryBuildsOnThoseBeforeIt(t *testing.T) {
	const failing = "(define (f n) (+ 1 (car n))) (f 7)"
	for want, entries := range map[string][]string{
		"42\n":                              {"(+ 40 1)", "(+ last-value 1)"},
		"open\n":                            {`(display "open")`},
		"14\n":                              {failing, ":frame 0 (* n 2)"},
		"8\n":                               {failing, ":frame 0", "(car 1)", "(+ n 1)"},
		"(f n)\n":                           {failing, ":frame 0 n", ":defs"},
		"nothing has failed yet\n":          {":frames"},
		"(g 1)\n  (g 0)\n  => 0\n=> 1\n1\n": {"(define (g n) (if (= n 0) 0 (+ 1 (g (- n 1)))))", ":trace g", "(g 1)"},
	} {
		r, screen := withoutEditor(t)
		var before, after []byte
		for _, entry := range entries {
			evaltest.Must(0, r.execute(entry))
			before, after = after, evaltest.Must(os.ReadFile(screen))
		}
		if got := string(after[len(before):]); got != want {
			t.Errorf("the last of %q showed %q, want %q", entries, got, want)
		}
	}
}

func TestOnlyCodeThatIsStillOpenAsksForAnotherLine(t *testing.T) {
	r, _ := withoutEditor(t)
	for entry, want := range map[string]bool{
		"(+ 1": true, `"open`: true, ":time (+ 1": true, "(+ 1 2)": false, "(+ 1))": false, ":doc (": false,
	} {
		if got := r.isUnfinished(entry); got != want {
			t.Errorf("%s: got %t, want %t", entry, got, want)
		}
	}
}

func TestAPastedTabIsTextAndATypedOneIsAKey(t *testing.T) {
	for keys, want := range map[string]string{
		"ca\t":                               "ca\t",
		"(a\r\n\tb)":                         "(a\r" + tabMark + "b)",
		pasteStart + "a\t" + pasteEnd + "\t": "a" + tabMark + "\t",
	} {
		if got := string(evaltest.Must(io.ReadAll(&pasteReader{from: strings.NewReader(keys)}))); got != want {
			t.Errorf("%q: got %q, want %q", keys, got, want)
		}
	}
}

func TestAPasteEndsAlsoIfItsMarkComesInPieces(t *testing.T) {
	keys := io.MultiReader(strings.NewReader(pasteStart+"a"), iotest.OneByteReader(strings.NewReader(pasteEnd+"\t")))
	if got := string(evaltest.Must(io.ReadAll(&pasteReader{from: keys}))); got != "a\t" {
		t.Errorf("got %q", got)
	}
}

func TestTheHistoryIsPrivateAndKeepsTheLatestEntries(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	h, earlier, err := openHistory()
	if err != nil || len(earlier) > 0 {
		t.Fatalf("a new history has %q, %v", earlier, err)
	}
	if mode := evaltest.Must(os.Stat(h.path)).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
		t.Errorf("others can use a file of mode %v", mode)
	}
	entries := make([]string, 2*historyLength+1)
	for i := range entries {
		entries[i] = strconv.Itoa(i)
	}
	evaltest.Must(0, h.add(strings.Join(entries, "\n")))
	want := entries[len(entries)-historyLength:]
	if _, earlier, err = openHistory(); err != nil || !slices.Equal(earlier, want) {
		t.Errorf("got %d entries and %v, want the last %d", len(earlier), err, len(want))
	}
	if saved := string(evaltest.Must(os.ReadFile(h.path))); saved != historyHeader+strings.Join(want, "\n")+"\n" {
		t.Errorf("the file was not trimmed: it starts with %.40q", saved)
	}
}
