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

// A diskFile is an *os.File, or wraps one.
type diskFile interface {
	Name() string
	Fd() uintptr
}

// OnDisk returns the folder that is the top of a file system, or "" if that is not on a disk.
func OnDisk(fsys fs.FS) Dir {
	if dir, is := fsys.(Dir); is {
		return dir
	}
	top, err := fsys.Open(".")
	if err != nil {
		return ""
	}
	defer func() { _ = top.Close() }() // nothing was written
	if onDisk, is := top.(diskFile); is {
		return Dir(filepath.Clean(onDisk.Name()))
	}
	return ""
}

// IsLink reports whether a file on a disk is a symbolic link.
func IsLink(fsys fs.FS, name string) bool {
	dir := OnDisk(fsys)
	info, err := os.Lstat(filepath.Join(string(dir), name))
	return dir != "" && err == nil && info.Mode()&fs.ModeSymlink != 0
}

func (c confined) Stat(name string) (fs.FileInfo, error) {
	if dir := OnDisk(c.fsys); dir != "" {
		if _, err := dir.Stat(name); errors.Is(err, ErrOutside) {
			return nil, err
		}
	}
	return fs.Stat(c.fsys, name)
}

// Open checks the file that it has opened, so that a link cannot be swapped in after the check.
func (c confined) Open(name string) (fs.File, error) {
	file, err := c.fsys.Open(name)
	dir := OnDisk(c.fsys)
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
