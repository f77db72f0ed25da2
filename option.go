package lispy

import (
	"cmp"
	"io"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/lisp"
)

// A RunOption configures one run or call.
type RunOption struct {
	watchersPart
	output io.Writer
	limits *eval.Limits
	seed   *int64
	hook   *func(Event)
	atomic bool
	locals bool
}

type watchersPart = host.Private[host.Watchers]

// StreamTo writes a run's output to w as it is printed. A failed write ends the run.
func StreamTo(w io.Writer) RunOption { return RunOption{output: w} }

// Within sets limits for one run. A field that is zero keeps the interpreter's.
func Within(limits Limits) RunOption { return RunOption{limits: (*eval.Limits)(&limits)} }

// Seeded restarts random from a seed as the run begins.
func Seeded(seed int64) RunOption { return RunOption{seed: &seed} }

// AllOrNothing undoes a run that fails: the session's globals, the variables of its
// closures and random are as they were. What it printed, and what host functions did, stays done.
func AllOrNothing() RunOption { return RunOption{atomic: true} }

// Observed tells hook of each call, return and condition, on the goroutine that makes
// it and before the run goes on. It leaves out the libraries' own procedures, and
// arithmetic, car, get and the few others that may be inlined. It changes no result and no count.
func Observed(hook func(Event)) RunOption { return RunOption{hook: &hook} }

// KeepLocals has each condition of the run keep its frames' variables, for [Condition.Locals], its backtrace
// and its JSON. The run is slower, and what they keep alive counts toward its memory. The list form of a traceback stays as it is.
func KeepLocals() RunOption { return RunOption{locals: true} }

// An EventKind says what a hook is being told of.
type EventKind = eval.EventKind

// The kinds of event.
const (
	// EventCall is followed by one EventReturn, unless a condition or call/cc unwinds the call.
	EventCall = eval.EventCall
	// EventTailCall replaces the call in progress, or starts a round of a named let. It has no return of its own.
	EventTailCall = eval.EventTailCall
	EventReturn   = eval.EventReturn
	// EventCondition is a condition as it is raised, whether or not it will be caught; or a limit.
	EventCondition = eval.EventCondition
)

// An Event is something that a run did.
type Event struct {
	Kind EventKind
	// Function is what is called, or returns.
	Function string
	// IsBuiltin says that it is written in Go, and so does not count in Depth.
	IsBuiltin bool
	// At is where the program made the call. It is zero if the host did.
	At Frame
	// Depth counts the procedures in progress.
	Depth     int
	Args      []Value
	Result    Value
	Condition *Condition
}

// merged returns the options as one, in which the later win.
func merged(options []RunOption) (all RunOption) {
	for _, o := range options {
		if o.output != nil {
			all.output = o.output
		}
		own, watchers := host.PrivateOf(&o.watchersPart), host.PrivateOf(&all)
		watchers.Witness, watchers.Probes = cmp.Or(own.Witness, watchers.Witness), cmp.Or(own.Probes, watchers.Probes)
		all.seed, all.hook, all.atomic = cmp.Or(o.seed, all.seed), cmp.Or(o.hook, all.hook), o.atomic || all.atomic
		all.locals, all.limits = o.locals || all.locals, cmp.Or(o.limits, all.limits)
	}
	return all
}

func (o *RunOption) limitsOver(in *Interpreter) *eval.Limits {
	l, base := o.limits, &in.limits
	if l == nil {
		return base
	}
	over := eval.Limits{
		Steps: cmp.Or(l.Steps, base.Steps), Memory: cmp.Or(l.Memory, base.Memory), CallDepth: cmp.Or(l.CallDepth, base.CallDepth),
		ReaderDepth: cmp.Or(l.ReaderDepth, base.ReaderDepth), SourceBytes: cmp.Or(l.SourceBytes, base.SourceBytes),
		OutputBytes: cmp.Or(l.OutputBytes, base.OutputBytes), HostCalls: cmp.Or(l.HostCalls, base.HostCalls),
		SessionMemory: cmp.Or(l.SessionMemory, base.SessionMemory),
	}.Resolved()
	// A run that may use more memory may keep it. One that may use less must not fail for what the session holds already.
	if l.SessionMemory == 0 && !in.setsSessionMemory {
		over.SessionMemory = max(over.SessionMemory, over.Memory)
	}
	return &over
}

func (o *RunOption) hookWithin(limits *eval.Limits) eval.Hook {
	if o.hook == nil || *o.hook == nil {
		return nil
	}
	return observer{*o.hook, limits}
}

// An observer gives a host's hook the evaluator's events.
type observer struct {
	hook   func(Event)
	limits *eval.Limits
}

func (o observer) Observe(e eval.Event) {
	valueOf := func(data lisp.Value) Value { return Value(host.NewValue(data, o.limits)) }
	event := Event{Kind: e.Kind, Function: e.Function, IsBuiltin: e.IsBuiltin, At: e.At, Depth: e.Depth, Result: valueOf(e.Result), Condition: e.Condition}
	for _, arg := range e.Args {
		event.Args = append(event.Args, valueOf(arg))
	}
	o.hook(event)
}
