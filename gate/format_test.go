package gate_test

import (
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/ledger"
	"github.com/lispy/lispy/gate/lisplang"
	"github.com/lispy/lispy/gate/python"
)

// If this fails, proofs that people hold no longer verify. Mend the evaluator, not the test.
func TestTheWitnessNeverChanges(t *testing.T) {
	checkout := gate.Checkout{Root: lispy.Dir("../testdata/format-1/target"), State: lispy.Dir("../testdata/format-1/target/state")}
	for version, want := range map[int]string{
		1: "5a083537c96b6830a4a4523d88219e917400c684dd37c85ec95748efe056b650",
		2: "baaf5dec907d4765809eef1c5de98432c2dc98146996b500cafae126fd7cbdf6",
	} {
		checkout := map[int]gate.Checkout{1: checkout, 2: {Root: lispy.Dir("../testdata/format-2/target")}}[version]
		target := must(gate.Pin(lisplang.Language(), checkout, gate.Invocation{Entry: "main.lisp", Args: []string{"thirst"}, Witness: version}))
		if got := hex.EncodeToString(must(lisplang.Language().Run(t.Context(), target, "a fixed nonce")).Witness); got != want {
			t.Errorf("witness %d is now %s", version, got)
		}
	}
}

func TestStoredFormatsStillOpen(t *testing.T) {
	const decided = "grant ada, revocation eve, refusal cy"
	for sample, want := range map[string]struct {
		events  string
		witness int
	}{
		"format-1/lispy":  {decided, 1},
		"format-1/python": {decided, 1},
		"format-2/lispy":  {decided, 2},
		"format-2/python": {decided, 2},
		"format-3/python": {decided, 2},
		"format-4/python": {decided + ", rotation ", 3},
		"format-3/lispy":  {"policy , " + decided + ", rotation , policy ", 2},
	} {
		t.Run(sample, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS("../testdata/"+sample)); err != nil {
				t.Fatal(err)
			}
			stored := func(name string) []byte { return must(os.ReadFile(filepath.Join(dir, name))) }
			g := must(gate.Open(filepath.Join(dir, "gate"), ledger.SQLite, lisplang.Language(), python.Runtime{}))
			defer func() { _ = g.Close() }()

			key := strings.TrimSpace(string(stored("key.txt")))
			if must(g.Verify(t.Context(), []byte(key))).ID != "ada" || must(gate.VerifyOffline(stored("jwks.json"), []byte(key))).Evidence != gate.ByProof {
				t.Error("the key says something else now")
			}
			var events []string
			_, err := g.FindRecords(t.Context(), gate.Query{}, func(r gate.Record) error {
				events = append(events, string(r.Event)+" "+r.Candidate)
				return nil
			})
			if got := strings.Join(events, ", "); err != nil || got != want.events {
				t.Errorf("the ledger has %s, %v", got, err)
			}
			again, err := g.Submit(t.Context(), "ada", stored("proof.txt"))
			if errors.Is(err, python.ErrNoPython) && os.Getenv("CI") == "" {
				t.Skip(err)
			}
			if err != nil || again.Key != key {
				t.Errorf("the stored proof gave %v, %v", again, err)
			}
			if _, err := g.Submit(t.Context(), "bo", stored("unsent-proof.txt")); err != nil {
				t.Error(err)
			}
			// A new challenge keeps to the version that the target was pinned under.
			described, err := g.Describe()
			target := described.Target
			if err != nil || target.Witness != want.witness {
				t.Fatalf("got the target %+v, %v", target, err)
			}
			checkout := gate.Checkout{Root: lispy.Dir(must(filepath.Glob(filepath.Join(dir, "gate/targets/*/files")))[0]), State: target.Checkout().State}
			if checkout.State != nil {
				checkout.State = lispy.Dir(must(filepath.Glob(filepath.Join(dir, "gate/targets/*/state")))[0])
			}
			proof := must(gate.Prove(t.Context(), []byte(must(g.Challenge(t.Context(), "cy"))), checkout, lisplang.Language(), python.Runtime{}))
			must(g.Submit(t.Context(), "cy", []byte(proof.String())))
		})
	}
}

func TestStoredRevocationsStillOpen(t *testing.T) {
	stored := func(name string) []byte { return must(os.ReadFile("../testdata/format-3/lispy/" + name)) }
	holder := must(gate.VerifyOffline(stored("jwks.json"), stored("key.txt")))
	list := must(gate.ReadRevocations(stored("jwks.json"), stored("revocations.txt")))
	if holder.Identity != gate.Claimed || !slices.Equal(list.Revoked, []string{"eve"}) {
		t.Errorf("got %+v and %+v", holder, list)
	}
}
