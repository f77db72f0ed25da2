package lispy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/lispy/lispy/builtins"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/bridge"
	"github.com/lispy/lispy/internal/report"
	"github.com/lispy/lispy/lisp"
)

// A Program is compiled source. It is safe for concurrent use.
type Program struct {
	in       *Interpreter
	compiled *eval.Program
}

// Inputs are Go values that a run finds bound to global names.
type Inputs map[string]any

// Result is what a run did. A run that fails has one too.
type Result struct {
	// Value is the last value, or nil after a failure.
	Value Value
	// Output is what the run printed, unless that was streamed.
	Output string
	// Effects are what the run proposed with rb-post and its kin. A failed run has none.
	Effects []Effect
	Usage   Usage
	// Session holds the globals as the run left them.
	Session *Session
}

// WriteJSON writes the run on one line, as `lispy --json` does. Failure is the error that came with the result.
func (r *Result) WriteJSON(w io.Writer, failure error) error {
	run := report.Run[*Condition]{Value: r.Value, Output: r.Output, Effects: report.Effects(r.Effects), Usage: r.Usage}
	if c, ok := errors.AsType[*Condition](failure); ok {
		run.Failure = c
	} else if failure != nil {
		run.Failure = eval.ConditionOf(failure)
	}
	_, err := run.WriteJSON(w, report.Style{})
	return err
}

// An Effect is something that a program would like the host to do.
type Effect struct {
	Type    string `json:"type"`
	Payload Value  `json:"payload"`
}

// A RunOption configures one run.
type RunOption struct {
	output  io.Writer
	witness *eval.Witness
}

func (o RunOption) apply(s eval.Settings) eval.Settings {
	if o.output != nil {
		s.Output = o.output
	}
	s.Witness = cmp.Or(o.witness, s.Witness)
	return s
}

// StreamTo writes a run's output to w as it is printed. A failed write ends the run.
func StreamTo(w io.Writer) RunOption { return RunOption{output: w} }

// Run evaluates the program in fresh globals, with a fresh budget. The result is
// never nil. The error is a *Condition, also when the last value is one.
func (p *Program) Run(ctx context.Context, inputs Inputs, options ...RunOption) (*Result, error) {
	s := &Session{in: p.in, world: builtins.NewWorld(&p.in.grants)}
	s.env = p.compiled.NewEnv(&s.world)
	return s.Run(ctx, p, inputs, options...)
}

// OnlyDefines returns the procedures that the program defines, if definitions are all it has.
func (p *Program) OnlyDefines() []string { return p.compiled.OnlyDefines() }

// A Session is globals that outlive a run. Each run in it has a fresh budget, so
// the limits do not bound what it gathers over many. It does one thing at a time.
type Session struct {
	in    *Interpreter
	world builtins.World
	env   *eval.Env
	busy  atomic.Bool
}

// NewSession returns globals that hold only the library and the host functions.
func (in *Interpreter) NewSession() *Session {
	s := &Session{in: in, world: builtins.NewWorld(&in.grants)}
	s.env = eval.NewEnv(in.library, &s.world)
	return s
}

// Run is [Program.Run] in the session's globals, and with its interpreter's limits and grants.
func (s *Session) Run(ctx context.Context, p *Program, inputs Inputs, options ...RunOption) (*Result, error) {
	return s.do(ctx, options, func(m *eval.Machine) lisp.Value {
		bridge.Define(m, inputs)
		return p.compiled.Run(m)
	})
}

// Call calls the procedure that a global holds, such as a proposal's agent-run.
func (s *Session) Call(ctx context.Context, name string, args ...any) (*Result, error) {
	return s.do(ctx, nil, func(m *eval.Machine) lisp.Value { return m.Apply(m.Global(name), bridge.Arguments(m, args)...) })
}

// Get returns the value of a global.
func (s *Session) Get(name string) (v Value, bound bool) {
	data, bound := s.env.Lookup(name)
	return s.value(data), bound
}

func (s *Session) value(data lisp.Value) Value { return Value(bridge.NewValue(data, &s.in.limits)) }

// Set gives a global a value.
func (s *Session) Set(name string, v any) error {
	_, err := s.do(context.Background(), nil, func(m *eval.Machine) lisp.Value {
		m.Define(name, bridge.Encode(m, name, v))
		return lisp.Nil()
	})
	return err
}

// Names returns every name that means something in the session: the library's in
// the order of the manual, then the others.
func (s *Session) Names() []string {
	names := slices.Collect(s.env.Names())
	slices.Sort(names[len(s.in.library.Names()):])
	return names
}

// Doc describes a name: one of the library's, or a procedure with a docstring.
func (s *Session) Doc(name string) (doc Doc, known bool) { return s.env.Doc(name) }

var errBusy = errors.New("lispy: the session is running already; a host function calls back with lispy.Call")

// outcome holds what one run allocates for its caller, in one piece.
type outcome struct {
	Result
	printed strings.Builder
}

func (s *Session) do(ctx context.Context, options []RunOption, work func(*eval.Machine) lisp.Value) (*Result, error) {
	o := &outcome{Result: Result{Session: s}}
	if s.in.err != nil {
		return &o.Result, s.in.err
	}
	if s.busy.Swap(true) {
		return &o.Result, errBusy
	}
	defer s.busy.Store(false)

	settings := eval.Settings{Limits: s.in.limits, Output: &o.printed}
	for _, option := range options {
		settings = option.apply(settings)
	}
	var last lisp.Value
	var failure *Condition
	o.Usage, failure = eval.Run(ctx, s.env, settings, func(m *eval.Machine) { last = work(m) })
	o.Output = o.printed.String()
	effects := s.world.EndRun()
	if failure == nil {
		failure = eval.AsCondition(last)
	}
	if failure != nil {
		return &o.Result, failure
	}
	o.Value = s.value(last)
	for _, effect := range effects {
		kind, _ := effect.Get(lisp.Unmetered{}, lisp.String("type"))
		payload, _ := effect.Get(lisp.Unmetered{}, lisp.String("payload"))
		o.Effects = append(o.Effects, Effect{Type: kind.Text(), Payload: s.value(payload)})
	}
	return &o.Result, nil
}

// runIsolated does work for the host, with a budget of its own and no grants.
func runIsolated(ctx context.Context, library *eval.Library, limits Limits, work func(*eval.Machine) error) (err error) {
	settings := eval.Settings{Limits: limits.Resolved(), Output: io.Discard}
	if _, failure := eval.Run(ctx, eval.NewEnv(library, nil), settings, func(m *eval.Machine) { err = work(m) }); failure != nil {
		return failure
	}
	return err
}
