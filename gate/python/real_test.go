package python_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/ledger"
	"github.com/lispy/lispy/gate/python"
	"github.com/lispy/lispy/internal/testing/evaltest"
)

// These tests take targets as they stand in real repositories.

func initGate(t *testing.T, target *gate.Target, policy gate.Policy) (*gate.Gate, string, error) {
	t.Helper()
	g, err := gate.Init(t.Context(), filepath.Join(t.TempDir(), "gate"), ledger.SQLite, target, policy)
	if err != nil {
		return nil, "", err
	}
	t.Cleanup(func() { check(t, g.Close()) })
	assessment, err := g.Assess(t.Context())
	return g, fmt.Sprint(assessment.Warnings), err
}

func ends(t *testing.T) []cpython {
	t.Helper()
	all := pythons(t)
	return slices.Compact([]cpython{all[0], all[len(all)-1]})
}

func TestWhatVariesIsLeftOutAndNamed(t *testing.T) {
	evaltest.SkipIfShort(t)
	const prelude = "import datetime, os, platform, random, secrets, sys, time, uuid\ndef show(x): print(x)\ndef rare(): pass\nstart = time.time()\n"
	for source, named := range map[string]string{
		"print(time.time() - start, datetime.datetime.now(), uuid.uuid4(), os.getpid(), sys.version, {'a', 'b'})": "",
		"show(round(time.time() - start))":                    "the arguments of show at main.py:2",
		"show(datetime.date.today().year)":                    "the arguments of show",
		"show(time.strftime('%A'))":                           "the arguments of show",
		"show(int(time.time()) % 2)":                          "the arguments of show",
		"show(secrets.randbelow(2))":                          "the arguments of show",
		"show(platform.python_version())":                     "the arguments of show",
		"show(os.listdir('.')[0])":                            "the arguments of show",
		"if random.SystemRandom().random() < 0.01: rare()":    "the calls of rare at main.py:3",
		"if random.Random().random() < 0.05: rare()":          "the calls of rare",
		"if time.time() - start > 1: rare()":                  "the calls of rare",
		"for i in range(3):\n  spent = time.perf_counter()":   "a value of <module> at main.py:6",
		"if os.getenv('LISPY_NONCE'): show(uuid.uuid4().hex)": "the arguments of show",
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			root, versions := folder("main.py", prelude+source+"\nraise OSError('done')\n", "data.txt", ""), ends(t)
			g, warnings, err := initGate(t, pin(t, versions[len(source)%len(versions)], root, mainPy), gate.Policy{})
			check(t, err)
			if !strings.Contains(warnings, named) || named == "" && strings.Contains(warnings, "leaves out") {
				t.Errorf("the warnings are %q, want %q", warnings, named)
			}
			for _, prover := range versions {
				_, err = g.Submit(t.Context(), "ada", []byte(prove(t, g, prover, root)))
				check(t, err)
			}
		})
	}
}

func TestASignatureThatVariesIsRefusedWithItsCause(t *testing.T) {
	evaltest.SkipIfShort(t)
	const prelude = "import datetime, os, random, secrets, time\n"
	for _, c := range []struct {
		source  string
		require gate.Evidence
		words   string
	}{
		{"raise OSError(datetime.date.today())", gate.ByProof, "the OSError at main.py:2 depends on the clock (date.today() at main.py:2"},
		{"t = time.time()\nraise OSError(time.time() - t)", gate.ByProof, "clock (time.time() at main.py:2"},
		{"if secrets.randbelow(100) == 0:\n  raise KeyError\nraise OSError", gate.ByProof, "the system's randomness (os.urandom() at main.py:2)"},
		{"raise OSError(os.getpid())", gate.ByProof, "the OSError at main.py:2 differs from run to run"},
		{"raise OSError(random.randrange(2))", gate.ByTraceback, "depends on the random module"},
		{"raise OSError({'tea', 'figs'})", gate.ByTraceback, "depends on the order of a set"},
	} {
		t.Run(c.source, func(t *testing.T) {
			t.Parallel()
			target := pin(t, somePython(t), folder("main.py", prelude+c.source), mainPy)
			_, _, err := initGate(t, target, gate.Policy{Require: c.require})
			if wantRefusal(t, err, gate.SignatureMismatch, c.words); c.require == gate.ByTraceback {
				_, _, err = initGate(t, target, gate.Policy{}) // a proof is seeded
				check(t, err)
			}
		})
	}
}

