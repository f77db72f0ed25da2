package main

import (
	"context"
	"fmt"
	"time"

	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/text"
)

type challengeCommand struct {
	ID string `arg:"" help:"The candidate. You vouch for it."`
}

func (c *challengeCommand) Run(a *app) error {
	asked, err := a.service.Challenge(a.ctx, c.ID)
	if err == nil && asked.Source != "" && !a.JSON {
		a.Note("note: the target is at " + asked.Source)
	}
	return a.resultUnless(err, asked.Challenge, asked)
}

type proveCommand struct {
	Challenge string `required:"" placeholder:"FILE" help:"The gate's challenge; - for standard input."`
	Root      string `placeholder:"DIR" help:"Your copy of the target (default: the current folder)."`
	From      string `placeholder:"URL" help:"Fetch the target from this gate, as earn does."`
	StateDir  string `placeholder:"DIR" help:"Your copy of its state, if that is not below the root."`
}

func (c *proveCommand) Run(a *app) error {
	challenge, err := a.service.ReadFile(c.Challenge, evidence.MaxSize)
	if err != nil {
		return err
	}
	proved, err := runningTarget(a, func(ctx context.Context) (service.ProveResponse, error) {
		return a.service.Prove(ctx, service.ProveRequest{Challenge: challenge, Root: c.Root, StateDir: c.StateDir, From: c.From, Notify: a.Note})
	})
	return a.resultUnless(err, proved.Proof, proved)
}

type grantCommand struct {
	ID   string `arg:"" help:"The candidate. You vouch for it."`
	File string `arg:"" help:"A proof or a traceback, alone or in a post; - for standard input."`
}

func (c *grantCommand) Run(a *app) error {
	evidence, err := a.service.ReadFile(c.File, evidence.MaxSize)
	if err != nil {
		return err
	}
	granted, err := runningTarget(a, func(ctx context.Context) (api.Grant, error) { return a.service.Grant(ctx, c.ID, evidence) })
	return a.resultUnless(err, granted.Key, granted)
}

type replyCommand struct {
	ID   string `arg:"" help:"Who wrote the comment. You vouch for it."`
	File string `arg:"" help:"The comment; - for standard input."`
}

func (c *replyCommand) Run(a *app) error {
	comment, err := a.service.ReadFile(c.File, evidence.MaxSize)
	if err != nil {
		return err
	}
	reply, err := runningTarget(a, func(ctx context.Context) (api.Reply, error) { return a.service.Reply(ctx, c.ID, comment) })
	if err != nil || reply.Kind == api.NoReply && !a.JSON {
		return err
	}
	return a.result(reply.Reply, reply)
}

type verifyCommand struct {
	File        string `arg:"" help:"A key or a printed keyholder; - for standard input."`
	JWKS        string `name:"jwks" placeholder:"FILE" help:"Check offline, against the output of gate jwks."`
	Revocations string `placeholder:"FILE" help:"With --jwks, the output of gate revocations. Without it, no revocation is seen."`
}

func (c *verifyCommand) Run(a *app) error {
	var req service.VerifyRequest
	var err error
	req.Key, err = a.service.ReadFile(c.File, evidence.MaxSize)
	if err == nil && c.JWKS != "" {
		req.JWKS, err = a.service.ReadFile(c.JWKS, evidence.MaxSize)
	}
	if err == nil && c.Revocations != "" {
		req.Revocations, err = a.service.ReadFile(c.Revocations, evidence.MaxSize)
	}
	if err != nil {
		return err
	}
	verified, err := a.service.Verify(a.ctx, req)
	if err != nil {
		return err
	}
	holder := verified.Keyholder
	summary := fmt.Sprintf("valid: %s, by %s, until %s", text.SafeLine(holder.ID), holder.Evidence, holder.ExpiresAt.Format(time.RFC3339))
	if holder.Identity != "" {
		summary += ", identity " + text.SafeLine(string(holder.Identity))
	}
	if !verified.RevocationChecked {
		summary += " (offline, so revocation is not checked)"
	} else if !verified.RevocationsAt.IsZero() {
		summary += " (offline, by the revocations of " + verified.RevocationsAt.Format(time.RFC3339) + ")"
	}
	return a.result(summary, verified)
}

type revokeCommand struct {
	ID     string `arg:"" help:"The candidate."`
	Lift   bool   `help:"Undo the revocation: their keys are valid again, and they may earn more."`
	Reason string `placeholder:"TEXT" help:"Why, for the ledger. No candidate is shown it."`
}

func (c *revokeCommand) Run(a *app) error {
	changed, err := a.service.Revoke(a.ctx, c.ID, c.Lift, c.Reason)
	if err == nil && !changed.HasKey {
		a.Note("note: no key was ever granted to " + c.ID)
	}
	if c.Lift {
		return a.resultUnless(err, "lifted the revocation of "+c.ID, changed)
	}
	return a.resultUnless(err, "revoked "+c.ID, changed)
}

type jwksCommand struct{}

func (*jwksCommand) Run(a *app) error {
	set, err := a.service.JWKS()
	return a.resultUnless(err, set.Text, set)
}

type revocationsCommand struct{}

func (*revocationsCommand) Run(a *app) error {
	list, err := a.service.Revocations(a.ctx)
	return a.resultUnless(err, list.Revocations, list)
}
