package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/service"
	"github.com/lispy/lispy/internal/text"
)

type challengeCommand struct {
	ID string `arg:"" help:"The candidate. You vouch for it."`
}

func (*challengeCommand) Help() string {
	return "Examples:\n\n\tlispy gate challenge -- ada > challenge.txt"
}

func (c *challengeCommand) Run(a *app) error {
	asked, err := a.service.Challenge(a.ctx, c.ID)
	if err != nil {
		return err
	}
	return a.result(asked.Challenge, asked)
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
	challenge, err := a.service.ReadFile(c.Challenge, gate.MaxEvidence)
	if err != nil {
		return err
	}
	proved, err := runningTarget(a, func(ctx context.Context) (service.ProveResponse, error) {
		return a.service.Prove(ctx, service.ProveRequest{Challenge: challenge, Root: c.Root, StateDir: c.StateDir})
	})
	if err != nil {
		return err
	}
	return a.result(proved.Proof, proved)
}

type grantCommand struct {
	ID   string `arg:"" help:"The candidate. You vouch for it."`
	File string `arg:"" help:"A proof or a traceback, alone or in a post; - for standard input."`
}

func (*grantCommand) Help() string {
	return "Examples:\n\n\tlispy gate grant -- ada proof.txt > key.txt"
}

func (c *grantCommand) Run(a *app) error {
	evidence, err := a.service.ReadFile(c.File, gate.MaxEvidence)
	if err != nil {
		return err
	}
	granted, err := runningTarget(a, func(ctx context.Context) (service.GrantResponse, error) { return a.service.Grant(ctx, c.ID, evidence) })
	if err != nil {
		return err
	}
	return a.result(granted.Key, granted)
}

type verifyCommand struct {
	File string `arg:"" help:"A key or a printed keyholder; - for standard input."`
	JWKS string `name:"jwks" placeholder:"FILE" help:"Check offline, against the output of gate jwks. That cannot see a revocation."`
}

func (*verifyCommand) Help() string {
	return "Examples:\n\n\tlispy gate verify key.txt\n\tlispy gate verify key.txt --jwks gate.jwks"
}

func (c *verifyCommand) Run(a *app) error {
	var jwks []byte
	key, err := a.service.ReadFile(c.File, gate.MaxEvidence)
	if err == nil && c.JWKS != "" {
		jwks, err = a.service.ReadFile(c.JWKS, gate.MaxEvidence)
	}
	if err != nil {
		return err
	}
	verified, err := a.service.Verify(a.ctx, key, jwks)
	if err != nil {
		return err
	}
	holder := verified.Keyholder
	summary := fmt.Sprintf("valid: %s, by %s, until %s", text.SafeLine(holder.ID), holder.Evidence, holder.ExpiresAt.Format(time.RFC3339))
	if !verified.RevocationChecked {
		summary += " (offline, so revocation is not checked)"
	}
	return a.result(summary, verified)
}

type listCommand struct {
	All bool `help:"List the whole ledger: refusals and revocations too, and with --json their evidence."`
}

func (*listCommand) Help() string {
	return "Examples:\n\n\tlispy gate list\n\tlispy gate list --all --json"
}

func (c *listCommand) Run(a *app) error {
	if c.All {
		return a.listRecords()
	}
	listed, err := a.service.Keys(a.ctx)
	if err != nil {
		return err
	}
	rows := []string{"ID\tSTATUS\tEVIDENCE\tGRANTED\tEXPIRES"}
	for _, k := range listed.Keys {
		rows = append(rows, row(k.ID, k.Status, string(k.Evidence), k.GrantedAt.Format(time.RFC3339), k.ExpiresAt.Format(time.RFC3339)))
	}
	return a.result(table(rows), listed)
}

func (a *app) listRecords() error {
	listed, err := a.service.Records(a.ctx)
	if err != nil {
		return err
	}
	rows := []string{"AT\tEVENT\tID\tDETAIL"}
	for _, r := range listed.Records {
		rows = append(rows, row(r.At.Format(time.RFC3339), string(r.Event), r.Candidate, cmp.Or(r.KeyID+string(r.Code), r.Reason)))
	}
	return a.result(table(rows), listed)
}

func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = text.SafeLine(cell)
	}
	return strings.Join(cells, "\t")
}

func table(rows []string) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, strings.Join(rows, "\n"))
	_ = w.Flush() // a Builder cannot fail
	return out.String()
}

type revokeCommand struct {
	ID   string `arg:"" help:"The candidate."`
	Lift bool   `help:"Undo the revocation: their keys are valid again, and they may earn more."`
}

func (*revokeCommand) Help() string {
	return "Examples:\n\n\tlispy gate revoke -- eve\n\tlispy gate revoke --lift -- eve"
}

func (c *revokeCommand) Run(a *app) error {
	changed, err := a.service.Revoke(a.ctx, c.ID, c.Lift)
	if err != nil {
		return err
	}
	if !changed.HasKey {
		a.Note("note: no key was ever granted to " + c.ID)
	}
	if c.Lift {
		return a.result("lifted the revocation of "+c.ID, changed)
	}
	return a.result("revoked "+c.ID, changed)
}

type jwksCommand struct{}

func (*jwksCommand) Help() string { return "Examples:\n\n\tlispy gate jwks > gate.jwks" }

func (*jwksCommand) Run(a *app) error {
	set, err := a.service.JWKS()
	if err != nil {
		return err
	}
	return a.result(set.Text, set)
}
