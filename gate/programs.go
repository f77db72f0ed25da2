package gate

import (
	"context"
	"crypto/rand"

	"github.com/lispy/lispy/builtins"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

// Mint is how lispy.WithGate reaches the gate. It is nil for a nil gate.
func (g *Gate) Mint() builtins.Mint {
	if g == nil {
		return nil
	}
	return forPrograms{g}
}

type forPrograms struct{ gate *Gate }

func asValue(holder *Keyholder, err error) (builtins.Keyholder, error) { return holder.Value, err }

func (p forPrograms) Grant(ctx context.Context, id string, c *eval.Condition) (builtins.Keyholder, error) {
	return asValue(p.gate.Grant(ctx, id, c))
}

func (p forPrograms) GrantByRunning(ctx context.Context, id string) (builtins.Keyholder, error) {
	return asValue(p.gate.GrantByRunning(ctx, id))
}

func (p forPrograms) Submit(ctx context.Context, id string, pasted []byte) (builtins.Keyholder, error) {
	return asValue(p.gate.Submit(ctx, id, pasted))
}

func (p forPrograms) Verify(ctx context.Context, meter lisp.Meter, v lisp.Value) error {
	_, err := p.gate.verify(ctx, func(keysFor verifier) (*Keyholder, error) { return verifyValue(meter, v, keysFor) })
	return err
}

// GrantByRunning evaluates the gate's target, and gives a key for its failure.
func (g *Gate) GrantByRunning(ctx context.Context, id string) (*Keyholder, error) {
	return g.decide(ctx, id, "", func() (verdict, error) {
		s, p, err := g.needTarget()
		if err != nil {
			return verdict{}, err
		}
		run, err := p.target.language.Run(ctx, p.target, "")
		if err == nil {
			err = s.policy.checkOutcome(run.Failure)
		}
		switch {
		case err != nil:
			return verdict{}, err
		case run.Failure == nil:
			return verdict{}, Refuse(ProofRequired, "a clean run counts by proof only; %s", howToProve(""))
		}
		return verdict{kind: ByCondition, keyID: rand.Text(), target: p.target.digest, failure: run.Failure}, nil
	})
}
