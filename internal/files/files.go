// Package files reads what a host has granted: regular files below a folder, of bounded size.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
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
	err = d.Within(func(root *os.Root) error {
		file, err = root.FS().Open(name)
		return err
	})
	return file, err
}

// Stat implements fs.StatFS. Unlike Open, it does not wait on a pipe.
func (d Dir) Stat(name string) (info fs.FileInfo, err error) {
	err = d.Within(func(root *os.Root) error {
		info, err = fs.Stat(root.FS(), name)
		return err
	})
	return info, err
}

// Clean returns a program's path as io/fs wants it, or ErrOutside.
func Clean(name string) (string, error) {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if !fs.ValidPath(name) || len(name) > 1 && name[1] == ':' {
		return name, ErrOutside
	}
	return name, nil
}

// Read returns a regular file of at most limit bytes. It tells charge the size first.
func Read(fsys fs.FS, name string, limit int, charge func(size int)) ([]byte, error) {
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

// A PostReader is a file system that can find the code in a Markdown post. Only
// the command's is, since a bot should not have to link a Markdown parser.
type PostReader interface {
	CodeOfPost(post string) (string, error)
}

// Walk returns the files below the root that are not hidden, and that keep accepts.
func Walk(fsys fs.FS, keep func(name string) bool) ([]string, error) {
	var names []string
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && path.Base(name)[0] == '.'
		switch {
		case err != nil:
			return Explain(name, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && keep(name):
			names = append(names, name)
		}
		return nil
	})
	return names, err
}
