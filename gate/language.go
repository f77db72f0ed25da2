package gate

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/text"
)

// A Language is what the gate needs to know about one kind of target. Package
// lisplang has LisPy, and package python Python.
//
// A method that judges returns a *Refusal. Any other error means that it could not judge.
type Language interface {
	// Name is stored in gate folders and challenges.
	Name() string
	// List returns the files below root that make up the target with this entry.
	List(root fs.FS, entry string) ([]string, error)
	// Run runs the target, and folds a witness over the nonce, which is empty
	// outside a proof. A run that can earn no key under any policy (a syntax
	// error, a limit, a missing grant) is refused as OutcomeNotAccepted.
	Run(ctx context.Context, target *Target, nonce string) (*Run, error)
	// Parse finds a traceback in pasted text, or refuses it as Malformed.
	Parse(text string) (*Traceback, error)
	// Check runs nothing, and refuses as Inconsistent a traceback that the target's
	// source rules out. It passes whatever Run or a real run's text can give.
	Check(ctx context.Context, target *Target, claimed *Traceback) error
	// Match refuses as SignatureMismatch a parsed traceback that is not the
	// signature, which is the Failure of a Run.
	Match(ctx context.Context, target *Target, signature, claimed *Traceback) error
	// External is nil if targets run in this process, and are only the sources that List gives.
	External() External
}

// An External runs targets in another program. They are whole folders, data included, and
// can reach the clock, chance and the machine, so that two runs which agree prove little.
type External interface {
	// LatestWitness is the version that a newly pinned target gets.
	LatestWitness() int
	// Prepare completes the invocation of a target that has no files yet. Its root is a folder of a repository.
	Prepare(target *Target, repository fs.FS, root string) error
	// IsData reports whether a file must reach the target byte for byte.
	IsData(name string) bool
	// ListAll is List with the files that git ignores.
	ListAll(root fs.FS, entry string) ([]string, error)
	// Ready says at once what the target lacks to run here, or returns nil.
	Ready(ctx context.Context, target *Target) error
	// Probe runs a target under varied conditions, and refuses one whose outcome depends on them.
	Probe(ctx context.Context, target *Target, policy Policy) (*Probed, error)
}

// Run is how one run of a target ended.
type Run struct {
	// Failure is nil if the run was clean. It holds only what is the same for everyone who runs the target.
	Failure *Traceback
	Witness []byte
	// Raised has what Failure leaves out of the message, because it may differ between machines.
	Raised string
	// Read has the pinned files that the run read, if that is known. Missed has those that it failed for want of.
	Read, Missed []string
	// Runtime names the interpreter and then each package, with their versions and with commas between them.
	Runtime  string
	Coverage Coverage
	// Fingerprint is an External's digest of the run. Unlike the witness, it is not folded over the nonce.
	Fingerprint string
}

// Coverage says how much of a run its witness folds.
type Coverage struct {
	Calls  int `json:"calls"`
	Rounds int `json:"rounds"` // of loops
	// Values counts arguments and assigned values.
	Values  int `json:"values"`
	Outputs int `json:"outputs"`
	// Percent is the share of a Python target's work that these stand for. It is 0 if that was not measured.
	Percent int `json:"percent,omitempty"`
}

// Probed is what Probe has found.
type Probed struct {
	// Run is a run outside a proof, whose witness leaves out Unstable.
	Run *Run
	// Unstable becomes that of the target's Invocation.
	Unstable []string
	// ReadsNonce says that the target may act otherwise under each challenge.
	ReadsNonce bool
	Warnings   []Warning
}

// A Traceback is a failure, as the gate judges it. It has a Type, a Message, Frames and perhaps a Cause.
type Traceback = evidence.Traceback

// matchExactly compares two failures as Run gives them.
func matchExactly(truth, claimed *Traceback) error {
	switch {
	case truth == nil && claimed == nil:
		return nil
	case truth == nil:
		return Refuse(SignatureMismatch, "the target runs clean, but the evidence says it failed; %s", evidence.RunItAgain)
	case claimed == nil:
		return Refuse(SignatureMismatch, "the target fails, but the evidence says it ran clean; %s", evidence.RunItAgain)
	case truth.Type != claimed.Type || !slices.Equal(strings.Fields(ownWords(truth)), strings.Fields(ownWords(claimed))): // pasting changes spaces
		return Refuse(SignatureMismatch, "the target fails in another way than the evidence says; %s", evidence.RunItAgain)
	}
	return evidence.MatchFrames(truth.Frames, claimed.Frames)
}

// ownWords is as much of a message as a proof holds.
func ownWords(t *Traceback) string {
	const longest = 1000
	if len(t.Message) <= longest+len("…") {
		return t.Message
	}
	return text.Cut(t.Message, longest)
}
