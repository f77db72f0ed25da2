package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/text"
)

// explain adds to the refusal of a proof what may have made the candidate's run differ from the gate's.
func (h *hearing) explain(err error, proof *Proof) error {
	if !isAboutTheRun(err) {
		return err
	}
	var clues []string
	if refusal, _ := errors.AsType[*Refusal](err); refusal.Code != WitnessMismatch && proof.failure != nil {
		clues = append(clues, "Your run "+describeEnding(proof.failure, proof.environment.raised))
	}
	own, gates := proof.environment.runtime, cmp.Or(h.runtime, h.pinned.studied().Runtime)
	if gates != "" {
		own, gates = differingVersions(own, gates), differingVersions(gates, own)
		clues = append(clues, fmt.Sprintf("As for versions, the proof says %s, and the gate ran %s", text.Cut(own, 300), text.Cut(gates, 300)))
	}
	return h.withClues(err, clues...)
}

func (h *hearing) explainTraceback(err error, pasted string) error {
	switch {
	case !isAboutTheRun(err):
		return err
	case strings.Contains(pasted, evidence.Garbled):
		return h.withClues(err, "The text is not UTF-8: Windows may have saved it as cp1252. Set PYTHONUTF8=1, and save it again")
	}
	return h.withClues(err)
}

// withClues appends sentences to a refusal, and then the pinned commit.
func (h *hearing) withClues(err error, clues ...string) error {
	if commit := h.pinned.target.Commit; commit != "" {
		clues = append(clues, "The gate has commit "+commit)
	}
	refusal, _ := errors.AsType[*Refusal](err)
	explained := *refusal
	explained.Message = text.SafeLine(strings.Join(append([]string{refusal.Message}, clues...), ". "))
	return &explained
}

// describeEnding completes a sentence about a run.
func describeEnding(failure *Traceback, raised string) string {
	if failure == nil {
		return "ran clean"
	}
	words := "raised " + text.Cut(failure.Type, 80)
	if message := cmp.Or(failure.Message, raised); message != "" {
		words += ": " + text.Cut(message, 300)
	}
	if len(failure.Frames) > 0 {
		words += " at " + text.Cut(failure.Frames[0].Place(), 200)
	}
	return words
}

// differingVersions returns the interpreter of a Run's Runtime, and those of its packages that another lacks.
func differingVersions(runtime, other string) string {
	const mostParts = 500
	parts, others := strings.SplitN(runtime, ", ", mostParts), strings.SplitN(other, ", ", mostParts)
	differing := slices.DeleteFunc(parts[1:], func(part string) bool { return slices.Contains(others, part) })
	if len(differing) == 0 {
		return parts[0]
	}
	return parts[0] + " with " + text.List(differing, 6)
}
