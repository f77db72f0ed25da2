package service_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lispy/lispy/cmd/lispy/internal/service"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

// wantLinear counts allocations, which unlike time do not depend on the machine.
func wantLinear(t *testing.T, work func(n int)) {
	allocations := func(n int) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		work(n)
		runtime.ReadMemStats(&after)
		return after.Mallocs - before.Mallocs
	}
	if small, large := allocations(50), allocations(200); large > 6*small {
		t.Errorf("%d allocations, and %d for four times as much", small, large)
	}
}

func TestCheckingAFolderTakesLinearWork(t *testing.T) {
	wantLinear(t, func(n int) {
		dir, main := t.TempDir(), `(load "broken.lisp") `
		write := func(name, code string) { Must(0, os.WriteFile(filepath.Join(dir, name), []byte(code), 0o600)) }
		for i := range n {
			main += fmt.Sprintf(`(load "f%d.lisp") `, i)
			write(fmt.Sprintf("f%d.lisp", i), fmt.Sprintf("(define (f%d x) (f%d x))", i, (i+1)%n))
		}
		write("main.lisp", main+"\n(f1)")
		write("f7.lisp", "(define (f7 x) (f8 x x))")
		write("broken.lisp", "(car")
		var found []string
		for _, f := range Must(new(service.Service).Check(t.Context(), service.CheckRequest{Files: []string{dir}})).Findings {
			found = append(found, fmt.Sprintf("%s:%d:%d", filepath.Base(f.File), f.Line, f.Column))
		}
		if got := strings.Join(found, " "); got != "broken.lisp:1:1 f7.lisp:1:16 main.lisp:2:1" {
			t.Errorf("found %s", got)
		}
	})
}

func TestRunningTestsTakesLinearWorkAndKeepsThemApart(t *testing.T) {
	wantLinear(t, func(n int) {
		source := "(define total 0) (define next! (let ((n 0)) (lambda () (set! n (+ n 1)) n))) (define draws (begin (set-random-seed! 1) (random 1000))) (set-random-seed! 1)"
		for i := range n {
			source += fmt.Sprintf(`(define (f%d) (set! total (+ total 1)) total)
				(deftest t%[1]d (assert-equal (list 1 1 draws) (list (f%[1]d) (next!) (random 1000))) (eval '(define next! car)))`, i)
		}
		req := service.TestRequest{RunRequest: service.RunRequest{Source: &source, Name: "a_test.lisp"}}
		if tested := Must(new(service.Service).Test(t.Context(), req)); tested.Passed != n {
			t.Errorf("%d of %d passed: %v", tested.Passed, n, tested.Results[:2])
		}
	})
}
