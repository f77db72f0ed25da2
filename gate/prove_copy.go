package gate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate/internal/sketch"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
)

// Pin picks the target out of a checkout, or refuses it as WrongTarget. If the target
// lies in a folder of its repository, the checkout may be the whole repository.
func (a *Assignment) Pin(checkout Checkout, languages ...Language) (*Target, error) {
	language, err := languageNamed(a.Language, languages)
	if err != nil {
		return nil, err
	}
	t, err := a.pinAt(language, checkout)
	if _, absent := fs.Stat(checkout.Root, path.Join(a.Folder, a.Entry)); err == nil || a.Folder == "" || absent != nil {
		return t, err
	}
	if dir := files.OnDisk(checkout.Root); dir != "" {
		checkout.Root = files.Dir(filepath.Join(string(dir), a.Folder))
	} else if checkout.Root, err = fs.Sub(checkout.Root, a.Folder); err != nil {
		return nil, err
	}
	return a.pinAt(language, checkout)
}

func (a *Assignment) pinAt(language Language, checkout Checkout) (_ *Target, err error) {
	if checkout.State == nil {
		if checkout.State, err = a.stateBelow(checkout.Root); err != nil {
			return nil, err
		}
	}
	repository, err := repositoryOf(checkout.Root)
	if err != nil {
		return nil, err
	}
	p, err := newPinner(&Target{Invocation: a.Invocation, language: language}, checkout, repository)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, evidence.RefuseFor(remedy.Root, WrongTarget, "this folder is not the gate's target: %v; %sname your copy", err, a.whereToGet())
	} else if err != nil {
		return nil, err
	}
	if repository != nil && a.Commit != "" {
		p.committed, _ = repository.Committed(a.Commit) // this clone may lack it
	}
	var closest *difference
	var firstErr error
	for _, list := range p.listings() {
		names, err := list()
		if err == nil {
			err = a.pick(p, names)
		}
		if firstErr = cmp.Or(firstErr, err); err != nil {
			continue
		}
		if p.digest == a.Digest {
			return p.Target, nil
		}
		if d := p.difference(names); closest == nil || d.size() < closest.size() {
			closest = d
		}
	}
	if closest == nil {
		return nil, firstErr
	}
	return nil, a.refuseCopy(p, closest)
}

// stateBelow returns nil if a root has no state.
func (a *Assignment) stateBelow(root fs.FS) (fs.FS, error) {
	dir := cmp.Or(a.StateDir, bundledState)
	state, err := fs.Sub(root, dir)
	if err != nil {
		return nil, Refuse(Malformed, "the challenge names a state folder outside the root")
	}
	if _, err := fs.Stat(root, dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil // git and bundles keep no empty folder
	}
	return state, nil
}

// listings returns the ways to list a candidate's checkout, the one with the fewest stray files first.
func (p *pinner) listings() (all []func() ([]string, error)) {
	root := p.checkout.Root
	external := p.language.External()
	if external != nil && p.committed != nil {
		all = append(all, func() ([]string, error) { return p.committed.Names(), nil })
	}
	all = append(all, p.choose)
	if external == nil {
		return append(all, func() ([]string, error) { return p.language.List(root, p.Entry) })
	}
	everything := files.Walker{Lenient: true, Skip: func(name string, _ bool) bool { return path.Base(name) == ".git" }}
	return append(all,
		func() ([]string, error) { return external.ListAll(root, p.Entry) },
		func() ([]string, error) { return everything.Walk(root) })
}

// pick copies those of some files that the gate has pinned, as far as the challenge tells.
func (a *Assignment) pick(p *pinner, names []string) error {
	p.wanted = newManifest(entriesOf(a.claims.Files), a.Witness)
	if err := p.copyAll(names); err != nil || p.wanted != nil || p.digest == a.Digest {
		return err
	}
	// A checkout may have changed the line endings of more files than a sketch can tell.
	withLF := *p.Target
	withLF.files = map[string][]byte{}
	for name, data := range p.files {
		if withLF.files[name] = data; !slices.Contains(data, 0) {
			withLF.files[name] = text.WithLF(data)
		}
	}
	for _, own := range []*Target{p.Target, &withLF} {
		if p.wanted = newManifest(sketch.Recover(a.claims.Sketch, entriesOf(own.encodeManifest())), a.Witness); p.wanted != nil {
			return p.copyAll(names)
		}
	}
	return nil
}

