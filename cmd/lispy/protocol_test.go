//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/lispy/lispy/internal/testing/cmdtest"
)

func wantNone(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			t.Errorf("there is %q in:\n%.3000s", part, got)
		}
	}
}

func toolCall(id any, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}

func overMCP(t *testing.T, messages ...string) string {
	return Output(t, LispyIn(t, t.TempDir(), "mcp", "--unlimited"), strings.Join(append([]string{
		`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
	}, messages...), "\n"))
}

func TestMCPAnswersWithTheIDThatItWasGiven(t *testing.T) {
	var messages, wanted []string
	for _, id := range []string{"9007199254740993", "9007199254740992", "-123456789012345678901234567890", "1.5", `"7"`, "7"} {
		messages, wanted = append(messages, toolCall(id, "run", `{"source":"1"}`)), append(wanted, `"id":`+id+`,"result"`)
	}
	wantAll(t, overMCP(t, messages...), wanted...)
}

func TestMCPNamesAnArgumentAndItsType(t *testing.T) {
	got := overMCP(t, toolCall(1, "run", `{"source":5}`), toolCall(2, "check", `{"source":"1","inputs":["a",{}]}`),
		toolCall(3, "run", `{"source":"1","inputs":[]}`), toolCall(4, "run", `{"code":"1"}`), toolCall(5, "run", `{"source":"42","session":null}`))
	wantAll(t, got, "the argument source must be a string, got a number", "the argument inputs[1] must be a string, got an object",
		"the argument inputs must be an object, got an array", `there is no argument \"code\"; the arguments are inputs,`, `"value":42`)
	wantNone(t, got, "Go struct", "RunCall")
}

func TestMCPGivesOneShortFormOfAValue(t *testing.T) {
	if got := overMCP(t, toolCall(1, "run", `{"source":"(range 1000)"}`)); len(got) > 10_000 || !strings.Contains(got, `,998,999]`) {
		t.Errorf("got %d bytes: %.500s", len(got), got)
	}
	got := overMCP(t, toolCall(1, "run", `{"source":"(list 'a \"b\")"}`), toolCall(2, "run", `{"source":"(range 300000)"}`))
	wantAll(t, got, `{"ok":true,"printed":"(a \"b\")"`, `"printed":"(0 1 2 `, `"cut":true`)
	wantNone(t, got, "value_wire", `"value":null`, "299999")
}

func TestMCPDoesNotAnswerACancelledCall(t *testing.T) {
	cancel := func(id string) string {
		return `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + id + `}}`
	}
	const endless = `{"source":"(while #t 1)"}`
	got := overMCP(t, toolCall(11, "run", endless), cancel("11"), toolCall("9007199254740993", "run", endless), cancel("9007199254740993"),
		toolCall(12, "run", `{"source":"42"}`))
	wantAll(t, got, `"id":12`)
	wantNone(t, got, `"id":11`, `"id":9007`)
}

func TestMCPEndsWithItsInputWhileAClientListens(t *testing.T) {
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},` +
		`"io.modelcontextprotocol/clientInfo":{"name":"a","version":"1"}}`
	got := Output(t, LispyIn(t, t.TempDir(), "mcp"),
		`{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},`+meta+"}}\n"+
			`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"run","arguments":{"source":"42"},`+meta+"}}\n")
	wantAll(t, got, `"value":42`)
}

func overLSP(t *testing.T, capabilities string) string {
	var session strings.Builder
	const at = `"params":{"textDocument":{"uri":"untitled:1"},"position":{"line":0,"character":21}}`
	for _, body := range []string{
		`{"id":1,"method":"initialize","params":{"capabilities":` + capabilities + `}}`,
		`{"method":"textDocument/didOpen","params":{"textDocument":{"uri":"untitled:1","version":7,"text":"(define (f x) (take x x))"}}}`,
		`{"id":2,"method":"textDocument/documentSymbol",` + at + "}", `{"id":3,"method":"textDocument/signatureHelp",` + at + "}",
		`{"id":4,"method":"textDocument/hover",` + strings.Replace(at, "21", "16", 1) + "}", `{"id":5,"method":"shutdown"}`, `{"method":"exit"}`,
	} {
		fmt.Fprintf(&session, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	return Output(t, LispyIn(t, t.TempDir(), "lsp", "--stdio", fmt.Sprint("--clientProcessId=", os.Getpid())), session.String())
}

func TestTheLanguageServerSendsOnlyWhatAClientTakes(t *testing.T) {
	optional := []string{`"selectionRange"`, `"label":[6,8]`, `"version":7`, `"kind":"plaintext"`}
	wantAll(t, overLSP(t, `{"textDocument":{"publishDiagnostics":{"versionSupport":true},"hover":{"contentFormat":["markdown","plaintext"]},
		"documentSymbol":{"hierarchicalDocumentSymbolSupport":true},
		"signatureHelp":{"signatureInformation":{"parameterInformation":{"labelOffsetSupport":true}}}}}`), optional...)
	bare := overLSP(t, "{}")
	wantNone(t, bare, optional...)
	wantAll(t, bare, `"location":{"uri":"untitled:1"`, `"label":"xs"`, `"contents":"    (take xs n)`, `"diagnostics":[]`)
}

func TestTheLanguageServerEndsWithItsEditor(t *testing.T) {
	editor := exec.CommandContext(t.Context(), "sleep", "600")
	must(0, editor.Start())
	server := LispyIn(t, t.TempDir(), "lsp", "--clientProcessId", fmt.Sprint(editor.Process.Pid))
	in, out := must(server.StdinPipe()), must(server.StdoutPipe())
	must(0, server.Start())
	must(in.Write([]byte("Content-Length: 1\r\n\r\n{")))
	must(out.Read(make([]byte, 1))) // so it has started
	must(0, editor.Process.Kill())
	_ = editor.Wait()
	if err := server.Wait(); server.ProcessState.ExitCode() != exitFailed {
		t.Errorf("the server ended with %v", err)
	}
}

func TestFormattingKeepsAFilesLinksAndOwner(t *testing.T) {
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	for _, name := range []string{"linked.lisp", "owned.lisp"} {
		must(0, os.WriteFile(path(name), []byte("(a     b)\n"), 0o640))
	}
	must(0, os.Link(path("linked.lisp"), path("other-name.txt")))
	_ = os.Chown(path("owned.lisp"), 1234, 5678) // which only root may do
	before := must(os.Stat(path("owned.lisp")))
	Output(t, LispyIn(t, dir, "fmt", "-w", "."), "")
	after := must(os.Stat(path("owned.lisp")))
	was, is := before.Sys().(*syscall.Stat_t), after.Sys().(*syscall.Stat_t)
	if is.Uid != was.Uid || is.Gid != was.Gid || after.Mode() != before.Mode() || len(must(os.ReadDir(dir))) != 3 {
		t.Errorf("the file was %+v, and is %+v, among %v", was, is, must(os.ReadDir(dir)))
	}
	for _, name := range []string{"linked.lisp", "other-name.txt", "owned.lisp"} {
		if got := string(must(os.ReadFile(path(name)))); got != "(a b)\n" {
			t.Errorf("%s has %q", name, got)
		}
	}
}
