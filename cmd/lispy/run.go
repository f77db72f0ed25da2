package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/cmd/lispy/internal/repl"
	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/cmd/lispy/internal/terminal"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/internal/show"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

type runCommand struct {
	File *string  `arg:"" optional:"" help:"A .lisp, .lispy or .md file, or - for standard input. Without one: the REPL on a terminal, else standard input."`
	Args []string `arg:"" optional:"" name:"arg" help:"After --, the strings that (command-line-arguments) returns."`

	Eval         *string  `short:"e" placeholder:"EXPR" help:"Evaluate this text."`
	PrintResult  bool     `help:"Print the last value, even after other output."`
	Output       []string `sep:"none" placeholder:"NAME" help:"After the run, print this global as NAME=JSON, or add it to the outputs of --json."`
	Locals       bool     `help:"Show each frame's variables in a traceback."`
	ProfileOut   string   `placeholder:"FILE" help:"Write the steps by procedure, for go tool pprof."`
	Target       string   `placeholder:"FILE" help:"Give the throwaway gate a target."`
	grantFlags   `embed:""`
	programFlags `embed:""`
}

func (c *runCommand) Run(a *app) error {
	file := ""
	if c.File != nil && (c.Eval != nil || *c.File == "" && a.hasSeparator) {
		c.Args = append([]string{*c.File}, c.Args...)
	} else if c.File != nil {
		file = *c.File
	}
	if len(c.Args) > 0 && !a.hasSeparator {
		return fmt.Errorf("unexpected argument %s; lispy runs one program, and its own arguments go after --", c.Args[0])
	}
	if memory := c.bounds().Limits.Resolved().Memory; os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(memory)*5/2 + 32<<20) // so that garbage does not take the process past its bound
	}
	req := c.request(c.terms())
	req.Source, req.File, req.Args, req.Outputs = c.Eval, file, c.Args, c.Output
	req.Target, req.Locals, req.ProfileOut = c.Target, c.Locals, c.ProfileOut
	if c.Eval == nil && file == "" && !a.JSON && terminal.IsTerminal(os.Stdin) {
		workspace, err := a.service.Open(req)
		if err != nil {
			return err
		}
		return errors.Join(repl.Run(a.Console, workspace, c.Locals, a.interruptible), workspace.Close())
	}
	if !a.JSON {
		req.Output = a.Out
	}
	req.Interruptible = a.interruptibleSoon
	run, err := a.service.Run(a.ctx, req)
	if err != nil {
		return err
	}
	printed := a.Out.Written() > 0
	if a.JSON {
		err = run.WriteJSON(a.Out, show.Style{Advise: advise})
	} else {
		c.show(a, run, file != "" && file != "-", printed)
	}
	switch {
	case err != nil:
		return err
	case run.Failure != nil:
		return exitStatus(exitFailed)
	case !printed && len(run.Defined) > 0:
		a.Note(fmt.Sprintf("note: the program only defines %s, and calls nothing; add a call such as (%s ...)",
			text.Cut(strings.Join(run.Defined, ", "), 200), run.Defined[len(run.Defined)-1]))
	}
	return nil
}

// show prints a run for a person. If its value is too large to print, that becomes the failure.
func (c *runCommand) show(a *app, run *service.RunResponse, isFile, printed bool) {
	isNil := run.Value.Data() == lisp.Nil()
	if run.Failure == nil && (c.PrintResult || !isNil && len(c.Output) == 0 && (!isFile || !printed)) {
		shown, err := run.Value.Printed()
		if run.Failure, _ = errors.AsType[*lispy.Condition](err); run.Failure == nil {
			a.Out.EndLine()
			fmt.Fprintln(a.Out, shown)
		}
	}
	for _, output := range run.Outputs {
		encoded, _ := host.Value(run.Value).Encode(output.Value, lisp.CompactJSON)
		a.Out.EndLine()
		fmt.Fprintf(a.Out, "%s=%s\n", output.Name, encoded)
	}
	if a.Out.IsTerminal() {
		a.Out.EndLine()
	}
	if a.ShowWarnings(run.Warnings); run.Failure != nil {
		a.ShowFailure(run.Failure)
	} else {
		a.ShowEffects(run.Effects)
	}
}
