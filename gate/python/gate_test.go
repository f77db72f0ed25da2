package python_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/paste/pytrace"
)

func prove(t *testing.T, g *gate.Gate, prover cpython, root fs.FS) string {
	t.Helper()
	challenge, err := g.Challenge(t.Context(), "ada")
	check(t, err)
	proof, err := gate.Prove(t.Context(), []byte(challenge), gate.Checkout{Root: root}, prover.Runtime)
	check(t, err)
	return proof.String()
}

func TestSharedSamples(t *testing.T) {
	const shared = "../../../shared/python/"
	samples, _ := filepath.Glob(shared + "*/*.txt")
	if len(samples) == 0 {
		t.Skip("../shared/python is not beside this checkout")
	}
	t.Parallel()
	g := open(t, pin(t, somePython(t), os.DirFS(shared+"target"), mainPy), gate.Policy{Require: gate.ByTraceback})
	for _, sample := range samples {
		_, err := g.Submit(t.Context(), "ada", []byte(read(t, sample)))
		_, refused := errors.AsType[*gate.Refusal](err)
		if genuine := filepath.Base(filepath.Dir(sample)) == "genuine"; genuine && err != nil || !genuine && !refused {
			t.Errorf("%s: got %v", sample, err)
		}
		t.Logf("%s: %v", filepath.Base(sample), err)
	}
}

