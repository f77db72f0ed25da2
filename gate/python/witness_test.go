package python_test

import (
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/testing/evaltest"
)

// If this fails, proofs that people hold no longer verify. Mend the driver, not the test.
func TestTheWitnessNeverChangesOnAnyVersion(t *testing.T) {
	root := folder("main.py", read(t, "testdata/witness/syntax.py"))
	for _, c := range toCompare(pythons(t)) {
		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			run, err := c.Run(t.Context(), pin(t, c, root, gate.Invocation{Entry: "main.py", Witness: 3}), "a fixed nonce")
			check(t, err)
			if got := hex.EncodeToString(run.Witness); got != "ae004c0e5a5e3df452ece58d44a142dd1bc9173b4e854bf1f280a00cc1615c2e" {
				t.Errorf("witness 3 is now %s", got)
			}
			if plain := crash(t, c, root, "main.py"); !strings.HasSuffix(strings.TrimSpace(plain), "ValueError: "+run.Failure.Message) {
				t.Errorf("under the witness it ends in %s, and without in\n%s", brief(run.Failure), plain)
			}
		})
	}
}

// In each program, K comes from outside the target. It is never passed, so witness 2 would not see it.
func TestEveryKindOfValueChangesTheWitness(t *testing.T) {
	evaltest.SkipIfShort(t)
	for name, source := range map[string]string{
		"returned":       "def f(): return K\nf()",
		"yielded":        "def f(): yield K\nlist(map(id, f()))",
		"awaited":        "import asyncio\nasync def f(): return K\nasyncio.run(f())",
		"attribute":      "class A: pass\nA().x = K",
		"item":           "{}['x'] = K",
		"updated":        "class A: x = 3\nclass B(A): x = K\nB.x *= 2",
		"appended":       "[].append(K)",
		"printed sum":    "print(K + 1)",
		"bytes":          "def f(): return bytes([K] * 5000)\nf()",
		"float":          "def f(): return 1000 + K / 1000\nf()",
		"tiny float":     "def f(n): return -2.18e-18 * K / n**2\nfor n in range(1, 50): f(n)",
		"dataclass":      "import dataclasses\n@dataclasses.dataclass\nclass A: x: int\ndef f(): return A(K)\nf()",
		"loop of a list": "for x in [K]: pass",
		"loop of a set":  "for x in {K}: pass",
		"rounds":         "import itertools\nfor _ in itertools.repeat(None, 50000 + K): pass",
		"while":          "flags = iter([1] * K)\nwhile next(flags, 0): pass",
		"comprehension":  "print([K for _ in 'a'])",
		"generator":      "print(max(K for _ in 'a'))",
		"lambda":         "print((lambda: K)())",
		"late in a loop": "def f():\n    t = 0\n    for i in range(99999):\n        t += K if i == 99990 else 0\nf()",
		"in a thread":    "import threading\ndef f(): return K\nt = threading.Thread(target=f)\nt.start()\nt.join()",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, outside := somePython(t), filepath.Join(t.TempDir(), "k")
			const prelude = "import sys\nexec(open(sys.argv[1]).read())\n"
			target := pin(t, c, folder("main.py", prelude+source+"\n"), gate.Invocation{Entry: "main.py", Args: []string{outside}})
			witnesses := map[string]bool{}
			for _, k := range []string{"K = 1", "K = 2"} {
				check(t, os.WriteFile(outside, []byte(k), 0o600))
				run, err := c.Run(t.Context(), target, "n")
				if check(t, err); run.Failure != nil {
					t.Fatal(brief(run.Failure))
				}
				witnesses[string(run.Witness)] = true
			}
			if len(witnesses) != 2 {
				t.Error("the witness is the same")
			}
		})
	}
}

// The forger runs the simulation with its work cut out, which takes no knowledge of the witness.
func TestASimulationCannotBeProvedWithoutItsWork(t *testing.T) {
	t.Parallel()
	c, stub := somePython(t), filepath.Join(t.TempDir(), "stub.py")
	source := strings.Replace(read(t, "testdata/witness/sim.py"), "import hashlib\n", fmt.Sprintf("import hashlib; exec(open(%q).read())\n", stub), 1)
	root := folder("main.py", source)
	for version, want := range map[int]gate.Code{2: "", 3: gate.WitnessMismatch} {
		check(t, os.WriteFile(stub, nil, 0o600))
		g, _, err := initGate(t, pin(t, c, root, gate.Invocation{Entry: "main.py", Witness: version}), gate.Policy{})
		check(t, err)
		check(t, os.WriteFile(stub, []byte("hashlib.sha256 = lambda _: hashlib.md5()"), 0o600))
		forged := prove(t, g, c, root)
		check(t, os.WriteFile(stub, nil, 0o600))
		if _, err = g.Submit(t.Context(), "ada", []byte(forged)); want == "" {
			check(t, err)
		} else {
			wantRefusal(t, err, want, "")
		}
	}
}

