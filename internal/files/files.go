// Package files reads what a host has granted: regular files below a folder, of bounded size.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// The ways in which Read refuses a file.
var (
	ErrOutside  = errors.New("leaves the folder")
	ErrTooLarge = errors.New("is too large")
)

// Dir is a folder as a file system that no path or link can leave. It holds nothing open.
type Dir string

// Within calls work with the folder open.
func (d Dir) Within(work func(*os.Root) error) error {
	root, err := os.OpenRoot(string(d))
	if err != nil {
		return err
	}
	err = errors.Join(work(root), root.Close())
	// The os package does not export this error.
	if err != nil && strings.HasSuffix(err.Error(), "path escapes from parent") {
		return ErrOutside
	}
	return err
}

// Open implements fs.FS.
func (d Dir) Open(name string) (file fs.File, err error) {
	err = d.following(name, func(root fs.FS, name string) error {
		file, err = root.Open(name)
		return err
	})
	return file, err
}

// Stat implements fs.StatFS. Unlike Open, it does not wait on a pipe.
func (d Dir) Stat(name string) (info fs.FileInfo, err error) {
	err = d.following(name, func(root fs.FS, name string) error {
		info, err = fs.Stat(root, name)
		return err
	})
	return info, err
}

// following calls work on a name. An os.Root refuses every absolute link, so one
// that stays inside the folder is resolved first, and then opened through the Root all the same.
func (d Dir) following(name string, work func(fs.FS, string) error) error {
	try := func() error { return d.Within(func(root *os.Root) error { return work(root.FS(), name) }) }
	err := try()
	if errors.Is(err, ErrOutside) {
		if inside, found := Below(string(d), filepath.Join(string(d), name)); found {
			name = inside
			return try()
		}
	}
	return err
}

// Resolve returns the absolute path of a file, without links.
func Resolve(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// Below returns the name, with slashes, that a file has below a folder once links are resolved.
func Below(dir, file string) (name string, found bool) {
	dir, dirErr := Resolve(dir)
	file, fileErr := Resolve(file)
	name, err := filepath.Rel(dir, file)
	return filepath.ToSlash(name), errors.Join(dirErr, fileErr, err) == nil && filepath.IsLocal(name)
}

// Clean returns a program's path as io/fs wants it, or ErrOutside.
func Clean(name string) (string, error) {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if !fs.ValidPath(name) || hasDrive(name) {
		return name, ErrOutside
	}
	return name, nil
}

// hasDrive finds C:/x everywhere, and C:x on Windows. Elsewhere that is a name like any other.
func hasDrive(name string) bool {
	return strings.Index(name, ":/") == 1 || filepath.VolumeName(name) != ""
}

// Read returns a regular file of at most limit bytes. It tells charge the size first.
func Read(fsys fs.FS, name string, limit int, charge func(size int)) ([]byte, error) {
	fsys = Confine(fsys)
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("is not a regular file")
	case info.Size() > int64(limit):
		return nil, ErrTooLarge
	case charge != nil:
		charge(int(info.Size()))
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	data := make([]byte, info.Size())
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return data[:n], errors.Join(err, file.Close())
}

// Explain words an error about a file, without the host's own paths.
func Explain(name string, err error) error {
	var withPath *fs.PathError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	case errors.As(err, &withPath):
		return fmt.Errorf("%s: %w", name, withPath.Err)
	}
	return fmt.Errorf("%s %w", name, err)
}

// A Kind is what a file's extension says it holds.
type Kind int

// The kinds of file.
const (
	Other Kind = iota
	LisPy
	Python
	Post
)

// KindOf ignores the case of the extension.
func KindOf(name string) Kind {
	switch strings.ToLower(path.Ext(name)) {
	case ".lisp", ".lispy", ".scm":
		return LisPy
	case ".py":
		return Python
	case ".md", ".markdown":
		return Post
	}
	return Other
}
