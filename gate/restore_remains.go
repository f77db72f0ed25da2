package gate

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/lispy/lispy/internal/files/durable"
	"github.com/lispy/lispy/internal/remedy"
)

// remains are the parts of a gate that are whole.
type remains struct {
	*folder
	signer *signer // nil if the secret is lost
	ledger Ledger  // nil if that is lost, or is only a backup's
}

// salvage refuses a folder that holds another gate, or something else.
func salvage(ctx context.Context, f *folder, backup *Gate) (*remains, error) {
	live, issuer := &remains{folder: f}, backup.last.signer().issuer
	if isVacant(f.dir) {
		return live, nil
	}
	if !live.has(settingsFile) && !live.has(secretFile) && !live.has(targetsFolder) {
		return nil, remedy.Errorf(remedy.Gate, "%s holds no gate, and is not empty; name the gate's folder, or a new one", f.dir)
	}
	foreign := remedy.Errorf(remedy.Gate, "%s holds another gate than the backup's, and is never overwritten; name another folder", f.dir)
	if data, err := os.ReadFile(filepath.Join(f.dir, secretFile)); err == nil {
		if s, err := f.withSecret(state{}, data); err == nil {
			live.signer = s.signer()
		} else if errors.Is(err, errors.ErrUnsupported) {
			return nil, err
		}
	}
	if live.signer != nil && live.signer.issuer != issuer {
		return nil, foreign
	}
	if data, err := os.ReadFile(filepath.Join(f.dir, settingsFile)); err == nil {
		if s, err := f.withSettings(state{}, data); err == nil && !s.settings.BackedUpAt.IsZero() {
			return live, nil
		}
	}
	ledger, err := f.storage(f.dir, false)
	if err == nil {
		if err = ledger.Bind(ctx, issuer, func(string) bool { return live.signer != nil }); err == nil {
			err = ledger.Find(ctx, Query{}, func(int64, Record) error { return nil })
		}
		if err == nil {
			live.ledger = ledger
			return live, nil
		}
		err = errors.Join(err, ledger.Close())
	}
	switch {
	case errors.Is(err, ErrForeignLedger) && live.signer == nil:
		return nil, foreign
	case errors.Is(err, ErrBusy), errors.Is(err, ErrCannotWrite), errors.Is(err, errors.ErrUnsupported), ctx.Err() != nil:
		return nil, f.explain("the ledger", err)
	}
	return live, nil
}

func (live *remains) has(name string) bool {
	_, err := os.Lstat(filepath.Join(live.dir, name))
	return !errors.Is(err, fs.ErrNotExist)
}

func (live *remains) close() error {
	if live.ledger == nil {
		return nil
	}
	return live.ledger.Close()
}

// ledgerFilesIn returns the ledger's file, and its journal if it has one.
func ledgerFilesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // what follows reports a folder that cannot be read
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "ledger.") {
			names = append(names, entry.Name())
		}
	}
	return names
}

// setAsideDamage keeps a ledger or a secret that is about to be replaced, since an expert may still read it.
func (live *remains) setAsideDamage() (dir string, err error) {
	var names []string
	if live.ledger == nil {
		names = ledgerFilesIn(live.dir)
	}
	if live.signer == nil && live.has(secretFile) {
		names = append(names, secretFile)
	}
	if len(names) == 0 {
		return "", nil
	}
	dir, err = os.MkdirTemp(live.dir, "replaced-")
	for _, name := range names {
		if err == nil {
			err = durable.Rename(filepath.Join(live.dir, name), filepath.Join(dir, name))
		}
	}
	return dir, err
}
