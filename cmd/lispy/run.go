package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

type runCommand struct {
	File string   `arg:"" optional:"" help:"A .lisp, .lispy or .md file, or - for standard input. Without one: the REPL on a terminal, else standard input."`
	Args []string `arg:"" optional:"" name:"arg" help:"After --, the strings that (command-line-arguments) returns."`

	Eval         *string `short:"e" placeholder:"EXPR" help:"Evaluate this text."`
	PrintResult  bool    `help:"Print the last value, even after other output."`
	Seed         int64   `placeholder:"N" help:"Where random starts."`
	StateDir     string  `placeholder:"DIR" help:"Grant rb-state and the other rb- readers this folder."`
	Trusted      bool    `help:"Grant read-file, write-file and file-exists? below the root."`
	Target       string  `placeholder:"FILE" help:"Give the throwaway gate a target."`
	programFlags `embed:""`
}

func (*runCommand) Help() string {
	return `Examples:

	lispy proposal.lisp --state-dir state
	lispy --json --max-steps 1e6 post.md
	lispy -e '(* n 2)' --input n=21
	lispy judge.lisp --target main.lisp`
}

func (c *runCommand) Run(a *app) error {
	if c.Eval != nil && c.File != "" {
		c.File, c.Args = "", append([]string{c.File}, c.Args...)
	}
	if len(c.Args) > 0 && !a.hasSeparator {
		return fmt.Errorf("unexpected argument %s; lispy runs one program, and its own arguments go after --", c.Args[0])
	}
	root, err := rootFor(c.Root, c.File)
	if err != nil {
		return err
	}
	inputs, err := c.inputs()
	if err != nil {
		return err
	}
	g, err := c.gate(a, root)
	if err != nil {
		return err
	}
	in, err := c.interpreter(a, root, g)
	switch {
	case err != nil:
	case c.Eval == nil && c.File == "" && !a.JSON && isTerminal(os.Stdin):
		err = runREPL(a, c, in, root, inputs)
	default:
		err = c.runProgram(a, in, root, inputs)
	}
	return errors.Join(err, g.Close())
}

func (c *runCommand) gate(a *app, root string) (*gate.Gate, error) {
	switch {
	case a.GateDir != "" && c.Target != "":
		return nil, errors.New("--target is for the throwaway gate, and the one at --gate has its own; leave one out")
	case a.GateDir != "":
		return a.openGate()
	case c.Target == "":
		return gate.New(nil, gate.Policy{})
	}
	flags := targetFlags{Target: c.Target, Args: c.Args, StateDir: c.StateDir, limitFlags: c.limitFlags}
	if _, inside := below(root, c.Target); inside {
		flags.Root = root
	}
	target, err := flags.pin(a)
	if err != nil {
		return nil, err
	}
	return gate.New(target, gate.Policy{})
}

func (c *runCommand) interpreter(a *app, root string, g *gate.Gate) (*lispy.Interpreter, error) {
	options := append(c.options(root), lispy.WithGate(g), lispy.WithSeed(c.Seed), lispy.WithArguments(c.Args...))
	if c.StateDir != "" {
		if err := checkFolder("--state-dir", c.StateDir); err != nil {
			return nil, err
		}
		options = append(options, lispy.WithState(lispy.Dir(c.StateDir)))
	}
	if c.Trusted {
		options = append(options, lispy.WithTrusted(root))
	}
	if a.AllowPython && a.Sandbox {
		options = append(options, lispy.WithSandboxedPython(a.Python))
	} else if a.AllowPython {
		options = append(options, lispy.WithPython(a.Python))
	}
	return lispy.New(options...), nil
}

// source returns the name that frames give a file, and its code.
func (f programFlags) source(a *app, root, file string) (name, code string, err error) {
	name = "<stdin>"
	if file != "-" {
		name, _ = below(root, file)
	}
	limit := f.limits().Resolved().SourceBytes
	saved, err := a.read(file, limit)
	if err != nil {
		return name, "", err
	}
	if code, err = codeOf(name, saved, limit); errors.Is(err, errNoCode) {
		return name, "", eval.ConditionOf(&lisp.Error{Category: lisp.Syntax, Message: name + ": " + err.Error()})
	} else if err != nil {
		return name, "", fmt.Errorf("%s: %w", name, err)
	}
	return name, code, nil
}

// runContext ends at Ctrl-C, and after --timeout.
func (f limitFlags) runContext(a *app) (context.Context, context.CancelFunc) {
	ctx, stop := a.interruptible()
	if f.Timeout == 0 {
		return ctx, stop
	}
	ctx, cancel := context.WithTimeout(ctx, f.Timeout)
	return ctx, func() { cancel(); stop() }
}

