package gate

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lispy/lispy/gate/internal/ignore"
	"github.com/lispy/lispy/internal/files/durable"
	"github.com/lispy/lispy/internal/remedy"
)

// Init makes a gate in a new or empty folder, private to its owner. It runs the
// target a few times to learn its signature, and refuses one that could never earn a key.
func Init(ctx context.Context, dir string, storage Storage, target *Target, policy Policy) (*Gate, error) {
	policy, err := policy.withDefaults()
	if err != nil {
		return nil, err
	}
	if !isVacant(dir) {
		return nil, remedy.Errorf(remedy.Gate, "%s exists already, and a gate is never overwritten; retarget it, or name a new or empty folder", dir)
	}
	p, err := learn(ctx, target, policy)
	if err != nil {
		return nil, err
	}
	if err := publish(dir, func(draft string) error { return (&folder{dir: draft, storage: storage}).create(ctx, p, policy) }); err != nil {
		return nil, err
	}
	return Open(dir, storage, target.language)
}

func isVacant(dir string) bool {
	entries, err := os.ReadDir(dir)
	isUsed := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !ignore.IsClutter(entry.Name()) })
	return !isUsed && (err == nil || errors.Is(err, fs.ErrNotExist))
}

// publish has fill write a gate's files aside, and then moves them to dir, so that a gate is whole or absent.
func publish(dir string, fill func(draft string) error) error {
	if linked, err := os.Readlink(filepath.Clean(dir)); err == nil {
		if !filepath.IsAbs(linked) {
			linked = filepath.Join(filepath.Dir(filepath.Clean(dir)), linked)
		}
		dir = linked
	}
	// A folder that exists may be a mount point or the current one, so it is filled and not replaced.
	home, move := filepath.Dir(filepath.Clean(dir)), durable.Rename
	if _, err := os.Stat(dir); err == nil {
		home, move = dir, moveContents
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(home, draftPrefix)
	if err != nil {
		return err
	}
	if err = fill(draft); err == nil {
		err = move(draft, dir)
	}
	durable.SyncFolder(home)
	return errors.Join(err, os.RemoveAll(draft))
}

func moveContents(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	// Of two rivals only one can move the targets, and the settings make the folder a gate.
	names := []string{targetsFolder}
	for _, entry := range entries {
		if name := entry.Name(); name != targetsFolder && name != settingsFile {
			names = append(names, name)
		}
	}
	for _, name := range append(names, settingsFile) {
		if err := durable.Rename(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	_ = os.Chmod(to, 0o700) // it may be someone else's, and each file is private anyway
	return nil
}

func (f *folder) create(ctx context.Context, p *pinned, policy Policy) error {
	ledger, err := f.furnish(ctx, newSecret())
	if err != nil {
		return err
	}
	s := settings{Policy: policy, Target: settingsOf(p)}
	if policy.Source != "" {
		s.Changes = []Record{changeRecord(EventPolicy, "source "+policy.Source)}
	}
	if err := errors.Join(ledger.Close(), f.writeTarget(p)); err != nil {
		return err
	}
	return f.writeSettings(s)
}

// furnish gives a new folder its secret, and an empty ledger that names the gate.
func (f *folder) furnish(ctx context.Context, keys secret) (Ledger, error) {
	if err := f.writeSecret(keys); err != nil {
		return nil, err
	}
	// A gate often lives in its target's repository, where "git add ." must not find the secret.
	if err := writeAtomically(filepath.Join(f.dir, ".gitignore"), []byte("*\n")); err != nil {
		return nil, err
	}
	ledger, err := f.storage(f.dir, true)
	if err == nil {
		if err := ledger.Bind(ctx, newSigner(keys).issuer, func(string) bool { return true }); err != nil {
			return nil, errors.Join(err, ledger.Close())
		}
	}
	return ledger, err
}

// Open opens a gate's folder, and migrates one of an earlier format. Languages must have that of the target.
func Open(dir string, storage Storage, languages ...Language) (*Gate, error) {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, remedy.Errorf(errors.Join(remedy.Gate, fs.ErrNotExist), "there is no gate at %s; make one with `lispy gate init TARGET`, or name one", dir)
	}
	f := &folder{dir: dir, storage: storage, languages: languages}
	s, err := f.load(nil)
	if err != nil {
		return nil, err
	}
	ledger, err := storage(dir, false)
	if err != nil {
		return nil, f.explain("the ledger", err)
	}
	g := &Gate{replays: newReplays(), ledger: ledger, folder: f, last: s}
	// A read-only copy still lists and verifies.
	if err := g.bind(context.Background(), s); err != nil && !errors.Is(err, ErrCannotWrite) {
		return nil, errors.Join(f.explain("the ledger", err), ledger.Close())
	}
	return g, nil
}

// bind checks that the ledger is this gate's, and migrates a gate of an earlier format:
// first the ledger, then the settings. Each step is atomic, and the next Open takes up where one stopped.
func (g *Gate) bind(ctx context.Context, s *state) error {
	err := g.ledger.Bind(ctx, s.signer().issuer, func(key string) bool {
		if key == "" {
			return s.settings.Format == 1 // there is nothing to go by
		}
		return verifyToken(key, keyKind, new(keyClaims), s.signer().keyVerifier) == nil
	})
	if err != nil {
		return err
	}
	if recorded, err := g.ledger.HasChanges(ctx, s.lastChanges()); err != nil || recorded && s.settings.Format == folderFormat {
		return err
	}
	return g.ledger.Exclusively(ctx, func() ([]Record, error) {
		s, err := g.current() // another process may have changed it meanwhile
		if err != nil {
			return nil, err
		}
		if s.settings.Format < folderFormat {
			err = g.folder.writeSettings(s.settings)
		}
		return s.lastChanges(), err
	})
}
