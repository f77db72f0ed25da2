package lispy

import (
	"context"
	"errors"
	"fmt"

	"github.com/lispy/lispy/builtins"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/lisp"
)

// A Func is a host function, with what an author needs to use it.
type Func struct {
	Name string `json:"name"`
	// Params names the parameters that a program gives, each as "name" or as
	// "name:type|type". A type that is left out follows from the Go parameter's.
	// The types are any, any-key, bool, condition, dict, handle, int, key, list, nil, number,
	// pair, proc, string, symbol, and text for a string or a symbol.
	Params []string `json:"params"`
	Doc    string   `json:"doc"`
	// Example is a call, " => ", and how its value prints.
	Example string `json:"example"`
	// Fn is the Go function, as for [WithFunc].
	Fn any `json:"-"`
	// MaxCalls, if set, bounds its calls in one run. Limits.HostCalls bounds those of all functions together.
	MaxCalls int `json:"max_calls,omitempty"`
}

// WithFunc offers a Go function to programs. It may take a context.Context
// first, and return a value, an error, or both; see [Value.Decode] for how values
// convert. The error may be of the host's own pointer or interface type. An error or a
// panic becomes a condition. Programs may call it from several goroutines at
// once. Limits.HostCalls bounds how often a run calls it, and no limit bounds its own work unless it calls [Charge].
//
// A parameter of func type, which must return an error last, calls the program
// back. It works until the host function returns, one call at a time.
func WithFunc(name string, fn any) Option { return WithFuncs(Func{Name: name, Fn: fn}) }

// WithFuncs is [WithFunc] with docs and named parameters, which help, errors and [Interpreter.Check] use.
func WithFuncs(funcs ...Func) Option {
	return func(in *Interpreter) { in.host.funcs = append(in.host.funcs, funcs...) }
}

// An Input is a name that the host binds for each run.
type Input struct {
	Name string `json:"name"`
	// Type is for authors to read, and is spelt as in [Func].
	Type string `json:"type"`
	Doc  string `json:"doc"`
}

// WithInputs declares inputs, for help, [Interpreter.Check] and the [Manifest].
func WithInputs(inputs ...Input) Option {
	return func(in *Interpreter) { in.host.inputs = append(in.host.inputs, inputs...) }
}

// A Library is a source of definitions that the host offers to every program.
type Library struct {
	Name   string `json:"name"`
	Source string `json:"source"`
}

// WithLibrary adds procedures, macros and constants that are written in LisPy. They
// may use the host's functions and earlier libraries. As with the standard library,
// they are compiled once, have no frames in a traceback, and keep their meaning
// whatever a program defines. A docstring is a procedure's doc.
func WithLibrary(name, source string) Option {
	return func(in *Interpreter) { in.host.libraries = append(in.host.libraries, Library{name, source}) }
}

// WithStrictKeys refuses a host function's argument that has a key for which its struct has no field,
// even if every field is set.
func WithStrictKeys() Option { return func(in *Interpreter) { in.host.isStrict = true } }

// hostAPI is what a host adds to the language.
type hostAPI struct {
	funcs     []Func
	declared  []Func // by a manifest, with nothing to call
	inputs    []Input
	libraries []Library
	isStrict  bool
}

// install makes the interpreter's library, and fills in the types of the functions' parameters.
func (in *Interpreter) install() (err error) {
	names := map[string]lisp.Value{}
	base := host.DefaultLibrary
	if in.isRappterbook && !in.core {
		base = host.RappterbookLibrary
	}
	in.library = base().With(in.core, names)
	for _, f := range in.host.declared {
		var bad error
		if names[f.Name], bad = host.Placeholder(host.Declaration(f)); bad != nil {
			err = errors.Join(err, fmt.Errorf("lispy: the manifest's function %q: %w", f.Name, bad))
		}
	}
	for i, f := range in.host.funcs {
		var bad error
		if names[f.Name], in.host.funcs[i].Params, bad = host.Declare(host.Declaration(f), in.host.isStrict); bad != nil {
			err = errors.Join(err, fmt.Errorf("lispy: WithFunc(%q): %w", f.Name, bad))
		}
	}
	for _, input := range in.host.inputs {
		if bad := eval.CheckType(input.Type); bad != nil {
			err = errors.Join(err, fmt.Errorf("lispy: the input %q: %w", input.Name, bad))
		}
		in.library.DescribeInput(input.Name, input.Type, input.Doc)
	}
	for _, library := range in.host.libraries {
		if err == nil {
			err = in.installLibrary(library)
		}
	}
	return err
}

// installLibrary works within the default limits, since a run's are for untrusted code.
func (in *Interpreter) installLibrary(library Library) error {
	loader := in.loader(lisp.Unmetered{})
	loader.Limits, loader.Core = eval.Limits{}.Resolved(), false
	file, err := loader.Decode("library "+library.Name, []byte(library.Source))
	if err == nil {
		file.Library = true
		err = loader.Parse(file)
	}
	if err == nil {
		err = in.library.Extend(file, loader.Limits)
	}
	if err != nil {
		return fmt.Errorf("lispy: %w", err)
	}
	return nil
}

// Opaque returns a value that a program gets as a handle: it can keep it and pass
// it back, where it is v again, and cannot look into it.
func Opaque(v any) any { return host.Opaque{Target: v} }

// Call calls a program's procedure from a host function, on that run's budget.
// The context must be the one that the host function was given.
func Call(ctx context.Context, procedure Value, args ...any) (result Value, err error) {
	v, err := host.Call(ctx, procedure.Data(), args)
	return Value(v), err
}

// Charge pays for a host function's own work from the run's budget. Call it
// before the work, with the context that the host function was given, and return its error.
// The bytes count as kept until the host function returns.
func Charge(ctx context.Context, steps, bytes int) error { return host.Charge(ctx, steps, bytes) }

// Propose adds an effect to those of the run, from a host function. Like the
// others, it is dropped if the run fails. The context is as for [Call].
func Propose(ctx context.Context, kind string, payload any) error {
	return host.Reenter(ctx, func(m *eval.Machine) {
		before := m.Usage().Bytes
		data := host.Encode(m, "payload", payload)
		builtins.Propose(m, kind, data, m.Usage().Bytes-before)
	})
}

// Caller returns the calls in progress, from a host function: first the frame that
// called it. The context is as for [Call].
func Caller(ctx context.Context) (frames []Frame, err error) {
	err = host.Reenter(ctx, func(m *eval.Machine) { frames = m.Traceback() })
	return frames, err
}
