package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/text"
)

type grantCommand struct {
	ID   string `arg:"" help:"The candidate. You vouch for it."`
	File string `arg:"" help:"A proof or a traceback, alone or in a post; - for standard input."`
}

func (*grantCommand) Help() string {
	return "Examples:\n\n\tlispy gate grant -- ada proof.txt > key.txt"
}

func (c *grantCommand) Run(a *app) error {
	evidence, err := a.read(c.File, gate.MaxEvidence)
	if err != nil {
		return err
	}
	return a.withGate(func(g *gate.Gate) error {
		var holder *gate.Keyholder
		if err := a.running(func(ctx context.Context) (err error) {
			holder, err = g.Submit(ctx, c.ID, evidence)
			return err
		}); err != nil {
			return err
		}
		return a.result(holder.Key, fields{"key": holder.Key, "keyholder": holder})
	})
}

type verifyCommand struct {
	File string `arg:"" help:"A key or a printed keyholder; - for standard input."`
	JWKS string `name:"jwks" placeholder:"FILE" help:"Check offline, against the output of gate jwks. That cannot see a revocation."`
}

func (*verifyCommand) Help() string {
	return "Examples:\n\n\tlispy gate verify key.txt\n\tlispy gate verify key.txt --jwks gate.jwks"
}

func (c *verifyCommand) Run(a *app) error {
	key, err := a.read(c.File, gate.MaxEvidence)
	if err != nil {
		return err
	}
	show := func(holder *gate.Keyholder, err error) error {
		if err != nil {
			return err
		}
		summary := fmt.Sprintf("valid: %s, by %s, until %s", text.SafeLine(holder.ID), holder.Evidence, holder.ExpiresAt.Format(time.RFC3339))
		if c.JWKS != "" {
			summary += " (offline, so revocation is not checked)"
		}
		return a.result(summary, fields{"keyholder": holder, "revocation_checked": c.JWKS == ""})
	}
	if c.JWKS == "" {
		return a.withGate(func(g *gate.Gate) error { return show(g.Verify(a.ctx, key)) })
	}
	jwks, err := a.read(c.JWKS, gate.MaxEvidence)
	if err != nil {
		return err
	}
	return show(gate.VerifyOffline(jwks, key))
}

type listCommand struct {
	All bool `help:"List the whole ledger: refusals and revocations too, and with --json their evidence."`
}

func (*listCommand) Help() string {
	return "Examples:\n\n\tlispy gate list\n\tlispy gate list --all --json"
}

func (c *listCommand) Run(a *app) error {
	return a.withGate(func(g *gate.Gate) error {
		if c.All {
			return a.listRecords(g)
		}
		keys, err := g.Keys(a.ctx)
		if err != nil {
			return err
		}
		rows := []string{"ID\tSTATUS\tEVIDENCE\tGRANTED\tEXPIRES"}
		for _, k := range keys {
			rows = append(rows, row(k.ID, k.Status, string(k.Evidence), k.GrantedAt.Format(time.RFC3339), k.ExpiresAt.Format(time.RFC3339)))
		}
		return a.result(table(rows), fields{"keys": keys})
	})
}

func (a *app) listRecords(g *gate.Gate) error {
	records, rows := []gate.Record{}, []string{"AT\tEVENT\tID\tDETAIL"}
	err := g.Records(a.ctx, func(r gate.Record) error {
		if a.JSON {
			records = append(records, r)
		}
		rows = append(rows, row(r.At.Format(time.RFC3339), string(r.Event), r.Candidate, cmp.Or(r.KeyID+string(r.Code), r.Reason)))
		return nil
	})
	if err != nil {
		return err
	}
	return a.result(table(rows), fields{"records": records})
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
	return a.withGate(func(g *gate.Gate) error {
		change, done := g.Revoke, "revoked "
		if c.Lift {
			change, done = g.Lift, "lifted the revocation of "
		}
		if err := change(a.ctx, c.ID); err != nil {
			return err
		}
		if keys, err := g.Keys(a.ctx); err == nil && !slices.ContainsFunc(keys, func(k gate.Standing) bool { return k.ID == c.ID }) {
			a.note("note: no key was ever granted to " + c.ID)
		}
		return a.result(done+c.ID, fields{"id": c.ID, "revoked": !c.Lift})
	})
}

type jwksCommand struct{}

func (*jwksCommand) Help() string { return "Examples:\n\n\tlispy gate jwks > gate.jwks" }

func (*jwksCommand) Run(a *app) error {
	return a.withGate(func(g *gate.Gate) error {
		jwks, err := g.JWKS()
		if err != nil {
			return err
		}
		object := fields{}
		if err := json.Unmarshal(jwks, &object); err != nil {
			return err
		}
		return a.result(string(jwks), object)
	})
}
