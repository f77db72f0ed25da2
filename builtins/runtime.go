package builtins

import (
	"slices"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/release"
	"github.com/lispy/lispy/lisp"
)

const coreProfile = "lispy-core@1"

func runtime() eval.Topic {
	return eval.Topic{Name: "runtime", Builtins: []eval.Builtin{
		{
			Usage: "capabilities", Core: 1,
			Doc:     "What this program may reach, as strings.",
			Example: `(car (capabilities)) => "lispy-core@1"`,
			Run:     capabilities,
		},
		{
			Usage: "runtime-info", Core: 1,
			Doc:     "A dict of the version, profile, capabilities and limits.",
			Example: `(get (runtime-info) "profile") => "lispy-core@1"`,
			Run:     runtimeInfo,
		},
		{
			Usage: "builtin-manifest", Core: 1,
			Doc:     "Every name that has a meaning, as sorted strings.",
			Example: `(string-contains? (builtin-manifest) "car") => #t`,
			Run:     manifest,
		},
		{
			Usage: "execution-usage", Core: 1,
			Doc:     "A dict of what the run has spent so far.",
			Example: `(keys (execution-usage)) => ("steps" "call_depth" "peak_call_depth" "bytes")`,
			Run:     executionUsage,
		},
		{
			Usage:   "command-line-arguments",
			Doc:     "The strings after -- in lispy run or gate init.",
			Example: "(command-line-arguments) => ()",
			Run:     func(m machine, _ []value) value { return stringList(m, worldOf(m).grants.Args) },
		},
		{Usage: "%help name:text", Run: help},
	}}
}

func capabilities(m machine, _ []value) value {
	w, names := worldOf(m), []string{coreProfile, "console"}
	for _, c := range []struct {
		name    string
		granted bool
	}{
		{"rappterbook.read", w.grants.State != nil}, {"rappterbook.plan", true}, {"source.read", w.grants.Sources != nil},
		{"filesystem.read", w.grants.Trusted != ""}, {"filesystem.write", w.grants.Trusted != ""},
		{"process.python", w.grants.Python != nil}, {"gate", w.grants.Mint != nil && w.judge == nil},
	} {
		if c.granted && !m.Env().Core() {
			names = append(names, c.name)
		}
	}
	return stringList(m, names)
}

func runtimeInfo(m machine, _ []value) value {
	l, profiles := m.Limits(), []string{coreProfile}
	if !m.Env().Core() {
		profiles = append(profiles, "rappterbook.read", "rappterbook.plan")
	}
	limit := func(n int) value {
		if n == eval.NoLimit {
			return lisp.Nil()
		}
		return integer(n)
	}
	return record(m, "name", lisp.String("lispy"), "version", lisp.String(release.Version),
		"profile", lisp.String(coreProfile), "profiles", stringList(m, profiles),
		"trusted", lisp.Bool(worldOf(m).grants.Trusted != ""), "stdlib_loaded", lisp.Bool(true), "capabilities", capabilities(m, nil),
		"limits", record(m, "max_steps", limit(l.Steps), "max_memory", limit(l.Memory), "max_call_depth", limit(l.CallDepth),
			"max_reader_depth", limit(l.ReaderDepth), "max_source_bytes", limit(l.SourceBytes), "max_output_bytes", limit(l.OutputBytes),
			"max_host_calls", limit(l.HostCalls)))
}

func manifest(m machine, _ []value) value {
	var names []string
	m.Spend(m.Env().Size()/4, 0)
	for name := range m.Env().Names() {
		m.Spend(8, 4*valueBytes)
		names = append(names, name)
	}
	slices.Sort(names)
	return stringList(m, names)
}

func executionUsage(m machine, _ []value) value {
	u := m.Usage()
	return record(m, "steps", integer(u.Steps), "call_depth", integer(m.Depth()), "peak_call_depth", integer(u.PeakCallDepth), "bytes", integer(u.Bytes))
}

func help(m machine, args []value) value {
	name := textOf(args[0])
	m.Spend(256+len(name)/bytesPerStep, 0)
	doc, known := m.Env().Doc(name)
	if !known {
		m.Global(name) // fails, with the nearest name
	}
	page := doc.String()
	m.Spend(len(page), 4*len(page))
	m.Print([]byte(page), true)
	return lisp.Nil()
}
