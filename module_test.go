package lispy_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = dir
	out, err := command.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Fatalf("go %v: %s", args, failed.Stderr)
	} else if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestABotLinksNoneOfTheCommandsLibraries(t *testing.T) {
	bot, command := goCommand(t, ".", "list", "-deps", "."), goCommand(t, ".", "list", "-deps", "./cmd/lispy")
	for _, heavy := range []string{"sqlite", "readline", "kong", "goldmark"} {
		if strings.Contains(bot, heavy) || !strings.Contains(command, heavy) {
			t.Errorf("%s must be linked by the command alone", heavy)
		}
	}
}

// The module is the README's, with the README's program.
func TestAModuleOutsideTheCheckout(t *testing.T) {
	_, program, _ := strings.Cut(strings.ReplaceAll(string(must(os.ReadFile("README.md"))), "\r\n", "\n"), "```go\n")
	program, _, _ = strings.Cut(program, "```")
	dir := t.TempDir()
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "main.go"), []byte(program), 0o600),
		os.WriteFile(filepath.Join(dir, "go.sum"), must(os.ReadFile("go.sum")), 0o600)); err != nil {
		t.Fatal(err)
	}
	const module = "github.com/lispy/lispy"
	goCommand(t, dir, "mod", "init", "example.com/bot")
	goCommand(t, dir, "mod", "edit", "-require="+module+"@v0.0.0", "-replace="+module+"="+must(filepath.Abs(".")))
	if got := goCommand(t, dir, "run", "-mod=mod", "."); got != "\"approve\"\n" {
		t.Errorf("got %q", got)
	}
}
