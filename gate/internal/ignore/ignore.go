// Package ignore decides which files are no part of a program: those that git
// ignores, and the clutter that tools and file managers leave.
package ignore

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/git-pkgs/gitignore"

	"github.com/lispy/lispy/gate/internal/git"
	"github.com/lispy/lispy/internal/files"
)

// Rules are ignore rules for the names below a root.
type Rules struct {
	matcher *gitignore.Matcher
	root    string // below the top of the repository
}

// Patterns returns the rules that are written as lines of a .gitignore at the root.
func Patterns(lines []string) (*Rules, error) {
	r := &Rules{matcher: gitignore.New("")}
	for _, line := range lines {
		if rest, found := strings.CutPrefix(line, "./"); found {
			line = "/" + rest // as a shell completes it
		}
		r.matcher.AddPatterns([]byte(line), "")
	}
	if faults := r.matcher.Errors(); len(faults) > 0 {
		return nil, fmt.Errorf("cannot use the pattern %q: %s", faults[0].Pattern, faults[0].Message)
	}
	return r, nil
}

// Above returns the rules that reach a root from the repository around it. They
// hold below the root even if they ignore the root itself, since someone chose it.
func Above(root fs.FS) *Rules {
	r := &Rules{matcher: gitignore.New("")}
	r.add(root, ".git/info/exclude", "")
	if dir := files.OnDisk(root); dir != "" {
		if folder, _ := git.Find(string(dir)); folder != nil {
			top, steps := folder.Top, strings.FieldsFunc(folder.Prefix, func(r rune) bool { return r == '/' })
			r.add(os.DirFS(top), ".git/info/exclude", "")
			for _, step := range steps {
				r.add(os.DirFS(top), path.Join(r.root, ".gitignore"), r.root)
				r.matcher.AddPatterns([]byte("!"+Literal(step)+"/"), r.root)
				r.root = path.Join(r.root, step)
			}
		}
	}
	return r
}

// Literal returns the pattern for one name below the root.
func Literal(name string) string {
	if start, endsInSpace := strings.CutSuffix(name, " "); endsInSpace { // which git would drop
		return Literal(start) + "[ ]"
	}
	return "/" + globEscaper.Replace(name)
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// Enter adds the .gitignore of a folder. Like git, it passes over one that it cannot read.
func (r *Rules) Enter(root fs.FS, dir string) {
	r.add(root, path.Join(dir, ".gitignore"), strings.TrimPrefix(path.Join("/", r.root, dir), "/"))
}

func (r *Rules) add(fsys fs.FS, name, scope string) {
	if data, err := files.Read(fsys, name, 1<<20, nil); err == nil {
		r.matcher.AddPatterns(data, scope)
	}
}

// Match reports whether the rules ignore a name below the root.
func (r *Rules) Match(name string, isFolder bool) bool {
	return r.matcher.MatchPath(path.Join(r.root, name), isFolder)
}

// IsClutter reports whether a file of this name is left by a file manager or by Python.
func IsClutter(base string) bool {
	return base == ".DS_Store" || base == "Thumbs.db" || base == "desktop.ini" || strings.HasPrefix(base, "._") ||
		path.Ext(base) == ".pyc" || path.Ext(base) == ".pyo"
}
