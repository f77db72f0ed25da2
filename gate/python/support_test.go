package python_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/python"
	"github.com/lispy/lispy/internal/testing/evaltest"
)

// A cpython is one version that is installed.
type cpython struct {
	python.Runtime
	minor int
}

func (c cpython) String() string { return fmt.Sprintf("3.%d", c.minor) }

// installed has one interpreter of each version from 3.8 on, oldest first.
var installed = sync.OnceValue(func() []cpython {
	commands := filepath.SplitList(os.Getenv("LISPY_TEST_PYTHONS"))
	if home, err := os.UserHomeDir(); err == nil {
		managed, _ := filepath.Glob(filepath.Join(home, ".pyenv/versions/3.*/bin/python3"))
		commands = append(commands, managed...)
	}
	commands = append(commands, "python3", "python")
	for minor := 8; minor < 20; minor++ {
		commands = append(commands, fmt.Sprintf("python3.%d", minor))
	}
	found := map[int]cpython{}
	for _, command := range commands {
		if minor, err := strconv.Atoi(strings.TrimPrefix(command, "python3.")); err == nil && found[minor].minor != 0 {
			continue
		}
		answer, _ := exec.Command(command, "-c", "import sys; print(sys.version_info[1], sys.executable, end='')").Output()
		number, path, _ := strings.Cut(string(answer), " ")
		if minor, _ := strconv.Atoi(number); minor >= 8 && found[minor].minor == 0 {
			found[minor] = cpython{python.Runtime{Interpreter: path}, minor}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b cpython) int { return a.minor - b.minor })
})

func pythons(t *testing.T) []cpython {
	t.Helper()
	if len(installed()) == 0 {
		const why = "no CPython 3.8 or later is on PATH, in pyenv's folder or in LISPY_TEST_PYTHONS"
		if os.Getenv("CI") == "true" {
			t.Fatal(why)
		}
		t.Skip(why)
	}
	return installed()
}

// severalPythons is for a test that would pass, and show nothing, with one version.
func severalPythons(t *testing.T) []cpython {
	t.Helper()
	if len(pythons(t)) < 2 {
		const why = "this compares two versions of CPython, and only one is on PATH, in pyenv's folder or in LISPY_TEST_PYTHONS"
		if os.Getenv("CI") == "true" {
			t.Fatal(why)
		}
		t.Skip(why)
	}
	return pythons(t)
}

func somePython(t *testing.T) cpython {
	t.Helper()
	all := pythons(t)
	return all[len(all)/2]
}

// folder takes names and contents in turn.
func folder(pairs ...string) fstest.MapFS {
	root := fstest.MapFS{}
	for pair := range slices.Chunk(pairs, 2) {
		root[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return root
}

var (
	bakery = os.DirFS("../../examples/python")
	mainPy = gate.Invocation{Entry: "main.py"}
)

func pin(t *testing.T, c cpython, root fs.FS, invocation gate.Invocation) *gate.Target {
	t.Helper()
	target, err := gate.Pin(c.Runtime, gate.Checkout{Root: root}, invocation)
	check(t, err)
	return target
}

func open(t *testing.T, target *gate.Target, policy gate.Policy) *gate.Gate {
	t.Helper()
	g, err := gate.New(target, policy)
	check(t, err)
	return g
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// crash runs Python as a person would, in a copy of root, and returns its standard error.
func crash(t *testing.T, c cpython, root fs.FS, args ...string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my checkout")
	check(t, os.CopyFS(dir, root))
	var stderr strings.Builder
	cmd := exec.Command(c.Interpreter, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	if err := cmd.Run(); err == nil {
		t.Fatalf("Python %s ran %q clean", c, args)
	}
	return stderr.String()
}

const header = "Traceback (most recent call last):\n"

var brief, wantRefusal, eachLine = evaltest.Brief, evaltest.WantRefusal, evaltest.EachLine
