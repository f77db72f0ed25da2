package python

import (
	"cmp"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/internal/ignore"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/paste/pytrace"
	"github.com/lispy/lispy/internal/text"
)

// latestWitness is also the first version whose runs see only the packages that the target declares.
const latestWitness = 3

func (external) LatestWitness() int { return latestWitness }

// Prepare is for the gate. It finds a target's entry, its interpreter, and any requirements above its root.
func (r external) Prepare(t *gate.Target, repository fs.FS, dir string) error {
	root, err := fs.Sub(repository, dir)
	if err != nil {
		return err
	}
	p, err := nearestProject(repository, dir, t)
	if err != nil {
		return err
	}
	if t.Requires = nil; !p.read[path.Join(dir, projectFile)] && !p.read[path.Join(dir, requirementsFile)] {
		for _, requirement := range p.requirements {
			t.Requires = append(t.Requires, urlPart().ReplaceAllString(requirement, "")) // which may have a password
		}
	}
	switch {
	case t.Call != "" && t.Module != "":
		return fmt.Errorf("a target is a module or a call, and not both")
	case t.Call != "":
		t.Call = cmp.Or(p.scripts[t.Call], t.Call)
		t.Entry, err = callEntry(root, t.Call)
	case t.Module != "":
		t.Entry, err = moduleEntry(root, t.Module)
	}
	if err == nil && t.Stdin != "" {
		if t.Stdin, err = files.Clean(t.Stdin); err != nil || !isFile(root, t.Stdin) {
			return fmt.Errorf("the standard input, %s, is no file below the root", t.Stdin)
		}
	}
	// The python3 on the path is remembered only if something has been installed for it.
	if found, unfound := exec.LookPath(cmp.Or(r.Interpreter, "python3")); err == nil && unfound == nil && (r.Interpreter != "" || len(p.requirements)+len(t.Packages) > 0) {
		t.Interpreter, err = filepath.Abs(found)
	}
	return err
}

var urlPart = text.Pattern(`\s*@\s*\S+`)

// nearestProject looks in the root, and then up to the top of its repository.
func nearestProject(repository fs.FS, dir string, t *gate.Target) (*project, error) {
	excluded, err := ignore.Patterns(t.Exclude)
	if err != nil {
		return nil, err
	}
	for ; ; dir = path.Dir(dir) {
		p, err := readProject(without{repository, excluded}, dir)
		if err != nil || p.isDeclared || dir == "." {
			return p, err
		}
	}
}

// without hides the files that are excluded by their base names.
type without struct {
	fs.FS
	excluded *ignore.Rules
}

func (w without) Open(name string) (fs.File, error) {
	if name != "." && w.excluded.Match(path.Base(name), false) {
		return nil, fs.ErrNotExist
	}
	return w.FS.Open(name)
}

// sourceFolder is where a project keeps its packages, if not at its root.
const sourceFolder = "src"

var (
	moduleName = text.Pattern(`^[^./\\\s:]+(\.[^./\\\s:]+)*$`)
	callName   = text.Pattern(`^(` + pytrace.Identifier + `(?:\.` + pytrace.Identifier + `)*):` + pytrace.Identifier + `(?:\.` + pytrace.Identifier + `)*$`)
)

// moduleEntry returns the file below root, or below its folder src, that `python -m module` runs.
func moduleEntry(root fs.FS, module string) (string, error) {
	if !moduleName().MatchString(module) || strings.HasSuffix(module, ".py") && isFile(root, module) {
		return "", fmt.Errorf("%q is no module's name; write it as for python -m, such as app.cli", module)
	}
	if entry := findModule(root, module, "__main__.py"); entry != "" {
		return entry, nil
	}
	stem := strings.ReplaceAll(module, ".", "/")
	return "", fmt.Errorf("the root has neither %s.py nor %[1]s/__main__.py; the root is the folder in which `python -m %s` works", stem, module)
}

func callEntry(root fs.FS, call string) (string, error) {
	parts := callName().FindStringSubmatch(call)
	if parts == nil {
		return "", fmt.Errorf("%q is neither a call, such as pkg.cli:main, nor a script in %s", call, projectFile)
	}
	if entry := findModule(root, parts[1], "__init__.py"); entry != "" {
		return entry, nil
	}
	return "", fmt.Errorf("the module %s is neither in the root nor in its folder %s; the root is the project's folder", parts[1], sourceFolder)
}

// findModule returns a module's file, or for a package the given file in it; or "".
func findModule(root fs.FS, module, inPackage string) string {
	for _, folder := range []string{".", sourceFolder} {
		stem := path.Join(folder, strings.ReplaceAll(module, ".", "/"))
		entries := []string{stem + ".py", stem + "/" + inPackage}
		if isFile(root, stem+"/__init__.py") {
			slices.Reverse(entries)
		}
		if i := slices.IndexFunc(entries, func(name string) bool { return isFile(root, name) }); i >= 0 {
			return entries[i]
		}
	}
	return ""
}

// importRoot returns the folder that installing the target's project would put on the path, or "" if it is no project.
func importRoot(t *gate.Target) string {
	root := t.Checkout().Root
	isProject := slices.ContainsFunc([]string{projectFile, "setup.py", "setup.cfg"}, func(name string) bool { return isFile(root, name) })
	hasSources := slices.ContainsFunc(t.Names(), func(name string) bool {
		return strings.HasPrefix(name, sourceFolder+"/") && files.KindOf(name) == files.Python
	})
	switch launched := t.Module + t.Call; {
	case isProject && hasSources && !isFile(root, sourceFolder+"/__init__.py"),
		launched != "" && strings.HasPrefix(t.Entry, sourceFolder+"/") && !strings.HasPrefix(launched, sourceFolder+"."):
		return sourceFolder
	case isProject:
		return "."
	}
	return ""
}
