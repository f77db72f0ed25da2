package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/python"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/internal/show"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/internal/tools/probe"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/post"
)

// Terms say how a program is read, for running and for checking.
type Terms struct {
	Bounds
	// Profile is "core", "rappterbook", or anything else for the default one.
	Profile string
	// Inputs are NAME=JSON or NAME=@FILE, and InputFiles each hold an object of many.
	Inputs, InputFiles []string
	// Values are inputs too, and win over those.
	Values map[string]json.RawMessage
	// Host is the file of a host's manifest.
	Host string
	// Root is the folder that read-source and load may read; by default the program's.
	Root string
	// GrantsNoFiles grants no folder unless Root names one.
	GrantsNoFiles bool
}

// stateDirFor returns the given folder, or else where the forum's own interpreter looks.
func stateDirFor(profile, given string) string {
	if given != "" || profile != host.RappterbookProfile {
		return given
	}
	if named := os.Getenv("STATE_DIR"); named != "" || checkFolder("", "state") != nil {
		return named
	}
	return "state"
}

func (s *Service) options(t Terms, root string) ([]lispy.Option, error) {
	options, err := s.hostOptions(t.Host)
	switch t.Profile {
	case "core":
		options = append(options, lispy.WithCoreProfile())
	case host.RappterbookProfile:
		options = append(options, lispy.WithRappterbookProfile())
	}
	if !t.GrantsNoFiles || t.Root != "" {
		options = append(options, lispy.WithSources(lispy.Dir(root)))
	}
	return append(options, lispy.WithLimits(t.Limits), post.Option()), err
}

// A RunRequest names a program, and what it is granted.
type RunRequest struct {
	Terms
	// Source is the program's text. Without it File is read, or standard input if that is empty.
	Source *string
	// Name is what frames call the Source. With .md, it is a post.
	Name string
	File string
	Args []string
	Seed int64
	// Outputs names the globals to read back.
	Outputs []string
	// Locals shows the variables of a failure's frames.
	Locals bool
	// ProfileOut is the file for a profile of the steps.
	ProfileOut string

	StateDir string
	Trusted  bool
	// Target is the file of the throwaway gate's target.
	Target string
	// Output, if set, gets what the program prints, as it prints it.
	Output io.Writer
	// Interruptible, if set, gives the context once the program has been read, so that Ctrl-C still ends a wait for input.
	Interruptible func() (context.Context, context.CancelFunc)
}

// A RunResponse is what a run did.
type RunResponse struct {
	*lispy.Result
	Failure *lispy.Condition
	// Defined has the program's procedures, if it only defines them and calls nothing.
	Defined []string
	// Outputs has the variables that were asked for, each of which has a JSON form. A failed run has none.
	Outputs []show.Output
}

// WriteJSON writes the run. If the value is too large to encode, that becomes the failure.
func (r *RunResponse) WriteJSON(w io.Writer, style show.Style) (err error) {
	run := show.Run[*lispy.Condition, lispy.Finding]{
		Value: r.Value.Data(), Output: r.Output, Usage: r.Usage, Warnings: r.Warnings, Encode: host.Value(r.Value).Encode,
		Failure: r.Failure, Outputs: r.Outputs,
	}
	for _, effect := range r.Effects {
		run.Effects = append(run.Effects, show.Effect{Type: effect.Type, Payload: effect.Payload.Data()})
	}
	r.Failure, err = run.WriteJSON(w, style)
	return err
}

// A Workspace is an interpreter with a request's grants. The caller must close it.
type Workspace struct {
	*lispy.Interpreter
	Bounds
	Inputs lispy.Inputs

	service *Service
	options []lispy.Option
	root    string
	gate    *gate.Gate
}

// Open prepares for running programs as a request says, and runs none.
func (s *Service) Open(req RunRequest) (w *Workspace, err error) {
	w = &Workspace{Bounds: req.Bounds, service: s}
	if w.root, err = rootFor(req.Root, req.File); err != nil {
		return nil, err
	}
	if w.Inputs, err = s.inputs(req.Terms); err != nil {
		return nil, err
	}
	options, err := s.options(req.Terms, w.root)
	if err != nil {
		return nil, err
	}
	options = append(options, lispy.WithSeed(req.Seed), lispy.WithArguments(req.Args...))
	if req.StateDir = stateDirFor(req.Profile, req.StateDir); req.StateDir != "" {
		if err := checkFolder("state-dir", req.StateDir); err != nil {
			return nil, err
		}
		options = append(options, lispy.WithState(lispy.Dir(req.StateDir)))
	}
	if req.Trusted {
		options = append(options, lispy.WithTrusted(w.root))
	}
	if s.AllowPython {
		options = append(options, python.Option(s.python()))
	}
	if w.gate, err = s.gateFor(req, w.root); err != nil {
		return nil, err
	}
	w.options = append(options, lispy.WithGate(w.gate))
	w.Interpreter = lispy.New(w.options...)
	return w, nil
}

func (s *Service) gateFor(req RunRequest, root string) (*gate.Gate, error) {
	switch {
	case s.GateDir != "" && req.Target != "":
		return nil, badSetting("target", "it is for the throwaway gate, and the gate at %s has its own; leave one out", s.GateDir)
	case s.GateDir != "":
		return s.OpenGate()
	case req.Target == "":
		return gate.New(nil, gate.Policy{})
	}
	pin := PinRequest{Target: req.Target, Args: req.Args, StateDir: req.StateDir, Bounds: req.Bounds}
	if files.KindOf(req.Target) != files.Python {
		pin.Profile = req.Profile
	}
	if _, inside := below(root, req.Target); inside {
		pin.Root = root
	}
	target, err := s.pin(pin)
	if err != nil {
		return nil, err
	}
	return gate.New(target, gate.Policy{})
}

