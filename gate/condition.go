package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"path"
	"path/filepath"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
)

// Grant gives a key for a condition that the evaluator made and that has earned
// none before. If the gate has a target, it must come from evaluating that,
// and every file that the run read must be the pinned one.
func (g *Gate) Grant(ctx context.Context, id string, c *eval.Condition) (holder *Keyholder, err error) {
	err = eval.Redeem(c, func() error {
		failure := FailureOf(c)
		holder, err = g.decide(ctx, id, writeFrames(failure.Frames, " "), func() (verdict, error) {
			return g.judgeCondition(ctx, eval.EvidenceOf(c), failure)
		})
		return err
	})
	var refusal *Refusal
	switch {
	case errors.Is(err, eval.ErrRedeemed):
		refusal = Refuse(Expired, "this condition has earned a key already; evaluate the program again")
	case errors.Is(err, eval.ErrNoEvidence) && (c == nil || c.Category() == ""):
		refusal = Refuse(Malformed, "only a condition that the evaluator made is evidence; evaluate the program, and pass its failure")
	case errors.Is(err, eval.ErrNoEvidence):
		refusal = Refuse(OutcomeNotAccepted, "this %s failure does not show that the program ran: %s", c.Category(), text.Cut(c.Message(), 200))
	default:
		return holder, err
	}
	return g.decide(ctx, id, "", func() (verdict, error) { return verdict{}, refusal })
}

// FailureOf returns a condition as a Run holds it, or nil if it is no evidence. The
// evaluator's own wording is left out, because it may improve from one release to the next.
func FailureOf(c *eval.Condition) *Traceback {
	e := eval.EvidenceOf(c)
	if e == nil {
		return nil
	}
	if foreign, ok := e.Foreign.(*Traceback); ok {
		return foreign
	}
	failure := &Traceback{Type: string(c.Category()), Frames: c.Traceback()}
	if e.Deliberate {
		failure.Message = c.Message()
	}
	return failure
}

func (g *Gate) judgeCondition(ctx context.Context, evidence *eval.Evidence, failure *Traceback) (verdict, error) {
	v := verdict{kind: ByCondition, keyID: rand.Text(), failure: failure}
	s, err := g.current()
	if err == nil {
		err = s.policy.checkOutcome(failure)
	}
	if err != nil {
		return v, err
	}
	p, err := s.pinned()
	if err != nil || p == nil {
		return v, err
	}
	t, origin := p.target, evidence.Origin
	if origin == nil || origin.Text != string(t.files[t.Entry]) || path.Base(origin.Name) != path.Base(t.Entry) {
		return v, Refuse(WrongTarget, "this condition did not come from the gate's target; evaluate (read-source %q) unaltered", t.Entry)
	}
	rename := renaming(path.Dir(origin.Name), path.Dir(t.Entry))
	if difference := t.differenceFrom(evidence.Reads, rename); difference != "" {
		return v, Refuse(WrongTarget, "this run was not of the gate's target: %s; evaluate a whole, unedited copy", difference)
	}
	signature, err := p.signature(ctx)
	if err != nil {
		return v, err
	}
	v.target = t.digest
	moved := &Traceback{Type: failure.Type, Message: failure.Message}
	for _, f := range failure.Frames {
		f.File = rename(f.File)
		moved.Frames = append(moved.Frames, f)
	}
	return v, matchExactly(signature, moved)
}

// renaming returns a function that names files for a root in which the folder from is called to.
func renaming(from, to string) func(string) string {
	return func(name string) string {
		if relative, err := filepath.Rel(from, name); err == nil {
			return path.Join(to, filepath.ToSlash(relative))
		}
		return name
	}
}

// differenceFrom names the first file that a run found otherwise than it is pinned, or returns "".
func (t *Target) differenceFrom(reads *files.Reads, rename func(string) string) string {
	if reads == nil {
		return ""
	}
	for _, access := range reads.Files {
		data, isPinned := t.files[rename(access.Name)]
		name := access.Name
		if access.InState {
			data, isPinned = t.state[name]
			name = "the state file " + name
		}
		switch {
		case access.Missing && isPinned:
			return name + " is missing"
		case access.Missing, access.Possible && !isPinned:
		case !isPinned:
			return "it read " + name + ", which the gate has not pinned"
		case access.Content != files.FingerprintOf(data):
			return name + " differs from the gate's copy"
		}
	}
	if reads.Offered == nil {
		return ""
	}
	offered := map[string]bool{}
	for name := range reads.Offered {
		offered[rename(name)] = true
	}
	for _, name := range t.Names() {
		if files.KindOf(name) == files.Python && !offered[name] {
			return name + " is missing"
		}
	}
	return ""
}
