package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Confine returns fsys such that no link leads out of it, also where it is an os.DirFS or wraps one.
// Files still come from fsys, which may hide or replace some.
func Confine(fsys fs.FS) fs.FS {
	switch fsys.(type) {
	case nil, Dir, confined:
		return fsys
	}
	return confined{fsys}
}

type confined struct{ fsys fs.FS }

// folder returns the folder on disk that is the top of the file system, or "" if that is none.
func (c confined) folder() Dir {
	top, err := c.fsys.Open(".")
	if err != nil {
		return ""
	}
	defer func() { _ = top.Close() }() // nothing was written
	if onDisk, is := top.(interface{ Name() string }); is {
		return Dir(filepath.Clean(onDisk.Name()))
	}
	return ""
}

func (c confined) Stat(name string) (fs.FileInfo, error) {
	if dir := c.folder(); dir != "" {
		if _, err := dir.Stat(name); errors.Is(err, ErrOutside) {
			return nil, err
		}
	}
	return fs.Stat(c.fsys, name)
}

// Open checks the file that it has opened, so that a link cannot be swapped in after the check.
func (c confined) Open(name string) (fs.File, error) {
	file, err := c.fsys.Open(name)
	dir := c.folder()
	if err != nil || dir == "" {
		return file, err
	}
	inside, err := dir.Stat(name)
	if errors.Is(err, ErrOutside) {
		return nil, errors.Join(err, file.Close())
	}
	if onDisk, is := file.(*os.File); is && filepath.Clean(onDisk.Name()) == filepath.Join(string(dir), name) {
		if opened, _ := onDisk.Stat(); err != nil || !os.SameFile(opened, inside) {
			return nil, errors.Join(ErrOutside, file.Close())
		}
	}
	return file, nil
}
