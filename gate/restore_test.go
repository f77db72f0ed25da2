package gate_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/ledger"
	"github.com/lispy/lispy/gate/lisplang"
	"github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/internal/testing/gatetest"
)

func contentsOf(t *testing.T, dir string) (all string) {
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all += path + string(must(os.ReadFile(path)))
		}
		return err
	}))
	return all
}

func TestRestoringUndoesNoRevocationOrCompromise(t *testing.T) {
	for name, c := range map[string]struct {
		lost      string // the files, or "." for the whole folder
		needsList bool
	}{
		"nothing": {"", false}, "settings": {"gate.json", false}, "secret": {"gate-secret.json", false},
		"ledger": {"ledger.db", true}, "both": {"ledger.db gate-secret.json", true}, "folder": {".", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, home := t.Context(), t.TempDir()
			g, dir := gatetest.Init(t, pin(original), gate.Policy{})
			r := gate.Restoration{Backup: filepath.Join(home, "backup"), Dir: dir}
			early := earn(t, g, "ada")
			check(t, errors.Join(g.Revoke(ctx, "mal", ""), g.Backup(ctx, r.Backup), g.Revoke(ctx, "eve", ""), g.Rotate(ctx, false), g.Rotate(ctx, true)))
			list := []byte(must(g.SignRevocations(ctx)))
			check(t, errors.Join(g.ChangePolicy(ctx, func(p *gate.Policy) { p.Require = gate.ByTraceback }), g.Close()))
			for file := range strings.FieldsSeq(c.lost) {
				if file == "." {
					check(t, os.RemoveAll(dir))
				} else {
					check(t, os.WriteFile(filepath.Join(dir, file), []byte("damaged"), 0o600))
				}
			}
			if c.needsList {
				before := contentsOf(t, filepath.Dir(dir))
				for want, wrong := range map[string][]byte{
					"[setting: revocations]": nil, "did not sign": []byte(must(gatetest.New(t, gate.Policy{}).SignRevocations(ctx))),
				} {
					r.Revocations = wrong
					if _, err := gate.Restore(ctx, r, ledger.SQLite, lisplang.Language()); err == nil || !strings.Contains(evaltest.Explain(err), want) {
						t.Errorf("got %v, want %s", err, want)
					}
				}
				if r.Revocations = list; contentsOf(t, filepath.Dir(dir)) != before {
					t.Error("a restore that failed has changed the gate")
				}
			}
			restored := must(gate.Restore(ctx, r, ledger.SQLite, lisplang.Language()))
			g = reopen(t, dir)
			_, err := g.Verify(ctx, early)
			wantRefusal(t, "a compromised key", err, gate.WrongGate)
			for _, id := range []string{"mal", "eve"} {
				_, err = g.Challenge(ctx, id)
				wantRefusal(t, id, err, gate.Revoked)
			}
			must(g.Verify(ctx, earn(t, g, "ada")))
			if restored.Revoked != 2 || g.Policy().Require != gate.ByProof || !strings.Contains(eventsOf(t, g), "restore") {
				t.Errorf("got %+v, %+v and %s", restored, g.Policy(), eventsOf(t, g))
			}
		})
	}
}

func TestABackupMintsNothing(t *testing.T) {
	g, _ := gatetest.Init(t, pin(original), gate.Policy{})
	ctx, r := t.Context(), gate.Restoration{Backup: filepath.Join(t.TempDir(), "backup")}
	key, proof := earn(t, g, "ada"), prove(t, g, "bo")
	check(t, g.Backup(ctx, r.Backup))
	backup := reopen(t, r.Backup)
	must(backup.Verify(ctx, key))
	_, asked := backup.Challenge(ctx, "bo")
	_, sent := backup.Submit(ctx, "bo", []byte(proof))
	_, ran := backup.GrantByRunning(ctx, "bo")
	_, signed := backup.SignRevocations(ctx)
	for i, err := range []error{asked, sent, ran, signed, backup.Rotate(ctx, false), backup.Lift(ctx, "eve", ""), backup.Health(ctx)} {
		if !errors.Is(err, gate.ErrBackup) {
			t.Errorf("%d: got %v", i, err)
		}
	}
	_, r.Dir = gatetest.Init(t, pin(original), gate.Policy{})
	if _, err := gate.Restore(ctx, r, ledger.SQLite, lisplang.Language()); err == nil || !strings.Contains(err.Error(), "another gate") {
		t.Errorf("over another gate: %v", err)
	}
	r.Dir, r.WithoutRevocations = r.Backup, true
	check(t, backup.Close())
	must(gate.Restore(ctx, r, ledger.SQLite, lisplang.Language()))
	must(reopen(t, r.Dir).Submit(ctx, "bo", []byte(proof)))
}
