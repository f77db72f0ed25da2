package ledger

import (
	"context"
	"errors"
	"sync"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/internal/standing"
)

// revocations has who is revoked, as of a position in the ledger. SQLite cannot compare ids in
// any letter case, and revocations are few and never deleted, so each is read once and kept here.
type revocations struct {
	mu      sync.Mutex
	revoked standing.Revoked
	after   int64
}

func (l ledger) Revoked(ctx context.Context, candidate string) (bool, error) {
	if err := l.revocations.catchUp(ctx, l.db); err != nil {
		return false, err
	}
	return l.revocations.has(candidate), nil
}

func (r *revocations) has(candidate string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.revoked.Has(candidate)
}

// catchUp reads what is new. In a transaction it must come before any write.
func (r *revocations) catchUp(ctx context.Context, q querier) error {
	r.mu.Lock()
	after := r.after
	r.mu.Unlock()
	rows, err := q.QueryContext(ctx, "SELECT seq, event, candidate FROM records WHERE event IN ('revocation', 'lift') AND seq > ? ORDER BY +seq", after)
	if err != nil {
		return explain(err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for err == nil && rows.Next() {
		var position int64
		var record gate.Record
		if err = rows.Scan(&position, &record.Event, &record.Candidate); err == nil && position > r.after {
			r.revoked.Set(record.Candidate, record.Event == gate.EventRevoke)
			r.after = position
		}
	}
	return explain(errors.Join(err, rows.Err(), rows.Close()))
}
