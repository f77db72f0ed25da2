package service

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
)

// An AgentRequest has all the limits and grants that an agent will have.
type AgentRequest struct {
	RunRequest
	Sessions int
	// ID, if set, is the only one that Earn takes.
	ID, TokenFile string
}

// An AgentSession does an agent's work, on text that the agent sends. Nothing in a call can widen
// its limits or grants, or name a file. It is safe for concurrent use.
type AgentSession struct {
	service *Service
	terms   AgentRequest
	given   Bounds // without the agent's own defaults, which a challenge need not keep to
	gateURL string
	turns   chan struct{} // bounds the memory of calls at once

	mu       sync.Mutex
	sessions map[string]*namedSession
}

type namedSession struct {
	turn chan struct{}
	*Workspace
	*lispy.Session
	runs int
}

// OpenAgentSession takes a GateDir that is a URL for the served gate to earn keys at.
func (s *Service) OpenAgentSession(req AgentRequest) (*AgentSession, error) {
	own := *s
	a := &AgentSession{service: &own, terms: req, given: req.Bounds, turns: make(chan struct{}, min(max(runtime.NumCPU(), 2), 4)), sessions: map[string]*namedSession{}}
	if own.Stdin = strings.NewReader(""); strings.Contains(s.GateDir, "://") {
		a.gateURL, own.GateDir = s.GateDir, ""
	}
	a.terms.GrantsNoFiles, a.terms.Sessions = true, cmp.Or(req.Sessions, 16)
	a.terms.Timeout = cmp.Or(req.Timeout, 30*time.Second)
	a.terms.Limits.OutputBytes = cmp.Or(req.Limits.OutputBytes, 1<<20)
	if req.Trusted && req.Root == "" {
		return nil, badSetting("trusted", "it grants the files below the root, so name that with --root")
	}
	w, err := own.Open(a.terms.RunRequest) // so that a wrong flag shows at once
	if err == nil {
		_, err = own.readToken("token-file", req.TokenFile)
		err = errors.Join(err, w.Close())
	}
	return a, err
}

// Close ends the sessions.
func (a *AgentSession) Close() (err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, s := range a.sessions {
		err = errors.Join(err, s.Close())
	}
	return err
}

