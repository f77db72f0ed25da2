// Package durable writes files so that a crash leaves them whole.
package durable

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// DraftPrefix starts the name of what Replace is writing. A kill may leave one behind.
const DraftPrefix = ".draft-"

// Replace writes a file so that it is whole, or as it was, whenever the process or the machine stops.
func Replace(name string, data []byte, permissions fs.FileMode) error {
	return replace(name, data, func(draft *os.File) error {
		if permissions == 0o600 {
			return nil
		}
		return draft.Chmod(permissions)
	})
}

func replace(name string, data []byte, finish func(draft *os.File) error) error {
	draft := filepath.Join(filepath.Dir(name), DraftPrefix+rand.Text())
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = finish(file)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = Rename(draft, name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	SyncFolder(filepath.Dir(name))
	return nil
}

// Rename is os.Rename that tries again on Windows, which refuses while someone has the file open.
func Rename(from, to string) error { return robustio.Rename(from, to) }

// SyncFolder makes a rename durable where the system can; Windows cannot.
func SyncFolder(dir string) {
	if d, err := os.Open(dir); err == nil {
		_ = errors.Join(d.Sync(), d.Close())
	}
}
