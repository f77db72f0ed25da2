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

// A DeskRequest has all the limits and grants that an agent will have.
type DeskRequest struct {
	RunRequest
	Sessions int
	// ID, if set, is the only one that Earn takes.
	ID, TokenFile string
}

// A Desk does an agent's work, on text that the agent sends. Nothing in a call can widen
// its limits or grants, or name a file. It is safe for concurrent use.
type Desk struct {
	service *Service
	terms   DeskRequest
	given   Bounds // without the desk's own defaults, which a challenge need not keep to
	gateURL string
	turns   chan struct{} // bounds the memory of calls at once

	mu       sync.Mutex
	sessions map[string]*deskSession
}

type deskSession struct {
	turn chan struct{}
	*Workspace
	*lispy.Session
	runs int
}

// OpenDesk takes a GateDir that is a URL for the served gate to earn keys at.
func (s *Service) OpenDesk(req DeskRequest) (*Desk, error) {
	own := *s
	d := &Desk{service: &own, terms: req, given: req.Bounds, turns: make(chan struct{}, min(max(runtime.NumCPU(), 2), 4)), sessions: map[string]*deskSession{}}
	if own.Stdin = strings.NewReader(""); strings.Contains(s.GateDir, "://") {
		d.gateURL, own.GateDir = s.GateDir, ""
	}
	d.terms.GrantsNoFiles, d.terms.Sessions = true, cmp.Or(req.Sessions, 16)
	d.terms.Timeout = cmp.Or(req.Timeout, 30*time.Second)
	d.terms.Limits.OutputBytes = cmp.Or(req.Limits.OutputBytes, 1<<20)
	if req.Trusted && req.Root == "" {
		return nil, badSetting("trusted", "it grants the files below the root, so name that with --root")
	}
	w, err := own.Open(d.terms.RunRequest) // so that a wrong flag shows at once
	if err == nil {
		_, err = own.readToken("token-file", req.TokenFile)
		err = errors.Join(err, w.Close())
	}
	return d, err
}

// Close ends the sessions.
func (d *Desk) Close() (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range d.sessions {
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
func (d *Desk) Turn(ctx context.Context) (release func(), err error) { return take(ctx, d.turns) }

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
func (d *Desk) Run(ctx context.Context, call RunCall) (response *RunResponse, err error) {
	req := d.terms.RunRequest
	req.Source, req.Name, req.Locals, req.Values = &call.Source, call.name("source"), call.Locals, call.Inputs
	if call.Reset {
		if err := d.endSession(ctx, call.Session); err != nil || call.Source == "" {
			return &RunResponse{Result: new(lispy.Result)}, err
		}
	}
	if call.Session == "" {
		return d.service.Run(ctx, req)
	}
	s, release, err := d.session(ctx, call.Session)
	if err != nil {
		return nil, err
	}
	defer release()
	s.runs++
	req.Name = call.name(fmt.Sprint("source-", s.runs))
	if s.Inputs, err = d.service.inputs(req.Terms); err != nil {
		return nil, err
	}
	return s.run(ctx, req, s.Session)
}

func (d *Desk) session(ctx context.Context, name string) (s *deskSession, release func(), err error) {
	d.mu.Lock()
	switch s = d.sessions[name]; {
	case s != nil:
	case len(name) > 80:
		err = errors.New("a session's name has at most 80 bytes")
	case len(d.sessions) >= d.terms.Sessions:
		err = fmt.Errorf("there are %s already (%s); end one with reset", text.Count(len(d.sessions), "session"), strings.Join(slices.Sorted(maps.Keys(d.sessions)), ", "))
	default:
		s = &deskSession{turn: make(chan struct{}, 1)}
		if s.Workspace, err = d.service.Open(d.terms.RunRequest); err == nil {
			s.Session, d.sessions[name] = s.NewSession(), s
		}
	}
	d.mu.Unlock()
	if err == nil {
		release, err = take(ctx, s.turn)
	}
	return s, release, err
}

func (d *Desk) endSession(ctx context.Context, name string) error {
	d.mu.Lock()
	s := d.sessions[name]
	delete(d.sessions, name)
	d.mu.Unlock()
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
func (d *Desk) Check(ctx context.Context, call CheckCall) (CheckResponse, error) {
	ctx, cancel := d.terms.WithTimeout(ctx)
	defer cancel()
	req := CheckRequest{Terms: d.terms.Terms, Files: []string{"-"}, StdinName: call.name("source")}
	req.Inputs = slices.Concat(req.Inputs, call.Inputs)
	reading := *d.service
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
func (d *Desk) Format(_ context.Context, call Text) (FormattedText, error) {
	formatted, err := FormatText(d.terms.Limits, call.name("source"), []byte(call.Source))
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
func (d *Desk) Doc(_ context.Context, call DocCall) (answer DocAnswer, err error) {
	if answer.DocResponse, err = d.service.Doc(text.Cut(call.Name, 200), d.terms.Terms); answer.Docs != nil {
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
func (d *Desk) Test(ctx context.Context, call TestCall) (TestResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*d.terms.Timeout)
	defer cancel()
	req := TestRequest{RunRequest: d.terms.RunRequest, Filter: call.Filter, Cover: call.Cover}
	req.Source, req.Name, req.Locals = &call.Source, call.name("source"), true
	return d.service.Test(ctx, req)
}

// A TracebackCall is a paste.
type TracebackCall struct {
	Text string `json:"text" jsonschema:"text that holds a LisPy or Python traceback"`
}

// Traceback turns a paste into data.
func (d *Desk) Traceback(ctx context.Context, call TracebackCall) (TracebackResponse, error) {
	return d.service.Traceback(ctx, []byte(call.Text), "")
}

// An EarnCall asks for a key.
type EarnCall struct {
	ID  string `json:"id,omitempty" jsonschema:"the name for the key, unless the server's flags or token give it"`
	URL string `json:"url,omitempty" jsonschema:"the gate, which must be the one that the server was started with"`
}

// Earn earns a key at the desk's gate.
func (d *Desk) Earn(ctx context.Context, call EarnCall) (api.Grant, error) {
	switch {
	case d.gateURL == "":
		return api.Grant{}, remedy.Errorf(remedy.Gate, "this server may reach no gate; whoever starts it can name a gate's URL")
	case call.URL != "" && strings.TrimSuffix(call.URL, "/") != strings.TrimSuffix(d.gateURL, "/"):
		return api.Grant{}, errors.New("this server reaches only the gate that it was started with; leave out url")
	case d.terms.ID != "" && cmp.Or(call.ID, d.terms.ID) != d.terms.ID:
		return api.Grant{}, fmt.Errorf("this server earns keys only for %q; leave out id", d.terms.ID)
	}
	req := EarnRequest{URL: d.gateURL, ID: cmp.Or(d.terms.ID, call.ID), TokenFile: d.terms.TokenFile, Bounds: d.given, Patience: d.terms.Timeout}
	return d.service.Earn(ctx, req)
}
