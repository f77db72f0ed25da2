package gate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate/internal/ignore"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
)

// choose returns the files of a checkout that may join a target.
func (p *pinner) choose() (names []string, err error) {
	if p.repository != nil {
		if p.tracked, err = p.repository.Tracked(); err != nil {
			return nil, err
		}
		if absent := slices.DeleteFunc(p.tracked.Absent, func(name string) bool { return p.excluded.Match(name, true) }); len(absent) > 0 {
			return nil, remedy.Errorf(remedy.Exclude, "the submodule %s is not checked out; run `%s`, or leave it out", absent[0], updateSubmodules)
		}
	}
	external := p.language.External()
	if external == nil {
		return p.chooseSources()
	}
	if p.tracked != nil {
		names = p.tracked.Names()
	} else if names, err = p.language.List(p.checkout.Root, p.Entry); err != nil {
		return nil, err
	}
	if names = slices.DeleteFunc(names, p.isBarred); p.Entry != "." {
		names = append(names, p.Entry)
	}
	if len(p.Include) > 0 || p.StateDir != "" {
		all, err := external.ListAll(p.checkout.Root, p.Entry)
		if err != nil {
			return nil, err
		}
		names = append(names, slices.DeleteFunc(all, func(name string) bool { return !p.isNamed(name) && !p.isInStateDir(name) })...)
	}
	if p.Stdin != "" && (!slices.Contains(names, p.Stdin) || p.excluded.Match(p.Stdin, false)) {
		return nil, p.refuseToRunWithout(p.Stdin)
	}
	return names, nil
}

const updateSubmodules = "git submodule update --init --recursive"

// chooseSources is for a language that finds a target's files from its entry.
func (p *pinner) chooseSources() ([]string, error) {
	names, err := p.language.List(p.checkout.Root, p.Entry)
	if err != nil || !slices.ContainsFunc(names, p.isBarred) {
		return names, err
	}
	// What only a barred file names is no part of the target either.
	allowed := files.Memory{}
	for _, name := range slices.DeleteFunc(names, p.isBarred) {
		if allowed[name], err = files.Read(p.checkout.Root, name, largestTarget, nil); err != nil {
			return nil, files.Explain(name, err)
		}
	}
	return p.language.List(allowed, p.Entry)
}

// isBarred reports whether a file stays out for its name.
func (p *pinner) isBarred(name string) bool {
	if p.tracked != nil {
		return !p.isNamed(name) && !p.tracked.Has(name) && !p.isInStateDir(name)
	}
	return !p.isNamed(name) && isHidden(name)
}

// isNamed reports whether the operator asked for a file.
func (p *pinner) isNamed(name string) bool { return name == p.Entry || p.included.Match(name, false) }

func (p *pinner) isInStateDir(name string) bool {
	below, found := strings.CutPrefix(name, p.StateDir+"/")
	return found && !isHidden(below) && !ignore.IsClutter(path.Base(name))
}

func isHidden(name string) bool { return strings.Contains("/"+name, "/.") }

// refuseToRunWithout says why a file that the run needs is not pinned, and how to pin it.
func (p *pinner) refuseToRunWithout(name string) error {
	if p.excluded.Match(name, false) {
		return fmt.Errorf("the run needs %s, which is excluded; do not exclude it", text.SafeLine(name))
	}
	why, ways := "is hidden, ignored or a private key", "pin it"
	if p.repository != nil {
		why, ways = "git does not track", "commit it, or pin it"
	}
	pattern := name
	for dir := path.Dir(name); dir != "." && p.files != nil && !isHidden(name) && !p.holdsFolder(dir); dir = path.Dir(dir) {
		pattern = dir + "/"
	}
	return remedy.Errorf(remedy.Valued{Setting: remedy.Include, Value: ignore.Literal(pattern)},
		"the run needs %s, which %s; if every candidate may have it, %s", text.SafeLine(name), why, ways)
}

func (t *Target) holdsFolder(dir string) bool {
	return slices.ContainsFunc(t.Names(), func(name string) bool { return strings.HasPrefix(name, dir+"/") })
}
