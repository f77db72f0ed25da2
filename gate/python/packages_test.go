package python_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/testing/evaltest"
)

// environment makes a virtual one. Each package is its name, its version, its one file, and any requirements.
func environment(t *testing.T, base cpython, packages ...string) cpython {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("a virtual environment has other folders here")
	}
	dir := t.TempDir()
	check(t, exec.Command(base.Interpreter, "-m", "venv", "--without-pip", dir).Run())
	for _, described := range packages {
		fields := strings.SplitN(described+" ", " ", 4)
		name, version, file := fields[0], fields[1], fields[2]
		info, metadata := strings.ReplaceAll(name, "-", "_")+"-"+version+".dist-info/", "Name: "+name+"\nVersion: "+version+"\n"
		if required := strings.TrimSpace(fields[3]); required != "" {
			metadata += "Requires-Dist: " + required + "\n"
		}
		site := filepath.Join(dir, "lib", "python"+base.String(), "site-packages")
		check(t, os.CopyFS(site, folder(info+"METADATA", metadata, info+"RECORD", file+",,\n", file, "VERSION = '"+version+"'\n")))
	}
	base.Interpreter = filepath.Join(dir, "bin", "python")
	return base
}

const survey = `import importlib, subprocess, sys
def has(name):
    try:
        return bool(importlib.import_module(name))
    except ImportError:
        return False
names = "wanted needed space.one space.two wcwidth added".split()
child = subprocess.run([sys.executable, "-c", "import wanted; print('wanted'); import wcwidth; print('wcwidth')"], capture_output=True)
raise OSError(" ".join(filter(has, names)) + ", child: " + " ".join(child.stdout.decode().split()))
`

func TestBothSidesSeeOnlyWhatIsDeclared(t *testing.T) {
	t.Parallel()
	required := []string{"Wanted 1.0 wanted/__init__.py needed>=1; python_version >= '3'", "needed 1.0 needed.py", "space-one 1.0 space/one.py", "added 1.0 added.py"}
	versions := ends(t)
	operator := environment(t, versions[0], slices.Concat(required, []string{"wcwidth 0.2 wcwidth.py"})...)
	candidate := environment(t, versions[len(versions)-1], slices.Concat(required, []string{"space-two 1.0 space/two.py"})...)
	root := folder("main.py", survey, "requirements.txt", "wanted~=1.0\n", "pyproject.toml", "[project]\ndependencies = ['Space_One', 'wcwidth; os_name == \"java\"']\n")
	g, _, err := initGate(t, pin(t, operator, root, gate.Invocation{Entry: "main.py", Packages: []string{"added"}}), gate.Policy{})
	check(t, err)
	if signature := mustAssess(t, g).Signature; signature.Message != "wanted needed space.one added, child: wanted" {
		t.Errorf("the run saw %s", signature.Message)
	}
	candidate.Sandbox = runtime.GOOS == "linux" && os.Getenv("CI") == "true"
	_, err = g.Submit(t.Context(), "ada", []byte(prove(t, g, candidate, root)))
	check(t, err)

	challenge, err := g.Challenge(t.Context(), "bo")
	check(t, err)
	lacking := environment(t, versions[0], "Wanted 2.0 wanted/__init__.py", "space-one 1.0 space/one.py")
	_, err = gate.Prove(t.Context(), []byte(challenge), gate.Checkout{Root: root}, lacking.Runtime)
	if err == nil || !strings.Contains(err.Error(), lacking.Interpreter+" -m pip install 'wanted~=1.0' added`") {
		t.Errorf("got %v", err)
	}
}

func TestARefusalNamesTheVersionsAndTheException(t *testing.T) {
	t.Parallel()
	c := somePython(t)
	root := folder("main.py", "import lib\n{'1.0': 1}[lib.VERSION]\nraise OSError\n", "requirements.txt", "lib\n")
	g, _, err := initGate(t, pin(t, environment(t, c, "lib 1.0 lib.py"), root, mainPy), gate.Policy{})
	check(t, err)
	_, err = g.Submit(t.Context(), "ada", []byte(prove(t, g, environment(t, c, "lib 2.0 lib.py"), root)))
	for _, words := range []string{"Your run raised KeyError: '2.0' at main.py:2", "with lib 2.0, and the gate ran CPython", "with lib 1.0"} {
		wantRefusal(t, err, gate.SignatureMismatch, words)
	}
}

