package gate

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/lispy/lispy/gate/internal/standing"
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

// A durableLedger is a Ledger in a gate's folder, which processes share. Package ledger's is one.
type durableLedger interface {
	Ledger
	finder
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
}

type finder interface {
	// Find visits, a page at a time, the records that a query selects. It ignores the query's Limit.
	Find(ctx context.Context, q Query, visit func(position int64, r Record) error) error
}

// A Ledger keeps what a gate has decided. It is safe for concurrent use.
type Ledger interface {
	// Append stores a record for good before it returns it. For a grant it first
	// looks, in the same transaction, for a revocation (ErrRevoked) and then for a
	// grant with the same key id, which it returns instead.
	Append(ctx context.Context, r Record) (Record, error)
	// Grant returns the grant with this key id.
	Grant(ctx context.Context, keyID string) (r Record, found bool, err error)
	// Revoked reports whether a candidate has a revocation, in any letter case, that has not been lifted.
	Revoked(ctx context.Context, candidate string) (bool, error)
	// Each visits the records, oldest first, until visit returns an error.
	Each(ctx context.Context, visit func(Record) error) error
	Close() error
}

// NewMemoryLedger returns a ledger that lasts as long as the process.
func NewMemoryLedger() Ledger {
	return &memoryLedger{grants: map[string]Record{}, revoked: standing.Revoked{}, positions: map[string][]int{}}
}

type memoryLedger struct {
	mu        sync.Mutex
	records   []Record
	grants    map[string]Record
	revoked   standing.Revoked
	positions map[string][]int // by candidate
}

func (l *memoryLedger) Append(_ context.Context, r Record) (Record, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch r.Event {
	case EventGrant:
		if l.revoked.Has(r.Candidate) {
			return Record{}, ErrRevoked
		}
		if earlier, found := l.grants[r.KeyID]; found {
			return earlier, nil
		}
		l.grants[r.KeyID] = r
	case EventRevoke, EventLift:
		l.revoked.Set(r.Candidate, r.Event == EventRevoke)
	}
	l.records, l.positions[r.Candidate] = append(l.records, r), append(l.positions[r.Candidate], len(l.records))
	return r, nil
}

func (l *memoryLedger) Grant(_ context.Context, keyID string) (Record, bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r, found := l.grants[keyID]
	return r, found, nil
}

func (l *memoryLedger) Revoked(_ context.Context, candidate string) (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.revoked.Has(candidate), nil
}

func (l *memoryLedger) Each(ctx context.Context, visit func(Record) error) error {
	return l.Find(ctx, Query{}, func(_ int64, r Record) error { return visit(r) })
}

func (l *memoryLedger) Find(_ context.Context, q Query, visit func(int64, Record) error) error {
	l.mu.Lock()
	records, own := l.records, l.positions[q.Candidate]
	l.mu.Unlock()
	count, indexOf := len(records), func(i int) int { return i }
	if q.Candidate != "" {
		count, indexOf = len(own), func(i int) int { return own[i] }
	}
	for i := range count {
		if r, position := records[indexOf(i)], int64(indexOf(i)+1); position > q.After && q.selects(r) {
			if err := visit(position, r); err != nil {
				return err
			}
		}
	}
	return nil
}

func (*memoryLedger) Close() error { return nil }
