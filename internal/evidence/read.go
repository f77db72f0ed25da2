package evidence

import (
	"bytes"
	"strings"

	"github.com/lispy/lispy/internal/text"
)

// MaxSize is the most bytes of evidence that a gate looks at.
const MaxSize = 4 << 20

// Read decodes evidence however it was saved. With a refusal it returns the start of it.
func Read(evidence []byte) (string, error) {
	sample := strings.ToValidUTF8(string(evidence[:min(len(evidence), 4096)]), "\ufffd")
	if len(evidence) > MaxSize {
		return sample, Refuse(Malformed, "the evidence is over %d MiB; send the proof or the traceback alone", MaxSize>>20)
	}
	if !text.IsUTF16(evidence) { // what a legacy encoding garbles is mostly paths, which do not count
		evidence = bytes.ToValidUTF8(evidence, []byte(Garbled))
	}
	pasted, err := text.Decode(evidence)
	if err != nil {
		return sample, Refuse(Malformed, "the evidence is not text: %v", err)
	}
	return pasted, nil
}

// Garbled stands for bytes that are not UTF-8.
const Garbled = "\ufffd"