func take(ctx context.Context, turns chan struct{}) (release func(), err error) {
	select {
	case turns <- struct{}{}:
		return func() { <-turns }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Turn waits until few enough calls are at work.
func (a *AgentSession) Turn(ctx context.Context) (release func(), err error) {
	return take(ctx, a.turns)
}

// A Text is a source or a post that an agent sends.
type Text struct {
	Source string `json:"source" jsonschema:"LisPy code, or with markdown a post that has fences of it"`
	IsPost bool   `json:"markdown,omitempty" jsonschema:"the source is a Markdown post"`
}

func (t Text) name(stem string) string {
	if t.IsPost {
		return stem + ".md"
	}
	return stem + ".lisp"
}

// A RunCall is a program to run.
type RunCall struct {
	Text
	Inputs  map[string]json.RawMessage `json:"inputs,omitempty" jsonschema:"globals to bind before the run, each with any JSON value"`
	Session string                     `json:"session,omitempty" jsonschema:"run in the globals of this name, which last from call to call"`
	Reset   bool                       `json:"reset,omitempty" jsonschema:"end that session first; with an empty source, only end it"`
	Locals  bool                       `json:"locals,omitempty" jsonschema:"give each frame's variables in a traceback"`
}

// Run runs a program, in fresh globals or in a session.
func (a *AgentSession) Run(ctx context.Context, call RunCall) (response *RunResponse, err error) {
	req := a.terms.RunRequest
	req.Source, req.Name, req.Locals, req.Values = &call.Source, call.name("source"), call.Locals, call.Inputs
	if call.Reset {
		if err := a.endSession(ctx, call.Session); err != nil || call.Source == "" {
			return &RunResponse{Result: new(lispy.Result)}, err
		}
	}
	if call.Session == "" {
		return a.service.Run(ctx, req)
	}
	s, release, err := a.session(ctx, call.Session)
	if err != nil {
		return nil, err
	}
	defer release()
	s.runs++
	req.Name = call.name(fmt.Sprint("source-", s.runs))
	if s.Inputs, err = a.service.inputs(req.Terms); err != nil {
		return nil, err
	}
	return s.run(ctx, req, s.Session)
}

func (a *AgentSession) session(ctx context.Context, name string) (s *namedSession, release func(), err error) {
	a.mu.Lock()
	switch s = a.sessions[name]; {
	case s != nil:
	case len(name) > 80:
		err = errors.New("a session's name has at most 80 bytes")
	case len(a.sessions) >= a.terms.Sessions:
		err = fmt.Errorf("there are %s already (%s); end one with reset", text.Count(len(a.sessions), "session"), strings.Join(slices.Sorted(maps.Keys(a.sessions)), ", "))
	default:
		s = &namedSession{turn: make(chan struct{}, 1)}
		if s.Workspace, err = a.service.Open(a.terms.RunRequest); err == nil {
			s.Session, a.sessions[name] = s.NewSession(), s
		}
	}
	a.mu.Unlock()
	if err == nil {
		release, err = take(ctx, s.turn)
	}
	return s, release, err
}

func (a *AgentSession) endSession(ctx context.Context, name string) error {
	a.mu.Lock()
	s := a.sessions[name]
	delete(a.sessions, name)
	a.mu.Unlock()
	if s == nil {
		return nil
	}
	release, err := take(context.WithoutCancel(ctx), s.turn) // which the timeout bounds
	if err == nil {
		release()
	}
	return errors.Join(err, s.Close())
}

// A CheckCall is a program to check.
type CheckCall struct {
	Text
	Inputs []string `json:"inputs,omitempty" jsonschema:"the names of globals that a run will be given"`
}

// Check finds mistakes without running anything.
func (a *AgentSession) Check(ctx context.Context, call CheckCall) (CheckResponse, error) {
	ctx, cancel := a.terms.WithTimeout(ctx)
	defer cancel()
	req := CheckRequest{Terms: a.terms.Terms, Files: []string{"-"}, StdinName: call.name("source")}
	req.Inputs = slices.Concat(req.Inputs, call.Inputs)
	reading := *a.service
	reading.Stdin = strings.NewReader(call.Source)
	return reading.Check(ctx, req)
}

// A FormattedText is what Format gives.
type FormattedText struct {
	Status
	Text      string `json:"text"`
	IsChanged bool   `json:"changed"`
}

// Format indents a text.
func (a *AgentSession) Format(_ context.Context, call Text) (FormattedText, error) {
	formatted, err := FormatText(a.terms.Limits, call.name("source"), []byte(call.Source))
	return FormattedText{Status: succeeded, Text: string(formatted), IsChanged: !bytes.Equal(formatted, []byte(call.Source))}, err
}

// A DocCall asks about the library.
type DocCall struct {
	Name string `json:"name,omitempty" jsonschema:"a name, or words to search for; leave it out to list every name"`
}

// A DocAnswer has an index in place of every doc, which would be more than an agent wants to read.
type DocAnswer struct {
	DocResponse
	Index string `json:"index,omitempty"`
}

// Doc describes a name, searches, or lists the library.
func (a *AgentSession) Doc(_ context.Context, call DocCall) (answer DocAnswer, err error) {
	if answer.DocResponse, err = a.service.Doc(text.Cut(call.Name, 200), a.terms.Terms); answer.Docs != nil {
		answer.Index, answer.Docs = Index(answer.Docs, 120), nil
	}
	return answer, err
}

// A TestCall is tests to run.
type TestCall struct {
	Text
	Filter string `json:"run,omitempty" jsonschema:"a regular expression for the names of the tests to run"`
	Cover  bool   `json:"cover,omitempty" jsonschema:"also say how much of the code the tests reach"`
}

// Test runs a text's tests and checks its claims, all within twice the timeout.
func (a *AgentSession) Test(ctx context.Context, call TestCall) (TestResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*a.terms.Timeout)
	defer cancel()
	req := TestRequest{RunRequest: a.terms.RunRequest, Filter: call.Filter, Cover: call.Cover}
	req.Source, req.Name, req.Locals = &call.Source, call.name("source"), true
	return a.service.Test(ctx, req)
}

// A TracebackCall is a paste.
type TracebackCall struct {
	Text string `json:"text" jsonschema:"text that holds a LisPy or Python traceback"`
}

// Traceback turns a paste into data.
func (a *AgentSession) Traceback(ctx context.Context, call TracebackCall) (TracebackResponse, error) {
	return a.service.Traceback(ctx, []byte(call.Text), "")
}

// An EarnCall asks for a key.
type EarnCall struct {
	ID  string `json:"id,omitempty" jsonschema:"the name for the key, unless the server's flags or token give it"`
	URL string `json:"url,omitempty" jsonschema:"the gate, which must be the one that the server was started with"`
}

// Earn earns a key at the agent's gate.
func (a *AgentSession) Earn(ctx context.Context, call EarnCall) (api.Grant, error) {
	switch {
	case a.gateURL == "":
		return api.Grant{}, remedy.Errorf(remedy.Gate, "this server may reach no gate; whoever starts it can name a gate's URL")
	case call.URL != "" && strings.TrimSuffix(call.URL, "/") != strings.TrimSuffix(a.gateURL, "/"):
		return api.Grant{}, errors.New("this server reaches only the gate that it was started with; leave out url")
	case a.terms.ID != "" && cmp.Or(call.ID, a.terms.ID) != a.terms.ID:
		return api.Grant{}, fmt.Errorf("this server earns keys only for %q; leave out id", a.terms.ID)
	}
	req := EarnRequest{URL: a.gateURL, ID: cmp.Or(a.terms.ID, call.ID), TokenFile: a.terms.TokenFile, Bounds: a.given, Patience: a.terms.Timeout}
	return a.service.Earn(ctx, req)
}
