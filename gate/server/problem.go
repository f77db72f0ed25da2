package server

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/gate/internal/guide"
	"github.com/lispy/lispy/internal/text"
)

// A problem is any answer but a yes, in words that a stranger may see.
type problem struct {
	status            int
	category, message string
	refusal           *gate.Refusal
	retryAfter        time.Duration
}

func newProblem(status int, category, message string) *problem {
	return &problem{status: status, category: category, message: text.SafeLine(text.Cut(message, 2000))}
}

func (p *problem) Error() string { return p.message }

func (p *problem) failure() api.Failure {
	if p.refusal != nil {
		return api.Failure{Refusal: p.refusal}
	}
	return api.Failed(p.category, p.message)
}

func tooManyRequests(message string, wait time.Duration) *problem {
	return &problem{status: http.StatusTooManyRequests, category: "rate", message: message, retryAfter: wait}
}

func unavailable(message string, wait time.Duration) *problem {
	return &problem{status: http.StatusServiceUnavailable, category: "busy", message: message, retryAfter: wait}
}

// explain turns an error into a problem, and sets the headers that go with it.
func (s *Server) explain(x *exchange, err error) *problem {
	p, cause := problemOf(err)
	isJunk := p.status < http.StatusInternalServerError && p.refusal == nil && p.retryAfter == 0
	if isJunk || p.refusal != nil && x.caller == "" {
		if tooMany, ok := errors.AsType[*problem](s.rates.spend(junk, x.address, 1)); ok {
			p = tooMany
		}
	}
	x.outcome, x.refused, x.cause = p.category, p.refusal != nil, cause
	if p.retryAfter > 0 {
		x.w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(p.retryAfter.Seconds()))))
	}
	if p.status == http.StatusUnauthorized {
		x.w.Header().Set("WWW-Authenticate", "Bearer")
	}
	return p
}

// problemOf also returns the cause, if it is the operator's to know. It may name their files, so only the log gets it.
func problemOf(err error) (_ *problem, cause error) {
	if p, ok := errors.AsType[*problem](err); ok {
		if error(p) != err { //nolint:errorlint // it asks whether the problem is wrapped
			cause = err
		}
		return p, cause
	}
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
		return &problem{status: http.StatusUnprocessableEntity, category: string(refusal.Code), refusal: guide.Advised(refusal)}, nil
	}
	switch _, isTargets := errors.AsType[*gate.TargetError](err); {
	case isTargets:
		return newProblem(http.StatusInternalServerError, "target", "the gate's target is at fault, and not the candidate; its operator should pin it again"), err
	case errors.Is(err, gate.ErrBusy):
		return unavailable("the gate's ledger is busy; nothing was lost, so try again", 2*time.Second), err
	case errors.Is(err, gate.ErrCannotWrite):
		return unavailable("the gate cannot write its ledger; nothing was lost, so try again later", time.Minute), err
	case errors.Is(err, context.Canceled):
		return unavailable("the request was given up; send it again", time.Second), nil
	case errors.Is(err, context.DeadlineExceeded):
		return newProblem(http.StatusGatewayTimeout, "timeout", "judging took longer than this gate allows; tell its operator"), err
	}
	return newProblem(http.StatusInternalServerError, "internal", "the gate could not answer; its log says why, so tell its operator"), err
}
