package gate

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/lispy/lispy/internal/ignore"
	"github.com/lispy/lispy/internal/text"
)

const (
	folderFormat = 2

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
	Format int            `json:"format"`
	Policy Policy         `json:"policy"`
	Target targetSettings `json:"target"`
}

type targetSettings struct {
	Invocation
	Language  string     `json:"language"`
	Digest    string     `json:"digest"`
	Pin       string     `json:"pin"`
	Signature *Traceback `json:"signature"`
	// A target that was pinned at format 1 has neither of these.
	Files []string `json:"files,omitempty"`
	Study *study   `json:"study,omitempty"`
}

type secret struct {
	Format int    `json:"format"`
	Seed   []byte `json:"seed"`
	Check  string `json:"check"` // a digest of the seed, which has no other sign of damage
}

// explain words an error about a part of the folder. It calls damage only what is.
func (f *folder) explain(part string, err error) error {
	_, fromSystem := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, ErrForeignLedger):
		return fmt.Errorf("the gate at %s: %w, or %s is; put this gate's own back from a backup", f.dir, err, secretFile)
	case errors.Is(err, ErrBusy), errors.Is(err, ErrCannotWrite), errors.Is(err, errors.ErrUnsupported), fromSystem && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the gate at %s: %w", f.dir, err)
	}
	return fmt.Errorf("the gate at %s is damaged, and has been left as it is: %s: %w; restore it from a backup", f.dir, part, err)
}

func (f *folder) readJSON(name string, into any, format *int) error {
	data, err := os.ReadFile(filepath.Join(f.dir, name))
	if err != nil {
		return f.explain(name, err)
	}
	decoded, err := text.Decode(data)
	if err == nil {
		err = json.Unmarshal([]byte(decoded), into)
	}
	switch {
	case *format > folderFormat:
		return fmt.Errorf("the gate at %s has format %d, and this lispy reads up to format %d; upgrade lispy", f.dir, *format, folderFormat)
	case err != nil:
		return f.explain(name, err)
	case *format < 1:
		return f.explain(name, errors.New("it names no format"))
	}
	return nil
}

func (f *folder) readSettings() (s settings, err error) {
	err = f.readJSON(settingsFile, &s, &s.Format)
	s.Target.Witness = cmp.Or(s.Target.Witness, 1)
	return s, err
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
	t, dir := p.target, filepath.Join(f.dir, targetsFolder, p.id)
	all := t.stored()
	for name, data := range all {
		if err := writeAtomically(filepath.Join(dir, filepath.FromSlash(name)), data); err != nil {
			return errors.Join(err, os.RemoveAll(dir))
		}
	}
	return f.writeJSON(settingsFile, settings{Format: folderFormat, Policy: policy, Target: targetSettings{
		Invocation: t.Invocation, Language: t.language.Name(), Digest: t.digest, Pin: p.id,
		Signature: p.learned.Failure, Files: slices.Sorted(maps.Keys(all)), Study: p.study,
	}})
}

// loadTarget returns what the folder has pinned, which may be known already.
func (f *folder) loadTarget(known *pinned) (*pinned, error) {
	s, err := f.readSettings()
	if err != nil {
		return nil, err
	}
	if known != nil && known.id == s.Target.Pin {
		return known, nil
	}
	language, err := languageNamed(s.Target.Language, f.languages)
	if err != nil {
		return nil, fmt.Errorf("the gate at %s: %w", f.dir, err)
	}
	t := &Target{Invocation: s.Target.Invocation, language: language, digest: s.Target.Digest}
	if err := f.loadFiles(t, s.Target); err != nil {
		return nil, f.explain("the pinned target", err)
	}
	return &pinned{id: s.Target.Pin, target: t, learned: &Run{Failure: s.Target.Signature}, study: cmp.Or(s.Target.Study, new(study))}, nil
}

// loadFiles passes over what a file manager or Python has added to the pinned copy.
func (f *folder) loadFiles(t *Target, s targetSettings) error {
	copied := os.DirFS(filepath.Join(f.dir, targetsFolder, filepath.Base(s.Pin)))
	load := func(names []string) error {
		t.files, t.state = map[string][]byte{}, map[string][]byte{}
		for _, stored := range names {
			data, err := fs.ReadFile(copied, stored)
			if err != nil {
				return err
			}
			if name, isState := strings.CutPrefix(stored, stateFolder+"/"); isState {
				t.state[name] = data
			} else {
				t.files[strings.TrimPrefix(stored, filesFolder+"/")] = data
			}
		}
		if t.computeDigest() != s.Digest {
			return errors.New("its files no longer have their digest")
		}
		return nil
	}
	if s.Files != nil {
		return load(s.Files)
	}
	// Format 1 did not list the files.
	var names []string
	err := fs.WalkDir(copied, ".", func(stored string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			names = append(names, stored)
		}
		return err
	})
	if err != nil || load(names) == nil {
		return err
	}
	return load(slices.DeleteFunc(names, func(name string) bool { return ignore.IsClutter(path.Base(name)) }))
}
