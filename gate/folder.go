package gate

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/lispy/lispy/internal/text"
)

const (
	folderFormat = 1

	settingsFile  = "gate.json"
	secretFile    = "gate-secret.json"
	targetsFolder = "targets"
	filesFolder   = "files"
	stateFolder   = "state"
)

// Storage opens the ledger in a gate's folder, or makes it. Package ledger has the one for SQLite.
type Storage func(dir string, create bool) (Ledger, error)

type folder struct {
	dir       string
	languages []Language
}

type settings struct {
	Format int    `json:"format"`
	Policy Policy `json:"policy"`
	Target struct {
		Invocation
		Language  string     `json:"language"`
		Digest    string     `json:"digest"`
		Pin       string     `json:"pin"`
		Signature *Traceback `json:"signature"`
	} `json:"target"`
}

type secret struct {
	Format int    `json:"format"`
	Seed   []byte `json:"seed"`
	Check  string `json:"check"` // a digest of the seed, which has no other sign of damage
}

// Init makes a gate in a new folder, private to its owner. It runs the target
// twice to learn its signature, and refuses one that could never earn a key.
func Init(ctx context.Context, dir string, storage Storage, target *Target, policy Policy) (*Gate, error) {
	policy, err := policy.withDefaults()
	if err != nil {
		return nil, err
	}
	if entries, err := os.ReadDir(dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s exists already, and a gate is never overwritten; choose another with --gate, or use `lispy gate retarget`", dir)
	}
	p, err := learn(ctx, target, policy)
	if err != nil {
		return nil, err
	}
	// The folder is built aside and then renamed, so it is either whole or absent.
	parent := filepath.Dir(filepath.Clean(dir))
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	draft, err := os.MkdirTemp(parent, ".lispy-gate-draft-")
	if err != nil {
		return nil, err
	}
	if err = (&folder{dir: draft}).create(storage, p, policy); err == nil {
		_ = os.Remove(dir) // succeeds only if it is empty
		err = os.Rename(draft, dir)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(draft))
	}
	syncFolder(parent)
	return Open(dir, storage, target.language)
}

func (f *folder) create(storage Storage, p *pinned, policy Policy) error {
	seed := newSeed()
	if err := f.writeJSON(secretFile, secret{folderFormat, seed, digestOf(seed)}); err != nil {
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
	return errors.Join(ledger.Close(), f.store(p, policy))
}

// Open opens a gate's folder. Languages must have that of the target.
func Open(dir string, storage Storage, languages ...Language) (*Gate, error) {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no gate at %s; make one with `lispy gate init TARGET`, or name one with --gate (%w)", dir, fs.ErrNotExist)
	}
	f := &folder{dir, languages}
	var s settings
	if err := f.readJSON(settingsFile, &s, &s.Format); err != nil {
		return nil, err
	}
	policy, err := s.Policy.withDefaults()
	if err != nil {
		return nil, f.damaged(settingsFile, err)
	}
	var key secret
	if err := f.readJSON(secretFile, &key, &key.Format); err != nil {
		return nil, err
	}
	if len(key.Seed) != ed25519.SeedSize || key.Check != digestOf(key.Seed) {
		return nil, f.damaged(secretFile, errors.New("the seed does not match its check"))
	}
	ledger, err := storage(dir, false)
	if err != nil {
		return nil, f.damaged("the ledger", err)
	}
	signer := sync.OnceValue(func() *signer { return newSigner(key.Seed) })
	return &Gate{policy: policy, signer: signer, ledger: ledger, folder: f}, nil
}

func (f *folder) damaged(part string, err error) error {
	return fmt.Errorf("the gate at %s is damaged, and has been left as it is: %s: %w; restore it from a backup", f.dir, part, err)
}

func (f *folder) readJSON(name string, into any, format *int) error {
	data, err := os.ReadFile(filepath.Join(f.dir, name))
	if err != nil {
		return f.damaged(name, err)
	}
	decoded, err := text.Decode(data)
	if err == nil {
		err = json.Unmarshal([]byte(decoded), into)
	}
	switch {
	case *format > folderFormat:
		return fmt.Errorf("the gate at %s has format %d, and this lispy reads format %d; upgrade lispy", f.dir, *format, folderFormat)
	case err != nil:
		return f.damaged(name, err)
	case *format < 1:
		return f.damaged(name, errors.New("it names no format"))
	}
	return nil
}

func (f *folder) writeJSON(name string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return writeAtomically(filepath.Join(f.dir, name), append(data, '\n'))
}

func writeAtomically(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(name), ".draft-"+rand.Text())
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(draft, name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	syncFolder(filepath.Dir(name))
	return nil
}

// syncFolder makes a rename durable where the system can; Windows cannot.
func syncFolder(dir string) {
	if d, err := os.Open(dir); err == nil {
		_ = errors.Join(d.Sync(), d.Close())
	}
}

// store writes the files before the settings that name them.
func (f *folder) store(p *pinned, policy Policy) error {
	t := p.target
	for name, data := range t.stored() {
		if err := writeAtomically(filepath.Join(f.dir, targetsFolder, p.id, filepath.FromSlash(name)), data); err != nil {
			return err
		}
	}
	s := settings{Format: folderFormat, Policy: policy}
	s.Target.Invocation, s.Target.Language, s.Target.Digest = t.Invocation, t.language.Name(), t.digest
	s.Target.Pin, s.Target.Signature = p.id, p.learned.Failure
	return f.writeJSON(settingsFile, s)
}

// loadTarget returns what the folder has pinned, which may be known already.
func (f *folder) loadTarget(known *pinned) (*pinned, error) {
	var s settings
	if err := f.readJSON(settingsFile, &s, &s.Format); err != nil {
		return nil, err
	}
	if known != nil && known.id == s.Target.Pin {
		return known, nil
	}
	language, err := languageNamed(s.Target.Language, f.languages)
	if err != nil {
		return nil, fmt.Errorf("the gate at %s: %w", f.dir, err)
	}
	t := &Target{Invocation: s.Target.Invocation, language: language, files: map[string][]byte{}, state: map[string][]byte{}}
	copied := os.DirFS(filepath.Join(f.dir, targetsFolder, filepath.Base(s.Target.Pin)))
	err = fs.WalkDir(copied, ".", func(stored string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if name, isState := strings.CutPrefix(stored, stateFolder+"/"); isState {
			t.state[name], err = fs.ReadFile(copied, stored)
		} else {
			t.files[strings.TrimPrefix(stored, filesFolder+"/")], err = fs.ReadFile(copied, stored)
		}
		return err
	})
	if t.digest = t.computeDigest(); err == nil && t.digest != s.Target.Digest {
		err = errors.New("its files no longer have their digest")
	}
	if err != nil {
		return nil, f.damaged("the pinned target", err)
	}
	return &pinned{id: s.Target.Pin, target: t, learned: &Run{Failure: s.Target.Signature}}, nil
}
