package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/ledger"
	"github.com/lispy/lispy/gate/python"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
)

type gateCommands struct {
	Init      initCommand      `cmd:"" help:"Pin a target, and make a gate for it."`
	Challenge challengeCommand `cmd:"" help:"Print a challenge for a candidate."`
	Grant     grantCommand     `cmd:"" help:"Judge a proof or a traceback, and print the key."`
	Verify    verifyCommand    `cmd:"" help:"Check a key."`
	List      listCommand      `cmd:"" help:"List the keys."`
	Revoke    revokeCommand    `cmd:"" help:"Revoke a candidate, or lift that."`
	JWKS      jwksCommand      `cmd:"" name:"jwks" help:"Print the public key, for checking keys offline."`
	Retarget  retargetCommand  `cmd:"" help:"Pin a new version of the target."`
}

func (*gateCommands) Help() string {
	return `Examples:

	lispy gate init main.lisp
	lispy gate challenge -- ada > challenge.txt
	lispy prove --challenge challenge.txt > proof.txt
	lispy gate grant -- ada proof.txt`
}

func (a *app) gateDir() string { return cmp.Or(a.GateDir, ".lispy-gate") }

func (a *app) languages() []gate.Language {
	return []gate.Language{lispy.Language(), python.Runtime{Interpreter: a.Python, Sandbox: a.Sandbox}}
}

func (a *app) openGate() (*gate.Gate, error) {
	return gate.Open(a.gateDir(), ledger.SQLite, a.languages()...)
}

func (a *app) withGate(work func(*gate.Gate) error) error {
	g, err := a.openGate()
	if err != nil {
		return err
	}
	return errors.Join(work(g), g.Close())
}

// running does work that runs the target.
func (a *app) running(work func(context.Context) error) error {
	ctx, stop := a.interruptible()
	defer stop()
	defer a.err.showProgress("running the target")()
	return work(ctx)
}

// targetFlags name a target and say how to run it.
type targetFlags struct {
	Target     string   `arg:"" optional:"" help:"The .lisp or .py file to run."`
	Args       []string `arg:"" optional:"" name:"arg" help:"After --, the target's own arguments."`
	Root       string   `placeholder:"DIR" help:"The folder that holds the target's files (default: the target's)."`
	StateDir   string   `placeholder:"DIR" help:"Pin this folder too, for the rb- readers."`
	Module     string   `placeholder:"NAME" help:"In place of a file, run this module below the root, as python -m does."`
	Exclude    []string `sep:"none" placeholder:"PATTERN" help:"Do not pin what this matches, as in a .gitignore; may be repeated."`
	limitFlags `embed:""`
}

// settleOperands gives the first operand to the arguments if a module stands for the file.
func (f *targetFlags) settleOperands(a *app) error {
	switch {
	case f.Module == "" && f.Target == "":
		return errors.New("name the target: a .lisp or .py file, or --module NAME")
	case f.Module != "" && f.Target != "" && !a.hasSeparator:
		return errors.New("name a file or --module, and not both; the target's own arguments go after --")
	case f.Module != "" && f.Target != "":
		f.Target, f.Args = "", append([]string{f.Target}, f.Args...)
	}
	return nil
}

func (f targetFlags) pin(a *app) (*gate.Target, error) {
	root, err := rootFor(f.Root, f.Target)
	if err != nil {
		return nil, err
	}
	if f.Module != "" {
		entry, err := python.ModuleEntry(lispy.Dir(root), f.Module)
		if err != nil {
			return nil, err
		}
		f.Target = filepath.Join(root, entry)
	}
	if _, err := os.Stat(f.Target); err != nil {
		if _, inRoot := os.Stat(filepath.Join(root, f.Target)); f.Root == "" || inRoot != nil {
			return nil, fmt.Errorf("cannot open %w", files.Explain(f.Target, err))
		}
		f.Target = filepath.Join(root, f.Target)
	}
	entry, inside := below(root, f.Target)
	if !inside {
		return nil, fmt.Errorf("%s is not below the root, %s", f.Target, root)
	}
	checkout, err := checkoutOf(root, f.StateDir)
	if err != nil {
		return nil, err
	}
	invocation := gate.Invocation{Entry: entry, Module: f.Module, Args: f.Args, Limits: f.limits(), Timeout: f.Timeout, Exclude: f.Exclude, Sandbox: a.Sandbox}
	if state, inside := below(root, f.StateDir); f.StateDir != "" && inside {
		invocation.StateDir = state
	}
	language := a.languages()[0]
	if files.KindOf(entry) == files.Python {
		language = a.languages()[1]
	}
	return gate.Pin(language, checkout, invocation)
}

