package python

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate"
)

// A tally is what witness 2 has seen of one function, or of one variable of a loop; or witness 3 of a block or a site.
type tally struct {
	Count, Values int
	Sum           string // of hashes over the nonce
	Checksum      uint64 // the same without the nonce, by which runs are compared

	// The rest is for witness 3. driver/lispy_tally.py explains the terms.
	Function            string // file:line:name
	Within              string // the label of the block around it, in the same function
	First, Last         int    // its lines
	Site, Result, Loose bool
	Threaded            int // how often a function's blocks that compute began, if another thread has run it
}

// valuesOnly ends the entry in Unstable of a function whose calls still count, without their arguments.
const valuesOnly = "()"

// run folds the witness and the fingerprint, without what is unstable.
func (e *execution) run(target *gate.Target, nonce string, unstable []string) *gate.Run {
	run := &gate.Run{Failure: e.Signature, Runtime: e.scratch.python.String(), Read: e.read, Missed: e.report.Missed}
	if e.Signature != nil && e.Signature.Message == "" {
		run.Raised = maskMessage(strings.ReplaceAll(e.scratch.anonymous(e.report.Exceptions[0].Message), "/scratch/target/", ""), nil)
	}
	if target.Witness == 2 {
		e.fold2(run, target, nonce, unstable)
	} else {
		run.Runtime += e.scratch.installed.String()
		e.fold3(run, target, nonce, unstable)
	}
	return run
}

func (e *execution) fold2(run *gate.Run, target *gate.Target, nonce string, unstable []string) {
	witness, fingerprint := []string{"lispy-python-witness@2", nonce, target.Digest()}, []string{}
	isUnstable := map[string]bool{}
	for _, label := range unstable {
		isUnstable[label] = true
	}
	for _, label := range slices.Sorted(maps.Keys(e.report.Tallies)) {
		t := e.report.Tallies[label]
		if isUnstable[label] {
			continue
		} else if isUnstable[label+valuesOnly] {
			t = tally{Count: t.Count}
		}
		witness = append(witness, label, fmt.Sprint(t.Count), t.Sum)
		fingerprint = append(fingerprint, label, fmt.Sprint(t.Count, t.Checksum))
		if run.Coverage.Values += t.Values; !isLoopVariable(label) {
			run.Coverage.Calls += t.Count
		}
	}
	run.Witness, run.Fingerprint = e.digest(witness), hex.EncodeToString(e.digest(fingerprint))
}

func isLoopVariable(label string) bool { return strings.HasSuffix(label, "=") }

// witness1 folds the entries, the output and the outcome of a run.
func (e *execution) witness1(target *gate.Target, nonce, output string) []byte {
	if e.report.Overflowed {
		output = "" // how much a runaway recursion prints depends on the version
	}
	return e.digest([]string{"lispy-python-witness@1", nonce, target.Digest(), e.report.Entries, sumOfLines(nonce, e.scratch.anonymous(output))})
}

// digest hashes some fields, and then the outcome.
func (e *execution) digest(fields []string) []byte {
	if failure := e.Signature; failure != nil {
		fields = append(fields, failure.Type, failure.Message)
		for _, f := range failure.Frames {
			fields = append(fields, fmt.Sprintf("%s:%d:%s", f.File, f.Line, f.Function))
		}
	}
	h := sha256.New()
	for _, field := range fields {
		h.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(field))))
		h.Write([]byte(field))
	}
	return h.Sum(nil)
}

// sumOfLines adds up a hash of each line. A sum ignores their order, which for
// a loop over a set or a folder differs between versions and systems.
func sumOfLines(nonce, output string) string {
	var sum, term big.Int
	for line := range strings.Lines(output) {
		digest := sha256.Sum256([]byte(nonce + "\n" + maskAddresses(strings.TrimRight(line, "\r\n"))))
		sum.Add(&sum, term.SetBytes(digest[:]))
	}
	return sum.Text(16)
}
