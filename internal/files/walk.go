package files

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
)

// A Walker lists the regular files below a root, in order. It follows links as far as the root allows.
type Walker struct {
	// Enter, if set, learns of each folder before its contents.
	Enter func(dir string)
	// Skip reports whether to leave out a file or a folder.
	Skip func(name string, isFolder bool) bool
	// Lenient passes over folders that cannot be read.
	Lenient bool

	names   []string
	visited int
}

// Links between folders can make a small tree list without end.
const mostEntries = 500_000

// Walk returns the files.
func (w Walker) Walk(fsys fs.FS) ([]string, error) {
	err := w.walk(fsys, ".", nil)
	slices.Sort(w.names)
	return w.names, err
}

func (w *Walker) walk(fsys fs.FS, dir string, above []fs.FileInfo) error {
	info, err := fs.Stat(fsys, dir)
	if err == nil && slices.ContainsFunc(above, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }) {
		return nil // a link to a folder that it lies in
	}
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil && (!w.Lenient || dir == ".") {
		return Explain(dir, err)
	}
	if w.visited += len(entries); w.visited > mostEntries {
		return fmt.Errorf("there are over %d files below the root; choose a narrower one", mostEntries)
	}
	if w.Enter != nil {
		w.Enter(dir)
	}
	for _, entry := range entries {
		name, kind := path.Join(dir, entry.Name()), entry.Type()
		if kind&fs.ModeSymlink != 0 {
			linked, err := fs.Stat(fsys, name)
			if err != nil {
				continue // it is broken, or leads out of the root
			}
			kind = linked.Mode().Type()
		}
		switch {
		case w.Skip(name, kind.IsDir()):
		case kind.IsRegular():
			w.names = append(w.names, name)
		case kind.IsDir():
			if err := w.walk(fsys, name, append(above, info)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Walk returns the files below the root that are not hidden, and that keep accepts.
func Walk(fsys fs.FS, keep func(name string) bool) ([]string, error) {
	return Walker{Skip: func(name string, isFolder bool) bool { return path.Base(name)[0] == '.' || !isFolder && !keep(name) }}.Walk(fsys)
}
