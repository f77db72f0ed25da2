package python

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/text"
)

// A source is one way in which two runs of a target can differ. driver/lispy_vary.py varies them.
type source string

const (
	clock   source = "clock"
	entropy source = "entropy"
	order   source = "order"
	machine source = "machine"
	chance  source = "random" // seeded in a proof, and not in a candidate's plain run
)

var sourceNames = map[source]string{
	clock: "the clock", entropy: "the system's randomness", order: "the order of a set or a folder",
	machine: "the machine", chance: "the random module, which a plain run does not seed",
}

// A variation gives each source a variant. With none, a source is as in a proof.
type variation map[source]int

func vary(variant int, sources []source) variation {
	v := variation{}
	for _, s := range sources {
		v[s] = variant
	}
	return v
}

// unseededRuns gives a set of two strings a chance of 1 in 256 to keep its order throughout.
const unseededRuns = 6

// reorderedRuns does nearly as much for witness 3, whose values often depend on the order of a set.
const reorderedRuns = 4

// probeNonce is the same every time, so that probing gives the same answer every time.
const probeNonce = "PROBEPROBEPROBEPROBEPROBE2"

// A prober runs one target under variations.
type prober struct {
	Runtime
	target *gate.Target
}

// A trial is one of those runs. It has no execution if it did not reach its end.
type trial struct {
	*execution
	job runJob
}

// Probe implements gate.External. What varies in the witness is left out of it, and
// named in a warning. What varies in the signature is refused, with its cause.
func (r external) Probe(ctx context.Context, target *gate.Target, policy gate.Policy) (*gate.Probed, error) {
	p := prober{Runtime: r.Runtime, target: target}
	job := runJob{Witness: target.Witness, Profile: target.Witness >= latestWitness, ListReads: true}
	plain, err := r.executeForKey(ctx, target, job, io.Discard)
	if err != nil {
		return nil, err
	}
	probed := &gate.Probed{ReadsNonce: p.mentions("LISPY_NONCE")}
	if probed.Warnings, err = p.checkImports(ctx, plain); err != nil {
		return nil, err
	}
	if policy.Require == gate.ByTraceback && plain.Signature != nil {
		if err := p.checkUnseeded(ctx, trial{execution: plain}); err != nil {
			return nil, err
		}
	}
	base := trial{execution: plain, job: job}
	if probed.ReadsNonce {
		base.job.Nonce = probeNonce
		if base.execution, err = r.executeForKey(ctx, target, base.job, io.Discard); err != nil {
			return nil, err
		}
	}
	trials, err := p.varyProof(ctx, base, probed)
	if err != nil {
		return nil, err
	}
	unstable := unstableIn(trials)
	if words := describeUnstable(unstable, trials); words != "" {
		probed.Warnings = append(probed.Warnings, gate.Warning{Message: "the witness leaves out what varies with the clock, chance, order or the machine: " + words})
	}
	if probed.Unstable = unstable; target.Witness >= latestWitness {
		probed.Unstable = omit(trials, unstable).entries()
	}
	probed.Run = plain.run(target, "", probed.Unstable)
	underChallenge := base.run(target, "", probed.Unstable)
	probed.Run.Coverage, probed.Run.Fingerprint = underChallenge.Coverage, underChallenge.Fingerprint
	if target.Witness >= latestWitness {
		err = checkCoverage(base.measure(omissionOf(probed.Unstable)), policy, probed)
	}
	return probed, err
}

func (p prober) mentions(word string) bool {
	return slices.ContainsFunc(p.target.Names(), func(name string) bool {
		data, _ := p.target.File(name)
		return bytes.Contains(data, []byte(word))
	})
}

func (p prober) try(ctx context.Context, job runJob, v variation) (trial, error) {
	job.Variation, job.Profile, job.ListReads = v, false, false
	e, err := p.executeForKey(ctx, p.target, job, io.Discard)
	if _, refused := errors.AsType[*gate.Refusal](err); refused {
		err = nil
	}
	return trial{execution: e, job: job}, err
}

func (t trial) endsLike(other trial) bool {
	if t.execution == nil || other.execution == nil {
		return t.execution == other.execution
	}
	return bytes.Equal(t.digest(nil), other.digest(nil))
}

// tryEach stops at the first variation that ends otherwise than base. It returns
// the trials with base last, and whether they all agree.
func (p prober) tryEach(ctx context.Context, base trial, variations ...variation) (trials []trial, agree bool, err error) {
	for i, v := range variations {
		t, err := p.try(ctx, base.job, v)
		if err != nil {
			return nil, false, err
		}
		// The first two are always tried, since only their comparison is the same every time.
		if trials = append(trials, t); i > 0 && (!t.endsLike(base) || !trials[0].endsLike(base)) {
			return append(trials, base), false, nil
		}
	}
	return append(trials, base), true, nil
}

// checkUnseeded refuses a signature that a candidate's plain `python` would not always give.
func (p prober) checkUnseeded(ctx context.Context, base trial) error {
	all := []source{chance, order, clock, entropy, machine}
	variations := []variation{vary(1, all), vary(2, all)}
	for variant := 3; len(variations) < 2+unseededRuns; variant++ {
		variations = append(variations, vary(variant, all[:2]))
	}
	trials, agree, err := p.tryEach(ctx, base, variations...)
	if err != nil || agree {
		return err
	}
	cause, why, err := p.blame(ctx, trials, all)
	if err != nil {
		return err
	}
	advice := "keep that out of the message"
	if cause == chance || cause == order || cause == machine {
		advice += ", or require a proof, which is seeded"
	}
	return gate.Refuse(gate.SignatureMismatch, "%s, so candidates would not get the gate's traceback; %s", why, advice)
}

