// Package private lets lispy's own packages reach a part of a public type that hosts cannot.
package private

import (
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/tools/probe"
)

// A Part is embedded in a public type, under an unexported alias.
type Part[T any] struct{ value T }

func (p *Part[T]) part() *T { return &p.value }

// Of returns the part that owner embeds.
func Of[T any](owner interface{ part() *T }) *T { return owner.part() }

// Watchers is the part of a run's options that only the gate and the tools set.
type Watchers struct {
	Witness *eval.Witness
	Probes  *probe.Set
}
