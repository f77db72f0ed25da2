package main

import (
	"context"
	"os/exec"
	"slices"
)

// An engine is an interpreter that is measured.
type engine struct {
	name      string
	extension string
	// goPeer says that lispy's ratios are taken against it.
	goPeer bool
	// command is the program that must be installed, if the engine is no Go package.
	command string
	// run compiles and runs a program in fresh state, and returns what it printed or emitted. It is nil for a language of rules.
	run func(ctx context.Context, file, source string) (string, error)
	// compileRule is nil for an engine that Go cannot embed.
	compileRule func() (rule, error)
}

const lispyName, lispyExtension, cLuaName = "lispy", ".lisp", "c-lua"

var engines = []engine{
	{name: lispyName, extension: lispyExtension, run: runLispy, compileRule: compileLispyRule},
	{name: "gopher-lua", extension: ".lua", goPeer: true, run: runGopherLua, compileRule: compileGopherLuaRule},
	{name: "goja", extension: ".js", goPeer: true, run: runGoja, compileRule: compileGojaRule},
	{name: "starlark", extension: ".star", goPeer: true, run: runStarlark, compileRule: compileStarlarkRule},
	{name: "tengo", extension: ".tengo", goPeer: true, run: runTengo, compileRule: compileTengoRule},
	{name: "expr", goPeer: true, compileRule: compileExprRule},
	{name: cLuaName, extension: ".lua", command: cLuaCommand, run: runCLua},
}

func (e engine) String() string { return e.name }

func (e engine) isMissing() bool {
	if e.command == "" {
		return false
	}
	_, err := exec.LookPath(e.command)
	return err != nil
}

func installedEngines() []engine {
	return slices.DeleteFunc(slices.Clone(engines), func(e engine) bool { return e.run == nil || e.isMissing() })
}

func embeddedEngines() []engine {
	return slices.DeleteFunc(slices.Clone(engines), func(e engine) bool { return e.compileRule == nil })
}

// lead returns the fastest Go peer's time over lispy's, given the costs by engine name.
func lead(costs map[string]cost) (times float64, known bool) {
	own, ran := costs[lispyName]
	var leads []float64
	for _, e := range engines {
		if peer, peerRan := costs[e.name]; ran && peerRan && e.goPeer {
			leads = append(leads, peer.seconds/own.seconds)
		}
	}
	if len(leads) == 0 {
		return 0, false
	}
	return slices.Min(leads), true
}
