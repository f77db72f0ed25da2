package sketch

import (
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"testing"
)

func TestRecoveryIsRightOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	add := func(count int, sets ...Set) {
		for range count {
			m := Member(binary.LittleEndian.AppendUint64(nil, random.Uint64()))
			for _, set := range sets {
				set[m] = true
			}
		}
	}
	for differences, fewest := range map[int]int{0: 100, 2: 100, 20: 90, 200: 0} {
		recovered := 0
		for range 100 {
			theirs, own := Set{}, Set{}
			add(300, theirs, own)
			add(differences/2, theirs)
			add(differences/2, own)
			if got := Recover(Of(theirs, 600), own); got != nil {
				if recovered++; !maps.Equal(got, theirs) {
					t.Fatalf("with %d differences, it recovered another set", differences)
				}
			}
		}
		if recovered < fewest {
			t.Errorf("with %d differences, it recovered %d sets of 100", differences, recovered)
		}
	}
	for size := range 64 {
		if Recover(append(make([]byte, size), 1), Set{}) != nil {
			t.Errorf("it recovered a set from %d bytes of junk", size+1)
		}
	}
}
