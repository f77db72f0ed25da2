package gate_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/lisplang"
	"github.com/lispy/lispy/internal/testing/gatetest"
	"github.com/lispy/lispy/lisp"
)

func TestEvidenceFromAKeyholderGetsTheirKey(t *testing.T) {
	eachGate(t, gate.Policy{Require: gate.ByTraceback}, func(t *testing.T, g *gate.Gate) {
		paste := func() string { return must(g.Submit(t.Context(), "ada", []byte(traceback))).Key }
		var rivals sync.WaitGroup
		for range 8 {
			rivals.Go(func() { paste() })
		}
		rivals.Wait()
		pasted, proved := paste(), string(earn(t, g, "ada"))
		if pasted == proved || string(earn(t, g, "ada")) != proved || paste() != proved || must(g.Tally(t.Context())).Keys["valid"] != 2 {
			t.Errorf("the ledger has %s", eventsOf(t, g))
		}
		_, err := g.Submit(t.Context(), "ada", []byte(strings.Replace(traceback, "2 3", "2 4", 1)))
		wantRefusal(t, "wrong evidence from a keyholder", err, gate.SignatureMismatch)
		check(t, g.Rotate(t.Context(), true))
		must(g.Verify(t.Context(), []byte(paste())))
	})
}

func TestARevocationHoldsInAnyLetterCase(t *testing.T) {
	eachGate(t, gate.Policy{}, func(t *testing.T, g *gate.Gate) {
		ctx, key, open := t.Context(), earn(t, g, "Zoë Straße"), prove(t, g, "ZOE\u0308 STRASSE")
		check(t, g.Revoke(ctx, "zoë straße", ""))
		check(t, g.Revoke(ctx, "ZOË STRASSE", ""))
		_, asked := g.Challenge(ctx, "Zoë straße")
		_, sent := g.Submit(ctx, "ZOE\u0308 STRASSE", []byte(open))
		_, verified := g.Verify(ctx, key)
		offline := must(gate.ReadRevocations(must(g.JWKS()), []byte(must(g.SignRevocations(ctx))))).Check(must(gate.VerifyOffline(must(g.JWKS()), key)))
		for what, err := range map[string]error{"a challenge": asked, "a proof": sent, "a key": verified, "a key offline": offline} {
			wantRefusal(t, what, err, gate.Revoked)
		}
		if tally := must(g.Tally(ctx)); tally.Keys["revoked"] != 1 || tally.RevokedCandidates != 1 {
			t.Errorf("the tally is %+v", tally)
		}
		check(t, g.Lift(ctx, "Zoë Straße", ""))
		must(g.Verify(ctx, key))
	})
}

func TestIDsAndKeysAsPeopleTypeThem(t *testing.T) {
	g := must(gate.New(pin(original), gate.Policy{}))
	key := earn(t, g, strings.Repeat("é", 256))
	for _, length := range []int{10, 120, len(key) - 90, len(key) - 86, len(key) - 2} {
		if _, err := g.Verify(t.Context(), key[:length]); err == nil || !strings.Contains(err.Error(), "cut off") {
			t.Errorf("with %d characters: %v", length, err)
		}
	}
	_, err := g.Challenge(t.Context(), "YOUR-NAME")
	wantRefusal(t, "the placeholder", err, gate.Malformed)
	if _, err := g.Submit(t.Context(), `a\b "c"`, []byte(prove(t, g, "ada"))); !strings.Contains(err.Error(), `a\b "c"`) {
		t.Errorf("got %v", err)
	}
}

func TestAnyProofFitsInAComment(t *testing.T) {
	const down = "(define (descend-one-more-level n) (if (= n 0) (error \"deep\") (+ 1 (descend-one-more-level (- n 1)))))\n"
	for _, depth := range []string{"2400", "(if (challenge-nonce) 2400 1)"} {
		checkout := gatetest.Files("main.lisp", down+"(descend-one-more-level "+depth+")")
		g := must(gate.New(pin(checkout), gate.Policy{}))
		proof := must(gate.Prove(t.Context(), []byte(must(g.Challenge(t.Context(), "ada"))), checkout, lisplang.Language())).String()
		_, err := g.Submit(t.Context(), "ada", []byte(strings.Replace(proof, `"sha256:`, `"sha256:0`, 1)))
		wantRefusal(t, "another traceback", err, gate.SignatureMismatch)
		holder := must(g.Submit(t.Context(), "ada", []byte(proof)))
		if check(t, g.Mint().Verify(t.Context(), lisp.Unmetered{}, holder.Value(lisp.Unmetered{}))); len(proof) > 65_000 || len(holder.Proof) != 2402 {
			t.Errorf("the proof has %d characters, and the key %d frames", len(proof), len(holder.Proof))
		}
	}
}

func TestAKeyHasOneSpelling(t *testing.T) {
	g := gatetest.New(t, gate.Policy{})
	key, jwks := must(g.GrantByRunning(t.Context(), "ada")).Key, must(g.JWKS())
	must(gate.VerifyOffline(jwks, []byte(key)))
	// The last character of a signature has four bits to spare.
	_, err := gate.VerifyOffline(jwks, append([]byte(key[:len(key)-1]), key[len(key)-1]+1))
	wantRefusal(t, "other spare bits", err, gate.WrongGate)
}
