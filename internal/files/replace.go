package files

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// DraftPrefix starts the name of what Replace is writing. A kill may leave one behind.
const DraftPrefix = ".draft-"

// Replace writes a file so that it is whole, or as it was, whenever the process or the machine stops.
func Replace(name string, data []byte, permissions fs.FileMode) error {
	draft := filepath.Join(filepath.Dir(name), DraftPrefix+rand.Text())
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil && permissions != 0o600 {
		err = file.Chmod(permissions)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(draft, name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	SyncFolder(filepath.Dir(name))
	return nil
}

// SyncFolder makes a rename durable where the system can; Windows cannot.
func SyncFolder(dir string) {
	if d, err := os.Open(dir); err == nil {
		_ = errors.Join(d.Sync(), d.Close())
	}
}
