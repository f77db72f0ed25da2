package gate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/lispy/lispy/gate/internal/ignore"
)

type targetSettings struct {
	Invocation
	Language  string     `json:"language"`
	Digest    string     `json:"digest"`
	Pin       string     `json:"pin"`
	Signature *Traceback `json:"signature"`
	// A target that was pinned at format 1 has neither of these.
	Files []string `json:"files,omitempty"`
	Study *study   `json:"study,omitempty"`
	// Nor has one of format 3 or less these.
	Screened    bool   `json:"screened,omitempty"`
	Interpreter string `json:"interpreter,omitempty"`
}

func settingsOf(p *pinned) targetSettings {
	t := p.target
	return targetSettings{
		Invocation: t.Invocation, Language: t.language.Name(), Digest: t.digest, Pin: p.id,
		Signature: p.learned.Failure, Files: slices.Sorted(maps.Keys(t.stored())), Study: p.study,
		Screened: t.isScreened, Interpreter: t.Interpreter,
	}
}

// writeTarget must come before the settings that name the target.
func (f *folder) writeTarget(p *pinned) error {
	dir := filepath.Join(f.dir, targetsFolder, filepath.Base(p.id))
	for name, data := range p.target.stored() {
		if err := writeAtomically(filepath.Join(dir, filepath.FromSlash(name)), data); err != nil {
			return errors.Join(err, os.RemoveAll(dir))
		}
	}
	return nil
}

// targetLoader reads a target when it is first needed, so that keys verify without it. It does not remember a failure.
func (f *folder) targetLoader(s targetSettings) func() (*pinned, error) {
	var mu sync.Mutex
	var loaded *pinned
	return func() (_ *pinned, err error) {
		mu.Lock()
		defer mu.Unlock()
		if loaded == nil {
			loaded, err = f.loadTarget(s)
		}
		return loaded, err
	}
}

func (f *folder) loadTarget(s targetSettings) (*pinned, error) {
	language, err := languageNamed(s.Language, f.languages)
	if err != nil {
		return nil, fmt.Errorf("the gate at %s: %w", f.dir, err)
	}
	t := &Target{Invocation: s.Invocation, Interpreter: s.Interpreter, language: language, digest: s.Digest, isScreened: s.Screened}
	if err := f.loadFiles(t, s); err != nil {
		return nil, f.explain("the pinned target", err)
	}
	return &pinned{id: s.Pin, target: t, learned: &Run{Failure: s.Signature}, study: cmp.Or(s.Study, new(study)), isUnconfirmed: true}, nil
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

// removeTargetsBut deletes the pinned copies other than one, and returns how many there were.
func (f *folder) removeTargetsBut(pin string) (removed int, err error) {
	dir := filepath.Join(f.dir, targetsFolder)
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if err == nil && entry.IsDir() && entry.Name() != filepath.Base(pin) {
			err = os.RemoveAll(filepath.Join(dir, entry.Name()))
			removed++
		}
	}
	return removed, err
}