// The target reads a file outside its root, and counts its runs in another.
func TestReplaysAreFewAndTheirFaultsAreTheTargets(t *testing.T) {
	t.Parallel()
	c, dir := somePython(t), t.TempDir()
	outside, counter := filepath.Join(dir, "outside"), filepath.Join(dir, "runs")
	check(t, os.WriteFile(outside, []byte("a"), 0o600))
	root := folder("main.py", "import sys\ndef use(x): pass\nuse(open(sys.argv[1]).read())\nopen(sys.argv[2], 'a').write('.')\nraise OSError\n")
	invocation := gate.Invocation{Entry: "main.py", Args: []string{outside, counter}}
	g, err := gate.Init(t.Context(), filepath.Join(dir, "gate"), ledger.SQLite, pin(t, c, root, invocation), gate.Policy{})
	check(t, err)
	defer func() { check(t, g.Close()) }()
	submit := func(proof string) error {
		reopened, err := gate.Open(filepath.Join(dir, "gate"), ledger.SQLite, c.Runtime)
		check(t, err)
		_, err = reopened.Submit(t.Context(), "ada", []byte(proof))
		check(t, reopened.Close())
		return err
	}
	forge := func(proof string, n int) string {
		return regexp.MustCompile(`witness "....`).ReplaceAllString(proof, fmt.Sprintf(`witness "%04d`, n))
	}
	early, late, stranded := prove(t, g, c, root), prove(t, g, c, root), prove(t, g, c, root)
	before := len(read(t, counter))
	check(t, submit(early))
	for n := range 3 {
		wantRefusal(t, submit(forge(early, n)), gate.WitnessMismatch, "")
		wantRefusal(t, submit(forge(late, n)), gate.WitnessMismatch, "")
	}
	check(t, errors.Join(submit(early), submit(late)))
	if replays := len(read(t, counter)) - before; replays != 2 {
		t.Errorf("two challenges cost %d replays", replays)
	}

	check(t, os.WriteFile(outside, []byte("b"), 0o600))
	if _, blamed := errors.AsType[*gate.TargetError](submit(stranded)); !blamed {
		t.Errorf("got %v, want the target blamed", submit(stranded))
	}
	var last gate.Record
	evaltest.Must(g.FindRecords(t.Context(), gate.Query{}, func(r gate.Record) error { last = r; return nil }))
	if last.Event != gate.EventFault || !strings.Contains(last.Reason, "main.py") {
		t.Errorf("the operator finds %+v", last)
	}
}

func TestAStoredGateBlamesATargetThatPrintsTimings(t *testing.T) {
	t.Parallel()
	c := somePython(t)
	root := folder("main.py", "import os, time\nif os.getenv('LISPY_NONCE'): print(time.time_ns())\nraise OSError\n")
	g, _, err := initGate(t, pin(t, c, root, gate.Invocation{Entry: "main.py", Witness: 1}), gate.Policy{})
	check(t, err)
	if _, err = g.Submit(t.Context(), "ada", []byte(prove(t, g, c, root))); !errors.As(err, new(*gate.TargetError)) {
		t.Errorf("got %v", err)
	}
}