func checkoutOf(root, stateDir string) (gate.Checkout, error) {
	if stateDir == "" {
		return gate.Checkout{Root: lispy.Dir(root)}, checkFolder("--root", root)
	}
	return gate.Checkout{Root: lispy.Dir(root), State: lispy.Dir(stateDir)}, errors.Join(checkFolder("--root", root), checkFolder("--state-dir", stateDir))
}

type initCommand struct {
	targetFlags       `embed:""`
	Require           string        `enum:"proof,traceback" default:"proof" placeholder:"KIND" help:"proof, or traceback to take a bare traceback too, which can be copied."`
	Accept            string        `enum:"failure,success,any" default:"failure" placeholder:"OUTCOME" help:"failure, success or any. A clean run counts by proof only."`
	KeyLifetime       time.Duration `placeholder:"TIME" help:"How long a key is valid (default 720h)."`
	ChallengeLifetime time.Duration `placeholder:"TIME" help:"How long a challenge is valid (default 1h)."`
}

func (*initCommand) Help() string {
	return `The limits are stored with the target, and hold for everyone who runs it.

Examples:

	lispy gate init main.lisp
	lispy gate init src/main.py --root . --require traceback -- --days 10
	lispy gate init --module app --root . --exclude docs/ --sandbox`
}

func (c *initCommand) Run(a *app) error {
	if err := c.settleOperands(a); err != nil {
		return err
	}
	target, err := c.pin(a)
	if err != nil {
		return err
	}
	policy := gate.Policy{Require: gate.Evidence(c.Require), Accept: gate.Outcome(c.Accept), KeyLifetime: c.KeyLifetime, ChallengeLifetime: c.ChallengeLifetime}
	var g *gate.Gate
	if err := a.running(func(ctx context.Context) (err error) {
		g, err = gate.Init(ctx, a.gateDir(), ledger.SQLite, target, policy)
		return err
	}); err != nil {
		return err
	}
	return errors.Join(a.describeGate(g), g.Close())
}

func (a *app) describeGate(g *gate.Gate) error {
	target, signature, err := g.Target(a.ctx)
	if err != nil {
		return err
	}
	assessment, err := g.Assess(a.ctx)
	if err != nil {
		return err
	}
	policy, next := g.Policy(), "lispy gate challenge ID"
	// Python prints no traceback for sys.exit, so that too takes a proof.
	if policy.Require == gate.ByTraceback && signature != nil && signature.Type != "SystemExit" {
		next = "lispy gate grant ID FILE"
	}
	if a.GateDir != "" {
		next += " --gate " + shellWord(a.GateDir)
	}
	lines := []string{
		fmt.Sprintf("Pinned %s (%s) in %s", target.Entry, text.Count(len(target.Names()), "file"), a.gateDir()),
		"Files: " + text.SafeLine(text.Cut(strings.Join(target.Names(), ", "), 600)),
		"Digest: " + target.Digest(),
		fmt.Sprintf("The gate requires a %s, and accepts %s.", strings.Replace(string(policy.Require), "traceback", "traceback or a proof", 1), strings.Replace(string(policy.Accept), "any", "any outcome", 1)),
	}
	if signature == nil {
		lines = append(lines, "Signature: it runs clean")
	} else {
		lines = append(lines, "Signature: "+strings.TrimSuffix(signature.Type+": "+text.Cut(signature.Message, 1000), ": "))
		lines = append(lines, a.out.frameLines(signature.Frames, func(lispy.Frame) string { return "" })...)
	}
	c := assessment.Coverage
	lines = append(lines, fmt.Sprintf("Witness %d covers %s, %s, %s and %s.", assessment.Witness,
		text.Count(c.Calls, "call"), text.Count(c.Rounds, "loop round"), text.Count(c.Values, "value"), text.Count(c.Outputs, "output")))
	for _, warning := range assessment.Warnings {
		a.note("warning: " + warning)
	}
	return a.result(strings.Join(append(lines, "Next: "+next), "\n"), fields{
		"witness": assessment.Witness, "coverage": c, "warnings": assessment.Warnings,
		"gate": a.gateDir(), "entry": target.Entry, "files": target.Names(), "digest": target.Digest(),
		"require": policy.Require, "accept": policy.Accept, "signature": signature, "next": next,
	})
}

