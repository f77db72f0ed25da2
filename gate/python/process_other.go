//go:build !unix && !windows

package python

import "os/exec"

// startGroup can end only the process itself on a system without process groups.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	return func() { _ = cmd.Process.Kill() }, cmd.Start()
}