func TestDataReachesTheTargetByteForByte(t *testing.T) {
	t.Parallel()
	c := somePython(t)
	data := []string{"wide.txt", "\xff\xfea\x00", "marked.csv", "\ufeffa\n", "windows.txt", "a\r\nb\r\n", "unix.txt", "a\nb\n", "packed.bin", "\r\x01\r\n"}
	root := folder(append(data, "main.py", "raise OSError([open(n, 'rb').read().hex() for n in 'wide.txt marked.csv windows.txt unix.txt packed.bin'.split()])\n")...)
	g, _, err := initGate(t, pin(t, c, root, mainPy), gate.Policy{})
	check(t, err)
	if signature := mustAssess(t, g).Signature; signature.Message != "['fffe6100', 'efbbbf610a', '610d0a620d0a', '610a620a', '0d010d0a']" {
		t.Errorf("the target saw %s", signature.Message)
	}
	// The candidate's git has other line endings, and other ignore rules.
	root["windows.txt"].Data, root["unix.txt"].Data = []byte("a\nb\n"), []byte("a\r\nb\r\n")
	root[".git/info/exclude"] = folder("x", "*.txt")["x"]
	_, err = g.Submit(t.Context(), "ada", []byte(prove(t, g, c, root)))
	check(t, err)
}

func TestAFailedImportGetsItsFix(t *testing.T) {
	t.Parallel()
	c := somePython(t)
	root := folder("app/__init__.py", "", "app/__main__.py", "from . import work\nwork.fail()\n", "app/work.py", "def fail():\n    raise OSError\n", "needs.py", "import not_installed\n")
	for entry, fix := range map[string]string{"app/__main__.py": "module app}", "needs.py": "declare it package"} {
		if _, warnings, err := initGate(t, pin(t, c, root, gate.Invocation{Entry: entry}), gate.Policy{}); err != nil || !strings.Contains(warnings, fix) {
			t.Errorf("%s: got %q, %v", entry, warnings, err)
		}
	}
	entry, err := python.ModuleEntry(root, "app")
	check(t, err)
	g, warnings, err := initGate(t, pin(t, c, root, gate.Invocation{Entry: entry, Module: "app"}), gate.Policy{Require: gate.ByTraceback})
	if check(t, err); strings.Contains(warnings, "import") {
		t.Error(warnings)
	}
	for _, candidate := range ends(t) {
		for _, evidence := range []string{prove(t, g, candidate, root), crash(t, candidate, root, "-m", "app")} {
			_, err = g.Submit(t.Context(), "ada", []byte(evidence))
			check(t, err)
		}
	}
}

func TestOddButRealTracebacksEarnAKey(t *testing.T) {
	evaltest.SkipIfShort(t)
	const deep = "import sys\nsys.setrecursionlimit(3000)\ndef f(n):\n    return g(n)\ndef g(n):\n    return 1 / n + f(n - 1)\n"
	for name, source := range map[string]string{
		"a task never retrieved": "import asyncio\nasync def lost(): raise KeyError\nasync def main():\n    global t\n    t = asyncio.create_task(lost())\n    await asyncio.sleep(0.01)\n    raise OSError('stop')\nasyncio.run(main())\n",
		"blank lines":            "def f(*a): raise OSError('stop')\nf(\n\n\n  1)\n",
		"blank lines, innermost": "class Stop(Exception): pass\nraise Stop(\n\n\n  1)\n",
		"over 1,000 frames":      deep + "f(700)\n",
		"a deeper overflow":      deep + "f(-1)\n",
		"two frames shown":       deep + "sys.tracebacklimit = 2\nf(5)\n",
		"a library's frame":      "import json, sys\nsys.tracebacklimit = 1\njson.loads('')\n",
		"no frames shown":        "import sys\nsys.tracebacklimit = 0\nraise OSError('stop: now')\n",
		"Devanagari":             "class त्रुटि(Exception): pass\ndef चलाओ(): raise त्रुटि('नहीं')\nचलाओ()\n",
		"a log-like message":     "raise OSError('bad row:\\n2031-01-05 08:00 tea')\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := folder("main.py", source)
			g, _, err := initGate(t, pin(t, somePython(t), root, mainPy), gate.Policy{Require: gate.ByTraceback})
			check(t, err)
			for _, c := range toCompare(pythons(t)) {
				printed := crash(t, c, root, "main.py")
				for _, paste := range []string{printed, eachLine(printed, strings.TrimSpace)} {
					if _, err := g.Submit(t.Context(), "ada", []byte(paste)); err != nil {
						t.Errorf("%s: %v\n%.1500s", c, err, paste)
					}
				}
			}
			if _, err := g.Submit(t.Context(), "eve", []byte(header+"  File \"main.py\", line 1, in <module>\nOSError: go\n")); err == nil {
				t.Error("a forgery earned a key too")
			}
		})
	}
}

