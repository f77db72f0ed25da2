package ledger

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/lisplang"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestBothLedgersKeepTheSameRecords(t *testing.T) {
	for name, l := range map[string]gate.Ledger{"memory": gate.NewMemoryLedger(), "SQLite": must(SQLite(t.TempDir(), true))} {
		t.Run(name, func(t *testing.T) {
			ctx, at := t.Context(), time.Unix(1_800_000_000, 0).UTC()
			grant := gate.Record{Event: gate.EventGrant, Candidate: "ada", At: at, KeyID: "1", Key: "first", Evidence: "é\x00'"}
			want := []gate.Record{grant, {Event: gate.EventRevoke, Candidate: "ada", At: at}}
			for i := range 70 { // more than a page
				want = append(want, gate.Record{Event: gate.EventRefuse, Candidate: "eve", At: at, Code: gate.Malformed, Reason: fmt.Sprint(i)})
			}
			for _, r := range want {
				must(l.Append(ctx, r))
			}
			rival := gate.Record{Event: gate.EventGrant, Candidate: "ada", At: at, KeyID: "1", Key: "second"}
			if _, err := l.Append(ctx, rival); !errors.Is(err, gate.ErrRevoked) || !must(l.Revoked(ctx, "ada")) || must(l.Revoked(ctx, "eve")) {
				t.Errorf("a grant to a revoked candidate gave %v", err)
			}
			want = append(want, must(l.Append(ctx, gate.Record{Event: gate.EventLift, Candidate: "ada", At: at})))
			if kept := must(l.Append(ctx, rival)); kept != grant {
				t.Errorf("a second grant of one key id gave %+v", kept)
			}
			if _, found, err := l.Grant(ctx, ""); found || err != nil {
				t.Errorf("found a grant that was never made: %v", err)
			}
			var got []gate.Record
			err := l.Find(ctx, gate.Query{}, func(_ int64, r gate.Record) error { got = append(got, r); return nil })
			if err = errors.Join(err, l.Close()); err != nil || !slices.Equal(got, want) {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

func TestALedgerIsNeverMadeOrReadByMistake(t *testing.T) {
	dir := t.TempDir()
	if _, err := SQLite(dir, false); err == nil {
		t.Error("a missing ledger opened")
	}
	l := must(SQLite(dir, true))
	must(l.(ledger).db.Exec("PRAGMA user_version = 99"))
	if _, err := SQLite(dir, false); l.Close() != nil || err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later version gave %v", err)
	}
}

func TestABusyOrFullLedgerIsNotCalledDamaged(t *testing.T) {
	defer func(usual time.Duration) { patience = usual }(patience)
	patience = 10 * time.Millisecond
	checkout := gate.Checkout{Root: fstest.MapFS{"a.lisp": {Data: []byte("(car 5)")}}}
	dir := filepath.Join(t.TempDir(), "gate")
	g := must(gate.Init(t.Context(), dir, SQLite, must(gate.Pin(lisplang.Language(), checkout, gate.Invocation{Entry: "a.lisp"})), gate.Policy{}))
	rival := must(SQLite(dir, false)).(ledger)
	defer func() { _, _ = g.Close(), rival.Close() }()

	must(rival.db.Exec("BEGIN EXCLUSIVE"))
	_, opening := gate.Open(dir, SQLite, lisplang.Language())
	_, granting := g.GrantByRunning(t.Context(), "ada")
	for _, err := range []error{opening, granting} {
		if !errors.Is(err, gate.ErrBusy) || strings.Contains(err.Error(), "damaged") {
			t.Errorf("a locked ledger gave %v", err)
		}
	}
	must(rival.db.Exec("ROLLBACK; PRAGMA max_page_count = 1"))
	_, err := rival.Append(t.Context(), gate.Record{Event: gate.EventRefuse, Evidence: strings.Repeat("x", 1<<20)})
	if !errors.Is(err, gate.ErrCannotWrite) || !strings.Contains(err.Error(), "disk is full") {
		t.Errorf("a full ledger gave %v", err)
	}
	must(g.GrantByRunning(t.Context(), "ada"))
}

func BenchmarkGrantAndVerify(b *testing.B) {
	checkout := gate.Checkout{Root: fstest.MapFS{"a.lisp": {Data: []byte("(car 5)")}}}
	target := must(gate.Pin(lisplang.Language(), checkout, gate.Invocation{Entry: "a.lisp"}))
	for _, keys := range []int{0, 100_000} {
		dir := filepath.Join(b.TempDir(), "gate")
		g := must(gate.Init(b.Context(), dir, SQLite, target, gate.Policy{}))
		filler := must(SQLite(dir, false))
		must(filler.(ledger).db.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
			INSERT INTO records (`+columns+`) SELECT 'grant', 'member ' || i, 0, hex(randomblob(16)), hex(randomblob(300)), '', '', randomblob(900) FROM n WHERE i <= ?1`, keys))
		var key string
		b.Run(fmt.Sprint("grant/keys=", keys), func(b *testing.B) {
			for b.Loop() {
				key = must(g.GrantByRunning(b.Context(), "ada")).Key
			}
		})
		b.Run(fmt.Sprint("verify/keys=", keys), func(b *testing.B) {
			for b.Loop() {
				must(g.Verify(b.Context(), []byte(key)))
			}
		})
		if err := errors.Join(filler.Close(), g.Close()); err != nil {
			b.Fatal(err)
		}
	}
}
