package durable

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Rewrite gives a user's file new content, and keeps its permissions, its owner and every link to it.
// It is atomic where a new file can take the old one's place.
func Rewrite(name string, data []byte) error {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	switch {
	case err != nil:
		return err
	case info.Mode().Perm()&0o222 == 0:
		return errors.New("is read-only")
	case hasOneName(info):
		err = replace(target, data, func(draft *os.File) error {
			if err := giveOwner(draft, info); err != nil {
				return err
			}
			return draft.Chmod(info.Mode() &^ fs.ModeType)
		})
		if !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return overwrite(target, data)
}

// overwrite keeps a copy of the new content until the file has it, in case the process or the machine stops.
func overwrite(name string, data []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	copied := filepath.Join(filepath.Dir(name), DraftPrefix+rand.Text())
	if err = Replace(copied, data, 0o600); errors.Is(err, fs.ErrPermission) {
		copied = filepath.Join(os.TempDir(), filepath.Base(copied))
		err = Replace(copied, data, 0o600)
	}
	if err != nil {
		return errors.Join(err, file.Close())
	}
	if _, err = file.Write(data); err == nil {
		err = errors.Join(file.Truncate(int64(len(data))), file.Sync())
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("may be damaged (%s); its new content is in %s", err.Error(), copied)
	}
	return os.Remove(copied)
}
