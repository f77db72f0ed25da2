package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/show"
	"github.com/lispy/lispy/internal/text"
)

type gateCommands struct {
	Init        initCommand        `cmd:"" help:"Pin a target, and make a gate for it."`
	Serve       serveCommand       `cmd:"" help:"Serve the gate over HTTP."`
	Challenge   challengeCommand   `cmd:"" help:"Print a challenge for a candidate."`
	Grant       grantCommand       `cmd:"" help:"Judge a proof or a traceback, and print the key."`
	Reply       replyCommand       `cmd:"" help:"Answer a forum comment, in Markdown."`
	Verify      verifyCommand      `cmd:"" help:"Check a key."`
	JWKS        jwksCommand        `cmd:"" name:"jwks" help:"Print the public keys, for checking keys offline."`
	Revocations revocationsCommand `cmd:"" help:"Print the signed list of revoked candidates, for the same."`
	Status      statusCommand      `cmd:"" help:"Show the target, policy, signing keys and counts."`
	List        listCommand        `cmd:"" help:"List the keys."`
	Revoke      revokeCommand      `cmd:"" help:"Revoke a candidate, or lift that."`
	Policy      policyCommand      `cmd:"" help:"Change the policy, and keep every key."`
	Retarget    retargetCommand    `cmd:"" help:"Pin a new version of the target."`
	Rotate      rotateCommand      `cmd:"" help:"Make a new signing key."`
	Backup      backupCommand      `cmd:"" help:"Copy the gate, also while it is in use."`
	Restore     restoreCommand     `cmd:"" help:"Put a backup to use, and keep every revocation."`
	Prune       pruneCommand       `cmd:"" help:"Drop old refusals and unused targets."`
}

// targetFlags name a target and say how to run it.
type targetFlags struct {
	Target     *string  `arg:"" optional:"" help:"The .lisp or .py file to run."`
	Args       []string `arg:"" optional:"" name:"arg" help:"After --, the target's own arguments."`
	Root       string   `placeholder:"DIR" help:"The folder that holds the target's files (default: the target's)."`
	StateDir   string   `placeholder:"DIR" help:"Pin this folder too, for the rb- readers."`
	Module     string   `placeholder:"NAME" help:"In place of a file, run this module below the root, as python -m does."`
	Call       string   `placeholder:"MODULE:FUNCTION" help:"In place of a file, call this as a console script does; or name a script of pyproject.toml."`
	Stdin      *string  `placeholder:"FILE" help:"Give a Python target this file below the root as its standard input."`
	Package    []string `sep:"none" placeholder:"NAME" help:"Let a Python target see this package, besides those that its repository requires; may be repeated."`
	Include    []string `sep:"none" placeholder:"PATTERN" help:"Pin what this matches, even if it is untracked, hidden or a private key; may be repeated."`
	Profile    string   `enum:",default,rappterbook" default:"" placeholder:"NAME" help:"default, or rappterbook for that forum's dialect."`
	Exclude    []string `sep:"none" placeholder:"PATTERN" help:"Do not pin what this matches, as in a .gitignore; may be repeated."`
	limitFlags `embed:""`
}

func (f targetFlags) request(a *app) (service.PinRequest, error) {
	req := service.PinRequest{
		Module: f.Module, Call: f.Call, Args: f.Args, Stdin: f.Stdin, Root: f.Root, StateDir: f.StateDir,
		Include: f.Include, Exclude: f.Exclude, Packages: f.Package, Profile: f.Profile, Bounds: f.bounds(),
	}
	if f.Target != nil {
		req.Target = *f.Target
	}
	switch isLaunched := f.Module+f.Call != ""; {
	case !isLaunched && req.Target == "":
		return req, errors.New("name the target: a .lisp or .py file, --module NAME or --call MODULE:FUNCTION")
	case isLaunched && f.Target != nil && !a.hasSeparator:
		return req, errors.New("name a file or --module or --call, and not both; the target's own arguments go after --")
	case isLaunched && f.Target != nil:
		req.Target, req.Args = "", append([]string{req.Target}, f.Args...)
	case f.Args == nil && a.hasSeparator:
		req.Args = []string{}
	}
	return req, nil
}

