package python_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
)

func TestTheSandbox(t *testing.T) {
	t.Parallel()
	c, secret := somePython(t), filepath.Join(t.TempDir(), "secret")
	check(t, os.WriteFile(secret, nil, 0o600))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer func() { check(t, listener.Close()) }()
	evaluate := func(source string, sandbox bool) string {
		invocation := gate.Invocation{Entry: "main.py", Sandbox: sandbox, Limits: lispy.Limits{Memory: 200 << 20}}
		result, err := c.Evaluate(t.Context(), pin(t, c, folder("main.py", source), invocation), io.Discard)
		if errors.Is(err, gate.ErrNoSandbox) && os.Getenv("CI") != "true" {
			t.Skip(err)
		} else if err != nil {
			return err.Error()
		}
		return brief(result.Exception)
	}
	for source, want := range map[string]string{
		fmt.Sprintf("import socket\nsocket.create_connection(('127.0.0.1', %d))", listener.Addr().(*net.TCPAddr).Port): "ConnectionRefusedError",
		fmt.Sprintf("open(%q)", secret):          "FileNotFoundError",
		fmt.Sprintf("open(%q, 'w')", secret+"2"): "Error",
		"import os, sys\nassert os.access(os.path.dirname(os.__file__) + '/../../..', os.W_OK) or not os.statvfs(sys.executable).f_flag & os.ST_RDONLY": "AssertionError",
		"bytearray(300 << 20)": "more than 200 MiB",
		"import subprocess, sys\nsubprocess.run([sys.executable, '-c', 'import time; x = bytearray(300 << 20); time.sleep(0.5)'])":                                                                  "more than 200 MiB",
		"import threading\nall = threading.Barrier(201)\nfor _ in range(200): threading.Thread(target=all.wait).start()\nall.wait()":                                                                "clean",
		"import socket, tempfile\nsocket.gethostbyname('localhost'), tempfile.TemporaryFile(dir='/tmp')":                                                                                            "clean",
		"import multiprocessing, subprocess, tempfile, threading\nopen('out.txt', 'w'), tempfile.mkstemp(), multiprocessing.Lock()\nthreading.Thread().start()\nsubprocess.run('true', check=True)": "clean",
	} {
		if free, confined := evaluate(source, false), evaluate(source, true); free != "clean" || !strings.Contains(confined, want) {
			t.Errorf("%s\nends in %s, and in the sandbox in %s; want %s", source, free, confined, want)
		}
	}

	c = environment(t, c)
	check(t, os.CopyFS(filepath.Dir(filepath.Dir(c.Interpreter)), folder("share/table.txt", "", "secret.txt", "")))
	for name, want := range map[string]string{"share/table.txt": "clean", "secret.txt": "FileNotFoundError"} {
		if got := evaluate(fmt.Sprintf("import sys\nopen(sys.prefix + '/%s')", name), true); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s", name, got)
		}
	}

	// The process id is the same in every sandbox, and not on the candidate's machine.
	root := folder("main.py", "import os\ndef show(_): pass\nshow(os.getpid())\nraise OSError\n")
	g, _, err := initGate(t, pin(t, c, root, gate.Invocation{Entry: "main.py", Sandbox: true}), gate.Policy{})
	check(t, err)
	_, err = g.Submit(t.Context(), "ada", []byte(prove(t, g, c, root)))
	check(t, err)
}

func TestASandboxThatCannotBeHad(t *testing.T) {
	c, bin := somePython(t), t.TempDir()
	c.Sandbox = true
	t.Setenv("PATH", bin)
	for _, words := range []string{"install the package bubblewrap", "No permissions"} {
		_, err := c.Run(t.Context(), pin(t, c, folder("main.py", ""), mainPy), "")
		if !errors.Is(err, gate.ErrNoSandbox) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
		check(t, os.WriteFile(filepath.Join(bin, "bwrap"), []byte("#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2\nexit 1\n"), 0o700))
	}
}
