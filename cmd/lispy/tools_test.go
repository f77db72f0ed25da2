//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	. "github.com/lispy/lispy/internal/testing/cmdtest"
)

func wantAll(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("there is no %q in:\n%.3000s", part, got)
		}
	}
}

func TestNeovimDrivesTheLanguageServer(t *testing.T) {
	NeedTools(t, "nvim")
	dir := t.TempDir()
	for name, content := range map[string]string{
		"main.lisp": "(load \"lib.lisp\")\r\n(define (tick day)\r\n(list \"🌱\" (melt 1) (ration \"😀\" dayz)))\r\n",
		"lib.lisp":  "\"🌊\" (define (ration member day) \"Litres for one.\" day)\n",
		"host.json": strings.Replace(string(must(os.ReadFile("../../examples/governor/host.json"))), `"grants": []`, `"grants": ["sources"]`, 1),
	} {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	nvim := exec.CommandContext(t.Context(), "nvim", "--headless", "--clean", "-n", "-c", "luafile "+must(filepath.Abs("testdata/editor.lua")))
	nvim.Dir, nvim.Env = dir, append(os.Environ(), "LISPY="+must(exec.LookPath("lispy")), "XDG_CACHE_HOME="+dir, "XDG_STATE_HOME="+dir)
	wantAll(t, Output(t, nvim, ""),
		"diagnostic dayz unbound variable: dayz; did you mean day?", "hover (melt storm:int)", "hover (ration member day)  Litres for one.",
		"definition lib.lisp 0 14", "signature (ration member day) 1", "completion day", "symbol (tick day)",
		"diagnostic (lenght n the ( opened at 2:18 is never closed", "diagnostic lenght unbound variable: lenght")
	if got := string(must(os.ReadFile(filepath.Join(dir, "main.lisp")))); !strings.HasSuffix(got, "day)\r\n  (list \"🌱\" (melt 1) (ration \"😀\" day)))\r\n") {
		t.Errorf("the file became %q", got)
	}
}

func TestNoMessageEndsTheLanguageServer(t *testing.T) {
	var session strings.Builder
	for _, body := range []string{
		`{"id":1,"method":"shutdown"}`, "{", "[]", "\xff", strings.Repeat(" ", 17<<20), `{"id":2,"method":"initialize","params":{}}`,
		`{"id":3,"method":"what"}`, `{"id":4,"method":"textDocument/hover","params":5}`,
		`{"method":"textDocument/didOpen","params":{"textDocument":{"uri":"untitled:1","text":"(define (f) (f)) (f) (write-file 1)"}}}`,
		`{"method":"textDocument/didChange","params":{"textDocument":{"uri":"untitled:1"},"contentChanges":[{"range":{"start":{"line":9},"end":{}},"text":" )"}]}}`,
		`{"id":5,"method":"textDocument/hover","params":{"textDocument":{"uri":"%"},"position":{"line":99,"character":99}}}`,
		`{"id":6,"method":"shutdown"}`, `{"method":"exit"}`,
	} {
		fmt.Fprintf(&session, "Content-Length: x\r\n\r\njunkContent-Length: %d\r\n\r\n%s", len(body), body)
	}
	wantAll(t, Output(t, LispyIn(t, t.TempDir(), "lsp"), session.String()), "-32002", "-32700", "-32600", "over 16 MiB", "hoverProvider", "-32601", "-32602",
		"write-file: expected 2 arguments", "closes nothing", `{"id":5,"jsonrpc":"2.0","result":null}`, `{"id":6,"jsonrpc":"2.0","result":null}`)
}

func TestAnAgentEarnsAKeyWithNothingButMCP(t *testing.T) {
	if NeedTools(t, "node"); os.Getenv("NODE_PATH") == "" && (os.Getenv("CI") == "" || runtime.GOOS != "linux") {
		t.Skip("NODE_PATH should lead to @modelcontextprotocol/sdk, as under .ci/run")
	}
	dir := GateFor(t, filepath.Join(Colony, "main.lisp"))
	agent := exec.CommandContext(t.Context(), "node", must(filepath.Abs("testdata/agent.cjs")), must(exec.LookPath("lispy")), ServeIn(t, dir, "--publish-target"))
	agent.Dir = Colony
	WantValid(t, dir, Output(t, agent, ""), "ada")
}

func TestNoMessageEndsTheMCPServer(t *testing.T) {
	got := Output(t, LispyIn(t, t.TempDir(), "mcp", "--max-memory", "64MiB"), strings.Join([]string{
		`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`, "{", "[]", `{"id":1}`, strings.Repeat("x", 17<<20), `{"jsonrpc":"2.0","id":9,"result":{}}`,
		toolCall(1, "run", `{"source":"(list n x)","inputs":{"n":123456789012345678901,"x":1.0}}`) + "\r", toolCall(2, "run", "[]"), toolCall(3, "run", "{}"),
		toolCall(4, "run", `{"source":"(range 1000000000)"}`), toolCall(5, "run", `{"source":"(dotimes 400 (rb-post \"a\" \"b\" (make-string 30000 \"x\")))"}`), toolCall(6, "earn", `{"id":"ada"}`), toolCall(7, "what", "{}"),
	}, "\n"))
	wantAll(t, got, "-32700", "-32600", "over 16 MiB", `"value":[123456789012345678901,1.0]`, "must be an object, got an array", "source is missing", "memory limit of 64MiB exceeded; raise it with --max-memory", "over 8 MiB", "may reach no gate", `"id":7,"error"`)
}

func TestPprofReadsAProfile(t *testing.T) {
	dir := t.TempDir()
	const program = "(define (light n) n) (define (heavy n) (dotimes (i n) (light i))) (heavy 100) (car 5)"
	ran, _ := LispyIn(t, dir, "--json", "--profile-out", "steps.pprof", "-e", program).Output()
	top := Output(t, exec.CommandContext(t.Context(), "go", "tool", "pprof", "-top", filepath.Join(dir, "steps.pprof")), "")
	wantAll(t, top, "of "+regexp.MustCompile(`"steps":(\d+)`).FindStringSubmatch(string(ran))[1]+" total")
	if !regexp.MustCompile(`(?m)^ +100 .* 100 .* light$`).MatchString(top) || !regexp.MustCompile(`(?m) 203 .* heavy$`).MatchString(top) {
		t.Error(top)
	}
}
