// Package lisplang makes a LisPy program a gate's target.
package lisplang

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/internal/paste/lisptrace"
	"github.com/lispy/lispy/internal/release"
	"github.com/lispy/lispy/internal/source"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// Language returns LisPy as a language for a gate's targets. A target runs in
// the default profile, or the one that it is pinned with, and with its own files and state, and nothing else: no inputs
// and no host functions, which a candidate would not have.
func Language() gate.Language { return language{} }

type language struct{}

func (language) Name() string { return "lispy" }

func (language) External() gate.External { return nil }

func (language) List(root fs.FS, entry string) ([]string, error) {
	if files.KindOf(entry) == files.Post {
		return nil, fmt.Errorf("%s is a post, and a target is a source file; save its code as a .lisp file", entry)
	}
	names, err := loaderOf(root, lispy.Limits{SourceBytes: lispy.NoLimit}, lisp.Unmetered{}).List(entry)
	if _, isText := errors.AsType[*lisp.Error](err); isText {
		return nil, gate.Refuse(gate.OutcomeNotAccepted, "%w", err)
	}
	return names, err
}

func loaderOf(root fs.FS, limits lispy.Limits, meter lisp.Meter) source.Loader {
	return source.Loader{Root: files.Confine(root), Limits: eval.Limits(limits).Resolved(), Meter: meter}
}

func interpreterFor(target *gate.Target) (*lispy.Interpreter, error) {
	checkout := target.Checkout()
	options := []lispy.Option{
		lispy.WithSources(checkout.Root), lispy.WithState(checkout.State), lispy.WithLimits(target.Limits), lispy.WithArguments(target.Args...),
	}
	if target.Profile == host.RappterbookProfile {
		options = append(options, lispy.WithRappterbookProfile())
	} else if target.Profile != "" {
		return nil, fmt.Errorf("the target has the profile %q, which this lispy lacks", text.Cut(target.Profile, 80))
	}
	return lispy.New(options...), nil
}

func (language) Run(ctx context.Context, target *gate.Target, nonce string) (*gate.Run, error) {
	in, err := interpreterFor(target)
	if err != nil {
		return nil, err
	}
	witness, witnessed := eval.NewWitness(target.Witness), lispy.StreamTo(io.Discard)
	host.PrivateOf(in).Nonce, host.PrivateOf(&witnessed).Witness = nonce, witness
	witness.Fold(fmt.Sprint("lispy-witness@", target.Witness), nonce, target.Digest())

	runCtx := ctx
	if target.Timeout > 0 {
		var cancel context.CancelFunc
		runCtx, cancel = context.WithTimeout(ctx, target.Timeout)
		defer cancel()
	}
	code, _ := target.File(target.Entry)
	program, err := in.Compile(target.Entry, string(code))
	if err == nil {
		_, err = program.Run(runCtx, nil, witnessed)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	run := &gate.Run{Runtime: "lispy " + release.Version}
	if c, failed := errors.AsType[*lispy.Condition](err); !failed {
		witness.Fold(string(gate.Success))
	} else if run.Failure = gate.FailureOf(c); run.Failure == nil {
		return nil, gate.Refuse(gate.OutcomeNotAccepted, "%s ends in a failure (%s) that does not show that it ran: %w", target.Entry, c.Category(), c)
	} else {
		run.Read = readBy(target, c)
		witness.Fold(string(gate.Failure), run.Failure.Type, run.Failure.Message)
		for _, f := range run.Failure.Frames {
			witness.Fold(f.Function, f.Place())
		}
	}
	counts := witness.Counts()
	run.Witness = witness.Sum()
	run.Coverage = gate.Coverage{Calls: counts.Calls, Rounds: counts.Rounds, Values: counts.Values, Outputs: counts.Outputs}
	return run, nil
}

// readBy returns the files that a run had read when it failed, by their names in the target's bundle.
func readBy(target *gate.Target, failure *lispy.Condition) []string {
	names := []string{target.Entry}
	if reads := eval.EvidenceOf(failure).Reads; reads != nil {
		for _, access := range reads.Files {
			if access.InState {
				access.Name = path.Join(target.BundledState(), access.Name)
			}
			names = append(names, access.Name)
		}
	}
	return names
}

func (language) Parse(pasted string) (*gate.Traceback, error) {
	return lisptrace.ParseAny(lisp.Unmetered{}, pasted)
}

func (language) Check(ctx context.Context, target *gate.Target, claimed *gate.Traceback) error {
	library, limits := host.DefaultLibrary, target.Limits
	if target.Profile == host.RappterbookProfile {
		library = host.RappterbookLibrary
	}
	// The work depends on the operator's files, so the limits of a run do not apply.
	limits.Steps, limits.Memory = lispy.NoLimit, lispy.NoLimit
	return host.Isolated(ctx, library(), eval.Limits(limits), func(m *eval.Machine) error {
		return lisptrace.Check(m, loaderOf(target.Checkout().Root, limits, m), claimed.Frames, target.Names())
	})
}

func (language) Match(_ context.Context, _ *gate.Target, signature, claimed *gate.Traceback) error {
	return evidence.MatchFrames(signature.Frames, claimed.Frames)
}
