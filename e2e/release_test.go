//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/lispy/lispy/internal/testing/cmdtest"
	"github.com/lispy/lispy/internal/testing/evaltest"
)

// released is the latest release. What its manual shows must work today, once the changelog's steps are taken.
const released = "a1d273d"

func checkOutRelease(t *testing.T) (dir string) {
	if err := exec.Command("git", "cat-file", "-e", released).Run(); err != nil && os.Getenv("CI") == "" {
		t.Skipf("this clone lacks the commit %s", released)
	}
	dir = t.TempDir()
	Output(t, ShellIn(t, "..", fmt.Sprintf("git archive %s README.md docs examples example_test.go | tar -x -C %q", released, dir)), "")
	return dir
}

// upgraded takes the steps in the changelog's table of names that have moved. There, x stands for an argument.
func upgraded(code string) string {
	row := regexp.MustCompile("(?m)^\\| `(lispy\\.[^`]+)` \\| `([^`]+)` \\| `([^`]+)` \\|$")
	for _, step := range row.FindAllStringSubmatch(evaltest.Read("../CHANGELOG.md"), -1) {
		old := regexp.MustCompile(strings.Replace(regexp.QuoteMeta(step[1]), `\(x\)`, `\(([^()]*)\)`, 1))
		if path := `"github.com/lispy/lispy/` + step[3] + `"`; old.MatchString(code) && !strings.Contains(code, path) {
			code = strings.Replace(code, "import (\n", "import (\n"+path+"\n", 1)
		}
		code = old.ReplaceAllString(code, strings.Replace(step[2], ": x", ": ${1}", 1))
	}
	// The step for a host that compares the text of a limit's error.
	return strings.Replace(code, "memory limit of 1MiB exceeded\n", "memory limit of 1MiB exceeded; raise it with Limits.Memory\n", 1)
}

// asProgram gives a fragment of the manual the names that it takes for granted, and uses those that it declares.
func asProgram(block string) string {
	if strings.HasPrefix(block, "package ") {
		return block
	}
	for _, declared := range regexp.MustCompile(`(?m)^([\w, ]+) :=`).FindAllStringSubmatch(block, -1) {
		block += "_ = []any{" + declared[1] + "}\n"
	}
	return `package main
import (
	"context"
	"net/http"
	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/client"
	"github.com/lispy/lispy/gate/server"
)
var _ = []any{lispy.New, client.Client{}, server.New}
func main() {}
func _(ctx context.Context, g *gate.Gate, mux *http.ServeMux) {
` + block + "}\n"
}

func TestTheLastReleasesCommandsStillWork(t *testing.T) {
	t.Parallel()
	RunManual(t, checkOutRelease(t))
}

func TestTheLastReleasesGoCodeStillWorks(t *testing.T) {
	t.Parallel()
	dir := checkOutRelease(t)
	save := func(name, code string) {
		must(0, errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(upgraded(code)), 0o600)))
	}
	for _, name := range append(must(filepath.Glob(dir+"/examples/*/*.go")), dir+"/example_test.go") {
		// A test's own helper is no part of what was promised.
		save(name, strings.Replace(evaltest.Read(name), "github.com/lispy/lispy/internal/evaltest", "example.com/bot/evaltest", 1))
	}
	save(dir+"/evaltest/must.go", "package evaltest\nfunc Must[T any](v T, err error) T { if err != nil { panic(err) }; return v }")
	var blocks []string
	for _, page := range append(must(filepath.Glob(dir+"/docs/*.md")), dir+"/README.md") {
		blocks = append(blocks, GoBlocks(page)...)
	}
	for i, block := range blocks {
		save(fmt.Sprint(dir, "/blocks/", i, "/main.go"), asProgram(block))
	}
	MakeModule(t, dir)
	if tested := Go(t, dir, "test", "-mod=mod", "-v", "./..."); !strings.Contains(tested, "--- PASS: Example_proof") {
		t.Errorf("the examples did not run:\n%s", tested)
	}
	if got := Go(t, dir, "run", fmt.Sprint("./blocks/", len(blocks)-1)); got != `"approve"` {
		t.Errorf("the README's bot printed %s", got)
	}
}
