package gate

import (
	"context"
	"crypto/ed25519"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lispy/lispy/internal/ignore"
	"github.com/lispy/lispy/internal/remedy"
)

// Init makes a gate in a new or empty folder, private to its owner. It runs the
// target a few times to learn its signature, and refuses one that could never earn a key.
func Init(ctx context.Context, dir string, storage Storage, target *Target, policy Policy) (*Gate, error) {
	policy, err := policy.withDefaults()
	if err != nil {
		return nil, err
	}
	if err := checkVacant(dir); err != nil {
		return nil, err
	}
	p, err := learn(ctx, target, policy)
	if err != nil {
		return nil, err
	}
	if err := publish(dir, func(draft *folder) error { return draft.create(ctx, storage, p, policy) }); err != nil {
		return nil, err
	}
	return Open(dir, storage, target.language)
}

func checkVacant(dir string) error {
	entries, err := os.ReadDir(dir)
	isUsed := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !ignore.IsClutter(entry.Name()) })
	if isUsed || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return remedy.Errorf(remedy.Gate, "%s exists already, and a gate is never overwritten; retarget it, or name a new or empty folder", dir)
	}
	return nil
}

// publish has fill write a gate's files aside, and then moves them to dir, so that a gate is whole or absent.
func publish(dir string, fill func(draft *folder) error) error {
	if linked, err := os.Readlink(filepath.Clean(dir)); err == nil {
		if !filepath.IsAbs(linked) {
			linked = filepath.Join(filepath.Dir(filepath.Clean(dir)), linked)
		}
		dir = linked
	}
	// A folder that exists may be a mount point or the current one, so it is filled and not replaced.
	home, move := filepath.Dir(filepath.Clean(dir)), os.Rename
	if _, err := os.Stat(dir); err == nil {
		home, move = dir, moveContents
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(home, ".lispy-gate-draft-")
	if err != nil {
		return err
	}
	if err = fill(&folder{dir: draft}); err == nil {
		err = move(draft, dir)
	}
	syncFolder(home)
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
		if err := os.Rename(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	_ = os.Chmod(to, 0o700) // it may be someone else's, and each file is private anyway
	return nil
}

func (f *folder) create(ctx context.Context, storage Storage, p *pinned, policy Policy) error {
	seed := newSeed()
	if err := f.writeJSON(secretFile, secret{Format: folderFormat, Seed: seed, Check: digestOf(seed)}); err != nil {
		return err
	}
	// A gate often lives in its target's repository, where "git add ." must not find the secret.
	if err := writeAtomically(filepath.Join(f.dir, ".gitignore"), []byte("*\n")); err != nil {
		return err
	}
	ledger, err := storage(f.dir, true)
	if err != nil {
		return err
	}
	if durable, ok := ledger.(durableLedger); ok {
		err = durable.Bind(ctx, newSigner(seed).issuer(), func(string) bool { return true })
	}
	return errors.Join(err, ledger.Close(), f.store(p, policy))
}

// Open opens a gate's folder, and migrates one of an earlier format. Languages must have that of the target.
func Open(dir string, storage Storage, languages ...Language) (*Gate, error) {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, remedy.Errorf(errors.Join(remedy.Gate, fs.ErrNotExist), "there is no gate at %s; make one with `lispy gate init TARGET`, or name one", dir)
	}
	f := &folder{dir: dir, languages: languages}
	s, err := f.readSettings()
	if err != nil {
		return nil, err
	}
	policy, err := s.Policy.withDefaults()
	if err != nil {
		return nil, f.explain(settingsFile, err)
	}
	var key secret
	if err := f.readJSON(secretFile, &key, &key.Format); err != nil {
		return nil, err
	}
	if len(key.Seed) != ed25519.SeedSize || key.Check != digestOf(key.Seed) {
		return nil, f.explain(secretFile, errors.New("the seed does not match its check"))
	}
	ledger, err := storage(dir, false)
	if err != nil {
		return nil, f.explain("the ledger", err)
	}
	keys := newSigner(key.Seed)
	g := &Gate{policy: policy, signer: func() *signer { return keys }, ledger: ledger, folder: f}
	if err := g.bind(context.Background(), s.Format); err != nil {
		return nil, errors.Join(f.explain("the ledger", err), ledger.Close())
	}
	return g, nil
}

// bind checks that the ledger is this gate's, and migrates a gate of format 1:
// first the ledger, then the settings. Each step is atomic, and the next Open takes up where one stopped.
func (g *Gate) bind(ctx context.Context, format int) error {
	durable, ok := g.ledger.(durableLedger)
	if !ok {
		return nil
	}
	err := durable.Bind(ctx, g.signer().issuer(), func(key string) bool {
		if key == "" {
			return format == 1 // there is nothing to go by
		}
		return verifyToken(key, keyKind, new(keyClaims), g.signer().keyVerifier) == nil
	})
	if err == nil && format < folderFormat {
		err = durable.Exclusively(ctx, func() error {
			s, err := g.folder.readSettings()
			if err != nil {
				return err
			}
			s.Format = folderFormat
			return g.folder.writeJSON(settingsFile, s)
		})
	}
	if errors.Is(err, ErrCannotWrite) {
		return nil // a read-only copy still lists and verifies
	}
	return err
}
