package eval

import (
	"strings"
	"sync"

	"github.com/lispy/lispy/lisp"
)

// An honest program that meets the step limit most often calls one builtin on ever
// larger data. A run samples where its steps go, so that the error can name that call.

const (
	leastCostlyCall   = 64 // steps
	leastSampledLimit = 1_000_000
)

// A cost is the steps that the costly calls of one builtin have taken, and where the latest was.
type cost struct {
	steps int
	at    lisp.Position
}

// sampleCost gives the quantum that has just run out to the running builtin, if that call is a costly one.
func (m *Machine) sampleCost() {
	if m.ownFrom != notOwning && m.builtin != nil && m.fuelAtCall-m.fuel >= leastCostlyCall && m.fuel < 0 {
		m.addCost(m.builtin, stepQuantum-m.fuel, m.nearestPlace())
	}
	m.fuelAtCall = NoLimit
}

func (m *Machine) addCost(b *primitive, steps int, at lisp.Position) {
	if m.limits.Steps < leastSampledLimit || m.limits.Steps == NoLimit || isPrivate(b.name) {
		return
	}
	if m.costs == nil {
		m.costs = map[string]cost{}
	}
	known := m.costs[b.name]
	if known.steps += steps; at.Source != nil {
		known.at = lisp.Position{Source: &lisp.Source{Name: at.Source.Name}, Line: at.Line, Column: at.Column}
	}
	m.costs[b.name] = known
}

// costliestCall returns what to add to the message of the step limit, or "".
func (m *Machine) costliestCall() string {
	name, most := "", cost{steps: m.limits.Steps / 3}
	for other, c := range m.costs {
		if c.steps > most.steps || c.steps == most.steps && other < name {
			name, most = other, c
		}
	}
	if name == "" {
		return ""
	}
	message := ", much of it in " + name
	if most.at.Source != nil {
		message += " at " + most.at.String()
	}
	if way := cheaperWays()[name]; way != "" {
		message += " (" + way + ")"
	}
	return message
}

var cheaperWays = sync.OnceValue(func() map[string]string {
	byName := map[string]string{}
	for names, way := range map[string]string{
		"append":                      "it copies every list but its last, so cons onto the front and reverse once at the end",
		"string-append concat format": "it copies the text so far, so gather the pieces in a list and string-join them once",
		"nth list-ref get list-tail drop list-set take list-head": "it walks the list from its start, " +
			"so go through the list with map or dolist, or keep the items in a dict by index",
		"last butlast drop-right take-right": "it walks the whole list, so keep the newest item at the front",
		"member memq memv assoc assq assv index-of contains?": "it searches from the start, " +
			"so keep the items as the keys of a dict, and use get or has-key?",
		"reverse sort sort-by keys dict-keys dict-values dict-entries": "it goes through the whole collection, " +
			"so call it once, outside the loop",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = way
		}
	}
	return byName
})
