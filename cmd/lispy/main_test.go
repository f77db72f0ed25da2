package main

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"

	. "github.com/lispy/lispy/internal/testing/cmdtest"
	"github.com/lispy/lispy/internal/testing/evaltest"
)

func TestMain(m *testing.M) { Main(m) }

func must[T any](v T, err error) T { return evaltest.Must(v, err) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:       "testdata",
		Condition: func(string) (bool, error) { return HasPython(), nil }, // [python] is the only one of ours
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", RaceOptions)
			env.Setenv("HOME", os.Getenv("HOME")) // where python3 may be a shim that looks there
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "resave": resave},
	})
}

// status N ARG... runs lispy, which must exit with N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if failed, ok := errors.AsType[*exec.ExitError](ts.Exec("lispy", args[1:]...)); ok {
		got = failed.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("lispy exited with %d", got)
	}
}

// resave HOW FROM TO copies a file as another program would have saved it.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[1])
	crlf := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	var wide []byte
	for _, unit := range utf16.Encode([]rune(crlf)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	saved := map[string]string{
		"crlf": crlf, "utf16": string(wide), "cr": strings.TrimSuffix(strings.ReplaceAll(text, "\n", "\r"), "\r"),
		"nbsp": strings.ReplaceAll(text, "  ", "\u00a0\u00a0"), "latin1": strings.ReplaceAll(text, "é", "\xe9"),
	}[args[0]]
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(saved), 0o600))
}

// In a console block, a line that starts with "$ " is a command, and the lines
// after it are what it prints. There, "..." stands for anything. A command
// must exit with 0, or with the N of a comment "# exits with N".
func TestTheManualsCommands(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	for _, page := range append(must(filepath.Glob("../../docs/*.md")), "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			if filepath.Base(page) == "python.md" && !HasPython() {
				t.Skip("there is no python3")
			}
			dir := t.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../../examples")); err != nil {
				t.Fatal(err)
			}
			text := strings.ReplaceAll(string(must(os.ReadFile(page))), "\r\n", "\n")
			for _, block := range regexp.MustCompile("(?s)```console(\n.*?)\n```").FindAllStringSubmatch(text, -1) {
				for _, exchange := range strings.Split(block[1], "\n$ ")[1:] {
					line, want, _ := strings.Cut(exchange, "\n")
					if into, moves := strings.CutPrefix(line, "cd "); moves {
						dir = filepath.Join(dir, into)
						continue
					}
					command := exec.CommandContext(t.Context(), "bash", "-o", "pipefail", "-c", line)
					command.Dir = dir
					got, _ := command.CombinedOutput()
					pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, ".*") + "\n?$"
					_, wantStatus, _ := strings.Cut(line, "# exits with ")
					if status := command.ProcessState.ExitCode(); !regexp.MustCompile(pattern).Match(got) || strconv.Itoa(status) != cmp.Or(wantStatus, "0") {
						t.Errorf("$ %s\n%s\nexits with %d, want\n%s", line, got, status, want)
					}
				}
			}
		})
	}
}

func TestTheReadmesFirstCommand(t *testing.T) {
	line := regexp.MustCompile(`(?m)^go run [^#]*`).FindString(string(must(os.ReadFile("../../README.md"))))
	command := exec.CommandContext(t.Context(), "go", strings.Fields(line)[1:]...)
	command.Dir = "../.."
	if out, err := command.CombinedOutput(); err != nil || !strings.Contains(string(out), "earns a key: #t") || strings.Count(string(out), "earns: nil") != 2 {
		t.Errorf("%s: %v\n%s", line, err, out)
	}
}