// varyProof returns runs that end alike and differ in all else that a proof's run can.
func (p prober) varyProof(ctx context.Context, base trial, probed *gate.Probed) ([]trial, error) {
	sources := []source{clock, entropy, order, machine}
	for {
		variations := []variation{vary(1, sources), vary(2, sources)}
		if p.target.Witness >= latestWitness && slices.Contains(sources, order) {
			for variant := 3; len(variations) < 2+reorderedRuns; variant++ {
				variations = append(variations, variation{order: variant})
			}
		}
		trials, agree, err := p.tryEach(ctx, base, variations...)
		if err != nil || agree {
			return trials, err
		}
		cause, why, err := p.blame(ctx, trials, sources)
		if err != nil {
			return nil, err
		}
		if cause != order && cause != machine {
			return nil, gate.Refuse(gate.SignatureMismatch, "%s, so it has no signature; keep that out of how it ends, or choose other arguments", why)
		}
		probed.Warnings = append(probed.Warnings, gate.Warning{Message: why + ", so a proof from another machine or version of Python may be refused"})
		sources = slices.DeleteFunc(sources, func(s source) bool { return s == cause })
	}
}

// blame finds the source that made trials end differently, by changing one at a time. It may find none.
func (p prober) blame(ctx context.Context, trials []trial, sources []source) (cause source, why string, err error) {
	first := trials[0]
	other := trials[slices.IndexFunc(trials, func(t trial) bool { return !t.endsLike(first) })]
	why = "how " + p.target.Entry + " ends"
	for _, t := range []trial{first, other} {
		if t.execution != nil && t.Signature != nil && len(t.Signature.Frames) > 0 {
			why = fmt.Sprintf("the %s at %s", t.Signature.Type, t.Signature.Frames[0].Place())
			break
		}
	}
	// The first try changes nothing, to see whether the run varies by itself.
	for _, s := range append([]source{""}, sources...) {
		v := maps.Clone(first.job.Variation)
		v[s] = other.job.Variation[s]
		t, err := p.try(ctx, first.job, v)
		switch {
		case err != nil:
			return "", "", err
		case t.endsLike(first):
			continue
		case s == "":
			return p.blameReadings(why, first)
		}
		return s, why + " depends on " + sourceNames[s] + readingsOf(s, first, t), nil
	}
	return p.blameReadings(why, first)
}

// blameReadings is for a run that varies by itself, as it does if its message has a duration in it.
func (prober) blameReadings(why string, t trial) (source, string, error) {
	why += " differs from run to run"
	if readings := readingsOf(clock, t); readings != "" {
		return clock, why + ", most likely with the clock" + readings, nil
	}
	return "", why + ", as it would with a process id, an address, threads, or something outside the root", nil
}

func readingsOf(s source, trials ...trial) string {
	for _, t := range trials {
		if t.execution != nil && len(t.report.Readings[s]) > 0 {
			return " (" + strings.Join(t.report.Readings[s], ", ") + ")"
		}
	}
	return ""
}

// unstableIn lists the tallies that differ between trials.
func unstableIn(trials []trial) (unstable []string) {
	labels := map[string]tally{}
	for _, t := range trials {
		maps.Copy(labels, t.report.Tallies)
	}
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		differs := func(in func(a, b tally) bool) bool {
			return slices.ContainsFunc(trials, func(t trial) bool { return in(t.report.Tallies[label], labels[label]) })
		}
		if differs(func(a, b tally) bool { return a.Count != b.Count }) {
			unstable = append(unstable, label)
		} else if differs(func(a, b tally) bool { return a.Checksum != b.Checksum }) {
			unstable = append(unstable, label+valuesOnly)
		}
	}
	return unstable
}

func describeUnstable(unstable []string, trials []trial) string {
	const mostNamed = 6
	var named []string
	for _, entry := range unstable {
		label, valuesVary := strings.CutSuffix(entry, valuesOnly)
		var t tally
		for _, trial := range trials {
			t = cmp.Or(t, trial.report.Tallies[label])
		}
		function := cmp.Or(t.Function, label)
		at := strings.LastIndexByte(function, ':')
		var words string
		switch place, name := function[:max(at, 0)], function[at+1:]; {
		case t.Site && t.Count <= 1 && !t.Result: // such as the time at the start
			continue
		case t.Site:
			words = fmt.Sprintf("a value of %s at %s:%d", name, t.file(), t.First)
		case t.Within != "":
			words = fmt.Sprintf("the loop at %s:%d", t.file(), t.First)
		case isLoopVariable(label):
			words = fmt.Sprintf("%s in the loop at %s", strings.TrimSuffix(name, "="), place)
		case valuesVary:
			words = fmt.Sprintf("the arguments of %s at %s", name, place)
		default:
			words = fmt.Sprintf("the calls of %s at %s", name, place)
		}
		if !slices.Contains(named[max(len(named)-mostNamed, 0):], words) {
			named = append(named, words)
		}
	}
	return text.List(named, mostNamed)
}