func TestForgeries(t *testing.T) {
	t.Parallel()
	g := open(t, pin(t, somePython(t), os.DirFS("testdata/orders"), mainPy), gate.Policy{Require: gate.ByTraceback})
	genuine := read(t, "../../internal/paste/pytrace/testdata/orders-3.8.txt")
	_, err := g.Submit(t.Context(), "ada", []byte(genuine))
	check(t, err)
	for _, forgery := range []struct {
		name, old, new string
		code           gate.Code
		words          string
	}{
		{"unknown file", `shop/prices.py", line 12`, `shop/costs.py", line 12`, gate.Inconsistent, "the target has no file shop/costs.py"},
		{"path that climbs out", `shop/prices.py", line 12`, `../../etc/passwd", line 12`, gate.SignatureMismatch, "does not have frame 1"},
		{"line past the end", `line 12, in price`, `line 120, in price`, gate.Inconsistent, "shop/prices.py has 12 lines"},
		{"line zero", `line 12, in price`, `line 0, in price`, gate.Inconsistent, "has 12 lines"},
		{"empty line", `line 12, in price\n.*`, `line 2, in price`, gate.Inconsistent, "holds no statement"},
		{"wrong function", `line 12, in price`, `line 12, in total`, gate.Inconsistent, "that line is in price, not in total"},
		{"source differs", `    report\(\)`, `    report(1)`, gate.Inconsistent, `does not read "report(1)"`},
		{"frame left out", `.*in report\n.*\n`, ``, gate.Inconsistent, "calls report, not total"},
		{"callee never named", `.*in total\n.*\n.*in <listcomp>\n.*\n`, ``, gate.Inconsistent, "does not call price"},
		{"caller that calls nothing", `line 10, in report\n.*`, `line 9, in report`, gate.Inconsistent, "calls nothing"},
		{"outermost frame left out", `.*in <module>\n.*\n`, ``, gate.SignatureMismatch, "has more frames"},
		{"another program", `(?s).*`, "Traceback (most recent call last):\n  File \"<stdin>\", line 1, in <module>\nKeyError: 1", gate.Inconsistent, "no frame"},
		{"other class", `shop.prices.Unpriced`, `ValueError`, gate.SignatureMismatch, "does not fail with ValueError"},
		{"other module", `shop.prices.Unpriced`, `till.Unpriced`, gate.SignatureMismatch, "does not fail with till.Unpriced"},
		{"other message", `no price for figs`, `no price for tea`, gate.SignatureMismatch, "message is not"},
		{"longer message", `\nask the manager`, `${0}s`, gate.SignatureMismatch, "message is not"},
		{"shorter message", `\nask the manager`, ``, gate.SignatureMismatch, "message is not"},
		{"other cause", `KeyError: 'figs'`, `IndexError: 1`, gate.SignatureMismatch, "in the earlier IndexError"},
		{"impossible cause", `line 10, in price`, `line 10, in cost`, gate.Inconsistent, "in the earlier KeyError, frame 1"},
		{"extra cause", `(?s)^.*following exception:\n\n`, `$0$0`, gate.SignatureMismatch, "in the earlier KeyError"},
		{"only the cause", `(?s)\nThe above.*`, ``, gate.SignatureMismatch, "does not fail with KeyError"},
	} {
		t.Run(forgery.name, func(t *testing.T) {
			_, err := g.Submit(t.Context(), "eve", []byte(regexp.MustCompile(forgery.old).ReplaceAllString(genuine, forgery.new)))
			wantRefusal(t, err, forgery.code, forgery.words)
		})
	}
	for name, paste := range map[string]string{
		"without its cause": genuine[strings.LastIndex(genuine, "Traceback"):],
		"with prose":        genuine + "Is that what you wanted?\n",
		"from Windows":      strings.NewReplacer("/srv/orders/shop/", `D:\My Code\orders\shop\`, "\n", "\r\n").Replace(genuine),
		"in cp1252":         strings.ReplaceAll(genuine, "/srv/", "C:\\Users\\Jos\xe9\\"),
		"curly quotes":      regexp.MustCompile(`"(.*?)"`).ReplaceAllString(genuine, "“$1”"),
	} {
		if _, err := g.Submit(t.Context(), "ada", []byte(paste)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCleanRunInSubfolderWithArguments(t *testing.T) {
	t.Parallel()
	root := folder("app/main.py", "import sys, random\nprint(random.greeting(sys.argv[1:]), open('data/name.txt').read())\n",
		"app/random.py", "def greeting(words):\n    return ' '.join(words)\n", "data/name.txt", "world")
	c := somePython(t)
	target := pin(t, c, root, gate.Invocation{Entry: "app/main.py", Args: []string{"good", "-day"}})
	var output strings.Builder
	result, err := c.Evaluate(t.Context(), target, &output)
	check(t, err)
	if result.Exception != nil || result.Signature != nil || strings.TrimSpace(output.String()) != "good -day world" {
		t.Errorf("got %+v and %q", result, output.String())
	}
	g := open(t, target, gate.Policy{Accept: gate.Success})
	proof := prove(t, g, pythons(t)[0], root)
	_, err = g.Submit(t.Context(), "ada", []byte(regexp.MustCompile(`witness "`).ReplaceAllString(proof, `witness "00`)))
	wantRefusal(t, err, gate.WitnessMismatch, "the proof says CPython "+pythons(t)[0].String())
	wantRefusal(t, err, gate.WitnessMismatch, "the gate ran CPython "+c.String())
	_, err = g.Submit(t.Context(), "ada", []byte(proof))
	check(t, err)
}

func TestWitnessFollowsTheRun(t *testing.T) {
	t.Parallel()
	c := somePython(t)
	// A file outside the target lets runs of one target, under one nonce, differ in one way each.
	switches := filepath.Join(t.TempDir(), "switches")
	target := pin(t, c, folder("main.py", `import sys
calls, argument, word = open(sys.argv[1]).read().split()
def step(*n): pass
for _ in range(int(calls)): step(argument)
while word:
    total, word = ord(word), ""
`), gate.Invocation{Entry: "main.py", Args: []string{switches}})
	seen := map[string]string{}
	for _, way := range []string{"1 a x/n", "2 a x/n", "1 b x/n", "1 a y/n", "1 a x/m"} {
		words, nonce, _ := strings.Cut(way, "/")
		check(t, os.WriteFile(switches, []byte(words), 0o600))
		run, err := c.Run(t.Context(), target, nonce)
		check(t, err)
		if other, same := seen[string(run.Witness)]; same {
			t.Errorf("%q has the witness of %q", way, other)
		}
		seen[string(run.Witness)] = way
	}
}

func TestCheckRunsNothingAndNeedsNoEntry(t *testing.T) {
	t.Parallel()
	c, mark := somePython(t), filepath.Join(t.TempDir(), "ran")
	source := "open(r'" + mark + "', 'w')\n"
	target := pin(t, c, folder("tool.py", source, "ast.py", source, "json.py", source), gate.Invocation{Entry: "."})
	claimed, err := pytrace.Parse("Traceback (most recent call last):\n  File \"/opt/x/tool.py\", line 1, in <module>\nOSError: full\n")
	check(t, err)
	check(t, c.Check(t.Context(), target, claimed))
	if _, err := os.Stat(mark); err == nil {
		t.Error("Check ran a file of the target")
	}
}

// Each of these real calls goes to a function that the calling line does not name.
func TestCheckAllowsIndirectCalls(t *testing.T) {
	t.Parallel()
	c := somePython(t)
	const fail = "def fail(*_):\n    raise OSError\ndef other():\n    pass\n"
	for _, source := range []string{
		"other = fail\nother()",
		"list(map(fail, 'x'))",
		"globals()['fa' + 'il']()",
		"from main import fail as other\nother()",
		"import sys\nsys.modules[__name__].other = fail\nother()",
		"class A:\n    __add__ = fail\nA() + 1",
		"class A:\n    def write(self, text):\n        fail()\nprint(file=A())",
		"try:\n    fail()\nexcept OSError as e:\n    kept = e\nraise kept",
	} {
		root := folder("main.py", fail+source+"\n")
		claimed, err := pytrace.Parse(crash(t, c, root, "main.py"))
		check(t, err)
		if err := c.Check(t.Context(), pin(t, c, root, mainPy), claimed); err != nil {
			t.Errorf("%q: %v", source, err)
		}
	}
}

func TestIPythonsTracebackEarnsAKey(t *testing.T) {
	t.Parallel()
	g := open(t, pin(t, somePython(t), os.DirFS("testdata/orders"), mainPy), gate.Policy{Require: gate.ByTraceback})
	_, err := g.Submit(t.Context(), "ada", []byte(read(t, "../../internal/paste/pytrace/testdata/orders-ipython.txt")))
	check(t, err)
}
