// Package ledger keeps a gate's records in an SQLite file. It needs no set-up,
// and any number of processes may use it at once.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/lispy/lispy/gate"
)

const columns = "event, candidate, at, key_id, key, code, reason, evidence"

type ledger struct {
	db          *sql.DB
	appends     *groupCommit
	revocations *revocations
	checker     *checker
}

// A querier is the database or a transaction.
type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// write does work in one transaction, which is on disk when it returns.
func (l ledger) write(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := l.db.BeginTx(ctx, nil)
	if err != nil {
		return explain(err)
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	if err := work(tx); err != nil {
		return explain(err)
	}
	if err := tx.Commit(); err != nil {
		return explain(err)
	}
	l.checker.commits.Add(1)
	return nil
}

func (l ledger) Import(ctx context.Context, records []gate.Record) error {
	return l.write(ctx, func(tx *sql.Tx) error {
		for _, r := range records {
			if err := insert(ctx, tx, nil, r); err != nil {
				return err
			}
		}
		return nil
	})
}

func (l ledger) Exclusively(ctx context.Context, work func() ([]gate.Record, error)) error {
	// Once work has changed a file, its record must follow.
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	return l.write(ctx, func(tx *sql.Tx) error {
		changes, err := work()
		if err == nil {
			changes, err = unrecorded(ctx, tx, changes)
		}
		for _, r := range changes {
			if err == nil {
				err = insert(ctx, tx, nil, r)
			}
		}
		return err
	})
}

func (l ledger) HasChanges(ctx context.Context, changes []gate.Record) (bool, error) {
	missing, err := unrecorded(ctx, l.db, changes)
	return len(missing) == 0, explain(err)
}

func unrecorded(ctx context.Context, q querier, changes []gate.Record) (missing []gate.Record, err error) {
	for _, r := range changes {
		var found bool
		err := q.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM records WHERE event = ? AND key_id = ?)", string(r.Event), r.KeyID).Scan(&found)
		if err != nil {
			return nil, err
		}
		if !found {
			missing = append(missing, r)
		}
	}
	return missing, nil
}

func (l ledger) Replay(ctx context.Context, keyID string) (replay string, err error) {
	err = l.db.QueryRowContext(ctx, "SELECT replay FROM replays WHERE key_id = ?", keyID).Scan(&replay)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return replay, explain(err)
}

func (l ledger) KeepReplay(ctx context.Context, keyID, replay string, until time.Time) error {
	return l.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, "DELETE FROM replays WHERE until < ?", time.Now().Unix()); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, "INSERT OR IGNORE INTO replays (key_id, replay, until) VALUES (?, ?, ?)", keyID, replay, until.Unix())
		return err
	})
}

// insert adds a record at a position, or at the end if that is nil.
func insert(ctx context.Context, tx *sql.Tx, position *int64, r gate.Record) error {
	_, err := tx.ExecContext(ctx, "INSERT INTO records (seq, "+columns+") VALUES (?, ?, ?, ?, ?, ?, ?, ?, CAST(? AS BLOB))",
		position, string(r.Event), r.Candidate, r.At.Unix(), r.KeyID, r.Key, string(r.Code), r.Reason, r.Evidence)
	return err
}

func (l ledger) Grant(ctx context.Context, keyID string) (gate.Record, bool, error) {
	return grant(ctx, l.db, keyID)
}

func grant(ctx context.Context, q querier, keyID string) (gate.Record, bool, error) {
	r, _, err := scan(q.QueryRowContext(ctx, "SELECT seq, "+columns+" FROM records WHERE event = 'grant' AND key_id = ?", keyID))
	if errors.Is(err, sql.ErrNoRows) {
		return gate.Record{}, false, nil
	}
	return r, err == nil, explain(err)
}

func scan(row interface{ Scan(...any) error }) (r gate.Record, seq int64, err error) {
	var at int64
	var evidence []byte
	err = row.Scan(&seq, &r.Event, &r.Candidate, &at, &r.KeyID, &r.Key, &r.Code, &r.Reason, &evidence)
	r.At, r.Evidence = time.Unix(at, 0).UTC(), string(evidence)
	return r, seq, err
}

func (l ledger) Close() error { return errors.Join(l.db.Close(), l.checker.db.Close()) }
