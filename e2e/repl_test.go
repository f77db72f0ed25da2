//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/lispy/lispy/internal/show"
	. "github.com/lispy/lispy/internal/testing/cmdtest"
)

const (
	prompt, continuation = "lispy> ", "  ...> "
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	stopMarkingPastes    = "\x1b[?2004l"
)

type screen struct {
	*testing.T
	command *exec.Cmd
	file    *os.File
	chunks  chan string
	unread  string
	all     string
}

func onTerminal(t *testing.T, home string, environment []string, args ...string) *screen {
	term := &screen{T: t, command: PlainLispyIn(t, home, args...), chunks: make(chan string, 1024)}
	term.command.Env = append(environment, "HOME="+home, "TERM=xterm")
	term.file = must(pty.StartWithSize(term.command, &pty.Winsize{Rows: 24, Cols: 80}))
	t.Cleanup(func() { _ = term.file.Close() })
	go func() {
		defer close(term.chunks)
		for buffer := make([]byte, 4096); ; {
			n, err := term.file.Read(buffer)
			if err != nil {
				return
			}
			term.chunks <- string(buffer[:n])
		}
	}()
	return term
}

// expect reads up to and including each text in turn.
func (t *screen) expect(texts ...string) {
	t.Helper()
	for _, wanted := range texts {
		for !strings.Contains(t.unread, wanted) {
			select {
			case chunk, open := <-t.chunks:
				if t.unread, t.all = t.unread+chunk, t.all+chunk; !open {
					t.Fatalf("it ended without %q, after %q", wanted, t.unread)
				}
			case <-time.After(time.Minute):
				t.Fatalf("still no %q, after %q", wanted, t.unread)
			}
		}
		_, t.unread, _ = strings.Cut(t.unread, wanted)
	}
}

func (t *screen) press(keys string, expected ...string) {
	t.Helper()
	must(t.file.WriteString(keys))
	t.expect(expected...)
}

func (t *screen) leave() {
	t.Helper()
	t.press("\x04", stopMarkingPastes)
	defer time.AfterFunc(time.Minute, func() { _ = t.command.Process.Kill() }).Stop()
	if err := t.command.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestREPL(t *testing.T) {
	home := t.TempDir()
	repl := onTerminal(t, home, []string{"NO_COLOR=1"}, "--unlimited")
	repl.expect(prompt)
	repl.press("(define (share-out n) ; a comment\r", continuation)
	repl.press("  (/ 100 n))\r", "#<procedure share-out>", prompt)
	repl.press("(share-o\t", "share-out")
	repl.press(" 4)\r", "25.0", prompt)
	repl.press("(string-upc\t", "string-upcase")
	repl.press(" (->string last-value))\r", `"25.0"`, prompt)
	repl.press(pasteStart+"(list\r\t(length \"a\tb\")\t(contains? \"a\tb\" \"\\t\"))"+pasteEnd+"\r", "(3 #t)", prompt)

	repl.press("\x1b[3~\x00+ 20 x3\x1b[1~(\x1b[4~\x1b[D\x1b[D\x1b[3~\x1b[4~)\r", "\n23", prompt)

	repl.press("(begin (println (concat 'spin 'ning)) (while #t 1))\r", "spinning")
	repl.press("\x03", "error (cancelled)", prompt)
	repl.press("(never finished\r", continuation)
	repl.press("\x03", "^C", prompt)

	repl.press("\x13\x14\x1a(share-out 0)\r", "division by zero", "in share-out at <entry-1>:2:3", "(/ 100 n))", prompt)
	repl.press("(car (traceback last-condition))\r", `(share-out "<entry-1>" 2 3)`, prompt)
	repl.press("(keyholder? (grant-key \"ada\" last-condition))\r", "\n#t", prompt)
	repl.press(":frames\r", "0 share-out at <entry-1>:2:3", "n = 0", "1 toplevel", prompt)
	repl.press(":frame 0 (+ n 7)\r", "\n7", prompt)
	repl.press(":frame 0\r", "frame 0> ")
	repl.press("(car n)\r", "expected a pair, got 0", "frame 0> ")
	repl.press("(list n\r n)\r", "(0 0)", "frame 0> ")
	repl.press(":frame\r", prompt)
	repl.press("(define (half n) (if (> n 1) (+ 1 (half (// n 2))) (share-out n)))\r", prompt)
	repl.press(":trace half\r", "tracing half", prompt)
	repl.press("(half 2)\r", "\n(half 2)", "\n  (half 1)", "\n  => 100.0", "\n=> 101.0", prompt)
	repl.press(":defs\r", "\n(half n)\r\n(share-out n)\r\n", prompt)
	repl.press(":time (range 1000000)\r", " more)", " steps", prompt)
	repl.press(":doc share-out\r", "(share-out n)", prompt)
	repl.press("(display \"\\u001b[31m\")\r", "\n\\u001b[31m", prompt)
	if repl.leave(); strings.Contains(repl.all, "\x1b[31m") || strings.Contains(repl.all, "\x1b["+string(show.Alarming)) {
		t.Error("a colour reached the terminal")
	}
	if info := must(os.Stat(filepath.Join(home, ".local/state/lispy/history"))); info.Mode().Perm() != 0o600 {
		t.Errorf("the history has the mode %v", info.Mode())
	}

	repl = onTerminal(t, home, nil)
	repl.expect(prompt)
	repl.press("\x1b[A", "(display")
	repl.press("\x15\x12a comment", "(/ 100 n))")
	repl.press("\r", "#<procedure share-out>", prompt)
	repl.press("(share-out 0)\r", "\x1b["+string(show.Alarming), prompt)
	repl.leave()
}

func TestALongRunShowsProgress(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "slow.lisp"), []byte("(while #t 1)"), 0o600); err != nil {
		t.Fatal(err)
	}
	init := onTerminal(t, dir, nil, "gate", "init", "--unlimited", "slow.lisp")
	init.expect("running the target… 1s")
	if init.press("\x03", "cancel"); init.command.Wait() == nil {
		t.Error("an interrupted init succeeded")
	}
}