// Close releases the workspace's gate.
func (w *Workspace) Close() error { return w.gate.Close() }

// Read returns the name that frames give a file, and its text.
func (w *Workspace) Read(file string) (name, code string, err error) {
	return w.service.readProgram(w.root, file, w.Limits)
}

func (s *Service) readProgram(root, file string, limits lispy.Limits) (name, code string, err error) {
	name = "<stdin>"
	if file != "-" {
		name, _ = below(root, file)
	}
	saved, err := s.ReadFile(file, limits.Resolved().SourceBytes)
	if err == nil && files.KindOf(name) == files.Python {
		err = fmt.Errorf(`%s: %w (eval (read-source %[1]q))`, name, ErrIsPython)
	}
	return name, string(saved), err
}

// ErrIsPython is wrapped by the error for a Python file that is given as a LisPy program.
var ErrIsPython = errors.New("it is Python; from its folder, and with Python granted, evaluate")

// Run runs one program. Its failure is part of the response, and no error.
func (s *Service) Run(ctx context.Context, req RunRequest) (*RunResponse, error) {
	w, err := s.Open(req)
	if err != nil {
		return nil, err
	}
	response, err := w.run(ctx, req, nil)
	return response, errors.Join(err, w.Close())
}

// run takes fresh globals if it has no session.
func (w *Workspace) run(ctx context.Context, req RunRequest, session *lispy.Session) (*RunResponse, error) {
	response := &RunResponse{Result: new(lispy.Result)}
	program, err := w.compile(req)
	if err == nil {
		if req.Interruptible != nil {
			var stop context.CancelFunc
			ctx, stop = req.Interruptible()
			defer stop()
		}
		ctx, cancel := w.WithTimeout(ctx)
		defer cancel()
		response.Result, err = runAsAsked(req, func(options ...lispy.RunOption) (*lispy.Result, error) {
			if session != nil {
				return session.Run(ctx, program, w.Inputs, options...)
			}
			return program.Run(ctx, w.Inputs, options...)
		})
	}
	if len(req.Outputs) > 0 {
		if response.Outputs = []show.Output{}; err == nil {
			err = response.readOutputs(req.Outputs)
		}
	}
	if failure, failed := errors.AsType[*lispy.Condition](err); failed {
		response.Failure = failure
	} else if err != nil {
		return nil, err
	} else if response.Usage.PeakCallDepth == 0 && response.Output == "" && len(response.Effects)+len(req.Outputs) == 0 {
		response.Defined = (*host.PrivateOf(program)).OnlyDefines()
	}
	return response, nil
}

// runAsAsked gives run the options of a request. It writes the profile, also of a run that fails.
func runAsAsked(req RunRequest, run func(...lispy.RunOption) (*lispy.Result, error)) (*lispy.Result, error) {
	options := []lispy.RunOption{lispy.StreamTo(req.Output)}
	if req.Locals {
		options = append(options, lispy.KeepLocals())
	}
	if req.ProfileOut == "" {
		return run(options...)
	}
	file, err := os.Create(req.ProfileOut)
	if err != nil {
		return nil, badSetting("profile-out", "cannot write %w", files.Explain(req.ProfileOut, err))
	}
	probes := &probe.Set{Profile: new(probe.Profile)}
	host.PrivateOf(&options[0]).Probes = probes
	result, failure := run(options...)
	if err := errors.Join(probes.Profile.Write(file), file.Close()); err != nil {
		return nil, badSetting("profile-out", "cannot write %w", files.Explain(req.ProfileOut, err))
	}
	return result, failure
}

// readOutputs returns a condition for a variable that has no value, or no JSON form.
func (r *RunResponse) readOutputs(names []string) error {
	var outputs []show.Output
	for i, name := range names {
		v, bound := r.Session.Get(name)
		_, err := v.MarshalJSON()
		if !bound {
			err = errors.New("the program left no such variable")
			if nearest := text.Nearest(name, slices.Values(r.Session.OwnNames())); nearest != "" {
				err = fmt.Errorf("%w; did you mean %s?", err, nearest)
			}
		}
		if _, metLimit := errors.AsType[*lispy.Condition](err); err != nil && !metLimit {
			err = eval.ConditionOf(&lisp.Error{Category: lisp.InvalidData, Message: fmt.Sprintf("the output %s: %v", name, err)})
		}
		if err != nil {
			r.Value, r.Effects = lispy.Value{}, nil
			return err
		}
		if slices.Index(names, name) == i {
			outputs = append(outputs, show.Output{Name: name, Value: v.Data()})
		}
	}
	r.Outputs = outputs
	return nil
}

func (w *Workspace) source(req RunRequest) (name, code string, err error) {
	if req.Source != nil {
		return cmp.Or(req.Name, "<expression>"), *req.Source, nil
	}
	return w.Read(cmp.Or(req.File, "-"))
}

func (w *Workspace) compile(req RunRequest) (*lispy.Program, error) {
	name, code, err := w.source(req)
	if err != nil {
		return nil, err
	}
	return w.Compile(name, code)
}
