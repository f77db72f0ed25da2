package gate

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
)

// A Checkout is where someone keeps a target's files.
type Checkout struct {
	Root  fs.FS
	State fs.FS // what the rb- readers see; may be nil
}

// An Invocation says how to run a target.
type Invocation struct {
	// Entry is the file to run, relative to the root, with slashes.
	Entry string   `json:"entry"`
	Args  []string `json:"args,omitempty"`
	// StateDir is where the state lies below the root, if it does, so that candidates need not say.
	StateDir string `json:"state_dir,omitempty"`
	// Limits and Timeout bound each run. Zero stands for the language's default.
	Limits  eval.Limits   `json:"limits,omitzero"`
	Timeout time.Duration `json:"timeout_ns,omitempty"`
}

// A Target is a program, pinned: a copy of its files that nothing changes.
type Target struct {
	Invocation
	language     Language
	files, state map[string][]byte
	digest       string
}

// A target is held in memory.
const largestTarget = 256 << 20

// Pin copies a target out of a checkout. Text is stored as UTF-8 with "\n" and
// no byte order mark, so that it is the same however it was checked out.
func Pin(language Language, checkout Checkout, invocation Invocation) (*Target, error) {
	return pin(language, checkout, invocation, func(string) bool { return true })
}

// pin leaves out the files whose path in a gate's folder is not wanted.
func pin(language Language, checkout Checkout, invocation Invocation, wanted func(stored string) bool) (*Target, error) {
	entry, err := files.Clean(invocation.Entry)
	if err == nil {
		_, err = fs.Stat(checkout.Root, entry)
	}
	if err != nil {
		return nil, files.Explain(entry, err)
	}
	invocation.Entry = entry
	names, err := language.List(checkout.Root, entry)
	if err != nil {
		return nil, err
	}
	t, room := &Target{Invocation: invocation, language: language}, largestTarget
	if t.files, err = copyFiles(checkout.Root, names, filesFolder, wanted, &room); err != nil {
		return nil, err
	}
	if checkout.State != nil {
		names, err = files.Walk(checkout.State, func(name string) bool {
			return files.KindOf(name) == files.Post || strings.EqualFold(path.Ext(name), ".json")
		})
		if err != nil {
			return nil, err
		}
		if t.state, err = copyFiles(checkout.State, names, stateFolder, wanted, &room); err != nil {
			return nil, err
		}
	}
	t.digest = t.computeDigest()
	return t, nil
}

func copyFiles(fsys fs.FS, names []string, folder string, wanted func(string) bool, room *int) (map[string][]byte, error) {
	copied, gates := map[string][]byte{}, map[string]bool{}
	for _, name := range names {
		if !wanted(folder+"/"+name) || inGateFolder(fsys, path.Dir(name), gates) {
			continue
		}
		data, err := files.Read(fsys, name, *room, nil)
		if errors.Is(err, files.ErrTooLarge) {
			return nil, fmt.Errorf("with %s the target is over %d MiB; choose a narrower --root", name, largestTarget>>20)
		} else if err != nil {
			return nil, files.Explain(name, err)
		}
		*room -= len(data)
		if decoded, err := text.Decode(data); err == nil {
			if data = []byte(decoded); files.KindOf(name) == files.Other && isGatePaper(decoded) {
				continue
			}
		}
		copied[name] = data
	}
	return copied, nil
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

// Digest identifies the target: its language, entry, arguments and files.
func (t *Target) Digest() string { return t.digest }

// Names returns the pinned files in order, without the state.
func (t *Target) Names() []string { return slices.Sorted(maps.Keys(t.files)) }

// File returns a pinned file, which the caller must not change.
func (t *Target) File(name string) (data []byte, found bool) {
	data, found = t.files[name]
	return data, found
}

// Checkout returns the pinned files, to be opened by name.
func (t *Target) Checkout() Checkout {
	if len(t.state) == 0 {
		return Checkout{Root: files.Memory(t.files)}
	}
	return Checkout{files.Memory(t.files), files.Memory(t.state)}
}

// stored returns every file by its path in a gate's folder.
func (t *Target) stored() map[string][]byte {
	all := make(map[string][]byte, len(t.files)+len(t.state))
	for name, data := range t.files {
		all[filesFolder+"/"+name] = data
	}
	for name, data := range t.state {
		all[stateFolder+"/"+name] = data
	}
	return all
}

func (t *Target) computeDigest() string {
	fields := [][]byte{[]byte("lispy-target@1"), []byte(t.language.Name()), []byte(t.Entry), fmt.Append(nil, len(t.Args))}
	for _, arg := range t.Args {
		fields = append(fields, []byte(arg))
	}
	all := t.stored()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		fields = append(fields, []byte(name), all[name])
	}
	return digestOf(fields...)
}

func digestOf(fields ...[]byte) string {
	h := sha256.New()
	for _, field := range fields {
		h.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(field))))
		h.Write(field)
	}
	return "sha256:" + hex.EncodeToString(h.Sum(nil))
}

// A manifest lets a candidate pick the pinned files out of a checkout that has
// others, and learn which one differs. For each it has a few bytes of hash.
type manifest []byte

const (
	nameHashBytes    = 6
	contentHashBytes = 2
)

func shortHash(data []byte, size int) string {
	sum := sha256.Sum256(data)
	return string(sum[:size])
}

func (t *Target) manifest() (m manifest) {
	all := t.stored()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		m = append(m, shortHash([]byte(name), nameHashBytes)+shortHash(all[name], contentHashBytes)...)
	}
	return m
}

// contents maps the hash of each name to that of its content.
func (m manifest) contents() map[string]string {
	hashes := map[string]string{}
	for entry := range slices.Chunk(m, nameHashBytes+contentHashBytes) {
		if len(entry) > nameHashBytes {
			hashes[string(entry[:nameHashBytes])] = string(entry[nameHashBytes:])
		}
	}
	return hashes
}

// difference says how t differs from the target that m describes.
func (m manifest) difference(t *Target) string {
	wanted, all := m.contents(), t.stored()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if wanted[shortHash([]byte(name), nameHashBytes)] != shortHash(all[name], contentHashBytes) {
			_, own, _ := strings.Cut(name, "/")
			return own + " differs from the gate's copy"
		}
	}
	if len(all) < len(wanted) {
		return "it lacks " + text.Count(len(wanted)-len(all), "file") + " of the gate's copy, which its operator can name (any state is found with --state-dir)"
	}
	return "a file differs from the gate's copy"
}
