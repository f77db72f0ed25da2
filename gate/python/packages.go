package python

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
)

// packagesJob and installation are the two ends of driver/lispy_packages.py.
type packagesJob struct {
	Project      string   `json:"project"`
	Requirements []string `json:"requirements"`
	// Module is one whose package to name, or "".
	Module string `json:"module"`
}

// An installation is the part of an interpreter's packages that a target sees.
type installation struct {
	Versions map[string]string
	// Links has each file or folder by its name in site-packages, and Folders those of editable installs.
	Links   map[string]string
	Folders []string
	// Lacking has the requirements that are not met, and Unfit the packages that are there at another version.
	Lacking, Unfit []string
	Unreadable     map[string]string
	Provider       string
	// Sites has the folders that installing a package changes.
	Sites []string

	project *project
	stamp   string // of the sites, when they were read
}

// declared returns a target's project, with all of its requirements.
func declared(t *gate.Target) (*project, error) {
	p, err := readProject(t.Checkout().Root, ".")
	if err == nil {
		p.require("the repository's requirements", t.Requires...)
		p.require("the packages that were added", t.Packages...)
	}
	return p, err
}

// installations has the latest few, by interpreter and target.
var installations, _ = lru.New[[2]string, *installation](16) // it fails only for a size below 1

// installationFor fails with the command that installs what is missing.
func (r Runtime) installationFor(ctx context.Context, t *gate.Target, python interpreter) (*installation, error) {
	key := [2]string{python.Executable, t.Digest()}
	if known, _ := installations.Get(key); known != nil && known.stamp == stampOf(known.Sites...) {
		return known, nil
	}
	p, err := declared(t)
	if err != nil {
		return nil, err
	}
	found := &installation{project: p}
	if len(p.requirements) > 0 {
		if err := r.findPackages(ctx, t, packagesJob{Project: p.name, Requirements: p.requirements}, found); err != nil {
			return nil, err
		}
	}
	for _, requirement := range p.requirements {
		if why := found.Unreadable[requirement]; why != "" {
			return nil, fmt.Errorf("%s: cannot read the requirement %q: %s", p.places[requirement], text.Cut(requirement, 200), why)
		}
	}
	if len(found.Lacking) > 0 {
		has := "which " + python.Executable + " lacks"
		if len(found.Unfit) > 0 {
			has = "and " + python.Executable + " has " + text.List(found.Unfit, 6)
		}
		return nil, remedy.Errorf(remedy.Python, "the target requires %s, %s; run `%s`, or name another interpreter",
			text.SafeLine(text.List(found.Lacking, 6)), has, text.Command(slices.Concat([]string{python.Executable, "-m", "pip", "install"}, found.Lacking)...))
	}
	found.stamp = stampOf(found.Sites...)
	installations.Add(key, found)
	return found, nil
}

func (r Runtime) findPackages(ctx context.Context, t *gate.Target, job packagesJob, into *installation) error {
	s, err := r.newScratch(ctx, t, nil)
	if err != nil {
		return err
	}
	defer s.remove()
	l := &launch{driver: "lispy_packages.py", within: bounds{time: defaultTimeout, outputBytes: eval.NoLimit}, output: io.Discard, seesHome: true}
	if err := s.drive(ctx, l, job, into); err != nil {
		return fmt.Errorf("looking for the target's packages: %w", err)
	}
	return nil
}

// String lists the packages with their versions, each after a comma.
func (i *installation) String() (list string) {
	for _, name := range slices.Sorted(maps.Keys(i.Versions)) {
		list += ", " + name + " " + i.Versions[name]
	}
	return list
}

// install gives a scratch folder a site-packages of its own, and the start-up module that hides every other.
func (s *scratch) install(t *gate.Target, i *installation) error {
	s.installed = i
	site := s.path("site-packages")
	err := errors.Join(os.Mkdir(site, 0o700), os.Mkdir(s.path("startup"), 0o700))
	err = errors.Join(err, os.Rename(s.path("driver/lispy_site.py"), s.path("startup/sitecustomize.py")))
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(i.Links))) {
		// Where packages share a folder that one of them owns whole, its link stands for them all.
		if at := filepath.Join(site, name); err == nil && filepath.IsLocal(name) && !i.linksAbove(name) {
			err = errors.Join(os.MkdirAll(filepath.Dir(at), 0o700), linkFile(i.Links[name], at))
		}
	}
	// The project's own packages are found as if it were installed.
	if root := importRoot(t); root != "" && err == nil {
		err = os.WriteFile(filepath.Join(site, "lispy-project.pth"), []byte("../target/"+root+"\n"), 0o600)
	}
	return errors.Join(err, i.project.writeMetadata(site))
}

// writeMetadata lets a project look up its own version and plug-ins.
func (p *project) writeMetadata(site string) error {
	version := cmp.Or(p.version, "0")
	if !plainWord().MatchString(p.name) || !plainWord().MatchString(version) {
		return nil
	}
	var entryPoints strings.Builder
	for _, group := range slices.Sorted(maps.Keys(p.entryPoints)) {
		fmt.Fprintf(&entryPoints, "[%s]\n", group)
		for _, name := range slices.Sorted(maps.Keys(p.entryPoints[group])) {
			fmt.Fprintf(&entryPoints, "%s = %s\n", name, p.entryPoints[group][name])
		}
	}
	folder := strings.ToLower(strings.NewReplacer("-", "_", ".", "_").Replace(p.name)) + "-" + version + ".dist-info/"
	return os.CopyFS(site, files.Memory{
		folder + "METADATA":         fmt.Appendf(nil, "Metadata-Version: 2.1\nName: %s\nVersion: %s\n", p.name, version),
		folder + "entry_points.txt": []byte(entryPoints.String()),
	})
}

var plainWord = text.Pattern(`^\w[\w.+-]{0,99}$`)

func (i *installation) linksAbove(name string) bool {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if i.Links[dir] != "" {
			return true
		}
	}
	return false
}

// linkFile copies on Windows, where a link takes a privilege.
func linkFile(from, to string) error {
	if runtime.GOOS != "windows" {
		return os.Symlink(from, to)
	}
	if info, err := os.Stat(from); err == nil && info.IsDir() {
		return os.CopyFS(to, os.DirFS(from))
	}
	data, err := os.ReadFile(from)
	return errors.Join(err, os.WriteFile(to, data, 0o600))
}

// Ready is for the gate. It finds a target's interpreter, packages and sandbox, and does not run it.
func (r external) Ready(ctx context.Context, t *gate.Target) error {
	python, err := r.find(ctx, t)
	if err == nil && t.Witness >= latestWitness {
		_, err = r.installationFor(ctx, t, python)
	}
	if err == nil && (r.Sandbox || t.Sandbox) {
		_, err = findSandbox()
	}
	return err
}

// stampOf returns a text that changes when one of some files or folders does.
func stampOf(paths ...string) (stamp string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamp += fmt.Sprintln(path, info.ModTime().UnixNano(), info.Size())
		}
	}
	return stamp
}
