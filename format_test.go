package lispy_test

import (
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/ledger"
	"github.com/lispy/lispy/gate/python"
)

// If this fails, proofs that people hold no longer verify. Mend the evaluator, not the test.
func TestTheWitnessNeverChanges(t *testing.T) {
	checkout := gate.Checkout{Root: lispy.Dir("testdata/format-1/target"), State: lispy.Dir("testdata/format-1/target/state")}
	target := must(gate.Pin(lispy.Language(), checkout, gate.Invocation{Entry: "main.lisp", Args: []string{"thirst"}}))
	witness := hex.EncodeToString(must(lispy.Language().Run(t.Context(), target, "a fixed nonce")).Witness)
	if witness != "5a083537c96b6830a4a4523d88219e917400c684dd37c85ec95748efe056b650" {
		t.Errorf("the witness is now %s", witness)
	}
}

func TestFormat1StillOpens(t *testing.T) {
	for _, language := range []string{"lispy", "python"} {
		t.Run(language, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS("testdata/format-1/"+language)); err != nil {
				t.Fatal(err)
			}
			stored := func(name string) []byte { return must(os.ReadFile(filepath.Join(dir, name))) }
			g := must(gate.Open(filepath.Join(dir, "gate"), ledger.SQLite, lispy.Language(), python.Runtime{}))
			defer func() { _ = g.Close() }()

			key := strings.TrimSpace(string(stored("key.txt")))
			if must(g.Verify(t.Context(), []byte(key))).ID != "ada" || must(gate.VerifyOffline(stored("jwks.json"), []byte(key))).Evidence != gate.ByProof {
				t.Error("the key says something else now")
			}
			var events []string
			err := g.Records(t.Context(), func(r gate.Record) error {
				events = append(events, string(r.Event)+" "+r.Candidate)
				return nil
			})
			if got := strings.Join(events, ", "); err != nil || got != "grant ada, revocation eve, refusal cy" {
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
		})
	}
}
