package lsp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/lispy/lispy/cmd/lispy/internal/service"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

const (
	initialize = `{"id":0,"method":"initialize","params":{}}`
	shutdown   = `{"id":9,"method":"shutdown"}`
	exit       = `{"method":"exit"}`
)

// converse sends messages a byte at a time, so that each is followed by a pause. It returns those that come back.
func converse(t *testing.T, messages ...string) (answers []string, err error) {
	var in, out bytes.Buffer
	for _, message := range messages {
		fmt.Fprintf(&in, "Content-Length: %d\r\n\r\n%s", len(message), message)
	}
	editor := Must(new(service.Service).OpenEditor(service.Terms{}))
	err = Serve(t.Context(), editor, 0, iotest.OneByteReader(&in), &out)
	for from := bufio.NewReader(&out); ; {
		answer, ended := readMessage(from)
		if errors.Is(ended, io.EOF) {
			return answers, err
		}
		answers = append(answers, string(Must(answer, ended)))
	}
}

func open(text string) string {
	return fmt.Sprintf(`{"method":"textDocument/didOpen",
		"params":{"textDocument":{"uri":"untitled:1","text":%q}}}`, text)
}

func span(line, from, to int) string {
	return fmt.Sprintf(`{"start":{"line":%d,"character":%d},"end":{"line":%[1]d,"character":%[3]d}}`, line, from, to)
}

func TestARequestIsAnsweredForTheCursorsPlace(t *testing.T) {
	const program = "(define (twice n) \"Doubles n.\" (* 2 n))\n(list  \"😀\" (twice 4))\n"
	for method, want := range map[string]string{
		"hover":         "Doubles n.",
		"definition":    `{"uri":"untitled:1","range":` + span(0, 9, 14) + "}",
		"completion":    `{"range":` + span(1, 13, 16) + `,"newText":"twice"}`,
		"signatureHelp": `"label":"(twice n)"`,
		"formatting":    `[{"range":` + span(1, 0, 22) + `,"newText":"(list \"😀\" (twice 4))"}]`,
	} {
		answers := Must(converse(t, initialize, open(program), `{"id":1,"method":"textDocument/`+method+`",
			"params":{"textDocument":{"uri":"untitled:1"},"position":{"line":1,"character":16}}}`))
		if got := answers[len(answers)-1]; !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s in it", method, got, want)
		}
	}
}

func TestDiagnosticsFollowEachEditAndGoWithTheirFile(t *testing.T) {
	change := func(edit string) string {
		return `{"method":"textDocument/didChange",
			"params":{"textDocument":{"uri":"untitled:1"},"contentChanges":[` + edit + "]}}"
	}
	answers := Must(converse(t, initialize, open("(+ 1 oops)"),
		change(`{"range":`+span(0, 5, 9)+`,"text":"2"}`), change(`{"text":"again"}`),
		`{"method":"textDocument/didClose","params":{"textDocument":{"uri":"untitled:1"}}}`))
	const none = `"diagnostics":[]`
	wanted := []string{`"capabilities"`, span(0, 5, 9), none, "unbound variable: again", none}
	if len(answers) != len(wanted) {
		t.Fatalf("got %d messages, want %d: %s", len(answers), len(wanted), answers)
	}
	for i, want := range wanted {
		if !strings.Contains(answers[i], want) {
			t.Errorf("message %d is %s, want %s in it", i, answers[i], want)
		}
	}
}

func TestOnlyAnExitWithoutAShutdownIsAnError(t *testing.T) {
	for _, c := range []struct {
		messages []string
		want     error
	}{
		{messages: []string{initialize}},
		{messages: []string{initialize, shutdown, exit}},
		{messages: []string{initialize, exit}, want: ErrNoShutdown},
	} {
		if _, err := converse(t, c.messages...); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.messages, err, c.want)
		}
	}
}

func TestAPathSurvivesBeingAURI(t *testing.T) {
	for _, name := range []string{"a.lisp", "two words.lisp", "100%#é.lisp"} {
		path := Must(filepath.Abs(name))
		if uri := new(server).uriOf(path); pathOf(uri) != path {
			t.Errorf("%s became %s, and then %s", path, uri, pathOf(uri))
		}
	}
}
