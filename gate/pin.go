package gate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate/internal/git"
	"github.com/lispy/lispy/gate/internal/ignore"
	"github.com/lispy/lispy/gate/internal/secrets"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
)

// A target is held in memory.
const largestTarget = 256 << 20

// Pin copies a target out of a checkout. In a git repository that is what git tracks; elsewhere
// it leaves out hidden files and private keys. The entry and what Include matches always join.
//
// Sources and state are stored as UTF-8 with "\n" and no byte order mark, so that they
// are the same however they were checked out. Data files are stored as they are.
func Pin(language Language, checkout Checkout, invocation Invocation) (*Target, error) {
	invocation.Witness = cmp.Or(invocation.Witness, latestWitnessOf(language))
	invocation.Commit, invocation.Folder = "", ""
	t := &Target{Invocation: invocation, language: language, isScreened: true}
	repository, err := repositoryOf(checkout.Root)
	if err != nil {
		return nil, err
	}
	if err := t.prepare(checkout.Root, repository); err != nil {
		return nil, err
	}
	p, err := newPinner(t, checkout, repository)
	if err != nil {
		return nil, err
	}
	names, err := p.choose()
	if err != nil {
		return nil, err
	}
	if repository != nil {
		p.Commit, p.Folder = repository.Head(), repository.Prefix
		p.committed, _ = repository.Committed(p.Commit) // without it, no commit is recorded
	}
	if err := p.copyAll(names); err != nil {
		return nil, err
	}
	p.settleCommit()
	p.strays = p.findStrays()
	p.warnings = append(p.warnings, warnOfSecrets(t), p.warnOfOtherDisks())
	return t, nil
}

// Copy is Pin for a run that no one else repeats. It also takes hidden and untracked
// files, unless git ignores them, and the run sees every package that is installed.
func Copy(language Language, root fs.FS, invocation Invocation) (*Target, error) {
	invocation.Witness = latestLispyWitness
	p, err := newPinner(&Target{Invocation: invocation, language: language}, Checkout{Root: root}, nil)
	if err != nil {
		return nil, err
	}
	names, err := language.List(root, p.Entry)
	if err != nil {
		return nil, err
	}
	if repository, _ := repositoryOf(root); repository != nil {
		if tracked, err := repository.Tracked(); err == nil {
			names = append(names, tracked.Names()...)
		}
	}
	return p.Target, p.copyAll(names)
}

// CheckRoot says why no target can be pinned below a root, as it cannot in a bare repository; or returns nil.
func CheckRoot(root fs.FS) error {
	_, err := repositoryOf(root)
	return err
}

// repositoryOf returns nil for a root that lies in none.
func repositoryOf(root fs.FS) (*git.Folder, error) {
	if dir := files.OnDisk(root); dir != "" {
		return git.Find(string(dir))
	}
	return nil, nil
}

// prepare has a language complete the invocation.
func (t *Target) prepare(root fs.FS, repository *git.Folder) error {
	external := t.language.External()
	switch {
	case external == nil && (t.Module+t.Call+t.Stdin != "" || len(t.Packages) > 0):
		return errors.New("a module, a call, standard input and packages are for a Python target")
	case external == nil:
		return nil
	case repository == nil || repository.Prefix == "":
		return external.Prepare(t, root, ".")
	}
	return external.Prepare(t, files.Dir(repository.Top), repository.Prefix)
}

// A pinner copies the files of one target.
type pinner struct {
	*Target
	checkout           Checkout
	repository         *git.Folder // nil outside git
	included, excluded *ignore.Rules
	tracked, committed *git.Tree // nil until known
	wanted             *manifest // nil, unless a candidate picks the gate's files out of a checkout

	uncommitted []string // the copied files that the commit does not have as they are
}

func newPinner(t *Target, checkout Checkout, repository *git.Folder) (_ *pinner, err error) {
	if t.Witness < 1 || t.Witness > latestWitnessOf(t.language) {
		return nil, fmt.Errorf("there is no witness of version %d in this lispy; upgrade it", t.Witness)
	}
	if t.Entry, err = files.Clean(t.Entry); err == nil {
		_, err = fs.Stat(checkout.Root, t.Entry)
	}
	if err != nil {
		return nil, files.Explain(t.Entry, err)
	}
	p := &pinner{Target: t, checkout: checkout, repository: repository}
	if p.included, err = ignore.Patterns(t.Include); err == nil {
		p.excluded, err = ignore.Patterns(t.Exclude)
	}
	return p, err
}

