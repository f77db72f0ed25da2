package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/show"
)

type checkCommand struct {
	Files        []string `arg:"" name:"file" help:"Source files, posts, or folders of them; - for standard input."`
	Defines      []string `sep:"none" placeholder:"NAME/COUNT" help:"Require a procedure that takes so many arguments."`
	programFlags `embed:""`
}

func (c *checkCommand) Run(a *app) error {
	checked, unopened := a.service.Check(a.ctx, service.CheckRequest{Terms: c.terms(), Files: c.Files, Defines: c.Defines})
	for i, finding := range checked.Findings {
		if _, isHosts := errors.AsType[*lispy.GrantError](finding.Err); !isHosts { // which no flag of ours can grant
			checked.Findings[i].Message += advise(finding.Err)
		}
		if !a.JSON {
			fmt.Fprintln(a.Out, checked.Findings[i])
		}
	}
	return a.verdict(checked, checked.OK, unopened)
}

type docCommand struct {
	Name    string `arg:"" optional:"" help:"A procedure, macro or special form; or a word to search for."`
	Profile string `enum:"core,default,rappterbook" default:"default" placeholder:"NAME" help:"Describe this profile's library."`
	Host    string `placeholder:"FILE" help:"Also describe what a host's manifest offers."`
}

func (c *docCommand) Run(a *app) error {
	found, err := a.service.Doc(c.Name, service.Terms{Host: c.Host, Profile: c.Profile})
	switch {
	case err != nil:
		return err
	case found.Matches != nil:
		return a.result(service.DescribeMatches(c.Name, found.Matches), found)
	case found.Doc == nil:
		return a.result(service.Index(found.Docs, a.Out.Width()), found)
	}
	return a.result(found.Doc.String(), found)
}

type tracebackCommand struct {
	File string `arg:"" help:"Text that holds a LisPy or Python traceback; - for standard input."`
	Root string `placeholder:"DIR" help:"Also check it against the sources in this folder. Nothing runs."`
}

func (c *tracebackCommand) Run(a *app) error {
	pasted, err := a.service.ReadFile(c.File, evidence.MaxSize)
	if err != nil {
		return err
	}
	t, err := a.service.Traceback(a.ctx, pasted, c.Root)
	if err != nil {
		return err
	}
	if t.Checked && !a.JSON {
		a.Note("consistent with the sources in " + c.Root)
	}
	return a.result(show.Data(strings.TrimSuffix(t.Type+": "+t.Message, ": "), t.Traceback), t)
}
