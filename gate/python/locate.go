package python

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
)

// localize returns a traceback with the paths of the target's own files made
// relative to its root. Paths are compared with pinned names, and never opened.
func localize(target *gate.Target, claimed *gate.Traceback) *gate.Traceback {
	return newSources(target).locate(claimed).localize(claimed)
}

// A location maps the paths of a traceback to names below the target's root.
type location struct {
	own     map[string]string
	missing map[string]string // Python files that would be the target's, if it had them
}

func (l location) localize(claimed *gate.Traceback) *gate.Traceback {
	var all []*gate.Traceback
	for _, t := range evidence.Chain(claimed) {
		moved := *t
		moved.Frames = slices.Clone(t.Frames)
		for i, f := range t.Frames {
			if name, own := l.own[f.File]; own {
				moved.Frames[i].File = name
			}
		}
		all = append(all, &moved)
	}
	return evidence.Link(all)
}

// pathsOf returns each path of a chain once, from the last exception's outermost on.
func pathsOf(failure *gate.Traceback) []string {
	var paths []string
	seen := map[string]bool{}
	for _, t := range evidence.Chain(failure) {
		for _, f := range slices.Backward(t.Frames) {
			if !seen[f.File] {
				paths, seen[f.File] = append(paths, f.File), true
			}
		}
	}
	return paths
}

// libraryFolder matches the places where interpreters, packages and tools are installed.
var libraryFolder = text.Pattern(`(^|/)((site|dist)-packages|lib(64)?/python\d[\d.]*t?|[Pp]ython\d{2,3}(-\w+)?|Lib|\w*conda\d*/(envs/[^/]+/)?lib|\.(venv|vscode[\w-]*))/`)

func cleanPath(written string) string { return path.Clean(forwardSlashes(written)) }

func isAbsolute(clean string) bool { return clean[0] == '/' || len(clean) > 1 && clean[1] == ':' }

// locate works out where the checkout was on the machine that printed a traceback.
func (s *sources) locate(claimed *gate.Traceback) location {
	l := location{map[string]string{}, map[string]string{}}
	paths := pathsOf(claimed)
	if s.target.Call != "" { // a console script runs an installed copy
		root := importRoot(s.target)
		paths = slices.DeleteFunc(paths, func(written string) bool {
			_, installed, _ := strings.Cut(cleanPath(written), "-packages/")
			if name := path.Join(root, installed); s.holds(name) {
				l.own[written] = name
			}
			return l.own[written] != ""
		})
	}
	// The entry's path is as it was typed, so it may be relative or lead through a link.
	entry, entryRoot, found := s.findEntry(paths)
	if found {
		l.own[paths[entry]] = s.target.Entry
		paths = slices.Delete(paths, entry, entry+1)
	}
	root := s.likeliestRoot(paths, entryRoot)
	for _, written := range paths {
		name := cleanPath(written)
		inside := root == "" && !isAbsolute(name)
		if root != "" && len(name) > len(root) && strings.EqualFold(name[:len(root)], root) {
			name, inside = name[len(root):], true
		}
		switch {
		case s.holds(name):
			l.own[written] = name
		case inside && files.KindOf(name) == files.Python && !libraryFolder().MatchString(name):
			l.missing[written] = name
		}
	}
	return l
}

// findEntry returns the index of the entry's path, and the root that it implies.
func (s *sources) findEntry(paths []string) (index int, root string, found bool) {
	entry := s.target.Entry
	for i, written := range paths {
		clean := cleanPath(written)
		if s.holds(entry) && strings.HasSuffix("/"+entry, "/"+clean) {
			return i, "", true
		}
		if strings.HasSuffix(clean, "/"+entry) && (i == 0 || !libraryFolder().MatchString(clean)) {
			return i, strings.TrimSuffix(clean, entry), true
		}
	}
	return 0, "", false
}

// likeliestRoot returns the folder, with its final slash, that makes the most
// paths the target's. The entry's own wins if any other path agrees with it.
func (s *sources) likeliestRoot(paths []string, entryRoot string) string {
	best, votes := entryRoot, map[string]int{}
	for _, written := range paths {
		clean := cleanPath(written)
		for root := range s.rootsOf(clean) {
			if strings.EqualFold(root, entryRoot) {
				return root
			}
			if !libraryFolder().MatchString(root) {
				if votes[root]++; votes[root] > votes[best] {
					best = root
				}
			}
		}
	}
	return best
}

// rootsOf yields, shortest first, each start of a path whose rest is a file of the target.
func (s *sources) rootsOf(clean string) iter.Seq[string] {
	const longestName = 1024
	return func(yield func(string) bool) {
		for at := max(0, len(clean)-longestName); at < len(clean); at++ {
			if (at == 0 || clean[at-1] == '/') && s.holds(clean[at:]) && !yield(clean[:at]) {
				return
			}
		}
	}
}
