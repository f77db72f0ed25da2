package gate

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/files"
)

// A Checkout is where someone keeps a target's files.
type Checkout struct {
	Root  fs.FS
	State fs.FS // what the rb- readers see; may be nil
}

// An Invocation says how to run a target.
type Invocation struct {
	// Entry is the file to run, relative to the root, with slashes.
	Entry string `json:"entry"`
	// Module, if set, has Python run the entry as `python -m Module` does.
	Module string `json:"module,omitempty"`
	// Call, if set, has Python call a function as a console script does: pkg.cli:main, or the script's name.
	// With Module or Call, Pin finds the Entry.
	Call string   `json:"call,omitempty"`
	Args []string `json:"args,omitempty"`
	// Stdin is the file below the root that a Python target reads as its standard input.
	Stdin string `json:"stdin,omitempty"`
	// Packages are those that a Python target sees besides its repository's requirements, written as for pip.
	Packages []string `json:"packages,omitempty"`
	// Profile is "rappterbook" for a LisPy target in that profile, and otherwise empty.
	Profile string `json:"profile,omitempty"`
	// StateDir is where the state lies below the root, if it does, so that candidates need not say.
	StateDir string `json:"state_dir,omitempty"`
	// Limits and Timeout bound each run. Zero stands for the language's default.
	Limits  lispy.Limits  `json:"limits,omitzero"`
	Timeout time.Duration `json:"timeout_ns,omitempty"`
	// Witness is the version of the witness. Pin makes zero the latest.
	Witness int `json:"witness,omitempty"`

	// Include and Exclude have patterns of files to pin and not to pin, written as in a .gitignore at the root.
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	// Sandbox confines the gate's own runs of a Python target. Candidates choose for themselves.
	Sandbox bool `json:"sandbox,omitempty"`

	// Pin and the gate fill in the rest.

	// Commit is the git commit that has exactly the pinned files, if one does. Folder is the root's name in its repository.
	Commit string `json:"commit,omitempty"`
	Folder string `json:"folder,omitempty"`
	// Requires has the repository's requirements, if the file that lists them lies above the root.
	Requires []string `json:"requires,omitempty"`
	// Unstable says what the witness leaves out, mostly because it varies.
	Unstable []string `json:"unstable,omitempty"`
}

// latestLispyWitness is the version of the witness that a newly pinned LisPy target gets.
const latestLispyWitness = 2

func latestWitnessOf(language Language) int {
	if external := language.External(); external != nil {
		return external.LatestWitness()
	}
	return latestLispyWitness
}

// A Target is a program, pinned: a copy of its files that nothing changes.
type Target struct {
	Invocation
	// Interpreter is the operator's Python, if the gate remembers one. No challenge has it.
	Interpreter string

	language     Language
	files, state map[string][]byte
	digest       string
	isScreened   bool // it has no untracked or hidden file, and no private key, that the operator did not ask for

	// Only Pin sets these.
	warnings []Warning
	strays   *strays
}

// Digest identifies the target: its language, entry, arguments and files.
func (t *Target) Digest() string { return t.digest }

// Language returns the name of the target's language.
func (t *Target) Language() string { return t.language.Name() }

// Names returns the pinned files in order, without the state.
func (t *Target) Names() []string { return slices.Sorted(maps.Keys(t.files)) }

// StateNames returns the pinned files of state in order, by their names in the state's folder.
func (t *Target) StateNames() []string { return slices.Sorted(maps.Keys(t.state)) }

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

// bundledState is where a bundle has the state, if the target has no place for it below its root.
const bundledState = ".lispy-state"

// BundledState returns the folder of the state in a Bundle, or "" if there is no state.
func (t *Target) BundledState() string {
	if len(t.state) == 0 {
		return ""
	}
	return cmp.Or(t.StateDir, bundledState)
}

// Bundle returns the files and the state as one folder, in which Prove finds both. The caller must not change them.
func (t *Target) Bundle() map[string][]byte {
	all := make(map[string][]byte, len(t.files)+len(t.state))
	for name, data := range t.state {
		all[path.Join(t.BundledState(), name)] = data
	}
	maps.Copy(all, t.files) // a file that is both is state once it is decoded
	return all
}

// leavingOut returns t with another list of what its witness leaves out.
func (t *Target) leavingOut(unstable []string) *Target {
	changed := *t
	changed.Unstable = unstable
	return &changed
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

// placeOf returns the name below the root of a stored file, as far as it has one.
func (t *Target) placeOf(stored string) (name string, isState bool) {
	folder, name, _ := strings.Cut(stored, "/")
	if folder == stateFolder {
		return path.Join(t.StateDir, name), true
	}
	return name, false
}

func (t *Target) computeDigest() string {
	fields := [][]byte{[]byte("lispy-target@1"), []byte(t.language.Name()), []byte(t.Entry), fmt.Append(nil, len(t.Args))}
	if t.Module != "" {
		fields[0], fields[2] = []byte("lispy-module-target@1"), []byte(t.Module)
	}
	if t.Profile != "" {
		fields[1] = []byte(t.language.Name() + "/" + t.Profile)
	}
	for _, arg := range t.Args {
		fields = append(fields, []byte(arg))
	}
	if t.Witness > 2 {
		fields[0] = append(fields[0], "+launch"...)
		fields = append(fields, []byte(t.Call), []byte(t.Stdin), []byte(strings.Join(slices.Concat(t.Requires, t.Packages), "\n")))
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
