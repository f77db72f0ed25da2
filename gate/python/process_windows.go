package python

import (
	"errors"
	"os/exec"

	"golang.org/x/sys/windows"
)

// startGroup starts a command in a job object, which its children inherit.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	// Where the system forbids jobs, the process itself can still be ended.
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	return func() {
		_, _, _ = windows.TerminateJobObject(job, 1), cmd.Process.Kill(), windows.CloseHandle(job)
	}, nil
}
