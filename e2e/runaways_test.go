//go:build unix

package e2e

import (
	"bytes"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	. "github.com/lispy/lispy/internal/testing/cmdtest"
)

func TestRunawaysUnderTheDefaultLimits(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("this takes half a minute, and weighs processes as Linux does")
	}
	const prelude = `(define (dag) (fold-left (lambda (x _) (list x x)) 1 (range 60)))
		(define (nest) (fold-left (lambda (x _) (list x)) 1 (range 100000))) `
	for line := range strings.Lines(string(must(os.ReadFile("../testdata/runaways.txt")))) {
		limit, source, _ := strings.Cut(strings.TrimSpace(line), " ")
		if limit == "#" {
			continue
		}
		t.Run(limit, func(t *testing.T) {
			t.Parallel()
			for _, c := range []struct {
				flags     []string
				megabytes int64
				says      string
			}{{nil, 512, "--max-" + limit}, {[]string{"--max-memory", "32MiB", "--max-steps", "5e6"}, 32, "--max-"}} {
				run := PlainLispyIn(t, ".", append(c.flags, "-e", prelude+source)...)
				var complaints bytes.Buffer
				run.Stderr = &complaints
				_ = run.Run() // its status is looked at below
				held := run.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
				if first, _, _ := strings.Cut(complaints.String(), "\n"); run.ProcessState.ExitCode() != 1 || !strings.Contains(first, c.says) || held > 3*c.megabytes+50 {
					t.Errorf("%s %v\nheld %d MB, and said %s", source, c.flags, held, first)
				}
			}
		})
	}
}