type initCommand struct {
	targetFlags `embed:""`
	policyFlags `embed:""`
}

func (c *initCommand) Run(a *app) error {
	req, err := c.request(a)
	if err != nil {
		return err
	}
	return a.showPin(runningTarget(a, func(ctx context.Context) (service.PinResponse, error) { return a.service.Init(ctx, req, c.change()) }))
}

func (a *app) showPin(pin service.PinResponse, err error) error {
	if err != nil {
		return err
	}
	shown := struct {
		service.PinResponse
		Warnings []string `json:"warnings"`
		Next     string   `json:"next"`
	}{PinResponse: pin, Warnings: []string{}, Next: "lispy gate challenge ID"}
	if pin.TakesTraceback() {
		shown.Next = "lispy gate grant ID FILE"
	}
	if a.GateDir != "" {
		shown.Next += " --gate " + text.ShellWord(a.GateDir)
	}
	for _, warning := range pin.Warnings {
		shown.Warnings = append(shown.Warnings, describeWarning(warning))
		a.Note("warning: " + describeWarning(warning))
	}
	list := func(names []string) string { return text.SafeLine(text.Cut(strings.Join(names, ", "), 600)) }
	c, files := pin.Coverage, "Files: "+list(pin.Files)
	if len(pin.State) > 0 {
		files += "\nState: " + list(pin.State)
	}
	lines := []string{fmt.Sprintf("Pinned %s (%s) in %s", pin.Entry, text.Count(len(pin.Files), "file"), pin.Gate), files, "Digest: " + pin.Digest}
	if pin.Commit != "" {
		lines = append(lines, "Commit: "+pin.Commit)
	}
	if strings.HasPrefix(pin.Runtime, "CPython") {
		lines = append(lines, "Python: "+text.Cut(pin.Runtime, 600))
	}
	share := ""
	if c.Percent > 0 {
		share = fmt.Sprintf(" These sample %d%% of the target's work.", c.Percent)
	}
	return a.result(strings.Join(append(lines,
		describePolicy(pin.Require, pin.Accept)+describeSource(pin.Source),
		describeSignature(pin.Signature),
		fmt.Sprintf("Witness %d covers %s, %s, %s and %s.%s", pin.Witness,
			text.Count(c.Calls, "call"), text.Count(c.Rounds, "loop round"), text.Count(c.Values, "value"), text.Count(c.Outputs, "output"), share),
		"Next: "+shown.Next,
	), "\n"), shown)
}

func describePolicy(require gate.Evidence, accept gate.Outcome) string {
	accepted := strings.Replace(string(accept), "any", "any outcome", 1)
	if require == gate.ByTraceback {
		return "The gate requires a traceback or a proof, and accepts " + accepted + ".\nAnyone can copy a traceback, so a key that one earns does not show a run."
	}
	return "The gate requires a proof, and accepts " + accepted + "."
}

// describeSource returns a line to append, or "".
func describeSource(source string) string {
	if source == "" {
		return ""
	}
	return "\nSource: " + source
}

func describeSignature(signature *gate.Traceback) string {
	if signature == nil {
		return "Signature: it runs clean"
	}
	heading := "Signature: " + strings.TrimSuffix(signature.Type+": "+text.Cut(signature.Message, 1000), ": ")
	return strings.Join(append([]string{heading}, show.FrameLines(signature.Frames, nil, show.Style{})...), "\n")
}

type retargetCommand struct {
	targetFlags `embed:""`
	policyFlags `embed:""`
}

func (c *retargetCommand) Run(a *app) error {
	req, err := c.request(a)
	if err != nil {
		return err
	}
	return a.showPin(runningTarget(a, func(ctx context.Context) (service.PinResponse, error) {
		return a.service.Retarget(ctx, req, c.change())
	}))
}
