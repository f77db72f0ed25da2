package python

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/remedy"
)

// Work is covered if it leaves values in the witness. It is measured by the processor's time on
// each line; or, for a run that is too short for that, by the calls and rounds of each block.

// A sample is the time that driver/lispy_profile.py found on one line.
type sample struct {
	File    string
	Line    int
	Seconds float64
	// Elsewhere means that other processes spent it.
	Elsewhere bool
}

// A share is some work, and where the missed part of it lies.
type share struct {
	covered float64
	missed  map[miss]float64
}

type miss struct{ place, why string }

const (
	varies      = "what it computes varies with the clock, chance, order, threads or the machine, or with the version of Python, as sum of floats does and math.fsum does not"
	isThreaded  = "another thread does it, where only the results of calls count; have it return what it computes"
	leavesNone  = "it assigns, returns and yields no number, text or collection"
	isElsewhere = "other processes do it, and their results are not assigned there"
)

func (s *share) add(amount float64, m miss) {
	if m.why == "" {
		s.covered += amount
	} else {
		s.missed[m] += amount
	}
}

func (s share) total() float64 {
	total := s.covered
	for _, amount := range s.missed {
		total += amount
	}
	return total
}

type measurement struct{ counted, timed share }

// A region is the tally of a block, with those of its sites that have values.
type region struct {
	tally
	outer         *region
	stable, sites []tally
}

func (b *region) isCovered() bool { return len(b.stable) > 0 && 2*len(b.stable) >= len(b.sites) }

func (b *region) isLostInThreads() bool { return b.Threaded > 0 && len(b.stable) == 0 }

func (e *execution) measure(o omission) measurement {
	all, kept := e.report.Tallies, o.apply(e.report.Tallies)
	blocks, byFile := map[string]*region{}, map[string][]*region{}
	for _, label := range slices.Sorted(maps.Keys(all)) {
		if t := all[label]; !t.Site {
			blocks[label] = &region{tally: t}
			byFile[t.file()] = append(byFile[t.file()], blocks[label])
		}
	}
	for label, t := range all {
		switch within := blocks[t.Within]; {
		case !t.Site:
			blocks[label].outer = within
		case t.Values > 0 && within != nil:
			if within.sites = append(within.sites, t); kept[label].Count > 0 {
				within.stable = append(within.stable, t)
			}
		}
	}
	m := measurement{counted: share{missed: map[miss]float64{}}, timed: share{missed: map[miss]float64{}}}
	valueless := 0.0
	for _, b := range blocks {
		switch count := float64(max(b.Count, 1)); {
		case b.isLostInThreads():
			m.counted.add(float64(b.Threaded), miss{place: fmt.Sprint(b.file(), ":", b.First), why: isThreaded})
		case len(b.sites) == 0:
			valueless += count
		case b.isCovered():
			m.counted.covered += count
		default:
			m.counted.add(count, miss{place: fmt.Sprint(b.file(), ":", b.First), why: varies})
		}
	}
	for _, s := range e.report.Profile {
		m.timed.add(s.Seconds, miss{place: fmt.Sprint(s.File, ":", s.Line), why: whyMissed(s, byFile[s.File], valueless < 10*m.counted.covered)})
	}
	return m
}

// whyMissed returns "" for a sample that is covered. With passesOn, a quick block that has no values only calls others that do.
func whyMissed(s sample, blocks []*region, passesOn bool) string {
	var innermost *region
	isOnLine := func(t tally) bool { return t.First <= s.Line && s.Line <= t.Last }
	for _, b := range blocks {
		if slices.ContainsFunc(b.stable, isOnLine) {
			return ""
		}
		if isOnLine(b.tally) && (innermost == nil || b.Last-b.First <= innermost.Last-innermost.First) {
			innermost = b
		}
	}
	if s.Elsewhere {
		return isElsewhere
	}
	for b := innermost; b != nil; b = b.outer {
		switch {
		case b.isLostInThreads():
			return isThreaded
		case len(b.sites) == 0:
		case !b.isCovered():
			return varies
		case !b.isBody() || slices.ContainsFunc(b.stable, func(t tally) bool { return t.Last >= s.Line }):
			return ""
		}
	}
	const quick = 100e-6 // seconds
	if innermost != nil && passesOn && s.Seconds < quick*float64(innermost.Count) {
		return ""
	}
	return leavesNone
}

// judge returns the percentage that is covered. If most of the work is missed, it also says where.
func (m measurement) judge() (percent int, fault string) {
	const fewestSeconds, fewestRounds = 0.15, 100
	s, least := m.counted, float64(fewestRounds)
	if m.timed.total() >= fewestSeconds {
		s, least = m.timed, fewestSeconds
	}
	total := s.total()
	if total == 0 {
		return 0, ""
	}
	if percent = int(100*s.covered/total + 0.5); 2*s.covered >= total || total-s.covered < least {
		return percent, ""
	}
	worst := slices.MaxFunc(slices.Collect(maps.Keys(s.missed)), func(a, b miss) int {
		return cmp.Or(cmp.Compare(s.missed[a], s.missed[b]), cmp.Compare(b.place, a.place))
	})
	return percent, fmt.Sprintf("the witness covers only %d%% of the target's work, so a proof could be made without a run: most is missed at %s, because %s",
		percent, worst.place, worst.why)
}

// checkCoverage refuses to require a proof where the witness misses most of the work.
func checkCoverage(m measurement, policy gate.Policy, probed *gate.Probed) error {
	percent, fault := m.judge()
	switch probed.Run.Coverage.Percent = percent; {
	case fault == "":
	case probed.Run.Failure == nil:
		return gate.Refuse(gate.WitnessMismatch, "%s; choose other arguments or another target", fault)
	case policy.Require == gate.ByProof:
		return gate.Refuse(gate.WitnessMismatch, "%w", remedy.Errorf(remedy.Require, "%s; choose other arguments, or take tracebacks, which anyone can copy,", fault))
	default:
		probed.Warnings = append(probed.Warnings, gate.Warning{Message: fault})
	}
	return nil
}
