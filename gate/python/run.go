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

	"github.com/lispy/lispy/builtins"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/lisp"
)

// runJob and runReport are the two ends of driver/lispy_run.py.
type runJob struct {
	Entry     string    `json:"entry"`
	Module    string    `json:"module"`
	Call      string    `json:"call"`
	Args      []string  `json:"args,omitempty"`
	Dense     int       `json:"dense"` // see denseRounds
	Profile   bool      `json:"profile"`
	Seconds   float64   `json:"seconds"`
	Memory    int       `json:"memory"`  // 0 for no limit
	Witness   int       `json:"witness"` // its version; 0 for none
	Nonce     string    `json:"nonce"`
	Variation variation `json:"variation"`
	ListReads bool      `json:"list_reads"`
}

type runReport struct {
	Exceptions []exception // the uncaught one, and then those that led to it
	FrameLimit *int        `json:"frame_limit"`
	// Readings has, for each source of variation, the calls in the target that read it.
	Readings map[source][]string

	// For witness 1: the sum of the entries into the target's functions, and whether the run met the recursion limit.
	Entries    string
	Overflowed bool
	// For witness 2, by function and by variable of a loop; for witness 3, by block and by site.
	Tallies map[string]tally
	Profile []sample
	// Missed has the files for want of which the run failed, and Memory the most that it used, in a sandbox.
	Missed []string
	Memory int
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
	builtins.PythonResult
	report  runReport
	scratch *scratch // already removed
	read    []string // if the job listed them
}

// Run implements gate.Language. The target finds the nonce in $LISPY_NONCE.
func (r Runtime) Run(ctx context.Context, target *gate.Target, nonce string) (*gate.Run, error) {
	var printed bytes.Buffer
	output := io.Discard
	if target.Witness == 1 {
		output = &printed
	}
	e, err := r.executeForKey(ctx, target, runJob{Witness: target.Witness, Nonce: nonce}, output)
	if err != nil {
		return nil, err
	}
	if target.Witness == 1 {
		return &gate.Run{Failure: e.Signature, Witness: e.witness1(target, nonce, printed.String()), Runtime: e.scratch.python.String()}, nil
	}
	return e.run(target, nonce, target.Unstable), nil
}

// executeForKey refuses a run that could earn no key under any policy.
func (r Runtime) executeForKey(ctx context.Context, target *gate.Target, job runJob, output io.Writer) (*execution, error) {
	e, err := r.execute(ctx, target, job, output)
	_, abrupt := errors.AsType[*abruptEnd](err)
	switch {
	case abrupt || errors.Is(err, ErrLimit):
		return nil, gate.Refuse(gate.OutcomeNotAccepted, "a run that does not reach its end earns no key: %w", err)
	case err != nil:
		return nil, err
	case e.Unparsed:
		return nil, gate.Refuse(gate.OutcomeNotAccepted, "%w", remedy.Errorf(remedy.Python, "a syntax error earns no key: %s: %s; fix it, or name a newer Python than %s",
			e.Exception.Frames[0].Place(), e.Exception.Message, e.scratch.python))
	}
	return e, nil
}

func (r Runtime) execute(ctx context.Context, target *gate.Target, job runJob, output io.Writer) (*execution, error) {
	if _, found := target.File(target.Entry); !found {
		return nil, fmt.Errorf("%s is not a file of the target; name the Python file to run", target.Entry)
	}
	s, err := r.newScratchAt(ctx, target, target.Names(), job.Variation[machine])
	if err != nil {
		return nil, err
	}
	defer s.remove()
	if target.Witness >= latestWitness {
		installed, err := r.installationFor(ctx, target, s.python)
		if err == nil {
			err = s.install(target, installed)
		}
		if err != nil {
			return nil, err
		}
		job.Dense = denseRounds(target)
	}
	limits := target.Limits.Resolved()
	l := &launch{
		driver: "lispy_run.py", within: bounds{time: cmp.Or(target.Timeout, defaultTimeout), outputBytes: limits.OutputBytes},
		hashSeed: job.Variation[order], sandboxed: r.Sandbox || target.Sandbox, stdin: target.Stdin, output: output,
	}
	job.Entry, job.Module, job.Call, job.Args, job.Seconds = target.Entry, target.Module, target.Call, target.Args, l.within.time.Seconds()
	if l.sandboxed && limits.Memory != eval.NoLimit {
		job.Memory, l.within.memory = limits.Memory, limits.Memory
	}
	e := &execution{scratch: s}
	if err := s.drive(ctx, l, job, &e.report); err != nil {
		return nil, fmt.Errorf("%s: %w", target.Entry, err)
	}
	raised := e.report.Exceptions
	if job.Memory > 0 && (e.report.Memory > job.Memory || slices.ContainsFunc(raised, isOutOfMemory)) {
		return nil, fmt.Errorf("%s: %w", target.Entry, outOfMemory(job.Memory))
	}
	if job.ListReads {
		e.read = l.stderr.namesRead(target)
	}
	if len(raised) == 0 {
		return e, nil
	}
	sources := newSources(target)
	e.Exception, e.Unparsed = sources.exception(raised), raised[0].Unparsed && sources.holdsInnermost(raised[0])
	if err := r.outline(ctx, sources, sources.filesOf(e.Exception)); err != nil {
		return nil, err
	}
	e.Signature = sources.signature(raised, s.anonymous)
	e.Signature.FrameLimit = e.report.FrameLimit
	if job.ListReads {
		e.Reads = l.stderr.reads(target)
	}
	return e, nil
}

func isOutOfMemory(e exception) bool {
	return strings.HasSuffix(e.Type, "MemoryError") || strings.HasSuffix(e.Message, "Cannot allocate memory")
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
	return evidence.Link(all)
}
