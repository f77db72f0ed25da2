//go:build unix

package python_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/python"
)

func TestDeathBySignal(t *testing.T) {
	t.Parallel()
	c := somePython(t)
	_, err := c.Run(t.Context(), pin(t, c, folder("main.py", "import os\nos.kill(os.getpid(), 15)"), mainPy), "")
	wantRefusal(t, err, gate.OutcomeNotAccepted, "Python was killed (signal: terminated)")
}

func TestChildrenEndWithTheRun(t *testing.T) {
	t.Parallel()
	c, lock := somePython(t), filepath.Join(t.TempDir(), "lock")
	// The child inherits the lock, and would hold it for longer than a test may take.
	target := pin(t, c, folder("main.py", `import fcntl, os, sys, time
held = open(sys.argv[1], "w")
fcntl.flock(held, fcntl.LOCK_EX)
if os.fork() == 0:
    time.sleep(900)
`), gate.Invocation{Entry: "main.py", Args: []string{lock}})
	result, err := c.Evaluate(t.Context(), target, io.Discard)
	if err != nil || result.Exception != nil {
		t.Fatalf("got %+v, %v; want a clean run", result, err)
	}
	file, err := os.Open(lock)
	check(t, err)
	check(t, errors.Join(syscall.Flock(int(file.Fd()), syscall.LOCK_EX), file.Close()))
}

func TestChildThatLeavesTheGroupDoesNotHoldUpTheRun(t *testing.T) {
	t.Parallel()
	c := somePython(t)
	// The child lives until nothing reads its output.
	target := pin(t, c, folder("main.py", `import subprocess, sys
subprocess.Popen([sys.executable, "-c", "import select; p = select.poll(); p.register(1, 0); p.poll(60000)"], start_new_session=True)
`), mainPy)
	_, err := c.Evaluate(t.Context(), target, io.Discard)
	check(t, err)
}

func TestUnusableInterpreters(t *testing.T) {
	for script, words := range map[string]string{
		`echo '{"Executable": "x", "Implementation": "CPython", "Version": [3, 7, 16]}'`: "is CPython 3.7.16",
		"echo hello": "does not answer as Python",
		"exit 9":     "does not run as Python (exit status 9)",
	} {
		command := filepath.Join(t.TempDir(), "python")
		check(t, os.WriteFile(command, []byte("#!/bin/sh\n"+script), 0o700))
		_, err := python.Runtime{Interpreter: command}.Run(t.Context(), pin(t, cpython{}, bakery, mainPy), "")
		if !errors.Is(err, python.ErrNoPython) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func TestADetachedChildThatKeepsPrintingDoesNotHoldUpTheRun(t *testing.T) {
	t.Parallel()
	c := somePython(t)
	target := pin(t, c, folder("main.py", `import subprocess, sys
subprocess.Popen([sys.executable, "-c", "import time\nwhile True: print('.', flush=True); time.sleep(0.02)"], start_new_session=True)
raise OSError`), mainPy)
	result, err := c.Evaluate(t.Context(), target, io.Discard)
	if err != nil || brief(result.Exception) != "OSError() <module>:3" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestLinksInsideTheRootAreFollowed(t *testing.T) {
	dir := t.TempDir()
	root := filepath.Join(dir, "root")
	check(t, os.CopyFS(dir, folder("root/main.py", "", "root/vendor/lib/a.py", "", "outside/b.py", "")))
	for link, to := range map[string]string{"lib": "vendor/lib", "absolute": root + "/vendor/lib", "vendor/up": "..", "out": "../outside", "broken": "nowhere"} {
		check(t, os.Symlink(to, filepath.Join(root, link)))
	}
	target := pin(t, cpython{}, lispy.Dir(root), mainPy)
	if got := strings.Join(target.Names(), " "); got != "absolute/a.py lib/a.py main.py vendor/lib/a.py" {
		t.Errorf("pinned %s", got)
	}
}
