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

type ledger struct{ db *sql.DB }

// A querier is the database or a transaction.
type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func (l ledger) Append(ctx context.Context, r gate.Record) (gate.Record, error) {
	err := l.write(ctx, func(tx *sql.Tx) (err error) {
		r, err = appendTo(ctx, tx, r)
		return err
	})
	if err != nil {
		return gate.Record{}, err
	}
	return r, nil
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
	return explain(tx.Commit())
}

func (l ledger) Exclusively(ctx context.Context, work func() error) error {
	return l.write(ctx, func(*sql.Tx) error { return work() })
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

func appendTo(ctx context.Context, tx *sql.Tx, r gate.Record) (gate.Record, error) {
	if r.Event == gate.EventGrant {
		if isRevoked, err := revoked(ctx, tx, r.Candidate); err != nil {
			return gate.Record{}, err
		} else if isRevoked {
			return gate.Record{}, gate.ErrRevoked
		}
		if earlier, found, err := grant(ctx, tx, r.KeyID); err != nil || found {
			return earlier, err
		}
	}
	_, err := tx.ExecContext(ctx, "INSERT INTO records ("+columns+") VALUES (?, ?, ?, ?, ?, ?, ?, CAST(? AS BLOB))",
		string(r.Event), r.Candidate, r.At.Unix(), r.KeyID, r.Key, string(r.Code), r.Reason, r.Evidence)
	return r, err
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

func (l ledger) Revoked(ctx context.Context, candidate string) (bool, error) {
	return revoked(ctx, l.db, candidate)
}

func revoked(ctx context.Context, q querier, candidate string) (bool, error) {
	const latest = "SELECT event FROM records WHERE event IN ('revocation', 'lift') AND candidate = ? ORDER BY seq DESC LIMIT 1"
	var event gate.Event
	err := q.QueryRowContext(ctx, latest, candidate).Scan(&event)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return event == gate.EventRevoke, explain(err)
}

func scan(row interface{ Scan(...any) error }) (r gate.Record, seq int64, err error) {
	var at int64
	var evidence []byte
	err = row.Scan(&seq, &r.Event, &r.Candidate, &at, &r.KeyID, &r.Key, &r.Code, &r.Reason, &evidence)
	r.At, r.Evidence = time.Unix(at, 0).UTC(), string(evidence)
	return r, seq, err
}

// Each reads a page at a time, so that a slow visitor keeps no writer waiting.
func (l ledger) Each(ctx context.Context, visit func(gate.Record) error) error {
	for after := int64(0); ; {
		page, err := l.page(ctx, &after)
		if err != nil || len(page) == 0 {
			return explain(err)
		}
		for _, r := range page {
			if err := visit(r); err != nil {
				return err
			}
		}
	}
}

func (l ledger) page(ctx context.Context, after *int64) (page []gate.Record, err error) {
	rows, err := l.db.QueryContext(ctx, "SELECT seq, "+columns+" FROM records WHERE seq > ? ORDER BY seq LIMIT 64", *after)
	if err != nil {
		return nil, err
	}
	for err == nil && rows.Next() {
		var r gate.Record
		r, *after, err = scan(rows)
		page = append(page, r)
	}
	return page, errors.Join(err, rows.Err(), rows.Close())
}

func (l ledger) Close() error { return l.db.Close() }
