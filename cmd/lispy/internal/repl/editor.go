package repl

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/chzyer/readline"

	"github.com/lispy/lispy/cmd/lispy/internal/terminal"
)

// readline edits one line and takes every tab for a key. So in its buffer and in
// the history, characters that no one types stand for a newline and a tab.
const (
	newlineMark = "␤"
	tabMark     = "\u205f" // shown as a space
)

var (
	toOneLine   = strings.NewReplacer("\n", newlineMark, "\t", tabMark)
	fromOneLine = strings.NewReplacer(newlineMark, "\n", tabMark, "\t")
)

const (
	continuation = "  ...> "

	// A terminal that is asked to, marks where a paste begins and ends.
	markPastes, stopMarkingPastes = "\x1b[?2004h", "\x1b[?2004l"
	pasteStart, pasteEnd          = "\x1b[200~", "\x1b[201~"
)

// An editor reads entries from a terminal. It has data races if shared, so one goroutine uses it.
type editor struct {
	*terminal.Console
	keys    io.Closer
	lines   *readline.Instance
	history *history
}

func newEditor(console *terminal.Console, names func() []string) (*editor, error) {
	keys := readline.NewCancelableStdin(&pasteReader{from: readline.Stdin})
	config := &readline.Config{
		Stdin: keys, AutoComplete: completer(names),
		HistoryLimit: historyLength, HistorySearchFold: true, DisableAutoSaveHistory: true,
		InterruptPrompt: "^C", EOFPrompt: "\n", FuncGetWidth: console.Err.Width,
		Listener: readline.FuncListener(deleteAtMark),
		FuncFilterInputRune: func(r rune) (rune, bool) {
			// readline hangs, crashes or leaves the terminal raw on these.
			return r, r != readline.CharFwdSearch && r != readline.CharTranspose && r != readline.CharCtrlZ
		},
	}
	if !console.Out.IsTerminal() {
		config.Stdout = os.Stderr // prompts are no result
	}
	lines, err := readline.NewEx(config)
	if err != nil {
		return nil, err
	}
	e := &editor{Console: console, keys: keys, lines: lines}
	var earlier []string
	if e.history, earlier, err = openHistory(); err != nil {
		console.Note("note: the history will not be kept: " + err.Error())
	}
	for _, entry := range earlier {
		_ = lines.SaveHistory(entry) // it has no file, so it cannot fail
	}
	e.tellTerminal(markPastes)
	return e, nil
}

func (e *editor) tellTerminal(escape string) {
	if e.Err.IsCapable() {
		e.Err.WriteRaw(escape)
	}
}

func (e *editor) close() error {
	e.tellTerminal(stopMarkingPastes)
	return errors.Join(e.keys.Close(), e.lines.Close()) // in this order, or Close may wait for a key
}

// readEntry reads lines until they are whole. Ctrl-C drops them, and starts again.
func (e *editor) readEntry(prompt string, isUnfinished func(string) bool) (string, error) {
	for entry := ""; ; {
		if e.lines.SetPrompt(prompt); entry != "" {
			e.lines.SetPrompt(continuation)
		}
		line, err := e.lines.Readline()
		switch {
		case errors.Is(err, readline.ErrInterrupt):
			entry = ""
			continue
		case errors.Is(err, io.EOF) && entry != "":
			return entry, nil // for the reader to say what is missing
		case err != nil:
			return "", err
		}
		if entry += fromOneLine.Replace(line) + "\n"; isBlank(entry) {
			entry = ""
		} else if !isUnfinished(entry) {
			e.remember(toOneLine.Replace(strings.TrimSpace(entry)))
			return entry, nil
		}
	}
}

func isBlank(entry string) bool {
	line := strings.TrimSpace(entry)
	return line == "" || line[0] == ';' && !strings.Contains(line, "\n")
}

func (e *editor) remember(entry string) {
	if err := errors.Join(e.lines.SaveHistory(entry), e.history.add(entry)); err != nil {
		e.Note("note: the history will not be kept: " + err.Error())
		e.history = nil
	}
}

// A completer offers the names that start like the word before the cursor.
type completer func() []string

func (names completer) Do(line []rune, at int) (endings [][]rune, typed int) {
	start := at
	for start > 0 && !strings.ContainsRune(" ()[]'`,@\""+tabMark+newlineMark, line[start-1]) {
		start--
	}
	word := string(line[start:at])
	if word == "" {
		return [][]rune{[]rune("  ")}, 0
	}
	candidates := append(names(), ":help", ":doc", ":defs", ":load", ":time", ":trace", ":frames", ":frame", ":quit")
	slices.Sort(candidates)
	for _, name := range candidates {
		if ending, matches := strings.CutPrefix(name, word); matches {
			endings = append(endings, []rune(ending))
		}
	}
	return endings, at - start
}

// readline takes Delete and Ctrl-Space on an empty line for the end of input, and lacks tmux's and rxvt's Home and End.
var mendKeys = strings.NewReplacer("\x1b[3~", string(deleteMark), "\x00", "", "\x1b[1~", "\x01", "\x1b[7~", "\x01", "\x1b[4~", "\x05", "\x1b[8~", "\x05")

const deleteMark = '\u2063' // which is invisible

// deleteAtMark removes the mark that has just been typed, and the character after it.
func deleteAtMark(line []rune, at int, key rune) (_ []rune, _ int, isChanged bool) {
	if key != deleteMark || at == 0 || line[at-1] != deleteMark {
		return nil, 0, false
	}
	return slices.Delete(line, at-1, min(at+1, len(line))), at - 1, true
}

// A pasteReader keeps pasted tabs from the completer, and mends keys.
type pasteReader struct {
	from    io.Reader
	pending bytes.Buffer
	pasting bool
	held    string // the start of a mark that the last read cut off
}

func (r *pasteReader) Read(into []byte) (int, error) {
	for r.pending.Len() == 0 {
		chunk := make([]byte, 16<<10)
		n, err := r.from.Read(chunk)
		if n == 0 {
			return 0, err
		}
		r.filter(r.held + string(chunk[:n]))
	}
	return r.pending.Read(into)
}

func (r *pasteReader) filter(chunk string) {
	// Where pastes are not marked, one is several lines that arrive at once, or a tab with a word right after it.
	_, afterTab, _ := strings.Cut(chunk, "\t")
	unmarked := strings.ContainsAny(strings.TrimRight(chunk, "\r\n"), "\r\n") || afterTab != "" && afterTab[0] > ' ' && afterTab[0] != ')'
	for chunk != "" {
		mark := pasteStart
		if r.pasting {
			mark = pasteEnd
		}
		piece, rest, marked := strings.Cut(chunk, mark)
		at := strings.LastIndexByte(piece, '\x1b')
		// Outside a paste, an escape with less than this after it may be a key.
		if r.held = ""; !marked && at >= 0 && strings.HasPrefix(mark, piece[at:]) && (r.pasting || len(piece)-at > 2) {
			piece, r.held = piece[:at], piece[at:]
		}
		if r.pasting || unmarked {
			piece = strings.NewReplacer("\t", tabMark, "\r\n", "\r").Replace(piece)
		}
		r.pending.WriteString(mendKeys.Replace(piece))
		chunk, r.pasting = rest, r.pasting != marked
	}
}