// A difference is how a candidate's copy falls short. It is empty if that is not known.
type difference struct {
	changed, missing []string
	unnamed          int // more that are missing
}

func (d *difference) size() int { return cmp.Or(len(d.changed)+len(d.missing)+d.unnamed, 1<<30) }

// difference goes by the manifest, or else by the commit.
func (p *pinner) difference(listed []string) *difference {
	d, own := new(difference), p.stored()
	if p.wanted == nil {
		for _, name := range p.uncommitted {
			if _, has := p.files[name]; p.committed.Has(name) {
				d.add(name, has)
			}
		}
		return d
	}
	for _, stored := range slices.Sorted(maps.Keys(own)) {
		if _, name, _ := strings.Cut(stored, "/"); !p.wanted.matches(stored, own[stored]) {
			d.add(name, true)
		}
	}
	if p.committed != nil {
		listed = append(p.committed.Names(), listed...)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(listed))) {
		for _, stored := range []string{filesFolder + "/" + name, stateFolder + "/" + strings.TrimPrefix(name, p.StateDir+"/")} {
			if _, has := own[stored]; !has && p.wanted.has(stored) {
				own[stored] = nil
				d.add(name, false)
			}
		}
	}
	d.unnamed = len(p.wanted.hashes) - len(own)
	return d
}

func (d *difference) add(name string, exists bool) {
	if exists {
		d.changed = append(d.changed, name)
	} else if !slices.Contains(d.missing[max(len(d.missing)-1, 0):], name) {
		d.missing = append(d.missing, name)
	}
}

func (d *difference) String() string {
	const mostNamed = 8
	var parts []string
	if len(d.changed) == 1 {
		parts = append(parts, d.changed[0]+" differs from the gate's copy")
	} else if len(d.changed) > 1 {
		parts = append(parts, text.List(d.changed, mostNamed)+" differ from the gate's copy")
	}
	if len(d.missing) > 0 {
		parts = append(parts, "it lacks "+text.List(d.missing, mostNamed))
	}
	if d.unnamed > 0 {
		parts = append(parts, "it lacks "+text.Count(d.unnamed, "file")+" of the gate's copy, which its operator can name")
	}
	return cmp.Or(strings.Join(parts, ", and "), "many of its files are stray, missing or changed")
}

func (a *Assignment) refuseCopy(p *pinner, d *difference) error {
	message := fmt.Sprintf("your copy is not the gate's target: %s; ", d)
	switch {
	case p.committed != nil && len(p.committed.Absent) > 0 && len(d.changed) == 0:
		return Refuse(WrongTarget, "your copy is not the gate's target, commit %s: the submodule %s is not checked out; run `%s`",
			a.Commit, p.committed.Absent[0], updateSubmodules)
	case p.committed != nil:
		return Refuse(WrongTarget, "%sthe gate has commit %s, so put your changes aside, and run `git checkout --recurse-submodules %[2]s`", message, a.Commit)
	case d.unnamed > 0 && p.checkout.State == nil && a.Commit == "":
		return evidence.RefuseFor(remedy.StateDir, WrongTarget, "%sget a whole, unedited one%s, and name any state folder", message, a.origin())
	}
	return Refuse(WrongTarget, "%sget a whole, unedited one%s", message, a.origin())
}

// origin returns words to append that say where the target is, or "".
func (a *Assignment) origin() (words string) {
	if a.Source != "" {
		words = " from " + text.Cut(a.Source, 500)
	}
	if a.Commit != "" {
		words += " at commit " + a.Commit
	}
	return words
}

func (a *Assignment) whereToGet() string {
	if a.origin() == "" {
		return ""
	}
	return "get it" + a.origin() + ", and "
}