func shellWord(s string) string {
	if !strings.ContainsAny(s, " \t\n'\"$`&|;<>()*?[]#~!") {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

type retargetCommand struct {
	targetFlags `embed:""`
}

func (*retargetCommand) Help() string {
	return "Keys stay valid, and open challenges lapse. The arguments, limits, exclusions, sandbox and a state folder below the root stay unless given.\n\nExamples:\n\n\tlispy gate retarget main.lisp"
}

func (c *retargetCommand) Run(a *app) error {
	if err := c.settleOperands(a); err != nil {
		return err
	}
	return a.withGate(func(g *gate.Gate) error {
		// A damaged copy of the old target is one reason to pin a new one.
		if old, _, err := g.Target(a.ctx); err == nil {
			c.inherit(a, old.Invocation)
		}
		target, err := c.pin(a)
		if err != nil {
			return err
		}
		if err := a.running(func(ctx context.Context) error { return g.Retarget(ctx, target) }); err != nil {
			return err
		}
		return a.describeGate(g)
	})
}

// inherit keeps what the command line does not give anew.
func (c *retargetCommand) inherit(a *app, old gate.Invocation) {
	if c.Args == nil && !a.hasSeparator {
		c.Args = old.Args
	}
	if c.Exclude == nil {
		c.Exclude = old.Exclude
	}
	a.Sandbox = a.Sandbox || old.Sandbox
	if root, _ := rootFor(c.Root, c.Target); c.StateDir == "" && old.StateDir != "" && checkFolder("", filepath.Join(root, old.StateDir)) == nil {
		c.StateDir = filepath.Join(root, old.StateDir)
	}
	if l := old.Limits; c.limitFlags == (limitFlags{}) {
		c.limitFlags = limitFlags{amount(l.Steps), amount(l.Memory), amount(l.CallDepth), amount(l.ReaderDepth), amount(l.SourceBytes), amount(l.OutputBytes), old.Timeout, false}
	}
}

type challengeCommand struct {
	ID string `arg:"" help:"The candidate. You vouch for it."`
}

func (*challengeCommand) Help() string {
	return "Examples:\n\n\tlispy gate challenge -- ada > challenge.txt"
}

func (c *challengeCommand) Run(a *app) error {
	return a.withGate(func(g *gate.Gate) error {
		challenge, err := g.Challenge(a.ctx, c.ID)
		if err != nil {
			return err
		}
		return a.result(challenge, fields{"challenge": challenge})
	})
}

type proveCommand struct {
	Challenge string `required:"" placeholder:"FILE" help:"The gate's challenge; - for standard input."`
	Root      string `default:"." placeholder:"DIR" help:"Your copy of the target (default: the current folder)."`
	StateDir  string `placeholder:"DIR" help:"Your copy of its state, if that is not below the root."`
}

func (*proveCommand) Help() string {
	return "Examples:\n\n\tlispy prove --challenge challenge.txt > proof.txt\n\tlispy prove --challenge - --root colony"
}

func (c *proveCommand) Run(a *app) error {
	challenge, err := a.read(c.Challenge, gate.MaxEvidence)
	if err != nil {
		return err
	}
	checkout, err := checkoutOf(c.Root, c.StateDir)
	if err != nil {
		return err
	}
	var proof *gate.Proof
	if err := a.running(func(ctx context.Context) (err error) {
		proof, err = gate.Prove(ctx, challenge, checkout, a.languages()...)
		return err
	}); err != nil {
		return err
	}
	return a.result(proof.String(), fields{"proof": proof.String()})
}
