package lispy

import (
	"context"
	"errors"
	"io"

	"github.com/lispy/lispy/builtins"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/internal/show"
)

// A Program is compiled source. It is safe for concurrent use.
type Program struct {
	compiledPart
	in *Interpreter
}

type compiledPart = host.Private[*eval.Program]

func (p *Program) compiled() *eval.Program { return *host.PrivateOf(p) }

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
	// Warnings are about calls in the core profile that succeeded, and cannot mean what their author meant.
	// Each place has one, and a run at most 100.
	Warnings []Finding
	Usage    Usage
	// Session holds the globals as the run left them.
	Session *Session
}

// WriteJSON writes the run on one line, as `lispy --json` does. Failure is the error that came with the result.
func (r *Result) WriteJSON(w io.Writer, failure error) error {
	run := show.Run[*Condition, Finding]{
		Value: r.Value.Data(), Output: r.Output, Usage: r.Usage, Warnings: r.Warnings, Encode: host.Value(r.Value).Encode,
	}
	for _, effect := range r.Effects {
		run.Effects = append(run.Effects, show.Effect{Type: effect.Type, Payload: effect.Payload.Data()})
	}
	if run.Failure, _ = errors.AsType[*Condition](failure); run.Failure == nil && failure != nil {
		run.Failure = eval.ConditionOf(failure)
	}
	_, err := run.WriteJSON(w, show.Style{})
	return err
}

// An Effect is something that a program would like the host to do.
type Effect struct {
	Type    string `json:"type"`
	Payload Value  `json:"payload"`
}

// Run evaluates the program in fresh globals, with a fresh budget. The result is
// never nil. The error is a *Condition, also when the last value is one.
func (p *Program) Run(ctx context.Context, inputs Inputs, options ...RunOption) (*Result, error) {
	fresh := new(struct { // in one allocation
		session Session
		env     eval.Env
	})
	s := &fresh.session
	s.in, s.world, s.env = p.in, builtins.NewWorld(p.in.grants()), &fresh.env
	p.compiled().InitEnv(s.env, &s.world)
	return s.Run(ctx, p, inputs, options...)
}
