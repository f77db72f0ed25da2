package python

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
)

const requirementsFile, projectFile = "requirements.txt", "pyproject.toml"

// A project is what a folder's requirements.txt and pyproject.toml declare.
type project struct {
	name, version string
	scripts       map[string]string
	entryPoints   map[string]map[string]string // by group
	extras        map[string][]string
	// requirements are as PEP 508 writes them, and places says where each stands.
	requirements []string
	places       map[string]string
	isDeclared   bool // by either file

	fsys fs.FS
	read map[string]bool
}

func readProject(fsys fs.FS, dir string) (*project, error) {
	p := &project{fsys: fsys, places: map[string]string{}, read: map[string]bool{}}
	if isFile(fsys, path.Join(dir, projectFile)) {
		if err := p.readProjectFile(path.Join(dir, projectFile)); err != nil {
			return nil, err
		}
	}
	if isFile(fsys, path.Join(dir, requirementsFile)) {
		return p, p.readRequirements(path.Join(dir, requirementsFile))
	}
	return p, nil
}

func (p *project) text(name string) (string, error) {
	const largest = 4 << 20
	p.isDeclared, p.read[name] = true, true
	data, err := files.Read(p.fsys, name, largest, nil)
	if err != nil {
		return "", fmt.Errorf("cannot read the requirements: %w", files.Explain(name, err))
	}
	decoded, err := text.Decode(data)
	if err != nil {
		return "", fmt.Errorf("cannot read the requirements: %s: %w", name, err)
	}
	return decoded, nil
}

func (p *project) require(place string, requirements ...string) {
	for _, requirement := range requirements {
		if p.places[requirement] == "" {
			p.requirements, p.places[requirement] = append(p.requirements, requirement), place
		}
	}
}

type projectTable struct {
	Project struct {
		Name, Version string
		Dependencies  []string
		Extras        map[string][]string `toml:"optional-dependencies"`
		Scripts       map[string]string
		EntryPoints   map[string]map[string]string `toml:"entry-points"`
	}
	Tool struct {
		Setuptools struct {
			Dynamic struct{ Dependencies struct{ File any } }
		}
		Poetry struct {
			Name, Version         string
			Dependencies, Scripts map[string]any
		}
	}
}

func (p *project) readProjectFile(name string) error {
	source, err := p.text(name)
	if err != nil {
		return err
	}
	var table projectTable
	if _, err := toml.Decode(source, &table); err != nil {
		return fmt.Errorf("cannot read the requirements: %s: %s", name, strings.TrimPrefix(err.Error(), "toml: "))
	}
	own, poetry := table.Project, table.Tool.Poetry
	p.name, p.version, p.scripts, p.extras = cmp.Or(own.Name, poetry.Name), cmp.Or(own.Version, poetry.Version), map[string]string{}, own.Extras
	for script, call := range poetry.Scripts {
		p.scripts[script], _ = call.(string)
	}
	maps.Copy(p.scripts, own.Scripts)
	p.entryPoints = own.EntryPoints
	p.require(name, own.Dependencies...)
	for _, dependency := range slices.Sorted(maps.Keys(poetry.Dependencies)) {
		if dependency != "python" && own.Dependencies == nil {
			p.require(name, fromPoetry(dependency, poetry.Dependencies[dependency])...)
		}
	}
	for _, file := range oneOrMany(table.Tool.Setuptools.Dynamic.Dependencies.File) {
		if err := p.readRequirements(path.Join(path.Dir(name), fmt.Sprint(file))); err != nil {
			return err
		}
	}
	return nil
}

func oneOrMany(v any) []any {
	if many, ok := v.([]any); ok || v == nil {
		return many
	}
	return []any{v}
}

var poetryBound = text.Pattern(`([<>]=?|[=!]=|[~^])\s*(\d[\d.]*\d|\d)`)

// fromPoetry keeps a dependency's extras, and when it applies. Any version of it will do.
func fromPoetry(name string, terms any) (requirements []string) {
	for _, alternative := range oneOrMany(terms) {
		table, _ := alternative.(map[string]any)
		requirement, markers := name, []string(nil)
		for _, extra := range oneOrMany(table["extras"]) {
			requirement = strings.TrimSuffix(strings.Replace(requirement+"[", "][", ",", 1), "]") + fmt.Sprint(extra, "]")
		}
		pythons, _ := table["python"].(string)
		for _, bound := range poetryBound().FindAllStringSubmatch(pythons, -1) {
			relation := cmp.Or(map[string]string{"^": ">=", "~": "=="}[bound[1]], bound[1])
			markers = append(markers, fmt.Sprintf("python_version %s %q", relation, bound[2]))
		}
		if platform, ok := table["platform"].(string); ok {
			markers = append(markers, fmt.Sprintf("sys_platform == %q", platform))
		}
		if marker, ok := table["markers"].(string); ok {
			markers = append(markers, "("+marker+")")
		}
		if table["optional"] != true {
			requirements = append(requirements, strings.TrimSuffix(requirement+"; "+strings.Join(markers, " and "), "; "))
		}
	}
	return requirements
}

var (
	comment   = text.Pattern(`(^|\s)#.*|\s--(hash|config-settings|global-option)[= ].*`)
	pipOption = text.Pattern(`^(--[\w-]+|-\w)[\s=]*(.*)`)
	ownFolder = text.Pattern(`^\./?(?:\[(.*)\])?$`)
	pathOrURL = text.Pattern(`^(\w[\w+]*://|[./~])|\.(whl|zip|tar\.gz)$`)
	named     = text.Pattern(`[#&]egg=([\w.-]+)|([A-Za-z0-9][\w.]*)-\d[^/]*\.whl$`)
)

// readRequirements reads a file as pip does, and passes over the options that only say where to fetch from.
func (p *project) readRequirements(name string) error {
	if p.read[name] {
		return nil
	}
	source, err := p.text(name)
	if err != nil {
		return err
	}
	var joined strings.Builder
	for i, line := range strings.Split(source+"\n", "\n") {
		start, goesOn := strings.CutSuffix(line, `\`)
		if joined.WriteString(start); goesOn && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		place := fmt.Sprint(name, ":", i+1)
		if err := p.readLine(name, place, strings.TrimSpace(comment().ReplaceAllString(joined.String(), ""))); err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
		joined.Reset()
	}
	return nil
}

func (p *project) readLine(file, place, line string) error {
	if option := pipOption().FindStringSubmatch(line); option != nil {
		switch line = option[2]; option[1] {
		case "-r", "--requirement":
			return p.readRequirements(path.Join(path.Dir(file), line))
		case "-e", "--editable":
		default:
			return nil
		}
	}
	switch own, name := ownFolder().FindStringSubmatch(line), named().FindStringSubmatch(line); {
	case line == "":
	case own != nil:
		for extra := range strings.SplitSeq(own[1], ",") {
			p.require(place, p.extras[strings.TrimSpace(extra)]...)
		}
	case !pathOrURL().MatchString(line) || strings.Contains(line, " @ "):
		p.require(place, line)
	case name != nil && strings.Contains(line, "://"):
		p.require(place, name[1]+name[2]+" @ "+line)
	case name != nil:
		p.require(place, name[1]+name[2])
	default:
		return errors.New("cannot read the requirement: it names a place and no package; write it as NAME @ URL")
	}
	return nil
}
