package lispy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lispy/lispy/builtins"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/lisp"
)

// A Session is globals that outlive a run. Each run in it has a fresh budget, and
// Limits.SessionMemory bounds what it gathers over many. It does one thing at a time.
type Session struct {
	in         *Interpreter
	world      builtins.World
	env        *eval.Env
	busy       atomic.Bool
	inspecting sync.Mutex // lets those who only look take turns
}

// NewSession returns globals that hold only the library and the host functions.
func (in *Interpreter) NewSession() *Session {
	s := &Session{in: in, world: builtins.NewWorld(in.grants())}
	s.env = eval.NewEnv(in.library, &s.world)
	return s
}

// Run is [Program.Run] in the session's globals, and with its interpreter's limits and grants.
func (s *Session) Run(ctx context.Context, p *Program, inputs Inputs, options ...RunOption) (*Result, error) {
	return s.do(ctx, options, func(m *eval.Machine) lisp.Value {
		host.Define(m, inputs)
		return p.compiled().Run(m)
	})
}

// Call calls the procedure that a global holds, such as a proposal's agent-run.
func (s *Session) Call(ctx context.Context, name string, args ...any) (*Result, error) {
	return s.CallWith(ctx, name, args)
}

// CallWith is [Session.Call] with options.
func (s *Session) CallWith(ctx context.Context, name string, args []any, options ...RunOption) (*Result, error) {
	return s.do(ctx, options, func(m *eval.Machine) lisp.Value {
		procedure := m.Global(name)
		return m.Invoke(procedure, host.Arguments(m, args)...)
	})
}

// Get returns the value of a global.
func (s *Session) Get(name string) (v Value, bound bool) {
	data, bound := s.env.Lookup(name)
	return Value(host.NewValue(data, &s.in.limits)), bound
}

// Set gives a global a value.
func (s *Session) Set(name string, v any) error {
	_, err := s.do(context.Background(), nil, func(m *eval.Machine) lisp.Value {
		host.Define(m, Inputs{name: v})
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

// OwnNames returns the globals that programs have defined, and those that the host has set, in sorted order.
func (s *Session) OwnNames() []string { return s.env.OwnNames() }

// Memory returns the bytes that the session keeps alive, which is what Limits.SessionMemory
// bounds. It takes time in proportion to them.
func (s *Session) Memory() (bytes int, err error) {
	err = s.inspect(func() error {
		bytes = s.env.Held(NoLimit)
		return nil
	})
	return bytes, err
}

// inspect does work on a session that is not running.
func (s *Session) inspect(work func() error) error {
	s.inspecting.Lock()
	defer s.inspecting.Unlock()
	if s.busy.Swap(true) {
		return errBusy
	}
	defer s.busy.Store(false)
	return cmp.Or(s.in.err, work())
}

// Doc describes a name: one of the library's or the host's, or a procedure with a docstring.
func (s *Session) Doc(name string) (doc Doc, known bool) { return s.env.Doc(name) }

var errBusy = errors.New("lispy: the session is running already; a host function calls back with lispy.Call")

// outcome holds what one run allocates for its caller, in one piece.
type outcome struct {
	Result
	printed *strings.Builder
}

func (o *outcome) Write(text []byte) (int, error) {
	if o.printed == nil {
		o.printed = new(strings.Builder)
	}
	return o.printed.Write(text)
}

var noOptions RunOption

func (s *Session) do(ctx context.Context, options []RunOption, work func(*eval.Machine) lisp.Value) (*Result, error) {
	o := new(outcome)
	if o.Session = s; s.in.err != nil {
		return &o.Result, s.in.err
	}
	if s.busy.Swap(true) {
		return &o.Result, errBusy
	}
	defer s.busy.Store(false)

	option := &noOptions
	if len(options) > 0 {
		option = new(merged(options))
	}
	limits := option.limitsOver(s.in)
	if s.env.NeedsCompacting(limits.SessionMemory) {
		if err := s.compact(ctx); err != nil {
			return &o.Result, err
		}
	}
	settings := eval.Settings{
		Limits: *limits, Output: option.output, Witness: host.PrivateOf(option).Witness, Hook: option.hookWithin(limits),
		Atomic: option.atomic, Locals: option.locals, Probes: host.PrivateOf(option).Probes,
	}
	if settings.Output == nil {
		settings.Output = o
	}
	var last lisp.Value
	var failure *Condition
	o.Usage, failure = eval.Run(ctx, s.env, settings, func(m *eval.Machine) {
		defer func() { o.Warnings = findingsOf(m.Warnings()) }()
		if option.seed != nil {
			m.LogHost()
			s.world.Seed(uint64(*option.seed))
		}
		if last = work(m); eval.AsCondition(last) != nil {
			panic(eval.AsCondition(last)) // which fails the run, and was reported when it was raised
		}
	})
	if o.printed != nil {
		o.Output = o.printed.String()
	}
	effects := s.world.EndRun()
	if failure != nil {
		return &o.Result, failure
	}
	o.Value = Value(host.NewValue(last, limits))
	for _, effect := range effects {
		kind, _ := effect.Get(lisp.Unmetered{}, lisp.String("type"))
		payload, _ := effect.Get(lisp.Unmetered{}, lisp.String("payload"))
		o.Effects = append(o.Effects, Effect{Type: kind.Text(), Payload: Value(host.NewValue(payload, limits))})
	}
	return &o.Result, nil
}