// copyAll gives the target those of some files that exist and are not excluded, and its state.
func (p *pinner) copyAll(names []string) (err error) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	names = slices.DeleteFunc(names, func(name string) bool { return name != p.Entry && p.excluded.Match(name, false) })
	room := largestTarget
	p.uncommitted = nil
	if p.files, err = p.copy(p.checkout.Root, names, filesFolder, &room); err != nil {
		return err
	}
	if p.checkout.State != nil {
		if names, err = files.Walk(p.checkout.State, p.isState); err != nil {
			return err
		}
		if p.state, err = p.copy(p.checkout.State, names, stateFolder, &room); err != nil {
			return err
		}
	}
	p.digest = p.computeDigest()
	return nil
}

func (p *pinner) isState(name string) bool {
	isReadable := files.KindOf(name) == files.Post || strings.EqualFold(path.Ext(name), ".json")
	return isReadable && !p.excluded.Match(path.Join(p.StateDir, name), false)
}

func (p *pinner) copy(fsys fs.FS, names []string, folder string, room *int) (map[string][]byte, error) {
	copied, gates := map[string][]byte{}, map[string]bool{}
	for _, name := range names {
		stored := folder + "/" + name
		if p.wanted != nil && !p.wanted.has(stored) || inGateFolder(fsys, path.Dir(name), gates) {
			continue
		}
		data, err := files.Read(fsys, name, *room, nil)
		switch {
		case errors.Is(err, files.ErrTooLarge):
			return nil, fmt.Errorf("with %s the target is over %d MiB; exclude it, or choose a narrower root", name, largestTarget>>20)
		case errors.Is(err, fs.ErrNotExist): // git tracks it, and it has been deleted
			p.uncommitted = append(p.uncommitted, name)
			continue
		case err != nil:
			return nil, files.Explain(name, err)
		}
		if data, keep := p.take(stored, data); keep {
			copied[name], *room = data, *room-len(data)
		}
	}
	return copied, nil
}

// take returns a file as a target stores it, or reports that it stays out.
func (p *pinner) take(stored string, data []byte) (_ []byte, keep bool) {
	name, isState := p.placeOf(stored)
	decoded, notText := text.Decode(data)
	if notText == nil && files.KindOf(name) == files.Other && name != p.Stdin && isGatePaper(decoded) {
		return nil, false
	}
	if p.isScreened && !p.isNamed(name) && !p.tracked.Has(name) && secrets.IsPrivateKey(name, data) {
		return nil, false
	}
	isCommitted := false
	if p.committed != nil && (!isState || p.StateDir != "") {
		data, isCommitted = p.committed.Files[name].Match(data)
	}
	if !isCommitted {
		p.uncommitted = append(p.uncommitted, name)
	}
	if notText == nil && (isState || !p.isData(name)) {
		data = []byte(decoded)
	}
	if p.wanted != nil {
		data = p.wanted.restore(stored, data)
	}
	return data, true
}

func (p *pinner) isData(name string) bool {
	external := p.language.External()
	return external != nil && p.Witness > 1 && name != p.Entry && external.IsData(name)
}

// settleCommit keeps the commit only if a clean clone of it has exactly the pinned files.
func (p *pinner) settleCommit() {
	if p.repository == nil {
		return
	}
	if p.language.External() != nil && p.committed != nil {
		for name := range p.committed.Files {
			if !p.tracked.Has(name) && !p.excluded.Match(name, false) {
				p.uncommitted = append(p.uncommitted, name)
			}
		}
	}
	if len(p.uncommitted) > 0 {
		p.warnings, p.Commit = append(p.warnings, warnOfCommit(p.Commit, p.uncommitted)), ""
	}
}

// isGatePaper reports whether a file is a challenge, key or proof that someone saved beside the target.
func isGatePaper(saved string) bool {
	saved = strings.TrimSpace(saved)
	isToken := func(kind string) bool { return readToken(saved, kind, new(common)) == nil }
	return strings.HasPrefix(saved, "(proof\n  (version ") || strings.HasPrefix(saved, "eyJ") && (isToken(keyKind) || isToken(challengeKind))
}

// inGateFolder keeps a gate that lives inside its target's root, secret and all, out of the target.
func inGateFolder(fsys fs.FS, dir string, known map[string]bool) bool {
	if dir == "." {
		return false
	}
	inside, seen := known[dir]
	if !seen {
		_, err := fs.Stat(fsys, path.Join(dir, secretFile))
		inside = err == nil || inGateFolder(fsys, path.Dir(dir), known)
		known[dir] = inside
	}
	return inside
}
