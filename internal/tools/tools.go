// Package tools has what the command and the test runner may see of a program, and a host may not.
package tools

import (
	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/internal/tools/probe"
)

// Probed has a run report to probes.
func Probed(probes *probe.Set) (option lispy.RunOption) {
	host.PrivateOf(&option).Probes = probes
	return option
}

// OnlyDefines returns the procedures that a program defines, if definitions are all it has.
func OnlyDefines(p *lispy.Program) []string { return (*host.PrivateOf(p)).OnlyDefines() }
