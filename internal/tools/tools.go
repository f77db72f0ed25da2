// Package tools has what the command and the test runner may see of a program, and a host may not.
package tools

import (
	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/private"
	"github.com/lispy/lispy/internal/tools/probe"
)

// Probed has a run report to probes.
func Probed(probes *probe.Set) (option lispy.RunOption) {
	private.Of(&option).Probes = probes
	return option
}

// OnlyDefines returns the procedures that a program defines, if definitions are all it has.
func OnlyDefines(p *lispy.Program) []string { return (*private.Of(p)).OnlyDefines() }
