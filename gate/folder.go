package gate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/lispy/lispy/internal/files/durable"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
)

const (
	folderFormat = 4

	settingsFile  = "gate.json"
	secretFile    = "gate-secret.json"
	targetsFolder = "targets"
	filesFolder   = "files"
	stateFolder   = "state"
	draftPrefix   = ".lispy-gate-draft-"
)

// Storage opens the ledger in a gate's folder, or makes it. Package ledger has the one for SQLite.
type Storage func(dir string, create bool) (Ledger, error)

type folder struct {
	dir       string
	storage   Storage
	languages []Language
}

type settings struct {
	Format int            `json:"format"`
	Policy Policy         `json:"policy"`
	Target targetSettings `json:"target"`
	// BackedUpAt is set in a backup, which mints nothing until it is restored.
	BackedUpAt time.Time `json:"backed_up_at,omitzero"`
	// Changes has the ledger's records of the last change to this file; see state.lastChanges.
	Changes []Record `json:"changes,omitempty"`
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
	return fmt.Errorf("the gate at %s is damaged, and has been left as it is: %s: %w; `lispy gate restore` mends it from a backup", f.dir, part, err)
}

// load returns the state that the folder holds. It keeps as much of known, which may be nil, as has not changed.
func (f *folder) load(known *state) (*state, error) {
	settingsText, err := os.ReadFile(filepath.Join(f.dir, settingsFile))
	if err != nil {
		return nil, f.explain(settingsFile, err)
	}
	s := known
	if s == nil || !bytes.Equal(s.settingsText, settingsText) {
		if s, err = f.withSettings(*cmp.Or(s, new(state)), settingsText); err != nil {
			return nil, err
		}
	}
	secretText, err := os.ReadFile(filepath.Join(f.dir, secretFile))
	if err != nil {
		return nil, f.explain(secretFile, err)
	}
	if known == nil || !bytes.Equal(s.secretText, secretText) {
		return f.withSecret(*s, secretText)
	}
	return s, nil
}

func (f *folder) withSettings(s state, data []byte) (*state, error) {
	s.settings, s.settingsText = settings{}, data
	err := f.decode(settingsFile, data, &s.settings, &s.settings.Format)
	if err != nil {
		return nil, err
	}
	if s.policy, err = s.settings.Policy.withDefaults(); err != nil {
		return nil, f.explain(settingsFile, err)
	}
	s.settings.Target.Witness = cmp.Or(s.settings.Target.Witness, 1)
	s.pinned = f.targetLoader(s.settings.Target)
	return &s, nil
}

func (f *folder) withSecret(s state, data []byte) (*state, error) {
	var stored secret
	if err := f.decode(secretFile, data, &stored, &stored.Format); err != nil {
		return nil, err
	}
	if !stored.isWhole() {
		return nil, f.explain(secretFile, errors.New("the seed does not match its check"))
	}
	keys := newSigner(stored)
	if s.signer != nil && s.signer().issuer != keys.issuer {
		return nil, f.explain(secretFile, ErrForeignLedger)
	}
	s.signer, s.secretText = func() *signer { return keys }, data
	return &s, nil
}

func (f *folder) decode(name string, data []byte, into any, format *int) error {
	decoded, err := text.Decode(data)
	if err == nil {
		err = json.Unmarshal([]byte(decoded), into)
	}
	switch {
	case *format > folderFormat:
		return remedy.Errorf(errors.ErrUnsupported, "the gate at %s has format %d, and this lispy reads up to format %d; upgrade lispy", f.dir, *format, folderFormat)
	case err != nil:
		return f.explain(name, err)
	case *format < 1:
		return f.explain(name, errors.New("it names no format"))
	}
	return nil
}

func (f *folder) writeSettings(s settings) error {
	s.Format = folderFormat
	return f.writeJSON(settingsFile, s)
}

func (f *folder) writeSecret(s secret) error {
	s.Format, s.Check = folderFormat, s.digest()
	return f.writeJSON(secretFile, s)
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
	return durable.Replace(name, data, 0o600)
}

// removeDrafts deletes what a killed write has left, which may be a secret. No other process may be writing.
func (f *folder) removeDrafts() {
	entries, _ := os.ReadDir(f.dir) // the write that follows reports what is wrong
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), durable.DraftPrefix) {
			_ = os.Remove(filepath.Join(f.dir, entry.Name()))
		}
	}
}
