package main

import (
	"bytes"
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

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/cmdtest"
	"github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/post"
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

func TestTheManualsCommands(t *testing.T) {
	evaltest.SkipIfShort(t)
	t.Parallel()
	RunManual(t, "../..")
}

func TestTheReadmesFirstCommand(t *testing.T) {
	evaltest.SkipIfShort(t)
	line := regexp.MustCompile(`(?m)^go run [^#]*`).FindString(string(must(os.ReadFile("../../README.md"))))
	command := exec.CommandContext(t.Context(), "go", strings.Fields(line)[1:]...)
	command.Dir = "../.."
	if out, err := command.CombinedOutput(); err != nil || !strings.Contains(string(out), "earns a key: #t") || strings.Count(string(out), "earns: nil") != 2 {
		t.Errorf("%s: %v\n%s", line, err, out)
	}
}

func TestAHostShowsAPostsFailureAsTheCommandDoes(t *testing.T) {
	const markdown = "My vote:\n\n> ```lisp\n> (define (f) (error \"no\" 1))\n> (try (f) (catch c (car c)))\n> ```\n"
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "vote.md"), []byte(markdown), 0o600))
	result, err := must(lispy.New(post.Option()).Compile("vote.md", markdown)).Run(t.Context(), nil)
	failure, _ := errors.AsType[*lispy.Condition](err)
	got := bytes.NewBufferString(failure.Backtrace() + "\n")
	must(0, result.WriteJSON(got, err))
	shown, _ := LispyIn(t, dir, "vote.md").CombinedOutput()
	asJSON, _ := LispyIn(t, dir, "--json", "vote.md").Output()
	if want := string(shown) + string(asJSON); got.String() != want || !strings.Contains(want, "in f at vote.md:4:15") {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
