package host

import (
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/tools/probe"
)

// A Private is a part of a public type that only lispy's own packages can reach. It is embedded under an unexported alias.
type Private[T any] struct{ value T }

func (p *Private[T]) part() *T { return &p.value }

// PrivateOf returns the part that owner embeds.
func PrivateOf[T any](owner interface{ part() *T }) *T { return owner.part() }

// Watchers is the part of a run's options that only the gate and the tools set.
type Watchers struct {
	Witness *eval.Witness
	Probes  *probe.Set
}
