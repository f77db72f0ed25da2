package gate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/ignore"
	"github.com/lispy/lispy/internal/text"
)

// A target is held in memory.
const largestTarget = 256 << 20

// A folderLanguage is a Language whose targets are whole folders, data included.
type folderLanguage interface {
	// IsData reports whether a file must reach the target byte for byte.
	IsData(name string) bool
	// ListAll is List without the rules that differ between checkouts.
	ListAll(root fs.FS, entry string) ([]string, error)
}

// Pin copies a target out of a checkout. Sources and state are stored as UTF-8 with
// "\n" and no byte order mark, so that they are the same however they were checked
// out. The data files of a Python target are stored as they are.
func Pin(language Language, checkout Checkout, invocation Invocation) (*Target, error) {
	invocation.Witness = cmp.Or(invocation.Witness, LatestWitness)
	return pin(language, checkout, invocation, nil)
}

// A pinner copies the files of one target.
type pinner struct {
	*Target
	wanted   *manifest // nil, unless a candidate picks the gate's files out of a checkout
	excluded *ignore.Rules
	room     int
}

func pin(language Language, checkout Checkout, invocation Invocation, wanted *manifest) (*Target, error) {
	if invocation.Witness < 1 || invocation.Witness > LatestWitness {
		return nil, fmt.Errorf("there is no witness of version %d in this lispy; upgrade it", invocation.Witness)
	}
	entry, err := files.Clean(invocation.Entry)
	if err == nil {
		_, err = fs.Stat(checkout.Root, entry)
	}
	if err != nil {
		return nil, files.Explain(entry, err)
	}
	invocation.Entry = entry
	p := pinner{Target: &Target{Invocation: invocation, language: language}, wanted: wanted, room: largestTarget}
	if p.excluded, err = ignore.Patterns(invocation.Exclude); err != nil {
		return nil, err
	}
	list := language.List
	if whole, ok := language.(folderLanguage); ok && wanted != nil {
		list = whole.ListAll
	}
	names, err := list(checkout.Root, entry)
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name != entry && p.excluded.Match(name, false) })
	if p.files, err = p.copy(checkout.Root, names, filesFolder); err != nil {
		return nil, err
	}
	if checkout.State != nil {
		if names, err = files.Walk(checkout.State, p.isState); err != nil {
			return nil, err
		}
		if p.state, err = p.copy(checkout.State, names, stateFolder); err != nil {
			return nil, err
		}
	}
	p.digest = p.computeDigest()
	return p.Target, nil
}

func (p *pinner) isState(name string) bool {
	isReadable := files.KindOf(name) == files.Post || strings.EqualFold(path.Ext(name), ".json")
	return isReadable && !p.excluded.Match(path.Join(p.StateDir, name), false)
}

func (p *pinner) copy(fsys fs.FS, names []string, folder string) (map[string][]byte, error) {
	copied, gates := map[string][]byte{}, map[string]bool{}
	for _, name := range names {
		stored := folder + "/" + name
		if p.wanted != nil && !p.wanted.has(stored) || inGateFolder(fsys, path.Dir(name), gates) {
			continue
		}
		data, err := files.Read(fsys, name, p.room, nil)
		if errors.Is(err, files.ErrTooLarge) {
			return nil, fmt.Errorf("with %s the target is over %d MiB; exclude it, or choose a narrower root", name, largestTarget>>20)
		} else if err != nil {
			return nil, files.Explain(name, err)
		}
		p.room -= len(data)
		decoded, notText := text.Decode(data)
		if notText == nil && files.KindOf(name) == files.Other && isGatePaper(decoded) {
			continue
		}
		if notText == nil && (folder == stateFolder || !p.isData(name)) {
			data = []byte(decoded)
		}
		if p.wanted != nil {
			data = p.wanted.restore(stored, data)
		}
		copied[name] = data
	}
	return copied, nil
}

func (p *pinner) isData(name string) bool {
	whole, ok := p.language.(folderLanguage)
	return ok && p.Witness > 1 && name != p.Entry && whole.IsData(name)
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