func (c *runCommand) compile(a *app, in *lispy.Interpreter, root string) (*lispy.Program, error) {
	if c.Eval != nil {
		return in.Compile("<expression>", *c.Eval)
	}
	if c.File == "" {
		c.File = "-"
	}
	name, code, err := c.source(a, root, c.File)
	if err != nil {
		return nil, err
	}
	return in.Compile(name, code)
}

func (c *runCommand) runProgram(a *app, in *lispy.Interpreter, root string, inputs lispy.Inputs) error {
	result := new(lispy.Result)
	program, err := c.compile(a, in, root)
	if err == nil {
		var options []lispy.RunOption
		if !a.JSON {
			options = append(options, lispy.StreamTo(a.out))
		}
		ctx, stop := c.runContext(a)
		result, err = program.Run(ctx, inputs, options...)
		defer stop()
	}
	failure, failed := errors.AsType[*lispy.Condition](err)
	if err != nil && !failed {
		return err
	}
	idle := !failed && result.Usage.PeakCallDepth == 0 && result.Output == "" && !a.out.written && len(result.Effects) == 0
	if a.JSON {
		failure, err = a.reportRun(result, failure)
	} else {
		failure, err = c.showRun(a, result, failure), nil
	}
	switch {
	case err != nil:
		return err
	case failure != nil:
		return exitStatus(exitFailed)
	case idle:
		a.noteOnlyDefines(program.OnlyDefines())
	}
	return nil
}

func (a *app) noteOnlyDefines(procedures []string) {
	if len(procedures) > 0 {
		a.note(fmt.Sprintf("note: the program only defines %s, and calls nothing; add a call such as (%s ...)",
			text.Cut(strings.Join(procedures, ", "), 200), procedures[len(procedures)-1]))
	}
}

// showRun returns the failure it showed, which may be that of printing the value.
func (c *runCommand) showRun(a *app, result *lispy.Result, failure *lispy.Condition) *lispy.Condition {
	isNil, isFile := result.Value.Data() == lisp.Nil(), c.Eval == nil && c.File != "-"
	if failure == nil && (c.PrintResult || !isNil && (!isFile || !a.out.written)) {
		shown, err := result.Value.Printed()
		if failure, _ = errors.AsType[*lispy.Condition](err); failure == nil {
			a.out.endLine()
			fmt.Fprintln(a.out, shown)
		}
	}
	if a.out.isTerminal {
		a.out.endLine()
	}
	if failure != nil {
		a.showFailure(failure)
	} else {
		a.showEffects(result.Effects)
	}
	return failure
}

func (a *app) showEffects(effects []lispy.Effect) {
	const mostShown = 20
	for _, effect := range effects[:min(len(effects), mostShown)] {
		a.note(fmt.Sprintf("proposed %s %s", effect.Type, text.Cut(effect.Payload.String(), 400)))
	}
	if len(effects) > mostShown {
		a.note(fmt.Sprintf("and %d more effects; --json lists them all", len(effects)-mostShown))
	}
}

type errorReport struct {
	Category  string        `json:"category"`
	Message   string        `json:"message"`
	Traceback []lispy.Frame `json:"traceback"`
}

// reportRun prints a run as JSON. It returns the failure, which may be that of encoding the value.
func (a *app) reportRun(result *lispy.Result, failure *lispy.Condition) (*lispy.Condition, error) {
	// A value with no such form is null. One too large to encode fails the run.
	encode := func(form func() ([]byte, error)) []byte {
		if failure != nil {
			return []byte("null")
		}
		encoded, err := form()
		if err != nil {
			failure, _ = errors.AsType[*lispy.Condition](err)
			return []byte("null")
		}
		return encoded
	}
	plain, wire := encode(result.Value.MarshalJSON), encode(result.Value.Wire)
	rest := struct {
		Output  string         `json:"output"`
		Effects []lispy.Effect `json:"effects"`
		Error   *errorReport   `json:"error"`
		Usage   lispy.Usage    `json:"usage"`
	}{result.Output, append([]lispy.Effect{}, result.Effects...), nil, result.Usage}
	if failure != nil {
		plain, wire, rest.Effects = []byte("null"), []byte("null"), rest.Effects[:0]
		rest.Error = &errorReport{string(failure.Category()), text.Cut(failure.Message(), 1<<20), failure.Traceback()}
	}
	encoded, err := encodeJSON(rest)
	if err != nil {
		return failure, err
	}
	// The values are written as they are: they may be large, and nest deeper than encoding/json allows.
	for _, part := range [][]byte{fmt.Appendf(nil, `{"ok":%t,"value":`, failure == nil), plain, []byte(`,"value_wire":`), wire, []byte(",")} {
		if _, err := a.out.Write(part); err != nil {
			return failure, err
		}
	}
	_, err = fmt.Fprint(a.out, encoded[1:])
	return failure, err
}
