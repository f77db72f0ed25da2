package lispy_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lispy/lispy/internal/testing/evaltest"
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
	for _, heavy := range []string{"sqlite", "readline", "kong", "goldmark", "net/http", "go-oidc", "VictoriaMetrics", "glsp", "modelcontextprotocol"} {
		if strings.Contains(bot, heavy) || !strings.Contains(command, heavy) {
			t.Errorf("%s must be linked by the command alone", heavy)
		}
	}
}

// runInNewModule runs a program in a module of its own, which requires this one as the README says.
func runInNewModule(t *testing.T, program string, args ...string) string {
	dir := t.TempDir()
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "main.go"), []byte(program), 0o600),
		os.WriteFile(filepath.Join(dir, "go.sum"), evaltest.Must(os.ReadFile("go.sum")), 0o600)); err != nil {
		t.Fatal(err)
	}
	const module = "github.com/lispy/lispy"
	goCommand(t, dir, "mod", "init", "example.com/bot")
	goCommand(t, dir, "mod", "edit", "-require="+module+"@v0.0.0", "-replace="+module+"="+evaltest.Must(filepath.Abs(".")))
	return goCommand(t, dir, append([]string{"run", "-mod=mod", "."}, args...)...)
}

func TestTheReadmesProgramInANewModule(t *testing.T) {
	_, program, _ := strings.Cut(strings.ReplaceAll(string(evaltest.Must(os.ReadFile("README.md"))), "\r\n", "\n"), "```go\n")
	program, _, _ = strings.Cut(program, "```")
	if got := runInNewModule(t, program); got != "\"approve\"\n" {
		t.Errorf("got %q", got)
	}
}

func TestANewModuleShowsAPostsFailureAsTheCommandDoes(t *testing.T) {
	const markdown = "My vote:\n\n> ```lisp\n> (define (f) (error \"no\" 1))\n> (try (f) (catch c (car c)))\n> ```\n"
	file := filepath.Join(t.TempDir(), "vote.md")
	if err := os.WriteFile(file, []byte(markdown), 0o600); err != nil {
		t.Fatal(err)
	}
	got := runInNewModule(t, `package main
		import ("context"; "errors"; "fmt"; "os"; "github.com/lispy/lispy"; "github.com/lispy/lispy/post")
		func main() {
			program, _ := lispy.New(post.Option()).Compile("vote.md", os.Args[1])
			result, err := program.Run(context.Background(), nil)
			failure, _ := errors.AsType[*lispy.Condition](err)
			fmt.Println(failure.Backtrace())
			result.WriteJSON(os.Stdout, err)
		}`, markdown)
	shown, _ := exec.CommandContext(t.Context(), "go", "run", "./cmd/lispy", file).CombinedOutput()
	asJSON, _ := exec.CommandContext(t.Context(), "go", "run", "./cmd/lispy", "--json", file).Output()
	if want := strings.TrimSuffix(string(shown), "exit status 1\n") + string(asJSON); got != want || !strings.Contains(got, "in f at vote.md:4:15") {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
