package python

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate"
)

// denseRounds is how often a block keeps its values before it starts to sample them.
// It is less for a larger target, so that all blocks together cost about the same.
func denseRounds(t *gate.Target) int {
	_, size := newSources(t).all()
	return min(max(16<<20/(size+1), 64), 4096) / 8 * 8
}

// An omission says what witness 3 leaves out. It is the Unstable of an Invocation, which a
// challenge carries, so each label, function or file is there as a short hash.
type omission struct {
	marks map[string]bool
	// A function whose blocks begin less often than this is left out too.
	fewest int
}

func markOf(name string) string {
	sum := sha256.Sum256([]byte(name))
	return base64.RawURLEncoding.EncodeToString(sum[:3])
}

func omissionOf(unstable []string) omission {
	o := omission{marks: map[string]bool{}}
	for _, entry := range unstable {
		if _, err := fmt.Sscanf(entry, "<%d", &o.fewest); err != nil {
			o.marks[entry] = true
		}
	}
	return o
}

func (o omission) entries() []string {
	entries := slices.Sorted(maps.Keys(o.marks))
	if o.fewest > 0 {
		entries = append(entries, fmt.Sprint("<", o.fewest))
	}
	return entries
}

// file returns the file of a tally's function, whose label is file:line:name.
func (t tally) file() string {
	place := t.Function[:max(strings.LastIndexByte(t.Function, ':'), 0)]
	return place[:max(strings.LastIndexByte(place, ':'), 0)]
}

func (t tally) isBody() bool { return !t.Site && t.Within == "" }

// apply returns the tallies that count.
func (o omission) apply(all map[string]tally) map[string]tally {
	kept := maps.Clone(all)
	for label, t := range all {
		if t.Loose || o.marks[markOf(label)] || o.marks[markOf(t.Function)] || o.marks[markOf(t.file())] {
			delete(kept, label)
		} else if o.marks[markOf(label+valuesOnly)] {
			t.Sum, t.Checksum = "", 0
			kept[label] = t
		}
	}
	begun := beginnings(kept)
	maps.DeleteFunc(kept, func(_ string, t tally) bool { return begun[t.Function] < o.fewest || t.Count == 0 })
	return kept
}

// beginnings counts, by function, its calls and its rounds of loops.
func beginnings(tallies map[string]tally) map[string]int {
	begun := map[string]int{}
	for _, t := range tallies {
		if !t.Site {
			begun[t.Function] += t.Count
		}
	}
	return begun
}

// fold3 gives a run witness 3 and its fingerprint.
func (e *execution) fold3(run *gate.Run, target *gate.Target, nonce string, unstable []string) {
	witness, fingerprint := []string{"lispy-python-witness@3", nonce, target.Digest()}, []string{}
	kept := omissionOf(unstable).apply(e.report.Tallies)
	for _, label := range slices.Sorted(maps.Keys(kept)) {
		t := kept[label]
		witness = append(witness, label, fmt.Sprint(t.Count), t.Sum)
		fingerprint = append(fingerprint, label, fmt.Sprint(t.Count, t.Checksum))
		switch {
		case t.Site:
			run.Coverage.Values += t.Values
		case t.isBody():
			run.Coverage.Calls += t.Count
		default:
			run.Coverage.Rounds += t.Count
		}
	}
	run.Witness, run.Fingerprint = e.digest(witness), hex.EncodeToString(e.digest(fingerprint))
}

// omit chooses what to leave out of witness 3, given the labels that vary between trials. The last trial has a profile.
func omit(trials []trial, unstable []string) omission {
	all, busiest := map[string]tally{}, map[string]int{}
	for _, t := range trials {
		maps.Copy(all, t.report.Tallies)
		for function, count := range beginnings(t.report.Tallies) {
			busiest[function] = max(busiest[function], count)
		}
	}
	varying := map[string][]string{} // by function
	for _, entry := range unstable {
		t := all[strings.TrimSuffix(entry, valuesOnly)]
		if t.Site {
			entry = strings.TrimSuffix(entry, valuesOnly)
		} else if t.isBody() && !strings.HasSuffix(entry, valuesOnly) {
			entry = t.Function
		}
		varying[t.Function] = append(varying[t.Function], entry)
	}
	for _, t := range all {
		if t.Loose || slices.Contains(varying[t.Function], t.Function) {
			varying[t.Function] = []string{t.Function}
		}
	}
	o := omission{marks: marksOf(varying)}
	o.fewest = trials[len(trials)-1].fewestBeginnings(o)
	maps.DeleteFunc(varying, func(function string, _ []string) bool { return busiest[function] < o.fewest/2 })
	o.marks = marksOf(coarsen(varying, busiest))
	return o
}

func marksOf(groups map[string][]string) map[string]bool {
	marks := map[string]bool{}
	for _, entries := range groups {
		for _, entry := range entries {
			marks[markOf(entry)] = true
		}
	}
	return marks
}

// coarsen leaves out whole functions, and then whole files, until the list fits in a challenge. The least busy go first.
func coarsen(byFunction map[string][]string, busiest map[string]int) map[string][]string {
	const mostMarks = 64
	byFile, weights, count := map[string][]string{}, maps.Clone(busiest), 0
	for function, begun := range busiest {
		weights[tally{Function: function}.file()] += begun
	}
	for _, entries := range byFunction {
		count += len(entries)
	}
	merge := func(groups map[string][]string) {
		lightestFirst := func(a, b string) int { return cmp.Or(weights[a]-weights[b], strings.Compare(a, b)) }
		for _, name := range slices.SortedFunc(maps.Keys(groups), lightestFirst) {
			if count > mostMarks && len(groups[name]) > 1 {
				count, groups[name] = count+1-len(groups[name]), []string{name}
			}
		}
	}
	merge(byFunction)
	for function, entries := range byFunction {
		file := tally{Function: function}.file()
		byFile[file] = append(byFile[file], entries...)
	}
	merge(byFile)
	return byFile
}

// fewestBeginnings is 0 for a small program. A large one starts with code that runs a few times, to look
// at its machine and its version of Python. That is left out as far as it is a small part of the work.
func (e *execution) fewestBeginnings(o omission) int {
	const fewTallies = 150
	whole := e.measure(o)
	for o.fewest = 1024; o.fewest > 1 && len(e.report.Tallies) > fewTallies; o.fewest /= 2 {
		if part := e.measure(o); part.counted.covered >= 0.95*whole.counted.covered && part.timed.covered >= 0.85*whole.timed.covered-0.02 {
			return o.fewest
		}
	}
	return 0
}
