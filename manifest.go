package lispy

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A Manifest describes what a host offers, so that authors can read of it and check
// their programs without the host. Its JSON is what the command takes as --host.
type Manifest struct {
	Version int  `json:"lispy_host"`
	Core    bool `json:"core"`
	// Rappterbook says that the host has the profile of that name.
	Rappterbook bool         `json:"rappterbook,omitempty"`
	Funcs       []Func       `json:"functions"`
	Inputs      []Input      `json:"inputs"`
	Libraries   []Library    `json:"libraries"`
	Grants      []lisp.Grant `json:"grants"`
}

const manifestVersion = 1

// Manifest returns the interpreter's profile, host functions, declared inputs, libraries and grants.
func (in *Interpreter) Manifest() Manifest {
	m := Manifest{
		Version: manifestVersion, Core: in.core, Rappterbook: in.isRappterbook, Funcs: []Func{}, Grants: []lisp.Grant{},
		Inputs: append([]Input{}, in.host.inputs...), Libraries: append([]Library{}, in.host.libraries...),
	}
	for _, f := range slices.Concat(in.host.declared, in.host.funcs) {
		f.Fn, f.Params = nil, append([]string{}, f.Params...)
		m.Funcs = append(slices.DeleteFunc(m.Funcs, func(replaced Func) bool { return replaced.Name == f.Name }), f)
	}
	for _, grant := range []lisp.Grant{lisp.GrantSources, lisp.GrantState, lisp.GrantTrusted, lisp.GrantPython, lisp.GrantGate} {
		if in.isGranted(grant) {
			m.Grants = append(m.Grants, grant)
		}
	}
	return m
}

// isGranted reports what the host's programs have, which is what a manifest says if there is one.
func (in *Interpreter) isGranted(grant lisp.Grant) bool {
	if in.manifest != nil {
		return slices.Contains(in.manifest.Grants, grant)
	}
	return in.grants().Has(grant)
}

// ParseManifest reads the JSON of a manifest, as people save it.
func ParseManifest(saved []byte) (m Manifest, err error) {
	decoded, err := text.Decode(saved)
	if err == nil {
		// Unlike encoding/json, this says on which line a mistake stands.
		_, err = lisp.ParseJSON(lisp.Unmetered{}, decoded, Limits{}.Resolved().ReaderDepth)
	}
	if err == nil {
		err = json.Unmarshal([]byte(decoded), &m)
	}
	switch {
	case err != nil:
		return m, fmt.Errorf("not a host's manifest: %w", err)
	case m.Version < 1:
		return m, errors.New(`not a host's manifest: it has no "lispy_host" version`)
	case m.Version > manifestVersion:
		return m, fmt.Errorf("the manifest has version %d, and this release reads up to %d; upgrade lispy", m.Version, manifestVersion)
	}
	if err := New(WithManifest(m)).err; err != nil {
		return m, errors.New(strings.TrimPrefix(err.Error(), "lispy: "))
	}
	return m, nil
}

// WithManifest stands in for a host, for docs and checks. Its libraries work. Its
// functions check their arguments and then fail, unless [WithFunc] gives one of the
// same name. It grants nothing: only [Interpreter.CheckProposal] takes its word on grants.
func WithManifest(m Manifest) Option {
	return func(in *Interpreter) {
		in.manifest, in.core, in.isRappterbook = &m, in.core || m.Core, in.isRappterbook || m.Rappterbook
		in.host.declared = append(in.host.declared, m.Funcs...)
		in.host.inputs = append(in.host.inputs, m.Inputs...)
		in.host.libraries = append(in.host.libraries, m.Libraries...)
	}
}
