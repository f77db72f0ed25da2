// Package lispy runs LisPy programs that a bot does not trust, in the bot's own
// process. Every run has limits on its steps, memory, depth and output, and
// reaches nothing that the host has not granted. A failure is a [Condition],
// whose traceback is data, and which package gate exchanges for a key.
//
// Make an [Interpreter] with [New], [Interpreter.Compile] a program once, and
// [Program.Run] it from any number of goroutines. The examples show the rest.
package lispy

import (
	"io/fs"

	"github.com/lispy/lispy/builtins"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/internal/source"
	"github.com/lispy/lispy/lisp"
)

type (
	// Condition is the error of a program that failed, met a limit or was cancelled.
	Condition = eval.Condition
	// Frame is one line of a traceback.
	Frame = lisp.Frame
	// Local is one of a frame's variables.
	Local = lisp.Local
	// Usage is what a run spent.
	Usage = eval.Usage
	// Doc describes a name.
	Doc = eval.Doc
	// LimitError is the cause of a Condition, and says which limit ended a run. Package lisp names the limits.
	LimitError = lisp.LimitError
	// GrantError is the cause of a Condition, and says which grant a program lacked. Package lisp names the grants.
	GrantError = lisp.GrantError
)

// An Interpreter holds the limits, grants and host functions that its programs
// run with. It is safe for concurrent use.
type Interpreter struct {
	grantsPart
	library       *eval.Library
	limits        eval.Limits
	core          bool
	isRappterbook bool // it has the rappterbook profile
	host          hostAPI
	manifest      *Manifest // that it stands in for
	err           error     // of the options

	setsSessionMemory bool // which otherwise follows Memory
}

type grantsPart = host.Private[builtins.Grants]

func (in *Interpreter) grants() *builtins.Grants { return host.PrivateOf(&in.grantsPart) }

// An Option configures an Interpreter.
type Option func(*Interpreter)

// New returns an interpreter with the default limits and profile, and no grants
// but those of the options. If an option is wrong, every use returns its error.
func New(options ...Option) *Interpreter {
	in := new(Interpreter)
	for _, option := range options {
		option(in)
	}
	in.limits, in.setsSessionMemory = in.limits.Resolved(), in.limits.SessionMemory != 0
	in.err = in.install()
	return in
}

// WithCoreProfile offers the portable core of the language alone.
func WithCoreProfile() Option {
	return func(in *Interpreter) { in.core, in.isRappterbook = true, false }
}

// WithRappterbookProfile is the default profile, with the meanings that a few names have on the
// Rappterbook forum: Python's random numbers and regular expressions, eval of a string, and log as the logarithm.
func WithRappterbookProfile() Option {
	return func(in *Interpreter) { in.core, in.isRappterbook = false, true }
}

// WithSources grants read-source, load and require the source files of fsys. No link leads out of it.
func WithSources(fsys fs.FS) Option {
	return func(in *Interpreter) { in.grants().Sources = files.Confine(fsys) }
}

// WithState grants rb-state and the other rb- readers the files of fsys. No link leads out of it.
func WithState(fsys fs.FS) Option {
	return func(in *Interpreter) { in.grants().State = files.Confine(fsys) }
}

// WithTrusted grants read-file, write-file and file-exists? below a folder.
func WithTrusted(dir string) Option { return func(in *Interpreter) { in.grants().Trusted = dir } }

// WithGate lets grant-key and submit-evidence mint the keys of g, which is a *gate.Gate.
// It is for a judge's script: a proposal that holds this grant can give itself a key.
func WithGate(g interface{ Mint() builtins.Mint }) Option {
	return func(in *Interpreter) {
		if in.grants().Mint = nil; g != nil {
			in.grants().Mint = g.Mint()
		}
	}
}

// WithSeed sets where random starts in each run.
func WithSeed(seed int64) Option { return func(in *Interpreter) { in.grants().Seed = uint64(seed) } }

// WithArguments sets what command-line-arguments returns, and a Python source's sys.argv.
func WithArguments(args ...string) Option { return func(in *Interpreter) { in.grants().Args = args } }

// Dir returns a folder as a file system that no link can lead out of.
func Dir(path string) fs.FS { return files.Dir(path) }

// Compile reads a program. The name is what its frames call the file. The code
// may be as people save it: with a byte order mark, CRLF, or in UTF-16. If it does
// not read, the error is a *Condition.
func (in *Interpreter) Compile(name, code string) (*Program, error) {
	parsed, err := in.read(name, code)
	if err != nil {
		return nil, err
	}
	p := &Program{in: in}
	*host.PrivateOf(&p.compiledPart) = eval.NewProgram(in.library, parsed)
	return p, nil
}

func (in *Interpreter) read(name, saved string) (*lisp.Source, error) {
	if in.err != nil {
		return nil, in.err
	}
	file, err := in.loader(lisp.Unmetered{}).Read(name, []byte(saved))
	if err != nil {
		return nil, eval.ConditionOf(err)
	}
	return file, nil
}

func (in *Interpreter) loader(meter lisp.Meter) source.Loader {
	return source.Loader{Root: in.grants().Sources, Limits: in.limits, Core: in.core, Meter: meter, Posts: in.grants().Posts}
}
