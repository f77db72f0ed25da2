package gate

import (
	"context"
	"errors"
	"time"
)

// Event is the kind of a Record.
type Event string

// What a ledger records.
const (
	EventGrant  Event = "grant"
	EventRefuse Event = "refusal"
	EventRevoke Event = "revocation"
	EventLift   Event = "lift"
	// EventFault is a proof that could not be judged, through the target's fault.
	EventFault Event = "fault"

	// The operator's changes name no candidate. Their KeyID identifies the change, and their Reason describes it.
	EventPolicy   Event = "policy"
	EventRetarget Event = "retarget"
	EventRotate   Event = "rotation"
	EventBackup   Event = "backup"
	EventRestore  Event = "restore"
	EventPrune    Event = "prune"
)

// A Record is one line of a ledger.
type Record struct {
	Event     Event     `json:"event"`
	Candidate string    `json:"candidate"`
	At        time.Time `json:"at"`
	KeyID     string    `json:"key_id,omitempty"`
	Key       string    `json:"key,omitempty"`
	Code      Code      `json:"code,omitempty"`
	Reason    string    `json:"reason,omitempty"`
	Evidence  string    `json:"evidence,omitempty"`
}

// ErrRevoked is a Ledger's answer to a grant for a revoked candidate.
var ErrRevoked = errors.New("the candidate is revoked")

// The ways in which a ledger that is whole can fail. Its errors wrap these.
var (
	// ErrBusy says that another process holds the ledger. Try again.
	ErrBusy = errors.New("the ledger is busy")
	// ErrCannotWrite says that the disk is full, failing or read-only.
	ErrCannotWrite = errors.New("the ledger cannot be written")
	// ErrForeignLedger says that the ledger belongs to another gate.
	ErrForeignLedger = errors.New("the ledger is another gate's")
)

// A Ledger keeps what a gate has decided. It is safe for concurrent use, and processes may share it.
type Ledger interface {
	// Append stores a record for good before it returns it. For a grant it first
	// looks, in the same transaction, for a revocation (ErrRevoked) and then for a
	// grant with the same key id, which it returns instead.
	Append(ctx context.Context, r Record) (Record, error)
	// Grant returns the grant with this key id.
	Grant(ctx context.Context, keyID string) (r Record, found bool, err error)
	// Revoked reports whether a candidate has a revocation, in any letter case, that has not been lifted.
	Revoked(ctx context.Context, candidate string) (bool, error)
	// Find visits, oldest first and a page at a time, the records that a query selects. It ignores the query's Limit.
	Find(ctx context.Context, q Query, visit func(position int64, r Record) error) error
	// Check says at once why a grant would wait or fail, or returns nil.
	Check(ctx context.Context) error
	// Import appends records as they are, in one transaction.
	Import(ctx context.Context, records []Record) error
	// Bind names the ledger's gate, and migrates the ledger, or returns ErrForeignLedger.
	// It asks isOwn about a ledger that names no gate, with one of its keys or with "".
	Bind(ctx context.Context, issuer string, isOwn func(key string) bool) error
	// Exclusively calls work while no other process can write, and then appends those
	// of its records of changes that the ledger lacks. Work must not use the ledger.
	Exclusively(ctx context.Context, work func() ([]Record, error)) error
	// HasChanges reports whether the ledger has all of these records of changes.
	HasChanges(ctx context.Context, changes []Record) (bool, error)
	// CopyTo appends to a ledger of the same kind the records past the last that it has.
	CopyTo(ctx context.Context, to Ledger) error
	// Prune deletes the refusals and faults before a time, and returns how many there were.
	Prune(ctx context.Context, before time.Time) (int, error)
	// Replay returns what KeepReplay was given for a key id, or "".
	Replay(ctx context.Context, keyID string) (string, error)
	KeepReplay(ctx context.Context, keyID, replay string, until time.Time) error
	Close() error
}
