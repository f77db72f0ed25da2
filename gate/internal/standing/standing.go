// Package standing keeps track of who is revoked. A revocation holds for an id in any letter case.
package standing

import (
	"slices"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns the same text for ids that differ only in letter case or Unicode normal form.
func Fold(id string) string { return norm.NFC.String(cases.Fold().String(norm.NFD.String(id))) }

// Revoked has, by folded id, each spelling that is revoked and not lifted.
type Revoked map[string][]string

// Set revokes or lifts one spelling.
func (r Revoked) Set(id string, isRevoked bool) {
	folded := Fold(id)
	spellings := slices.DeleteFunc(slices.Clone(r[folded]), func(other string) bool { return other == id })
	if isRevoked {
		spellings = append(spellings, id)
	}
	if r[folded] = spellings; len(spellings) == 0 {
		delete(r, folded)
	}
}

// Has reports whether any spelling of an id is revoked.
func (r Revoked) Has(id string) bool { return len(r) > 0 && r[Fold(id)] != nil }

// IDs returns every revoked spelling, in order. It is not nil.
func (r Revoked) IDs() []string {
	ids := []string{}
	for _, spellings := range r {
		ids = append(ids, spellings...)
	}
	slices.Sort(ids)
	return ids
}
