// Package git asks the git program which files a checkout tracks, and what a commit holds.
//
// A checkout may have come from a stranger, so only commands that run no hook, filter or helper are used.
package git

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
)

// A Folder is a folder in a working tree. All names are relative to it, and have slashes.
type Folder struct {
	// Top is the top of the working tree, and Prefix the folder's name below that, or "".
	Top, Prefix string
}

// Find returns the folder as a part of its working tree, or nil if it lies in none. It runs nothing.
func Find(dir string) (*Folder, error) {
	dir, err := files.Resolve(dir)
	if err != nil {
		return nil, err
	}
	has := func(dir string, names ...string) bool {
		return !slices.ContainsFunc(names, func(name string) bool {
			_, err := os.Lstat(filepath.Join(dir, name))
			return err != nil
		})
	}
	if has(dir, "HEAD", "objects", "refs") {
		return nil, fmt.Errorf("%s is a bare git repository, which has no files to run; clone it, and name the clone", dir)
	}
	for top := dir; ; top = filepath.Dir(top) {
		if link, err := os.Stat(filepath.Join(top, ".git")); err == nil && !link.IsDir() || has(top, ".git/objects") {
			prefix, _ := files.Below(top, dir)
			return &Folder{Top: top, Prefix: strings.TrimPrefix(strings.TrimSuffix("/"+prefix, "/."), "/")}, nil
		}
		if filepath.Dir(top) == top {
			return nil, nil
		}
	}
}

// Path returns the path of a name in the folder.
func (f *Folder) Path(name string) string { return filepath.Join(f.Top, f.Prefix, name) }

// Head returns the commit that is checked out, or "" if there is none yet.
func (f *Folder) Head() string {
	lines, err := f.run("rev-parse", "--verify", "--quiet", "HEAD^{commit}")
	if err != nil || len(lines) == 0 {
		return ""
	}
	return strings.TrimSpace(lines[0])
}

// run returns the NUL-separated output of a git command.
func (f *Folder) run(args ...string) ([]string, error) {
	cmd := exec.Command("git", append([]string{"-c", "core.fsmonitor=false", "--no-replace-objects"}, args...)...)
	cmd.Dir = f.Path(".")
	// A hook that starts lispy sets these for its own repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
	cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL=none", "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=0")
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("%s is a git repository, and the program git was not found to say which files it tracks; "+
			"install git, or name a copy that has no .git", f.Top)
	case err != nil:
		why := strings.Join(strings.Fields(complaint.String()), " ")
		return nil, fmt.Errorf("git cannot read the repository at %s (%w): %s", f.Top, err, text.Cut(why, 600))
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), nil
}
