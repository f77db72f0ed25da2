package gate

import (
	"path"
	"strings"
)

// A Sighting says what a text seems to hold. Nothing in it has been checked.
type Sighting struct {
	// Evidence is ByProof, or ByTraceback for a traceback that names a file of the
	// target, even if either is damaged. Otherwise it is empty.
	Evidence Evidence
	// Candidate is the id in a proof's challenge.
	Candidate string
}

// Sight looks for evidence in a text that may be meant for someone else. It runs and records nothing.
func (t *Target) Sight(pasted string) Sighting {
	if proof, err := findProof(pasted); proof != nil {
		c := new(challenge)
		_ = readToken(proof.challenge, challengeKind, c) // a damaged one names nobody
		return Sighting{Evidence: ByProof, Candidate: c.Subject}
	} else if err != nil {
		return Sighting{Evidence: ByProof}
	}
	claimed, err := t.language.Parse(pasted)
	if err != nil {
		// A damaged traceback is refused in other words than none at all.
		if _, none := t.language.Parse(""); none != nil && err.Error() == none.Error() || !strings.Contains(pasted, path.Base(t.Entry)) {
			return Sighting{}
		}
		return Sighting{Evidence: ByTraceback}
	}
	pinned := map[string]bool{}
	for name := range t.files {
		pinned[path.Base(name)] = true
	}
	for _, f := range claimed.Frames {
		if pinned[f.File[strings.LastIndexAny(f.File, `/\`)+1:]] {
			return Sighting{Evidence: ByTraceback}
		}
	}
	return Sighting{}
}
