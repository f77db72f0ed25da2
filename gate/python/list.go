package python

import (
	"io/fs"
	"path"
	"slices"

	"github.com/lispy/lispy/internal/files"
)

// List implements gate.Language. It returns the sources and data below root,
// without version control, virtual environments, caches and what git ignores.
func (Runtime) List(root fs.FS, entry string) ([]string, error) {
	names, err := listFolder(root, ".", readIgnoreFile(root, ".git/info/exclude", "."))
	if err != nil {
		return nil, err
	}
	if isFile(root, entry) && !slices.Contains(names, entry) {
		names = append(names, entry)
	}
	slices.Sort(names)
	return names, nil
}

func listFolder(root fs.FS, dir string, ignored ignoreRules) ([]string, error) {
	entries, err := fs.ReadDir(root, dir)
	if err != nil {
		return nil, files.Explain(dir, err)
	}
	ignored = slices.Concat(ignored, readIgnoreFile(root, path.Join(dir, ".gitignore"), dir))
	var names []string
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case isLitter(entry.Name()) || ignored.match(name, entry.IsDir()):
		case entry.IsDir() && !isGenerated(root, name):
			below, err := listFolder(root, name, ignored)
			if err != nil {
				return nil, err
			}
			names = append(names, below...)
		case entry.Type().IsRegular() || isFile(root, name):
			names = append(names, name)
		}
	}
	return names, nil
}

// isFile follows links, as far as root allows.
func isFile(root fs.FS, name string) bool {
	info, err := fs.Stat(root, name)
	return err == nil && info.Mode().IsRegular()
}

func isLitter(base string) bool {
	switch base {
	case ".git", ".hg", ".svn", ".venv", ".tox", ".nox", ".eggs", "node_modules", ".DS_Store", "Thumbs.db",
		"__pycache__", ".cache", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", ".ipynb_checkpoints":
		return true
	}
	return path.Ext(base) == ".pyc" || path.Ext(base) == ".pyo"
}

// isGenerated knows a virtual environment or a cache of any name by what is in it.
func isGenerated(root fs.FS, dir string) bool {
	return slices.ContainsFunc([]string{"pyvenv.cfg", "conda-meta", "bin/activate_this.py", "CACHEDIR.TAG"}, func(mark string) bool {
		_, err := fs.Stat(root, path.Join(dir, mark))
		return err == nil
	})
}
