package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/lispy/lispy/internal/files"
)

func (g *Gate) needFolder(doing string) error {
	if g.folder == nil {
		return fmt.Errorf("%w: %s needs a gate in a folder, with the ledger of package ledger", errors.ErrUnsupported, doing)
	}
	return nil
}

// Backup copies the gate, as it is at one moment, to a new or empty folder. That verifies and lists, until Restore puts it to use.
// The copy is whole or absent, and has the secret. Others may use and change the gate meanwhile.
func (g *Gate) Backup(ctx context.Context, dir string) error {
	err := g.needFolder("a backup")
	if err != nil {
		return err
	}
	if !isVacant(dir) {
		return fmt.Errorf("%s exists already, and a backup overwrites nothing; name a new or empty folder", dir)
	}
	if _, inside := files.Below(g.folder.dir, filepath.Dir(filepath.Clean(dir))); inside {
		return fmt.Errorf("%s is inside the gate, and would be lost with it; name a folder elsewhere", dir)
	}
	err = publish(dir, func(draft string) error {
		return g.copyTo(ctx, &folder{dir: draft, storage: g.folder.storage}, now())
	})
	if err != nil {
		return fmt.Errorf("cannot back up to %s: %w", dir, err)
	}
	if g.CheckLive() != nil {
		return nil
	}
	// A full or read-only disk must not spoil the backup that it calls for.
	if _, err := g.ledger.Append(ctx, changeRecord(EventBackup, dir)); !errors.Is(err, ErrCannotWrite) {
		return err
	}
	return nil
}

func (g *Gate) copyTo(ctx context.Context, to *folder, backedUpAt time.Time) (err error) {
	s, err := g.current()
	if err != nil {
		return err
	}
	ledger, err := to.furnish(ctx, s.signer().secret)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ledger.Close()) }()
	// Records are only appended, so no lock is needed: the copy is consistent
	// once the state is the same before and after the last of them is read.
	for before := (*state)(nil); before != s; {
		before = s
		if err := g.ledger.CopyTo(ctx, ledger); err != nil {
			return err
		}
		if s, err = g.current(); err != nil {
			return err
		}
	}
	p, err := s.pinned()
	if err != nil {
		return err
	}
	settings := s.settings
	settings.BackedUpAt = cmp.Or(settings.BackedUpAt, backedUpAt)
	return errors.Join(to.writeSecret(s.signer().secret), to.writeTarget(p), to.writeSettings(settings))
}

// Pruned says what Prune dropped.
type Pruned struct {
	// Refusals counts faults too.
	Refusals int `json:"refusals"`
	Targets  int `json:"targets"`
}

// Prune drops the refusals and faults before a time, and the copies of targets that are no longer pinned. It drops nothing else.
func (g *Gate) Prune(ctx context.Context, before time.Time) (pruned Pruned, err error) {
	err = g.needFolder("pruning")
	if err == nil {
		err = g.CheckLive()
	}
	if err != nil {
		return pruned, err
	}
	err = g.exclusively(ctx, func(s *state) (_ []Record, err error) {
		// If the pinned copy is damaged, an earlier one may be what mends it.
		if _, err = s.pinned(); err == nil {
			pruned.Targets, err = g.folder.removeTargetsBut(s.settings.Target.Pin)
		}
		return []Record{changeRecord(EventPrune, "refusals before "+before.UTC().Format(time.RFC3339))}, err
	})
	if err == nil {
		pruned.Refusals, err = g.ledger.Prune(ctx, before)
	}
	return pruned, err
}
