package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

const (
	startupRuns       = 300
	startupExpression = "(when 1 2)"
	emptyProgram      = "package main\n\nfunc main() {}\n"
)

func measureStartup(ctx context.Context, w io.Writer, _ options) (err error) {
	scratch, err := os.MkdirTemp("", "lispy-startup")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	emptySource := filepath.Join(scratch, "empty.go")
	if err := os.WriteFile(emptySource, []byte(emptyProgram), 0o600); err != nil {
		return err
	}
	// Windows needs the extension, and other systems do not mind it.
	lispyPath, emptyPath := filepath.Join(scratch, "lispy.exe"), filepath.Join(scratch, "empty.exe")
	if err := errors.Join(build(ctx, "./cmd/lispy", lispyPath), build(ctx, emptySource, emptyPath)); err != nil {
		return err
	}

	var lispyTimes, emptyTimes []float64
	for range startupRuns {
		lispyTime, lispyErr := wallSeconds(exec.CommandContext(ctx, lispyPath, "-e", startupExpression))
		emptyTime, emptyErr := wallSeconds(exec.CommandContext(ctx, emptyPath))
		if err := errors.Join(lispyErr, emptyErr); err != nil {
			return err
		}
		lispyTimes, emptyTimes = append(lispyTimes, lispyTime), append(emptyTimes, emptyTime)
	}
	lispyTime, emptyTime := median(lispyTimes), median(emptyTimes)
	printHeader(w, "command", "median µs", "/ empty")
	printRow(w, "empty Go program", whole(emptyTime*1e6), absent)
	printRow(w, "`lispy -e '"+startupExpression+"'`", whole(lispyTime*1e6), ratio(lispyTime/emptyTime))
	return nil
}

// build works in the parent module, whose go.sum covers the command's dependencies.
func build(ctx context.Context, target, output string) error {
	if _, err := outputOf(exec.CommandContext(ctx, "go", "build", "-C", "..", "-o", output, target)); err != nil {
		return fmt.Errorf("building %s in the parent folder: %w", target, err)
	}
	return nil
}

func wallSeconds(command *exec.Cmd) (float64, error) {
	start := time.Now()
	if err := command.Run(); err != nil {
		return 0, fmt.Errorf("%s: %w", command, err)
	}
	return time.Since(start).Seconds(), nil
}

func median(figures []float64) float64 {
	return slices.Sorted(slices.Values(figures))[len(figures)/2]
}
