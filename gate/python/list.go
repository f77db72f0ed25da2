package python

import (
	"io/fs"
	"path"
	"slices"

	"github.com/lispy/lispy/gate/internal/ignore"
	"github.com/lispy/lispy/internal/files"
)

// List implements gate.Language. It returns the sources and data below root,
// without version control, virtual environments, caches and what git ignores.
func (Runtime) List(root fs.FS, entry string) ([]string, error) {
	ignored := ignore.Above(root)
	return list(root, entry, files.Walker{
		Enter: func(dir string) { ignored.Enter(root, dir) },
		Skip: func(name string, isFolder bool) bool {
			return ignore.IsClutter(path.Base(name)) || ignored.Match(name, isFolder) || isTooling(root, name, isFolder)
		},
	})
}

// ListAll is List with the files that git ignores.
func (external) ListAll(root fs.FS, entry string) ([]string, error) {
	return list(root, entry, files.Walker{Lenient: true, Skip: func(name string, isFolder bool) bool { return isTooling(root, name, isFolder) }})
}

// IsData reports whether a file must reach the target byte for byte, as all but its sources must.
func (external) IsData(name string) bool { return files.KindOf(name) != files.Python }

func list(root fs.FS, entry string, walker files.Walker) ([]string, error) {
	names, err := walker.Walk(root)
	if err != nil {
		return nil, err
	}
	if at, listed := slices.BinarySearch(names, entry); !listed && isFile(root, entry) {
		names = slices.Insert(names, at, entry)
	}
	return names, nil
}

func isFile(root fs.FS, name string) bool {
	info, err := fs.Stat(root, name)
	return err == nil && info.Mode().IsRegular()
}

// isTooling knows version control, virtual environments and caches by name, or by what is in them.
func isTooling(root fs.FS, name string, isFolder bool) bool {
	switch path.Base(name) {
	case ".git", ".hg", ".svn", ".venv", ".tox", ".nox", ".eggs", "node_modules",
		"__pycache__", ".cache", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", ".ipynb_checkpoints":
		return true
	}
	return isFolder && slices.ContainsFunc([]string{"pyvenv.cfg", "conda-meta", "bin/activate_this.py", "CACHEDIR.TAG"}, func(mark string) bool {
		_, err := fs.Stat(root, path.Join(name, mark))
		return err == nil
	})
}