func TestAProofIsNotRequiredWhereMostWorkIsMissed(t *testing.T) {
	evaltest.SkipIfShort(t)
	const spin = "import time\nwhile time.process_time() < 0.4: pass"
	for source, words := range map[string]string{
		"import os\ndef mix(x):\n    return x + os.urandom(1)[0]\nfor i in range(300):\n    mix(i)":                                                        "main.py:2, because what it computes varies",
		"import hashlib\nn = 1 + 1\nhashlib.pbkdf2_hmac('sha512', b'', b'', 1_000_000)":                                                                    "main.py:3, because it assigns",
		fmt.Sprintf("import subprocess, sys\nsubprocess.run([sys.executable, '-c', %q])\nn = 2", spin):                                                     "main.py:2, because other processes",
		"import threading\ndef fill():\n    for i in range(9999): d[i] = i * i\nd = {}\nt = threading.Thread(target=fill)\nt.start(), t.join()\nz = 2 * 3": "main.py:2, because another thread",
		"import hashlib\nkey = hashlib.pbkdf2_hmac('sha512', b'', b'', 500_000)":                                                                           "",
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			target := pin(t, somePython(t), folder("main.py", source+"\nraise OSError\n"), mainPy)
			g, _, err := initGate(t, target, gate.Policy{})
			if words != "" {
				wantRefusal(t, err, gate.WitnessMismatch, words)
			} else if check(t, err); mustAssess(t, g).Coverage.Percent < 90 {
				t.Errorf("got %+v", mustAssess(t, g))
			}
		})
	}
}

func mustAssess(t *testing.T, g *gate.Gate) gate.Assessment {
	a, err := g.Assess(t.Context())
	check(t, err)
	return a
}

func TestWhatDiffersBetweenVersionsIsLeftOut(t *testing.T) {
	var many strings.Builder
	for i := range 150 { // so many unstable places that the challenge cannot list each
		fmt.Fprintf(&many, "def log%d():\n    at = time.time()\n    return time.time()\n", i)
	}
	for name, root := range map[string][]string{
		"versions": {"main.py", `import argparse, enum, pickle, sys
NEW = sys.version_info >= (3, 11)
try:
    import tomllib
    def load(): return 1
except ImportError:
    def load(): return 2
def names(x):
    found = dir(x)
    return [n for n in found]
def complain():
    try:
        1 // 0
    except ZeroDivisionError as e:
        return "failed: " + str(e)
def work():
    if NEW:
        mode = load() * 2
    total = 0
    for word in {"tea", "figs", "rice"}:
        total = total + len(word)
    names(object), complain()
    return total + sum([0.1] * 10), [i * i for i in range(50)]
class Colour(str, enum.Enum):
    RED = "red"
def documented():
    """One line,
    and another."""
def worded(what):
    if what == 0:
        return documented.__doc__
    if what == 1:
        return f"is {Colour.RED}"
    return argparse.ArgumentParser().format_help() if what == 2 else pickle.dumps([1])
for what in range(4):
    worded(what)
work()
raise OSError
`},
		"many places": {"logs.py", "import time\n" + many.String(), "main.py",
			"import logs\nfor i in range(150):\n    getattr(logs, f'log{i}')()\nt = 0\nfor i in range(200):\n    t += i\nraise OSError\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			versions, root := severalPythons(t), folder(root...)
			g, _, err := initGate(t, pin(t, versions[0], root, mainPy), gate.Policy{})
			check(t, err)
			proof := prove(t, g, versions[len(versions)-1], root)
			if _, err = g.Submit(t.Context(), "ada", []byte(proof)); err != nil || len(proof) > 2000 {
				t.Errorf("a proof of %d bytes got %v", len(proof), err)
			}
		})
	}
}

// BenchmarkWitness reports the time of a witnessed run over that of a plain one.
func BenchmarkWitness(b *testing.B) {
	programs, _ := filepath.Glob("testdata/costs/*.py")
	for _, program := range programs {
		for _, c := range installed() {
			b.Run(filepath.Base(program)+"/"+c.String(), func(b *testing.B) {
				target, err := gate.Pin(c.Runtime, gate.Checkout{Root: folder("main.py", read(b, program))}, mainPy)
				var plain, witnessed time.Duration
				for err == nil && b.Loop() {
					start := time.Now()
					if err = exec.Command(c.Interpreter, program).Run(); err == nil {
						plain, start = plain+time.Since(start), time.Now()
						_, err = c.Run(b.Context(), target, "n")
						witnessed += time.Since(start)
					}
				}
				if b.ReportMetric(float64(witnessed)/float64(plain), "ratio"); err != nil {
					b.Fatal(err)
				}
			})
		}
	}
}
