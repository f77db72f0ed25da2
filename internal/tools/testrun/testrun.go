// Package testrun runs a file's tests, and holds what it claims against what it does.
package testrun

import (
	"context"
	_ "embed" // the library
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/internal/show"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/internal/tools/probe"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/post"
)

//go:embed library.lisp
var library string

// IsTestFile reports whether a folder's file of this name holds tests.
func IsTestFile(name string) bool {
	return files.KindOf(name) == files.LisPy && strings.HasSuffix(strings.TrimSuffix(name, path.Ext(name)), "_test")
}

// Names returns the options that make deftest and the assertions known, for tools that run nothing.
func Names() []lispy.Option { return new(fileRun).names() }

// A Config says how to run tests.
type Config struct {
	Options []lispy.Option
	Inputs  lispy.Inputs
	// Filter, if set, picks the tests and the claims to report, by name.
	Filter *regexp.Regexp
	Locals bool
	// Coverage, if set, gathers what the tests reach.
	Coverage probe.Coverage
	// WithTimeout, if set, bounds the file's own run, and each test.
	WithTimeout func(context.Context) (context.Context, context.CancelFunc)
}

// A Result is the outcome of a test, of a claim, or of the file's own run if that fails.
type Result struct {
	Name string `json:"name"`
	Kind string `json:"kind"` // test, claim, output or file
	File string `json:"file"`
	// Line is where it failed, or else where it stands.
	Line int  `json:"line"`
	OK   bool `json:"ok"`
	// IsSkipped says that no evaluation reached the claim.
	IsSkipped bool `json:"skipped,omitempty"`

	// Only a failure has these. Want and Got are set if it is a difference.
	Message string           `json:"message,omitempty"`
	Want    *string          `json:"want,omitempty"`
	Got     *string          `json:"got,omitempty"`
	Output  string           `json:"output,omitempty"`
	Failure *lispy.Condition `json:"error,omitempty"`
}

// A fileRun is the running of one file, or of one of its sections.
type fileRun struct {
	Config
	name    string
	tests   []test
	isTaken map[string]bool
	output  strings.Builder
}

type test struct {
	name  string
	place lispy.Frame
	body  lispy.Value
}

func (r *fileRun) names() []lispy.Option {
	return []lispy.Option{lispy.WithFunc("%register-test", r.register), lispy.WithLibrary("testing", library)}
}

func (r *fileRun) register(ctx context.Context, name string, body lispy.Value) error {
	frames, err := lispy.Caller(ctx)
	if err == nil {
		err = lispy.Charge(ctx, 64, 256+len(name))
	}
	if err != nil || r.isTaken[name] || len(frames) == 0 {
		return errors.Join(err, fmt.Errorf("there is a test called %s already", text.Cut(name, 200)))
	}
	r.tests, r.isTaken[name] = append(r.tests, test{name: name, place: frames[0], body: body}), true
	return nil
}

// File returns the results of a source or a post, in the order of the text. Its error is
// that of the options, or of a context that has been cancelled.
func File(ctx context.Context, config Config, name string, saved []byte) (results []Result, warnings []lispy.Finding, err error) {
	config.Options = append(slices.Clone(config.Options), post.Option())
	if _, err := lispy.New(config.Options...).Compile(name, string(saved)); err != nil {
		failure, isUnread := errors.AsType[*lispy.Condition](err)
		if !isUnread {
			return nil, nil, err
		}
		return []Result{failed(Result{Name: name, Kind: "file", File: name}, failure, "")}, nil, nil
	}
	for _, s := range sectionsOf(name, saved) {
		r := &fileRun{Config: config, name: name, isTaken: map[string]bool{}}
		found, warned := r.run(ctx, s)
		results, warnings = append(results, found...), append(warnings, warned...)
	}
	return results, warnings, ctx.Err()
}

func (r *fileRun) isChosen(name string) bool { return r.Filter == nil || r.Filter.MatchString(name) }

func (r *fileRun) run(ctx context.Context, s section) (results []Result, warnings []lispy.Finding) {
	in := lispy.New(slices.Concat(r.names(), r.Options)...)
	program, err := in.Compile(r.name, s.saved)
	ran, claims := new(lispy.Result), newClaims(s, r.name, &r.output)
	if err == nil {
		ran, err = r.bounded(ctx, probe.Set{Watchers: claims.watchers}, func(ctx context.Context, options ...lispy.RunOption) (*lispy.Result, error) {
			return program.Run(ctx, r.Inputs, append(options, lispy.StreamTo(&r.output))...)
		})
	}
	stopped, printed := claims.settle(err), r.output.String()
	if stopped == nil && len(r.tests) > 0 {
		stopped, _ = errors.AsType[*lispy.Condition](r.bindTests(ctx, in, ran.Session))
	}
	for i, t := range r.tests {
		if stopped == nil && r.isChosen(t.name) && ctx.Err() == nil {
			result, warned := r.runTest(ctx, ran.Session, i, claims)
			results, ran.Warnings = append(results, result), append(ran.Warnings, warned...)
		}
	}
	results = append(results, slices.DeleteFunc(claims.results(), func(c Result) bool { return !r.isChosen(c.Name) })...)
	slices.SortStableFunc(results, func(a, b Result) int { return a.Line - b.Line })
	if stopped != nil {
		results = append(results, failed(Result{Name: r.name, Kind: "file", File: r.name}, stopped, printed))
	}
	return results, ran.Warnings
}

