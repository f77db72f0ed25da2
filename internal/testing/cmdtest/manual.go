package cmdtest

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/lispy/lispy/internal/testing/evaltest"
)

// RunManual runs the console blocks of a checkout's pages, each page in a folder that has its examples.
//
// In a console block, a line that starts with "$ " is a command, and the lines
// after it are what it prints. There, "..." stands for anything. A command
// must exit with 0, or with the N of a comment "# exits with N". A block that follows "`NAME`:" is saved as that file.
func RunManual(t *testing.T, checkout string) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	for _, page := range append(evaltest.Must(filepath.Glob(checkout+"/docs/*.md")), checkout+"/README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			if filepath.Base(page) == "python.md" && !HasPython() {
				t.Skip("there is no python3")
			}
			t.Parallel()
			dir := t.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(checkout+"/examples")); err != nil {
				t.Fatal(err)
			}
			text := strings.ReplaceAll(string(evaltest.Must(os.ReadFile(page))), "\r\n", "\n")
			for _, file := range regexp.MustCompile("(?s)`([\\w.-]+)`:\n\n```\\w*\n(.*?\n)```").FindAllStringSubmatch(text, -1) {
				evaltest.Must(0, os.WriteFile(filepath.Join(dir, file[1]), []byte(file[2]), 0o600))
			}
			for _, block := range regexp.MustCompile("(?s)```console(\n.*?)\n```").FindAllStringSubmatch(text, -1) {
				for _, exchange := range strings.Split(block[1], "\n$ ")[1:] {
					line, want, _ := strings.Cut(exchange, "\n")
					if into, moves := strings.CutPrefix(line, "cd "); moves {
						dir = filepath.Join(dir, into)
						continue
					}
					command := exec.CommandContext(t.Context(), "bash", "-o", "pipefail", "-c", line)
					command.Dir = dir
					got, _ := command.CombinedOutput()
					pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, ".*") + "\n?$"
					_, wantStatus, _ := strings.Cut(line, "# exits with ")
					if status := command.ProcessState.ExitCode(); !regexp.MustCompile(pattern).Match(got) || strconv.Itoa(status) != cmp.Or(wantStatus, "0") {
						t.Errorf("$ %s\n%s\nexits with %d, want\n%s", line, got, status, want)
					}
				}
			}
		})
	}
}
