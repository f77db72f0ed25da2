package main

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/gate/server"
	"github.com/lispy/lispy/internal/show"
)

type serveCommand struct {
	Listen        string   `default:"127.0.0.1:8377" placeholder:"HOST:PORT" help:"Where to listen (default 127.0.0.1:8377). Port 0 picks a free one."`
	MetricsListen string   `placeholder:"HOST:PORT" help:"Serve /metrics there. By default it is served nowhere."`
	PublishTarget bool     `help:"Let anyone download the pinned files, state included."`
	PublicURL     string   `name:"public-url" placeholder:"URL" help:"Where candidates reach the gate, behind a proxy."`
	TrustedProxy  []string `placeholder:"ADDRESS" help:"Believe X-Forwarded-For from this address or network; may be repeated."`

	Identity       string `group:"Identity" enum:",claimed,relay,oidc" default:"" placeholder:"KIND" help:"claimed, relay or oidc. On loopback the default is claimed."`
	RelayTokenFile string `group:"Identity" placeholder:"FILE" help:"For relay: the bearer token of the bot that names candidates."`
	Issuer         string `group:"Identity" placeholder:"URL" help:"For oidc: who issues the ID tokens."`
	Audience       string `group:"Identity" placeholder:"TEXT" help:"For oidc: the audience that they must have."`
	Claim          string `group:"Identity" placeholder:"NAME" help:"For oidc: the claim that is the candidate's id (default sub)."`

	Rate         amount `group:"Limits" placeholder:"N" help:"Requests a minute for one candidate (default 60)."`
	MaxBody      amount `group:"Limits" placeholder:"SIZE" help:"A request's body (default 4MiB)."`
	ReadTimeout  span   `group:"Limits" placeholder:"TIME" help:"For a request's headers to arrive, and again for its body (default 10s)."`
	JudgeTimeout span   `group:"Limits" placeholder:"TIME" help:"For judging one submission (default 5m)."`
	Replays      amount `group:"Limits" placeholder:"N" help:"Runs of the target at once (default: the processors, from 2 to 8)."`
	Queue        amount `group:"Limits" placeholder:"N" help:"Runs that may wait (default 256)."`
}

func (c *serveCommand) Run(a *app) error {
	ctx, stop := a.interruptible()
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal does not wait
	var log slog.Handler = slog.NewTextHandler(a.Err, nil)
	if a.JSON {
		log = slog.NewJSONHandler(a.Err, nil)
	}
	req := service.ServeRequest{Listen: c.Listen, MetricsListen: c.MetricsListen, RelayTokenFile: c.RelayTokenFile, Proxies: c.TrustedProxy, Config: server.Config{
		Identity: gate.Identity(c.Identity), OIDC: server.OIDC{Issuer: c.Issuer, Audience: c.Audience, Claim: c.Claim},
		PublishTarget: c.PublishTarget, PublicURL: c.PublicURL, Log: slog.New(log),
		Limits: server.Limits{
			Rate: int(c.Rate), BodyBytes: int(c.MaxBody), Replays: int(c.Replays), Queue: int(c.Queue),
			ReadTimeout: time.Duration(c.ReadTimeout), JudgeTimeout: time.Duration(c.JudgeTimeout),
		},
	}}
	return a.service.Serve(ctx, req, func(served service.ServeResponse) error {
		a.Note("listening on " + served.URL)
		if served.Metrics != "" {
			a.Note("metrics at " + served.Metrics)
		}
		for _, warning := range served.Warnings {
			a.Note("warning: " + warning)
		}
		if a.JSON {
			return show.WriteJSON(a.Out, served)
		}
		return nil
	})
}

type earnCommand struct {
	URL          string `arg:"" help:"Where the gate is served."`
	ID           string `placeholder:"ID" help:"The name for the key. With an ID token, leave it out."`
	Root         string `placeholder:"DIR" help:"Your copy of the target (default: fetch it from the gate)."`
	StateDir     string `placeholder:"DIR" help:"Your copy of its state, if that is not below the root."`
	TokenFile    string `xor:"token" placeholder:"FILE" help:"An ID token or the relay's token, if the gate wants one; - for standard input."`
	TokenCommand string `xor:"token" placeholder:"PROGRAM" help:"A program that prints the token. It runs for each request, so the token cannot expire meanwhile."`
	Patience     *span  `placeholder:"TIME" help:"How long to go on trying while the gate says to wait (default 5m); 0 tries once."`
	MaxTarget    amount `group:"Limits" placeholder:"SIZE" help:"A fetched target (default 64MiB)."`
	limitFlags   `embed:""`
}

// patience is as the client takes it: zero for the default, and negative for none.
func (c *earnCommand) patience() time.Duration {
	if c.Patience == nil {
		return 0
	}
	return cmp.Or(time.Duration(*c.Patience), -1)
}

func (c *earnCommand) Run(a *app) error {
	earned, err := showingProgress(a, "earning a key", func(ctx context.Context) (api.Grant, error) {
		return a.service.Earn(ctx, service.EarnRequest{
			URL: c.URL, ID: c.ID, TokenFile: c.TokenFile, TokenCommand: c.TokenCommand, Root: c.Root, StateDir: c.StateDir,
			Bounds: c.bounds(), TargetBytes: int(c.MaxTarget), Patience: c.patience(), Notify: a.Note,
		})
	})
	return a.resultUnless(err, earned.Key, earned)
}
