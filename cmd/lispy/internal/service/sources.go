package service

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/markdown"
	"github.com/lispy/lispy/internal/source"
	"github.com/lispy/lispy/lisp"
)

// A foundSource is a file that was named, or that lies below a folder that was.
type foundSource struct {
	Path   string
	Folder string // or "" if the file itself was named
}

// findSources puts in place of each folder the files below it that are wanted, without hidden ones.
func findSources(paths []string, wanted func(name string) bool) (found []foundSource, unopened error) {
	skip := func(name string, isFolder bool) bool {
		return path.Base(name)[0] == '.' || path.Base(name) == "node_modules" || !isFolder && !wanted(name)
	}
	for _, given := range paths {
		if info, err := os.Stat(given); given == "-" || err != nil || !info.IsDir() {
			found = append(found, foundSource{Path: given})
			continue
		}
		names, err := files.Walker{Skip: skip}.Walk(files.Dir(given))
		if err == nil && len(names) == 0 {
			err = errors.New("has no such files")
		}
		if err != nil {
			unopened = errors.Join(unopened, fmt.Errorf("the folder %s: %w", given, err))
		}
		for _, name := range names {
			found = append(found, foundSource{Path: filepath.Join(given, filepath.FromSlash(name)), Folder: given})
		}
	}
	return found, unopened
}

func isProgram(name string) bool {
	return files.KindOf(name) == files.LisPy || files.KindOf(name) == files.Post
}

// root returns the folder that the source may load from.
func (f foundSource) root(given string) (string, error) {
	return rootFor(cmp.Or(given, f.Folder), f.Path)
}

// loaders maps a file to the first other one that loads it, by their names below one root.
type loaders map[rootedName]string

type rootedName struct{ root, name string }

func loadersAmong(sources []foundSource, terms Terms) loaders {
	found := loaders{}
	for _, f := range sources {
		if root, err := f.root(terms.Root); err == nil && f.Folder != "" {
			loader := source.Loader{Root: lispy.Dir(root), Limits: eval.Limits(terms.Limits).Resolved(), Meter: lisp.Unmetered{}, Posts: markdown.Code}
			name, _ := below(root, f.Path)
			for _, loaded := range loader.Loads(name) {
				if key := (rootedName{root, loaded}); found[key] == "" && found.entryOf(root, name) != loaded {
					found[key] = name
				}
			}
		}
	}
	return found
}

// entryOf returns the file that a program starts from, given any of its files.
func (l loaders) entryOf(root, name string) string {
	entry := name
	for l[rootedName{root, entry}] != "" {
		entry = l[rootedName{root, entry}]
	}
	for name != entry { // so that a long chain is walked once
		name, l[rootedName{root, name}] = l[rootedName{root, name}], entry
	}
	return entry
}
