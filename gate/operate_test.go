package gate_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/ledger"
	"github.com/lispy/lispy/gate/lisplang"
	"github.com/lispy/lispy/internal/testing/gatetest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func earn(t *testing.T, g *gate.Gate, id string) []byte {
	return []byte(must(g.Submit(t.Context(), id, []byte(prove(t, g, id)))).Key)
}

func reopen(t *testing.T, dir string) *gate.Gate {
	g := must(gate.Open(dir, ledger.SQLite, lisplang.Language()))
	t.Cleanup(func() { _ = g.Close() })
	return g
}

func eventsOf(t *testing.T, g *gate.Gate) string {
	var events []string
	must(g.FindRecords(t.Context(), gate.Query{}, func(r gate.Record) error {
		events = append(events, strings.TrimSpace(string(r.Event)+" "+r.Candidate))
		return nil
	}))
	return strings.Join(events, ", ")
}

func TestRotation(t *testing.T) {
	eachGate(t, gate.Policy{}, func(t *testing.T, g *gate.Gate) {
		ctx, issuer := t.Context(), must(g.Describe()).Issuer
		var keys, proofs [][]byte
		for i := range 3 {
			keys, proofs = append(keys, earn(t, g, fmt.Sprint("k", i))), append(proofs, []byte(prove(t, g, "ada")))
			check(t, g.Rotate(ctx, false))
		}
		for i, key := range keys {
			if must(g.Verify(ctx, key)).Issuer != issuer || must(gate.VerifyOffline(must(g.JWKS()), key)).Issuer != issuer ||
				must(g.Submit(ctx, "ada", proofs[i])).Issuer != issuer {
				t.Errorf("after rotation %d the issuer is another", i)
			}
		}
		open := prove(t, g, "bo")
		check(t, g.Rotate(ctx, true))
		for _, key := range keys {
			_, err := g.Verify(ctx, key)
			wantRefusal(t, "a compromised key", err, gate.WrongGate)
			_, err = gate.VerifyOffline(must(g.JWKS()), key)
			wantRefusal(t, "a compromised key, offline", err, gate.WrongGate)
		}
		_, err := g.Submit(ctx, "bo", []byte(open))
		wantRefusal(t, "a compromised challenge", err, gate.WrongGate)
		fresh := earn(t, g, "k0")
		check(t, g.Rotate(ctx, false))
		must(g.Verify(ctx, fresh))
		var statuses []string
		for _, key := range must(g.SigningKeys()) {
			statuses = append(statuses, key.Status)
		}
		if got := strings.Join(statuses, " "); got != "active retired compromised compromised compromised compromised" {
			t.Errorf("the signing keys are %s", got)
		}
		if tally := must(g.Tally(ctx)); tally.Keys["valid"] != 1 || tally.Keys["compromised"] != 4 || tally.Refusals[gate.WrongGate] != 1 {
			t.Errorf("the tally is %+v", tally)
		}
	})
}

func TestAChangeOfPolicyKeepsKeysAndChallenges(t *testing.T) {
	eachGate(t, gate.Policy{}, func(t *testing.T, g *gate.Gate) {
		ctx, key, open := t.Context(), earn(t, g, "ada"), prove(t, g, "bo")
		check(t, g.ChangePolicy(ctx, func(p *gate.Policy) { p.Require, p.KeyLifetime = gate.ByTraceback, time.Hour }))
		check(t, g.ChangePolicy(ctx, func(*gate.Policy) {}))
		must(g.Submit(ctx, "bo", []byte(open)))
		old, young := must(g.Verify(ctx, key)), must(g.Submit(ctx, "cy", []byte(traceback)))
		if old.ExpiresAt.Sub(old.GrantedAt) != 720*time.Hour || young.ExpiresAt.Sub(young.GrantedAt) != time.Hour {
			t.Errorf("got the keys %+v and %+v", old, young)
		}
		succeed := func(p *gate.Policy) { p.Accept = gate.Success }
		wantRefusal(t, "a policy that no one could meet", g.ChangePolicy(ctx, succeed), gate.OutcomeNotAccepted)
		for _, source := range []string{"javascript:alert(1)", "https://a b", "https://me:secret@example.org/x", "colony"} {
			if err := g.ChangePolicy(ctx, func(p *gate.Policy) { p.Source = source }); err == nil || strings.Contains(err.Error(), "secret") {
				t.Errorf("the source %s gave %v", source, err)
			}
		}
		check(t, g.Retarget(ctx, pin(gatetest.Files("main.lisp", "1")), succeed))
		must(g.Verify(ctx, key))
		if got := eventsOf(t, g); got != "grant ada, policy, grant bo, grant cy, policy, retarget" || g.Policy().Require != gate.ByTraceback {
			t.Errorf("the ledger has %s, and the policy is %+v", got, g.Policy())
		}
	})
}

