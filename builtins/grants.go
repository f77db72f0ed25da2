package builtins

import (
	"context"
	"io/fs"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

// Grants are what a host lets a program reach. What is zero is not granted.
type Grants struct {
	Sources fs.FS
	State   fs.FS
	Trusted string // a folder
	Python  Python
	Mint    Mint
	Posts   func(markdown string) (string, error) // finds the code in a post

	Seed  uint64
	Nonce string
	Args  []string
}

// Has reports whether something is granted.
func (g *Grants) Has(grant lisp.Grant) bool {
	return map[lisp.Grant]bool{
		lisp.GrantSources: g.Sources != nil, lisp.GrantState: g.State != nil, lisp.GrantTrusted: g.Trusted != "",
		lisp.GrantPython: g.Python != nil, lisp.GrantGate: g.Mint != nil,
	}[grant]
}

// A Mint is what programs may ask of a gate. A no is an *evidence.Refusal.
type Mint interface {
	Grant(ctx context.Context, id string, c *eval.Condition) (Keyholder, error)
	// GrantByRunning evaluates the gate's target, and gives a key for its failure.
	GrantByRunning(ctx context.Context, id string) (Keyholder, error)
	Submit(ctx context.Context, id string, evidence []byte) (Keyholder, error)
	Verify(ctx context.Context, meter lisp.Meter, keyholder lisp.Value) error
}

// A Keyholder returns a key as a program has it.
type Keyholder func(lisp.Meter) lisp.Value

func failUngranted(m machine, grant lisp.Grant) {
	m.Fail(lisp.Capability, "%w", &lisp.GrantError{Grant: grant})
}
