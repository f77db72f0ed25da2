package python

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/lisp"
)

// Result is how a run ended. Both pointers are nil if it was clean.
type Result struct {
	// Exception is the uncaught exception, with the frames in the target's own files.
	Exception *gate.Traceback
	// Signature is the Failure that Run gives.
	Signature *gate.Traceback
	// Unparsed means that the exception is a syntax error in a file of the target.
	Unparsed bool
}

// runJob and runReport are the two ends of driver/lispy_run.py.
type runJob struct {
	Entry   string   `json:"entry"`
	Args    []string `json:"args,omitempty"`
	Seconds float64  `json:"seconds"`
	Witness bool     `json:"witness"`
	Nonce   string   `json:"nonce"`
}

type runReport struct {
	Exceptions []exception // the uncaught one, and then those that led to it
	Entries    string      // the sum of the entries into the target's functions
	Overflowed bool        // whether the run met the recursion limit
}

type exception struct {
	Type, Message string
	Notes         []string
	// Frames has the innermost first. Columns count bytes, and only files below the root are named.
	Frames []lisp.Frame
	// Deliberate means that a raise, assert or sys.exit in the innermost frame made it.
	Deliberate bool
	// Unparsed means that the innermost frame is the place of a syntax error.
	Unparsed bool
}

// An execution is a run that reached its end.
type execution struct {
	Result
	report  runReport
	scratch *scratch // already removed
}

// Evaluate runs the target unaltered, and copies its standard output to output.
// sys.exit with a status other than 0 counts as an uncaught SystemExit.
func (r Runtime) Evaluate(ctx context.Context, target *gate.Target, output io.Writer) (*Result, error) {
	if output == nil {
		output = io.Discard
	}
	e, err := r.execute(ctx, target, runJob{}, output)
	if err != nil {
		return nil, err
	}
	return &e.Result, nil
}

// Run implements gate.Language. The target finds the nonce in $LISPY_NONCE.
func (r Runtime) Run(ctx context.Context, target *gate.Target, nonce string) (*gate.Run, error) {
	var output bytes.Buffer
	e, err := r.execute(ctx, target, runJob{Witness: true, Nonce: nonce}, &output)
	_, abrupt := errors.AsType[*abruptEnd](err)
	switch {
	case abrupt || errors.Is(err, ErrLimit):
		return nil, gate.Refuse(gate.OutcomeNotAccepted, "a run that does not reach its end earns no key: %v", err)
	case err != nil:
		return nil, err
	case e.Unparsed:
		return nil, gate.Refuse(gate.OutcomeNotAccepted, "a syntax error earns no key: %s: %s; fix it, or name a newer Python than %s with --python",
			e.Exception.Frames[0].Place(), e.Exception.Message, e.scratch.python)
	}
	return &gate.Run{Failure: e.Signature, Witness: e.witness(target, nonce, output.String()), Runtime: e.scratch.python.String()}, nil
}

func (r Runtime) execute(ctx context.Context, target *gate.Target, job runJob, output io.Writer) (*execution, error) {
	if _, found := target.File(target.Entry); !found {
		return nil, fmt.Errorf("%s is not a file of the target; name the Python file to run", target.Entry)
	}
	s, err := r.newScratch(ctx, target, target.Names())
	if err != nil {
		return nil, err
	}
	defer s.remove()
	within := bounds{cmp.Or(target.Timeout, defaultTimeout), target.Limits.Resolved().OutputBytes}
	job.Entry, job.Args, job.Seconds = target.Entry, target.Args, within.time.Seconds()
	e := &execution{scratch: s}
	if err := s.drive(ctx, "lispy_run.py", job, &e.report, within, output); err != nil {
		return nil, fmt.Errorf("%s: %w", target.Entry, err)
	}
	raised := e.report.Exceptions
	if len(raised) == 0 {
		return e, nil
	}
	sources := newSources(target)
	e.Exception, e.Unparsed = sources.exception(raised), raised[0].Unparsed && sources.holdsInnermost(raised[0])
	if err := r.outline(ctx, sources, sources.filesOf(e.Exception)); err != nil {
		return nil, err
	}
	e.Signature = sources.signature(raised, s.anonymous)
	return e, nil
}

func (s *sources) holdsInnermost(e exception) bool {
	return len(e.Frames) > 0 && s.holds(e.Frames[0].File)
}

// exception returns a chain as a program sees it.
func (s *sources) exception(raised []exception) *gate.Traceback {
	var all []*gate.Traceback
	for _, e := range raised {
		t := &gate.Traceback{Type: e.Type, Message: strings.Join(slices.Concat([]string{e.Message}, e.Notes), "\n")}
		for _, f := range e.Frames {
			if s.holds(f.File) {
				if line, _ := s.line(f.File, f.Line); f.Column > 0 {
					f.Column = 1 + utf8.RuneCountInString(line[:min(len(line), f.Column-1)])
				}
				t.Frames = append(t.Frames, f)
			}
		}
		all = append(all, t)
	}
	return link(all)
}
