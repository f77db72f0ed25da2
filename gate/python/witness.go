package python

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/big"
	"strings"

	"github.com/lispy/lispy/gate"
)

// witness folds the entries, the output and the outcome of a run.
func (e *execution) witness(target *gate.Target, nonce, output string) []byte {
	if e.report.Overflowed {
		output = "" // how much a runaway recursion prints depends on the version
	}
	fields := []string{"lispy-python-witness@1", nonce, target.Digest(), e.report.Entries, sumOfLines(nonce, e.scratch.anonymous(output))}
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