func TestRivalChangesAllTakeEffect(t *testing.T) {
	first, dir := gatetest.Init(t, pin(original), gate.Policy{KeyLifetime: time.Hour})
	var group sync.WaitGroup
	for range 4 {
		g := reopen(t, dir)
		group.Go(func() {
			if err := errors.Join(g.Rotate(t.Context(), false), g.ChangePolicy(t.Context(), func(p *gate.Policy) { p.KeyLifetime += time.Hour })); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if events := eventsOf(t, first); first.Policy().KeyLifetime != 5*time.Hour || len(must(first.SigningKeys())) != 5 || strings.Count(events, ",") != 7 {
		t.Errorf("got %+v, and the records %s", first.Policy(), events)
	}
}

func TestAChangeThatAKillKeptFromTheLedgerIsRecordedLater(t *testing.T) {
	g, dir := gatetest.Init(t, pin(original), gate.Policy{})
	before := must(os.ReadFile(filepath.Join(dir, "ledger.db")))
	check(t, errors.Join(g.Rotate(t.Context(), false), g.Close(), os.WriteFile(filepath.Join(dir, "ledger.db"), before, 0o600)))
	for range 2 {
		if got := eventsOf(t, reopen(t, dir)); got != "rotation" {
			t.Errorf("the ledger has %q", got)
		}
	}
}

func TestEveryBackupOfAGateInUseIsWhole(t *testing.T) {
	g, dir := gatetest.Init(t, pin(original), gate.Policy{})
	ctx, operator := t.Context(), reopen(t, dir)
	var mu sync.Mutex
	var shown [][]byte
	var group sync.WaitGroup
	done := make(chan struct{})
	keepOn := func(work func()) {
		group.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(5 * time.Millisecond):
					work()
				}
			}
		})
	}
	keepOn(func() {
		key := []byte(must(g.GrantByRunning(ctx, "ada")).Key)
		mu.Lock()
		defer mu.Unlock()
		shown = append(shown, key)
	})
	keepOn(func() {
		if err := g.Rotate(ctx, false); err != nil {
			t.Error(err)
		}
		time.Sleep(20 * time.Millisecond)
	})
	for range 8 {
		mu.Lock()
		before := slices.Clone(shown)
		mu.Unlock()
		backup := filepath.Join(t.TempDir(), "new", "backup")
		check(t, operator.Backup(ctx, backup))
		copied := reopen(t, backup)
		for _, key := range gatetest.Keys(t, copied) {
			before = append(before, []byte(key.Key))
		}
		for _, key := range before {
			must(copied.Verify(ctx, key))
		}
		if rotations := strings.Count(eventsOf(t, copied), "rotation"); rotations != len(must(copied.SigningKeys()))-1 {
			t.Errorf("the backup records %d rotations, and has the keys %v", rotations, must(copied.SigningKeys()))
		}
		check(t, filepath.Walk(backup, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
				t.Errorf("%s is not private", path)
			}
			return err
		}))
		if operator.Backup(ctx, backup) == nil || operator.Backup(ctx, filepath.Join(dir, "inside")) == nil {
			t.Error("a backup went over another, or into the gate")
		}
	}
	close(done)
	group.Wait()
}

func TestPruningDropsOnlyOldRefusalsAndUnusedTargets(t *testing.T) {
	g, dir := gatetest.Init(t, pin(original), gate.Policy{})
	ctx, key := t.Context(), earn(t, g, "ada")
	_, _ = g.Submit(ctx, "eve", []byte("junk"))
	check(t, errors.Join(g.Revoke(ctx, "eve", ""), g.Retarget(ctx, pin(original), nil)))
	if got := must(g.Prune(ctx, time.Now().Add(-time.Hour))); got != (gate.Pruned{Targets: 1}) {
		t.Errorf("the first pruning dropped %+v", got)
	}
	if got := must(g.Prune(ctx, time.Now().Add(time.Hour))); got != (gate.Pruned{Refusals: 1}) {
		t.Errorf("the second pruning dropped %+v", got)
	}
	g = reopen(t, dir)
	must(g.Verify(ctx, key))
	earn(t, g, "bo")
	if got := eventsOf(t, g); got != "grant ada, revocation eve, retarget, prune, prune, grant bo" {
		t.Errorf("the ledger has %s", got)
	}
}

