package python_test

import (
	"bytes"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/paste/pytrace"
	"github.com/lispy/lispy/internal/testing/evaltest"
)

var everyPython = flag.Bool("every-python", false, "run each program on every version, and not only on the oldest and the newest")

// toCompare returns the oldest and the newest of some versions, or with -every-python all.
func toCompare(versions []cpython) []cpython {
	if *everyPython || len(versions) <= 2 {
		return versions
	}
	return []cpython{versions[0], versions[len(versions)-1]}
}

var programs = []struct {
	name      string
	since     int
	signature string
}{
	{"recursion", 8, "RecursionError() descend:7 <module>:10"},
	{"mutual_recursion", 8, "RecursionError() pong:6 ping:2 <module>:9"},
	{"caught_recursion", 8, "ValueError(too deep) <module>:9"},
	{"group", 11, "ExceptionGroup(outer (1 sub-exception)) <module>:16 from ExceptionGroup(several (2 sub-exceptions)) gather:10 <module>:14"},
	{"notes", 8, "ValueError(bad row) <module>:5"},
	{"multiline", 8, "ValueError(first line\n  é: 3) check:2 build:15 <module>:24"},
	{"generators", 8, "ZeroDivisionError() numbers:3 relay:7 <genexpr>:15 <module>:15"},
	{"coroutines", 8, "LookupError(no page 2) fetch:7 main:11 <module>:14"},
	{"decorators", 8, "TypeError(cannot decorate handler) reject:6 <module>:12"},
	{"lambdas", 8, "KeyError() <lambda>:2 <module>:2"},
	{"class_body", 8, "ValueError() default:5 Inner:11 Settings:10 <module>:9"},
	{"nested_class", 8, "Parser.Stuck() parse:7 <module>:10"},
	{"with_exit", 8, "RuntimeError(commit failed) transaction:7 save:11 <module>:16"},
	{"reraise", 8, "KeyError('bad settings: …') attempt:12 <module>:16 <module>:18 from json.decoder.JSONDecodeError() load:5 attempt:10"},
	{"masks", 8, "OSError('<object object at …>' cannot open '…') open_store:6 <module>:9"},
	{"unordered", 8, "AssertionError(items are left) <module>:29"},
	{"suggestion", 8, "NameError() total:2 <module>:5"},
	{"unraised_cause", 8, "RuntimeError(stopped) <module>:1"},
	{"eval_syntax", 8, "SyntaxError() calculate:2 <module>:5"},
	{"worker", 8, "ValueError() <module>:10"},
	{"quoted_traceback", 8, "RuntimeError(the job failed:) <module>:7"},
	{"new_syntax", 12, "ZeroDivisionError() first:3 Lazy:10 <module>:11"},
}

// Each version must give the same signature and witness, and its real output
// must earn a key at a gate that runs another.
func TestVersionsAgree(t *testing.T) {
	evaltest.SkipIfShort(t)
	for _, program := range programs {
		t.Run(program.name, func(t *testing.T) {
			t.Parallel()
			versions := slices.DeleteFunc(slices.Clone(severalPythons(t)), func(c cpython) bool { return c.minor < program.since })
			if len(versions) < 2 {
				t.Skipf("needs two versions from CPython 3.%d on", program.since)
			}
			versions = toCompare(versions)
			root := folder("main.py", read(t, "testdata/programs/"+program.name+".py"))
			var witness []byte
			for i, c := range versions {
				target, judge := pin(t, c, root, mainPy), versions[(i+1)%len(versions)]
				run, err := c.Run(t.Context(), target, "nonce")
				check(t, err)
				if got := brief(run.Failure); got != program.signature {
					t.Errorf("%s: the signature is %q, want %q", c, got, program.signature)
				}
				if i > 0 && !bytes.Equal(run.Witness, witness) {
					t.Errorf("the witness of %s is not that of %s", c, versions[i-1])
				}
				witness = run.Witness
				if i == 0 {
					check(t, judge.Check(t.Context(), target, run.Failure))
				}
				printed := crash(t, c, root, "main.py")
				claimed, err := pytrace.Parse(printed)
				check(t, err)
				if err := judge.Check(t.Context(), target, claimed); err != nil {
					t.Errorf("%s judging %s: %v\n%s", judge, c, err, printed)
				}
				if err := judge.Match(t.Context(), target, run.Failure, claimed); err != nil {
					t.Errorf("%s judging %s: %v\n%s", judge, c, err, printed)
				}
				flat, err := pytrace.Parse(eachLine(printed, strings.TrimSpace))
				if err != nil || flat.Type != claimed.Type || !slices.Equal(flat.Frames, claimed.Frames) {
					t.Errorf("%s without indentation gives %.300s, %v\n%s", c, brief(flat), err, printed)
				}
			}
		})
	}
}

func TestProofVerifiesOnAnotherVersion(t *testing.T) {
	evaltest.SkipIfShort(t)
	all := severalPythons(t)
	for i, prover := range all {
		judge := all[(i+len(all)/2)%len(all)]
		t.Run(fmt.Sprintf("%s at %s", prover, judge), func(t *testing.T) {
			t.Parallel()
			g := open(t, pin(t, judge, bakery, mainPy), gate.Policy{})
			_, err := g.Submit(t.Context(), "ada", []byte(prove(t, g, prover, bakery)))
			check(t, err)
		})
	}
}

func TestSyntaxErrors(t *testing.T) {
	root := folder("main.py", "import broken\n", "broken.py", "size = 1\nname = 'é' $ 2\n")
	for _, c := range toCompare(pythons(t)) {
		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			for entry, frames := range map[string]string{"main.py": ") <module>:2 <module>:1", "broken.py": ") <module>:2"} {
				target := pin(t, c, root, gate.Invocation{Entry: entry})
				claimed, err := pytrace.Parse(crash(t, c, root, entry))
				check(t, err)
				if want := "SyntaxError(invalid syntax" + frames; brief(claimed) != want {
					t.Errorf("parsed %s, want %s", brief(claimed), want)
				}
				check(t, c.Check(t.Context(), target, claimed))
				_, err = c.Run(t.Context(), target, "")
				wantRefusal(t, err, gate.OutcomeNotAccepted, "a syntax error earns no key: broken.py:2")
			}
		})
	}
}
