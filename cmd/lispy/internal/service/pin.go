package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/ledger"
	"github.com/lispy/lispy/gate/lisplang"
	"github.com/lispy/lispy/gate/python"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/host"
)

// DefaultGateDir is where a gate is, unless a Service says otherwise.
const DefaultGateDir = ".lispy-gate"

func (s *Service) gateDir() string { return cmp.Or(s.GateDir, DefaultGateDir) }

func (s *Service) python() python.Runtime {
	return python.Runtime{Interpreter: s.Python, Sandbox: s.Sandbox}
}

func (s *Service) languages() []gate.Language {
	return []gate.Language{lisplang.Language(), s.python()}
}

// OpenGate opens the gate's folder. The caller must close the gate.
func (s *Service) OpenGate() (*gate.Gate, error) {
	return gate.Open(s.gateDir(), ledger.SQLite, s.languages()...)
}

// withGate does work on the gate, which is open for just that long.
func withGate[Response any](s *Service, work func(*gate.Gate) (Response, error)) (response Response, err error) {
	g, err := s.OpenGate()
	if err != nil {
		return response, err
	}
	response, err = work(g)
	return response, errors.Join(err, g.Close())
}

// A PinRequest names a target, and says how to run it.
type PinRequest struct {
	// Target is a file. Module or Call takes its place, as in a gate.Invocation.
	Target, Module, Call string
	// Args is nil if none are given, so that Retarget keeps the old ones.
	Args           []string
	Root, StateDir string
	// Stdin is a file, from the root or the current folder; "" for none; or nil, so that Retarget keeps the old one.
	Stdin                      *string
	Include, Exclude, Packages []string
	// Profile is "default" or "rappterbook"; or empty, so that Retarget keeps the old one.
	Profile string
	Bounds

	// These are inherited.
	sandbox     bool
	interpreter string
}

func (s *Service) pin(req PinRequest) (*gate.Target, error) {
	root, err := rootFor(req.Root, req.Target)
	if err != nil {
		return nil, err
	}
	req.StateDir = stateDirFor(req.Profile, req.StateDir)
	checkout, err := checkoutOf(root, req.StateDir)
	if err != nil {
		return nil, err
	}
	invocation := gate.Invocation{
		Module: req.Module, Call: req.Call, Args: req.Args, Packages: given(req.Packages), Limits: req.Limits, Timeout: req.Timeout,
		Include: given(req.Include), Exclude: given(req.Exclude), Sandbox: s.Sandbox || req.sandbox,
	}
	if req.Target != "" {
		if invocation.Entry, err = req.nameBelow(root, req.Target); err != nil {
			return nil, cmp.Or(gate.CheckRoot(checkout.Root), err)
		}
	}
	if req.Stdin != nil && *req.Stdin != "" {
		if invocation.Stdin, err = req.nameBelow(root, *req.Stdin); err != nil {
			return nil, &SettingError{Setting: "stdin", Err: err}
		}
	}
	if state, inside := below(root, req.StateDir); req.StateDir != "" && inside {
		invocation.StateDir = state
	}
	if req.Profile == host.RappterbookProfile {
		invocation.Profile = host.RappterbookProfile
	}
	if !req.isPython() {
		return gate.Pin(lisplang.Language(), checkout, invocation)
	}
	if invocation.Profile != "" {
		return nil, badSetting("profile", "it is for a LisPy target, and this one is Python")
	}
	runtime := s.python()
	runtime.Interpreter = cmp.Or(runtime.Interpreter, req.interpreter)
	return gate.Pin(runtime, checkout, invocation)
}

// given drops empty items, with which a request clears what it would inherit.
func given(list []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return item == "" })
}

func (req PinRequest) isPython() bool {
	return req.Target == "" || files.KindOf(req.Target) == files.Python
}

// nameBelow returns a file's name below the root. The request may name it from there or from the current folder.
func (req PinRequest) nameBelow(root, named string) (string, error) {
	file := named
	if _, err := os.Stat(file); err != nil {
		file = filepath.Join(root, file)
		if _, inRoot := os.Stat(file); req.Root == "" && named == req.Target || inRoot != nil {
			return "", fmt.Errorf("cannot open %w", files.Explain(named, err))
		}
	}
	name, inside := below(root, file)
	if !inside {
		return "", fmt.Errorf("%s is not below the root, %s", file, root)
	}
	return name, nil
}