func TestWaysOfRequiring(t *testing.T) {
	t.Parallel()
	c := environment(t, somePython(t), "installed 1.5 installed.py")
	for want, files := range map[string][]string{
		"pip install a 'b[x]>=1,<2'`":   {"requirements.txt", "\ufeff# ours\r\n--index-url https://example.org\r\na # why\r\nb[x]>=1,<2 \\\r\n  --hash=sha256:00\r\n"},
		"pip install c`":                {"requirements.txt", "-r more/base.txt\n-e .\n", "more/base.txt", "-r ../requirements.txt\nc\ninstalled==1.*\n"},
		"pip install d`":                {"requirements.txt", "-e .[dev]\n", "pyproject.toml", "[project.optional-dependencies]\ndev = ['d']\ndocs = ['e']\n"},
		"pip install 'f[x,y]'`":         {"pyproject.toml", "[tool.poetry.dependencies]\npython = '^3'\nf = {extras = ['x', 'y']}\ng = {optional = true}\nh = {python = '<3'}\n"},
		"pip install i`":                {"pyproject.toml", "[tool.setuptools.dynamic]\ndependencies = {file = ['in.txt']}\n", "in.txt", "i\n"},
		"install 'j @ git+https://":     {"requirements.txt", "-e git+https://example.org/j#egg=j\n"},
		"has installed 1.5":             {"requirements.txt", "installed>=1.10\n"},
		"requirements.txt:2: cannot":    {"requirements.txt", "installed\nnumpy 1.2\n"},
		"unknown variable pyton":        {"requirements.txt", "a; pyton < '3'\n"},
		"names a place and no package":  {"requirements.txt", "../other\n"},
		"gone.txt: file does not exist": {"requirements.txt", "-r gone.txt\n"},
		"pyproject.toml: line 2":        {"pyproject.toml", "[project]\ndependencies = 'a\n"},
		"[setting: package]":            {"README", ""},
	} {
		target, err := gate.Pin(c.Runtime, gate.Checkout{Root: folder(append(files, "main.py", "import installed\n")...)}, mainPy)
		if err == nil {
			_, _, err = initGate(t, target, gate.Policy{})
		}
		if err == nil || !strings.Contains(evaltest.Explain(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAConsoleScriptWithItsInput(t *testing.T) {
	t.Parallel()
	c := somePython(t)
	root := folder("pyproject.toml", "[project]\nname = 'my-tool'\nversion = '2.1'\n[project.scripts]\ntool = 'tool.cli:main'\n",
		"src/tool/__init__.py", "from importlib.metadata import version\nVERSION = version('my-tool')\n", "sample.txt", "7 8\n",
		"src/tool/cli.py", "import sys, tool\ndef main():\n    raise OSError(f'{tool.VERSION} {input()} {sys.argv}')\ndef status():\n    return 3\n")
	for call, want := range map[string]string{"tool": "OSError(2.1 7 8 ['tool', '-v']) main:3", "tool.cli:status": "SystemExit()"} {
		g, _, err := initGate(t, pin(t, c, root, gate.Invocation{Call: call, Stdin: "sample.txt", Args: []string{"-v"}}), gate.Policy{})
		check(t, err)
		if signature := mustAssess(t, g).Signature; brief(signature) != want {
			t.Errorf("%s ends in %s", call, brief(signature))
		}
		_, err = g.Submit(t.Context(), "ada", []byte(prove(t, g, ends(t)[0], root)))
		check(t, err)
	}
	g := open(t, pin(t, c, root, gate.Invocation{Call: "tool", Stdin: "sample.txt"}), gate.Policy{Require: gate.ByTraceback})
	_, err := g.Submit(t.Context(), "ada", fmt.Append(nil, header, `  File "/v/bin/tool", line 8, in <module>
    sys.exit(main())
  File "/v/lib/python3.12/site-packages/tool/cli.py", line 3, in main
OSError: 2.1 7 8 ['tool']`))
	check(t, err)
	for call, want := range map[string]string{"tool.cli": "neither a call", "os:system": "the module os is neither", "tool:a()": "neither a call"} {
		if _, err := gate.Pin(c.Runtime, gate.Checkout{Root: root}, gate.Invocation{Call: call}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", call, err)
		}
	}
}
