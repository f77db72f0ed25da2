package standing

import (
	"slices"
	"testing"
)

func TestARevocationHoldsForEverySpelling(t *testing.T) {
	revoked := Revoked{}
	revoked.Set("Straße-é", true)
	for id, want := range map[string]bool{"STRASSE-É": true, "straße-e\u0301": true, "strasse-e": false} {
		if revoked.Has(id) != want {
			t.Errorf("Has(%q) is not %v", id, want)
		}
	}
}

func TestLiftingOneSpellingLeavesTheOthers(t *testing.T) {
	revoked := Revoked{}
	for _, id := range []string{"bob", "Bob", "Bob", "al"} {
		revoked.Set(id, true)
	}
	revoked.Set("bob", false)
	if got := revoked.IDs(); !revoked.Has("bob") || !slices.Equal(got, []string{"Bob", "al"}) {
		t.Errorf("got %v", got)
	}
	if revoked.Set("Bob", false); revoked.Has("bob") {
		t.Error("bob is still revoked")
	}
}
