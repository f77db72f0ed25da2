package lispy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lispy/lispy/internal/testing/cmdtest"
	"github.com/lispy/lispy/internal/testing/evaltest"
)

// moduleOf returns a module that has one program.
func moduleOf(t *testing.T, program string) (dir string) {
	dir = t.TempDir()
	evaltest.Must(0, os.WriteFile(filepath.Join(dir, "main.go"), []byte(program), 0o600))
	cmdtest.MakeModule(t, dir)
	return dir
}

func TestTheReadmesBotIsSmall(t *testing.T) {
	evaltest.SkipIfShort(t)
	t.Parallel()
	dir := moduleOf(t, cmdtest.GoBlocks("README.md")[0])
	cmdtest.Go(t, dir, "build", "-mod=mod", "-ldflags=-s -w", "-o", "bot.exe")
	bot := filepath.Join(dir, "bot.exe")
	if got, size := cmdtest.Output(t, exec.Command(bot), ""), evaltest.Must(os.Stat(bot)).Size(); got != `"approve"` || size > 7.5e6 {
		t.Errorf("it has %d bytes, and printed %s", size, got)
	}
}

// A whole program in the manual ends with a comment "Output:", as an example does.
func TestTheManualsProgramsPrintWhatTheySay(t *testing.T) {
	evaltest.SkipIfShort(t)
	for _, page := range evaltest.Must(filepath.Glob("docs/*.md")) {
		for _, program := range cmdtest.GoBlocks(page) {
			if !strings.HasPrefix(program, "package main") {
				continue
			}
			t.Run(page, func(t *testing.T) {
				t.Parallel()
				_, want, _ := strings.Cut(strings.ReplaceAll(program, "\n// ", "\n"), "\nOutput:")
				if got := cmdtest.Go(t, moduleOf(t, program), "run", "-mod=mod", "."); got != strings.TrimSpace(want) {
					t.Errorf("got\n%s\nwant%s", got, want)
				}
			})
		}
	}
}
