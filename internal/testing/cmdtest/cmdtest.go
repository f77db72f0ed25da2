// Package cmdtest has what the tests that start the command share.
package cmdtest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy/internal/testing/evaltest"
)

// binDir holds the command, with the race detector if the tests have it. plainDir
// holds it as users get it, for tests that weigh it, time it, or use readline, which has races.
var binDir, plainDir string

func build(dir string, race bool) error {
	command := exec.Command("go", "build", fmt.Sprint("-race=", race), "-o", dir+string(filepath.Separator), "./cmd/lispy")
	command.Dir = evaltest.Path(".")
	out, err := command.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s%w", out, err)
	}
	return nil
}

func hasRaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// RaceOptions has a race end the command with a status that no test expects.
const RaceOptions = "halt_on_error=1 exitcode=66 atexit_sleep_ms=0"

// Main builds the command, puts it on the path, and runs a package's tests.
func Main(m *testing.M) {
	binDir = evaltest.Must(os.MkdirTemp("", "lispy-test-"))
	plainDir = binDir
	built := build(binDir, hasRaceDetector())
	if hasRaceDetector() {
		plainDir = filepath.Join(binDir, "plain")
		built = errors.Join(built, build(plainDir, false))
	}
	status := 1
	if err := errors.Join(built, os.Setenv("GORACE", RaceOptions),
		os.Setenv("PATH", binDir+string(os.PathListSeparator)+os.Getenv("PATH"))); err != nil {
		fmt.Println(err)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(binDir)
	os.Exit(status)
}

// LispyIn returns the command, to be run in a folder.
func LispyIn(t testing.TB, dir string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "lispy", args...)
	command.Dir = dir
	return command
}

// PlainLispyIn returns the command without the race detector.
func PlainLispyIn(t testing.TB, dir string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), filepath.Join(plainDir, "lispy"), args...)
	command.Dir = dir
	return command
}

// HasPython reports whether tests of Python are to run.
func HasPython() bool {
	return os.Getenv("CI") != "" || exec.Command("python3", "--version").Run() == nil
}

// The folders of two targets.
var (
	Colony = evaltest.Path("examples/colony")
	Bakery = evaltest.Path("examples/python")
)

// Output runs a command, which must succeed.
func Output(t testing.TB, command *exec.Cmd, input string) string {
	t.Helper()
	var complaints bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(input), &complaints
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &complaints)
	}
	return strings.TrimSpace(string(out))
}

// ShellIn returns a script for bash.
func ShellIn(t *testing.T, dir, script string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", script)
	command.Dir = dir
	return command
}

// NeedTools skips a test without its programs, except under CI on Linux.
func NeedTools(t *testing.T, names ...string) {
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil && (os.Getenv("CI") == "" || runtime.GOOS != "linux") {
			t.Skip(err)
		}
	}
}

// HasSandbox reports whether tests of the sandbox are to run.
func HasSandbox() bool {
	return exec.Command("bwrap", "--unshare-all", "--ro-bind", "/", "/", "true").Run() == nil || os.Getenv("CI") != "" && runtime.GOOS == "linux"
}

// GateFor returns a folder in which gate init has run.
func GateFor(t testing.TB, initArgs ...string) (dir string) {
	dir = t.TempDir()
	Output(t, PlainLispyIn(t, dir, append([]string{"gate", "init"}, initArgs...)...), "")
	return dir
}

// EachLanguage gives a test the entry of a target, which has a folder to itself.
func EachLanguage(t *testing.T, test func(t *testing.T, entry string)) {
	t.Run("LisPy", func(t *testing.T) { test(t, filepath.Join(Colony, "main.lisp")) })
	t.Run("Python", func(t *testing.T) {
		if !HasPython() {
			t.Skip("there is no python3")
		}
		test(t, filepath.Join(Bakery, "main.py"))
	})
}

// StartServer returns once the command has said where it listens.
func StartServer(t testing.TB, command *exec.Cmd) (url string) {
	command.Args = append(command.Args, "--listen", "127.0.0.1:0")
	from, to, err := os.Pipe()
	command.Stderr = to
	if err = errors.Join(err, command.Start(), to.Close()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = errors.Join(command.Process.Kill(), command.Wait(), from.Close()) })
	log := bufio.NewReader(from)
	first, _ := log.ReadString('\n')
	url, isListening := strings.CutPrefix(strings.TrimSpace(first), "listening on ")
	if !isListening {
		t.Fatalf("the server said %q", first)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return url
}

// ServeIn serves the gate in a folder, for as long as the test lasts.
func ServeIn(t *testing.T, dir string, flags ...string) (url string) {
	return StartServer(t, LispyIn(t, dir, append([]string{"gate", "serve"}, flags...)...))
}

// WantValid fails the test unless gate verify takes a key, and says something.
func WantValid(t *testing.T, dir, key, says string) {
	t.Helper()
	if got := Output(t, LispyIn(t, dir, "gate", "verify", "-"), key); !regexp.MustCompile(says).MatchString(got) {
		t.Errorf("got %q, want %s", got, says)
	}
}

// WantFailure fails the test unless a command exits with a status, and says something.
func WantFailure(t *testing.T, command *exec.Cmd, status int, says string) {
	t.Helper()
	if said, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != status || !regexp.MustCompile(says).Match(said) {
		t.Errorf("%s exited with %d, and said %s", command, command.ProcessState.ExitCode(), said)
	}
}

// CommandsIn returns the shell commands in a gate's reply.
func CommandsIn(reply string) string {
	return regexp.MustCompile("(?s)```sh\n(.*?)\n```").FindStringSubmatch(reply)[1]
}