func TestARunIsAsPlainPython(t *testing.T) {
	evaltest.SkipIfShort(t)
	const recursion = "def f(n):\n    return n and f(n - 1)\n"
	temporary := filepath.Join(t.TempDir(), "t")
	temporary += strings.Repeat("t", max(56-len(temporary), 0))
	check(t, os.Mkdir(temporary, 0o700))
	t.Setenv("TMPDIR", temporary)
	for _, source := range []string{
		recursion + "f(995)", recursion + "f(998)", recursion + "f(999)",
		recursion + "import sys\nsys.setrecursionlimit(60)\nf(58)\nprint(sys.getrecursionlimit())\nf(59)",
		"print(sorted(globals()))",
		"import multiprocessing as m\nif __name__ == '__main__':\n    with m.Manager() as manager: print(manager.list([1]))",
		"import multiprocessing as m\ndef f(x): return x * x\nprint('top', flush=True)\nif __name__ == '__main__':\n    with m.Pool(1) as pool: print(pool.map(f, [2]))",
	} {
		for _, c := range ends(t) {
			for _, module := range []string{"", "main"} {
				dir, root := t.TempDir(), folder("main.py", source+"\n")
				check(t, os.CopyFS(dir, root))
				plain := exec.Command(c.Interpreter, "-B", "main.py")
				if module != "" {
					plain = exec.Command(c.Interpreter, "-B", "-m", module)
				}
				plain.Dir = dir
				want, failed := plain.Output()
				var got strings.Builder
				target := pin(t, c, root, gate.Invocation{Entry: "main.py", Module: module})
				result, err := c.Evaluate(t.Context(), target, &got)
				check(t, err)
				run, err := c.Run(t.Context(), target, "")
				check(t, err)
				if got.String() != string(want) || (result.Exception == nil) != (failed == nil) || (run.Failure == nil) != (failed == nil) {
					t.Errorf("%s, module %q:\n%s\nprinted %q, and ended in %.80s and %.80s\nwant %q, %v", c, module, source, &got, brief(result.Exception), brief(run.Failure), want, failed)
				}
			}
		}
	}
}

func TestAConditionNeedsEveryFileThatTheRunRead(t *testing.T) {
	t.Parallel()
	c := somePython(t)
	const main = "import csv, supplies\ntry: import extra\nexcept ImportError: pass\nsupplies.ration(open('days.txt').read())\n"
	pinned := []string{"main.py", main, "supplies.py", "def ration(days):\n    raise OSError\n", "extra.py", "", "days.txt", "3\n", "README.md", "Read me", "tool.py", ""}
	g := open(t, pin(t, c, folder(pinned...), mainPy), gate.Policy{})
	without := folder(pinned...)
	delete(without, "extra.py")
	for want, root := range map[string]fs.FS{
		"supplies.py differs": folder(append(pinned, "supplies.py", "def ration(_):\n    raise OSError\n")...),
		"days.txt differs":    folder(append(pinned, "days.txt", "0\n")...),
		"it read csv.py":      folder(append(pinned, "csv.py", "")...),
		"extra.py is missing": without,
		"a key":               folder(append(pinned, "README.md", "Edited", "tool.py", "# edited", "notes.txt", "new", "days.txt", "3\r\n")...),
	} {
		in := lispy.New(lispy.WithGate(g), lispy.WithSources(root), python.Option(c.Runtime))
		judge, err := in.Compile("judge.lisp", `(if (grant-key "ada" (eval (read-source "main.py"))) "a key" (last-refusal))`)
		check(t, err)
		result, err := judge.Run(t.Context(), nil, lispy.StreamTo(io.Discard))
		if got := result.Value.String(); err != nil || !strings.Contains(got, want) || want != "a key" && !strings.Contains(got, "wrong-target") {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