func TestQueries(t *testing.T) {
	eachGate(t, gate.Policy{}, func(t *testing.T, g *gate.Gate) {
		const count = 600 // more than two pages
		var group sync.WaitGroup
		for i := range count {
			group.Go(func() { must(g.GrantByRunning(t.Context(), fmt.Sprint("member", i%3))) })
		}
		group.Wait()
		check(t, g.Revoke(t.Context(), "member1", "a reason"))
		for _, c := range []struct {
			q           gate.Query
			keys, pages int
		}{
			{gate.Query{}, count, 1}, {gate.Query{Limit: 300}, count, 2}, {gate.Query{Limit: 7, Candidate: "member1"}, count / 3, 29},
			{gate.Query{Since: time.Now().Add(-time.Hour)}, count, 1}, {gate.Query{Since: time.Now().Add(time.Hour)}, 0, 1},
		} {
			seen, pages := map[string]bool{}, 0
			for q := c.q; pages == 0 || q.After > 0; pages++ {
				q.After = must(g.FindKeys(t.Context(), q, func(k gate.Standing) error {
					if seen[k.KeyID] || k.ID == "member1" != (k.Status == "revoked") {
						t.Errorf("%+v gave %+v", q, k)
					}
					seen[k.KeyID] = true
					return nil
				}))
			}
			if len(seen) != c.keys || pages != c.pages {
				t.Errorf("%+v gave %d keys in %d pages", c.q, len(seen), pages)
			}
		}
	})
}

func TestSignedRevocations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, g, other := t.Context(), must(gate.New(pin(original), gate.Policy{})), must(gate.New(pin(original), gate.Policy{}))
		ada, eve := must(g.GrantByRunning(ctx, "ada")), must(g.GrantByRunning(ctx, "eve"))
		check(t, errors.Join(g.Revoke(ctx, "ada", ""), g.Revoke(ctx, "eve", ""), g.Lift(ctx, "ada", "")))
		jwks, signed := must(g.JWKS()), must(g.SignRevocations(ctx))
		list := must(gate.ReadRevocations(jwks, []byte(`{"ok":true,"revocations":"`+signed+`"}`)))
		check(t, list.Check(ada))
		wantRefusal(t, "a revoked key", list.Check(eve), gate.Revoked)
		_, err := gate.VerifyOffline(jwks, []byte(signed))
		wantRefusal(t, "the list as a key", err, gate.Malformed)
		for name, wrong := range map[string]string{"another gate's": must(other.SignRevocations(ctx)), "a key": ada.Key, "cut off": signed[:len(signed)-9]} {
			if _, err := gate.ReadRevocations(jwks, []byte(wrong)); err == nil {
				t.Errorf("%s passed as the list", name)
			}
		}
		foreign := list.Check(must(other.GrantByRunning(ctx, "ada")))
		time.Sleep(25 * time.Hour)
		if stale := list.Check(ada); foreign == nil || stale == nil || !strings.Contains(stale.Error(), "expired") {
			t.Errorf("another gate's key gave %v, and an old list %v", foreign, stale)
		}
	})
}

func TestARefusalPointsAtItsFrame(t *testing.T) {
	g := must(gate.New(pin(original), gate.Policy{Require: gate.ByTraceback}))
	for evidence, want := range map[string]string{
		strings.Replace(traceback, "3 8", "9 8", 1): "3 1", strings.Replace(prove(t, g, "ada"), `" 4 1`, `" 7 1`, 1): "3 2", "junk": "0 -1",
	} {
		_, err := g.Submit(t.Context(), "ada", []byte(evidence))
		refusal, _ := errors.AsType[*gate.Refusal](err)
		if frames, atFault := refusal.Frames(); fmt.Sprint(len(frames), atFault) != want {
			t.Errorf("%v points at %d of %v", err, atFault, frames)
		}
	}
}
