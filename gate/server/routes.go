package server

import (
	"context"
	_ "embed" // the OpenAPI document
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
)

const healthPath = "/healthz"

//go:embed openapi.json
var openAPI []byte

// A route's handler either answers, or returns an error and has written nothing.
type route struct {
	method, path string
	handle       func(*exchange) error
}

func (s *Server) listRoutes() []route {
	const get, post = http.MethodGet, http.MethodPost
	return []route{
		{get, "/", s.showPage},
		{post, "/", s.takeForm},
		{get, api.GatePath, s.charging(reading, inJSON(s.describe))},
		{get, api.TargetPath, s.serveTarget},
		{post, api.ChallengesPath, inJSON(s.postChallenge)},
		{post, api.KeysPath, inJSON(s.postKey)},
		{post, api.RepliesPath, inJSON(s.postReply)},
		{post, api.VerifyPath, s.charging(reading, inJSON(s.postVerify))},
		{get, api.JWKSPath, s.charging(reading, s.serveJWKS)},
		{get, api.RevocationsPath, s.charging(reading, inJSON(s.revocations))},
		{get, "/openapi.json", s.charging(reading, serveOpenAPI)},
		{get, healthPath, s.charging(watching, inJSON(s.health))},
	}
}

// charging makes a handler cost the caller's address one request.
func (s *Server) charging(a allowance, handle func(*exchange) error) func(*exchange) error {
	return func(x *exchange) error {
		if err := s.charge(x, a, 1); err != nil {
			return err
		}
		return handle(x)
	}
}

func (s *Server) charge(x *exchange, a allowance, requests int) error {
	x.caller = x.address
	return s.rates.spend(a, x.address, requests)
}

func inJSON[Response any](answer func(*exchange) (Response, error)) func(*exchange) error {
	return func(x *exchange) error {
		response, err := answer(x)
		if err == nil {
			x.writeJSON(http.StatusOK, response)
		}
		return err
	}
}

func (s *Server) describe(x *exchange) (api.Gate, error) {
	d, err := s.gate.Describe()
	if err != nil {
		return api.Gate{}, err
	}
	described := api.Gate{Status: api.Succeeded, Issuer: d.Issuer, Policy: d.Policy, Identity: s.config.Identity, Target: api.TargetOf(d)}
	described.Target.Archive = s.site(x).Archive()
	if s.config.Identity == gate.OIDC {
		described.OIDC = new(api.Provider(s.config.OIDC))
	}
	return described, nil
}

func (s *Server) postChallenge(x *exchange) (api.Challenge, error) {
	if _, err := s.readAsCandidate(x); err != nil {
		return api.Challenge{}, err
	}
	challenge, err := s.challenge(x)
	return api.Challenge{Status: api.Succeeded, Challenge: challenge, Source: s.gate.Policy().Source}, err
}

func (s *Server) postKey(x *exchange) (api.Grant, error) {
	request, err := s.readAsCandidate(x)
	if err != nil {
		return api.Grant{}, err
	}
	holder, err := s.grant(x, request.Evidence, "POST "+api.ChallengesPath)
	return api.Granted(holder), err
}

func (s *Server) postReply(x *exchange) (api.Reply, error) {
	request, err := s.readAsCandidate(x)
	if err != nil {
		return api.Reply{}, err
	}
	ctx, cancel := s.judging(x)
	defer cancel()
	reply, err := replyAt(ctx, s.gate, s.site(x), s.submission(x, request.Text))
	switch x.outcome = string(reply.Kind); reply.Kind {
	case api.RefusalReply:
		x.outcome, x.refused = string(reply.Refusal.Code), true
	case api.FaultReply:
		x.cause = errors.New("the target is at fault; the ledger says how")
	}
	return reply, err
}

func (s *Server) postVerify(x *exchange) (api.Verification, error) {
	request, err := s.readRequest(x)
	if err != nil {
		return api.Verification{}, err
	}
	holder, err := s.gate.Verify(x.r.Context(), []byte(request.Key))
	return api.Verification{Status: api.Succeeded, Keyholder: holder, RevocationChecked: true}, err
}

const (
	gaveChallenge = string(api.ChallengeReply)
	gaveKey       = string(api.KeyReply)
)

func (s *Server) challenge(x *exchange) (string, error) {
	ctx, cancel := s.judging(x)
	defer cancel()
	x.outcome = gaveChallenge
	return s.gate.Challenge(ctx, x.id)
}

func (s *Server) grant(x *exchange, evidence, asking string) (*gate.Keyholder, error) {
	ctx, cancel := s.judging(x)
	defer cancel()
	submission := s.submission(x, evidence)
	submission.Asking, x.outcome = asking, gaveKey
	return s.gate.Judge(ctx, submission)
}

// judging outlasts a caller who hangs up. They could otherwise have one challenge replayed without end.
func (s *Server) judging(x *exchange) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(x.r.Context()), s.config.Limits.JudgeTimeout)
}

func (s *Server) submission(x *exchange, evidence string) gate.Submission {
	return gate.Submission{ID: x.id, Identity: s.config.Identity, Evidence: []byte(evidence), Admit: func() (func(), error) {
		leave, err := s.replays.enter(x.r.Context(), x.caller)
		if err == nil {
			s.metrics.add(admissionsTotal)
		}
		return leave, err
	}}
}

func (s *Server) serveJWKS(x *exchange) error {
	set, err := s.gate.JWKS()
	if err == nil {
		x.write(http.StatusOK, jsonType, append(set, '\n'))
	}
	return err
}

func (s *Server) revocations(x *exchange) (api.Revocations, error) {
	signed, err := s.gate.SignRevocations(x.r.Context())
	return api.Revocations{Status: api.Succeeded, Revocations: signed}, err
}

func serveOpenAPI(x *exchange) error {
	x.write(http.StatusOK, jsonType, openAPI)
	return nil
}

// health says why grants would wait or fail. Only the log names files.
func (s *Server) health(x *exchange) (api.Status, error) {
	err := s.gate.Health(x.r.Context())
	why := "the gate cannot read its folder; its log says why"
	_, isTargets := errors.AsType[*gate.TargetError](err)
	switch {
	case err == nil:
		return api.Succeeded, nil
	case isTargets:
		why = "the gate's target is at fault; its operator should pin it again"
	case errors.Is(err, gate.ErrCannotRun):
		why = "the gate cannot run its target: Python, a package or the sandbox is missing; its log says which"
	case errors.Is(err, gate.ErrBusy):
		why = "the ledger is busy: another process holds a lock on it, and grants wait until it lets go"
	case errors.Is(err, gate.ErrCannotWrite):
		why = "the gate cannot write its ledger; its log says why"
	}
	p := unavailable(why, 5*time.Second)
	if isTargets || errors.Is(err, gate.ErrCannotRun) {
		p.category = "target"
	}
	return api.Status{}, fmt.Errorf("%w: %w", p, err)
}