// inherit keeps of the old target what the request does not give anew.
func (req *PinRequest) inherit(old *gate.Target) {
	root, _ := rootFor(req.Root, req.Target)
	inherit := func(list *[]string, old []string) {
		if *list == nil {
			*list = old
		}
	}
	inherit(&req.Args, old.Args)
	inherit(&req.Include, old.Include)
	inherit(&req.Exclude, old.Exclude)
	if req.isPython() {
		inherit(&req.Packages, old.Packages)
		if req.Stdin == nil && old.Stdin != "" {
			req.Stdin = new(filepath.Join(root, old.Stdin))
		}
	} else {
		req.Profile = cmp.Or(req.Profile, old.Profile)
	}
	if req.StateDir == "" && old.StateDir != "" && checkFolder("", filepath.Join(root, old.StateDir)) == nil {
		req.StateDir = filepath.Join(root, old.StateDir)
	}
	if req.Bounds == (Bounds{}) {
		req.Bounds = Bounds{Limits: old.Limits, Timeout: old.Timeout}
	}
	req.sandbox, req.interpreter = old.Sandbox, old.Interpreter
}

func checkoutOf(root, stateDir string) (gate.Checkout, error) {
	if err := checkFolder("root", root); err != nil || stateDir == "" {
		return gate.Checkout{Root: lispy.Dir(root)}, err
	}
	return gate.Checkout{Root: lispy.Dir(root), State: lispy.Dir(stateDir)}, checkFolder("state-dir", stateDir)
}

// A PinResponse describes a gate and its target.
type PinResponse struct {
	Status
	Gate   string   `json:"gate"`
	Entry  string   `json:"entry"`
	Files  []string `json:"files"`
	State  []string `json:"state,omitempty"`
	Digest string   `json:"digest"`
	Commit string   `json:"commit,omitempty"`
	// Runtime is the interpreter and the packages of a Python target, with their versions.
	Runtime   string          `json:"runtime,omitempty"`
	Require   gate.Evidence   `json:"require"`
	Accept    gate.Outcome    `json:"accept"`
	Source    string          `json:"source,omitempty"`
	Signature *gate.Traceback `json:"signature"`
	Witness   int             `json:"witness"`
	Coverage  gate.Coverage   `json:"coverage"`
	Warnings  []gate.Warning  `json:"-"` // a front end words them
}

// TakesTraceback reports whether a bare traceback can earn a key. Python prints none for sys.exit.
func (r PinResponse) TakesTraceback() bool {
	return r.Require == gate.ByTraceback && r.Signature != nil && r.Signature.Type != "SystemExit"
}

// Init pins a target, and makes a gate for it.
func (s *Service) Init(ctx context.Context, req PinRequest, change PolicyChange) (PinResponse, error) {
	var policy gate.Policy
	change.apply(&policy)
	target, err := s.pin(req)
	if err != nil {
		return PinResponse{}, err
	}
	g, err := gate.Init(ctx, s.gateDir(), ledger.SQLite, target, policy)
	if err != nil {
		return PinResponse{}, err
	}
	response, err := s.describe(ctx, g)
	return response, errors.Join(err, g.Close())
}

// Retarget pins a new version of the gate's target.
func (s *Service) Retarget(ctx context.Context, req PinRequest, change PolicyChange) (PinResponse, error) {
	return withGate(s, func(g *gate.Gate) (PinResponse, error) {
		// A damaged copy of the old target is one reason to pin a new one.
		if old, err := g.Describe(); err == nil {
			req.inherit(old.Target)
		}
		target, err := s.pin(req)
		if err == nil {
			err = g.Retarget(ctx, target, change.apply)
		}
		if err != nil {
			return PinResponse{}, err
		}
		return s.describe(ctx, g)
	})
}

func (s *Service) describe(ctx context.Context, g *gate.Gate) (PinResponse, error) {
	d, err := g.Describe()
	if err != nil {
		return PinResponse{}, err
	}
	assessment, err := g.Assess(ctx)
	target, policy := d.Target, d.Policy
	return PinResponse{
		Status: succeeded, Gate: s.gateDir(), Entry: target.Entry, Files: target.Names(), State: target.StateNames(), Digest: target.Digest(),
		Require: policy.Require, Accept: policy.Accept, Source: policy.Source, Signature: assessment.Signature,
		Commit: target.Commit, Runtime: assessment.Runtime,
		Witness: assessment.Witness, Coverage: assessment.Coverage, Warnings: assessment.Warnings,
	}, err
}