func globalOfTest(index int) string { return fmt.Sprint("(test) ", index) }

// bindTests puts the tests where the session can call them.
func (r *fileRun) bindTests(ctx context.Context, in *lispy.Interpreter, session *lispy.Session) error {
	bodies := lispy.Inputs{}
	for i, t := range r.tests {
		bodies[globalOfTest(i)] = t.body
	}
	nothing, err := in.Compile(r.name+".lisp", "")
	if err == nil {
		_, err = session.Run(ctx, nothing, bodies, lispy.Within(lispy.Limits{Steps: lispy.NoLimit, Memory: lispy.NoLimit}))
	}
	return err
}

func (r *fileRun) bounded(ctx context.Context, probes probe.Set,
	run func(context.Context, ...lispy.RunOption) (*lispy.Result, error),
) (*lispy.Result, error) {
	if r.WithTimeout != nil {
		var cancel context.CancelFunc
		ctx, cancel = r.WithTimeout(ctx)
		defer cancel()
	}
	probes.Coverage = r.Coverage
	options := make([]lispy.RunOption, 1)
	host.PrivateOf(&options[0]).Probes = &probes
	if r.Locals {
		options = append(options, lispy.KeepLocals())
	}
	return run(ctx, options...)
}

// runTest undoes the test afterwards, which takes time in proportion to what it changed.
func (r *fileRun) runTest(ctx context.Context, session *lispy.Session, index int, claims *claims) (Result, []lispy.Finding) {
	t, probes := r.tests[index], probe.Set{Watchers: claims.watchers, Undoes: true}
	r.output.Reset()
	ran, err := r.bounded(ctx, probes, func(ctx context.Context, options ...lispy.RunOption) (*lispy.Result, error) {
		return session.CallWith(ctx, globalOfTest(index), nil, append(options, lispy.StreamTo(&r.output))...)
	})
	result := Result{Name: t.name, Kind: "test", File: t.place.File, Line: t.place.Line, OK: true}
	if failure, isFailure := errors.AsType[*lispy.Condition](err); isFailure {
		result = failed(result, failure, r.output.String())
	} else if err != nil {
		result.OK, result.Message = false, err.Error()
	}
	return result, ran.Warnings
}

const mostShown = 4000

func failed(r Result, failure *lispy.Condition, output string) Result {
	r.OK, r.Failure, r.Message, r.Output = false, failure, text.Cut(failure.Message(), mostShown), text.Cut(output, mostShown)
	if i := slices.IndexFunc(failure.Traceback(), func(f lispy.Frame) bool { return f.File == r.File }); i >= 0 {
		r.Line = failure.Traceback()[i].Line
	}
	if values, isDifference := failure.Data().Get(lisp.Unmetered{}, lisp.Symbol("assert-equal")); isDifference {
		r.Message, r.Want, r.Got = "assert-equal: the values differ", new(shown(values.Car())), new(shown(values.Cdr().Car()))
	}
	return r
}

func shown(v lisp.Value) string {
	if v == lisp.Nil() {
		return "nil"
	}
	return text.Cut(v.String(), mostShown)
}

// Describe tells a person of a failure: its place, both values, the traceback and the output.
func (r Result) Describe(style show.Style) string {
	heading := fmt.Sprintf("%s:%d: %s: ", r.File, r.Line, r.Name)
	if r.Kind != "test" {
		heading = fmt.Sprintf("%s:%d: ", r.File, max(r.Line, 1))
	}
	lines := []string{text.SafeLine(heading) + text.Safe(r.Message)}
	part := func(label, content string) {
		lines = append(lines, "  "+label+strings.ReplaceAll(text.Safe(strings.TrimSuffix(content, "\n")), "\n", "\n  "+strings.Repeat(" ", len(label))))
	}
	if r.Want != nil {
		part("want: ", *r.Want)
		part("got:  ", *r.Got)
	}
	if r.Failure != nil {
		lines[0] += style.Advice(r.Failure.Err())
		lines = append(lines, show.Frames(r.Failure, style)...)
	}
	if r.Output != "" {
		part("output: ", r.Output)
	}
	return strings.Join(lines, "\n")
}
