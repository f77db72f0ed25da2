package cmdtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lispy/lispy/internal/testing/evaltest"
)

// Go runs the go command in a folder, and returns its output. It must succeed.
func Go(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = dir
	return Output(t, command, "")
}

// MakeModule makes a folder a module that requires this one, as the README says. Its go commands need -mod=mod.
func MakeModule(t *testing.T, dir string) {
	const module = "github.com/lispy/lispy"
	evaltest.Must(0, os.WriteFile(filepath.Join(dir, "go.sum"), []byte(evaltest.Read(evaltest.Path("go.sum"))), 0o600))
	Go(t, dir, "mod", "init", "example.com/bot")
	Go(t, dir, "mod", "edit", "-require="+module+"@v0.0.0", "-replace="+module+"="+evaltest.Path("."))
}

// GoBlocks returns the Go code on a page.
func GoBlocks(page string) (blocks []string) {
	text := strings.ReplaceAll(evaltest.Read(page), "\r\n", "\n")
	for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, block[1])
	}
	return blocks
}
