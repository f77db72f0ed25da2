package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/cmd/lispy/internal/lsp"
	"github.com/lispy/lispy/cmd/lispy/internal/mcp"
	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/internal/text"
)

type testCommand struct {
	Paths        []string `arg:"" optional:"" default:"." name:"path" help:"Test files, posts, or folders that have *_test.lisp files (default: this one)."`
	Filter       string   `name:"run" placeholder:"REGEXP" help:"Only the tests whose names match. A claim's name is its line, as in \"line 7\"."`
	Cover        bool     `help:"Say how much of each loaded file the tests reach."`
	Locals       bool     `help:"Show each frame's variables in a traceback."`
	grantFlags   `embed:""`
	programFlags `embed:""`
}

func (c *testCommand) Run(a *app) error {
	req := service.TestRequest{RunRequest: c.request(c.terms()), Paths: c.Paths, Filter: c.Filter, Cover: c.Cover}
	req.Locals = c.Locals
	tested, unopened := showingProgress(a, "testing", func(ctx context.Context) (service.TestResponse, error) { return a.service.Test(ctx, req) })
	if !a.JSON && (unopened == nil || len(tested.Results) > 0) {
		showTests(a, tested)
	}
	return a.verdict(tested, tested.OK, unopened)
}

func showTests(a *app, tested service.TestResponse) {
	a.ShowWarnings(tested.Warnings)
	for _, result := range tested.Results {
		if !result.OK {
			a.Out.WriteRaw(result.Describe(a.Style(a.Out)) + "\n")
		} else if result.IsSkipped {
			a.Note(fmt.Sprintf("%s:%d: not checked, since no evaluation reached it", result.File, result.Line))
		}
	}
	for _, file := range tested.Coverage {
		fmt.Fprintln(a.Out, text.SafeLine(file.String()))
	}
	summary := fmt.Sprintf("%d passed, %d failed", tested.Passed, tested.Failed)
	if tested.Skipped > 0 {
		summary += fmt.Sprintf(", %d not checked", tested.Skipped)
	}
	if fmt.Fprintln(a.Out, summary); len(tested.Results) == 0 {
		a.Note("note: no test and no claim was found")
	}
}

type formatCommand struct {
	Paths     []string `arg:"" name:"path" help:"Source files, posts, or folders of them; - for standard input."`
	Write     bool     `short:"w" xor:"mode" help:"Replace the files that change, in place of printing them."`
	Check     bool     `xor:"mode" help:"Name the files that would change, and exit 1 if there are any."`
	StdinName string   `placeholder:"NAME" help:"What standard input is called; with .md, it is a post."`

	MaxSourceBytes amount `placeholder:"SIZE" help:"One file (default 1MiB)."`
}

func (c *formatCommand) Run(a *app) error {
	formatted, unopened := a.service.Format(service.FormatRequest{
		Limits: lispy.Limits{SourceBytes: int(c.MaxSourceBytes)}, Paths: c.Paths, StdinName: c.StdinName, Write: c.Write, Check: c.Check,
	})
	for _, file := range formatted.Files {
		switch {
		case a.JSON:
		case file.Error != "":
			a.Note(file.Error)
		case c.Check && file.IsChanged:
			fmt.Fprintln(a.Out, text.SafeLine(file.File))
		default:
			_, _ = a.Out.Write(file.Saved) // a failed write shows again at the flush
		}
	}
	return a.verdict(formatted, formatted.OK, unopened)
}

type lspCommand struct {
	// The protocol lets an editor pass these.
	Stdio        bool `hidden:""`
	Process      int  `hidden:"" name:"clientProcessId"`
	programFlags `embed:""`
}

func (c *lspCommand) Run(a *app) error {
	editor, err := a.service.OpenEditor(c.terms())
	if err == nil {
		err = lsp.Serve(a.ctx, editor, c.Process, os.Stdin, os.Stdout)
	}
	if errors.Is(err, lsp.ErrNoShutdown) {
		return exitStatus(exitFailed)
	}
	return err
}

type mcpCommand struct {
	Sessions     amount `group:"Limits" placeholder:"N" help:"Named sessions at once (default 16). Each may keep --max-memory."`
	ID           string `group:"Earning" placeholder:"ID" help:"The only name that earn may ask a key for."`
	TokenFile    string `group:"Earning" placeholder:"FILE" help:"The token that earn sends to the gate."`
	grantFlags   `embed:""`
	programFlags `embed:""`
}

func (c *mcpCommand) Run(a *app) error {
	agent, err := a.service.OpenAgentSession(service.AgentRequest{RunRequest: c.request(c.terms()), Sessions: int(c.Sessions), ID: c.ID, TokenFile: c.TokenFile})
	if err != nil {
		return err
	}
	explain := func(err error) api.Failure {
		failure, _ := failureOf(err)
		return failure
	}
	ctx, stop := a.interruptible()
	defer stop()
	return errors.Join(mcp.Serve(ctx, agent, explain, advise, os.Stdin, os.Stdout), agent.Close())
}
