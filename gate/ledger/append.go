package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"

	"github.com/lispy/lispy/gate"
)

// A groupCommit lets concurrent appends share one transaction, and so one wait for the
// disk. Whoever gets the turn writes all that are waiting; none returns before its commit.
type groupCommit struct {
	turn    chan struct{}
	mu      sync.Mutex
	waiting []*appending
}

type appending struct {
	record gate.Record
	err    error
	done   chan struct{}
}

func newGroupCommit() *groupCommit { return &groupCommit{turn: make(chan struct{}, 1)} }

func (g *groupCommit) join(r gate.Record) *appending {
	a := &appending{record: r, done: make(chan struct{})}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting = append(g.waiting, a)
	return a
}

func (g *groupCommit) take() (batch []*appending) {
	g.mu.Lock()
	defer g.mu.Unlock()
	batch, g.waiting = g.waiting, nil
	return batch
}

func (l ledger) Append(ctx context.Context, r gate.Record) (gate.Record, error) {
	if err := ctx.Err(); err != nil {
		return gate.Record{}, err
	}
	a := l.appends.join(r)
	select {
	case <-a.done:
	case l.appends.turn <- struct{}{}:
		select {
		case <-a.done: // the last turn took it
		default:
			l.commitWaiting(context.WithoutCancel(ctx)) // one caller must not cancel the others' records
		}
		<-l.appends.turn
	}
	if a.err != nil {
		return gate.Record{}, a.err
	}
	return a.record, nil
}

func (l ledger) commitWaiting(ctx context.Context) {
	var batch []*appending
	err := l.write(ctx, func(tx *sql.Tx) error {
		batch = l.appends.take()
		if err := l.revocations.catchUp(ctx, tx); err != nil {
			return err
		}
		// The grants go first, so that none depends on a revocation that is not committed.
		slices.SortStableFunc(batch, func(a, b *appending) int { return cmp.Compare(a.rank(), b.rank()) })
		for _, a := range batch {
			if a.record, a.err = l.appendTo(ctx, tx, a.record); a.err != nil && !errors.Is(a.err, gate.ErrRevoked) {
				return a.err
			}
		}
		return nil
	})
	if batch == nil { // the transaction did not begin
		batch = l.appends.take()
	}
	for _, a := range batch {
		if err != nil {
			a.err = err
		}
		close(a.done)
	}
}

func (a *appending) rank() int {
	if a.record.Event == gate.EventGrant {
		return 0
	}
	return 1
}

func (l ledger) appendTo(ctx context.Context, tx *sql.Tx, r gate.Record) (gate.Record, error) {
	if r.Event == gate.EventGrant {
		if l.revocations.has(r.Candidate) {
			return gate.Record{}, gate.ErrRevoked
		}
		if earlier, found, err := grant(ctx, tx, r.KeyID); err != nil || found {
			return earlier, err
		}
	}
	return r, insert(ctx, tx, nil, r)
}
