//go:build unix

package python

import (
	"os/exec"
	"syscall"
)

// startGroup starts a command as the leader of a new process group, with no terminal to read.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }, cmd.Start()
}
