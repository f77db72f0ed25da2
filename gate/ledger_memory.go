package gate

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/lispy/lispy/gate/internal/standing"
)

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

func (l *memoryLedger) Import(ctx context.Context, records []Record) error {
	for _, r := range records {
		if _, err := l.Append(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

func (l *memoryLedger) Exclusively(ctx context.Context, work func() ([]Record, error)) error {
	records, err := work()
	if err != nil {
		return err
	}
	return l.Import(ctx, records)
}

// No other process shares this ledger, and it has no folder to be copied or pruned in.

func (*memoryLedger) Check(context.Context) error                                 { return nil }
func (*memoryLedger) Bind(context.Context, string, func(string) bool) error       { return nil }
func (*memoryLedger) HasChanges(context.Context, []Record) (bool, error)          { return true, nil }
func (*memoryLedger) Replay(context.Context, string) (string, error)              { return "", nil }
func (*memoryLedger) KeepReplay(context.Context, string, string, time.Time) error { return nil }
func (*memoryLedger) CopyTo(context.Context, Ledger) error                        { return errors.ErrUnsupported }
func (*memoryLedger) Prune(context.Context, time.Time) (int, error)               { return 0, errors.ErrUnsupported }
func (*memoryLedger) Close() error                                                { return nil }
