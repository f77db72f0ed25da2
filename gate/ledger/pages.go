package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lispy/lispy/gate"
)

// Work on the whole ledger goes a page at a time, so that it holds little and keeps no writer waiting for long.
const pageSize = 256

type row struct {
	position int64
	record   gate.Record
}

func (l ledger) Find(ctx context.Context, q gate.Query, visit func(int64, gate.Record) error) error {
	return l.eachPage(ctx, q, func(page []row) error {
		for _, r := range page {
			if err := visit(r.position, r.record); err != nil {
				return err
			}
		}
		return nil
	})
}

func (l ledger) eachPage(ctx context.Context, q gate.Query, visit func([]row) error) error {
	if !q.Since.IsZero() {
		// The + has SQLite go by the index of times.
		var first sql.NullInt64
		if err := l.db.QueryRowContext(ctx, "SELECT min(+seq) FROM records WHERE at >= ?", ceiling(q.Since)).Scan(&first); err != nil || !first.Valid {
			return explain(err)
		}
		q.After = max(q.After, first.Int64-1)
	}
	for {
		page, err := l.page(ctx, q)
		if err != nil || len(page) == 0 {
			return explain(err)
		}
		if err := visit(page); err != nil || len(page) < pageSize {
			return err
		}
		q.After = page[len(page)-1].position
	}
}

// ceiling returns the first whole second that is not before t.
func ceiling(t time.Time) int64 { return t.Add(time.Second - 1).Unix() }

func (l ledger) page(ctx context.Context, q gate.Query) (page []row, err error) {
	query, args := selection(q)
	rows, err := l.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	for err == nil && rows.Next() {
		var r row
		r.record, r.position, err = scan(rows)
		page = append(page, r)
	}
	return page, errors.Join(err, rows.Err(), rows.Close())
}

// selection returns the SQL for a page. A + keeps SQLite from the index of a column.
func selection(q gate.Query) (query string, args []any) {
	selected, where, event := columns, "seq > ?", "event"
	args = []any{q.After}
	if q.Brief {
		selected = strings.Replace(columns, "evidence", "x''", 1)
	}
	if q.Candidate != "" {
		where, args, event = where+" AND candidate = ?", append(args, q.Candidate), "+event"
	}
	if !q.Since.IsZero() {
		where, args = where+" AND +at >= ?", append(args, ceiling(q.Since))
	}
	if len(q.Events) > 0 {
		where += " AND " + event + " IN (?" + strings.Repeat(", ?", len(q.Events)-1) + ")"
		for _, e := range q.Events {
			args = append(args, string(e))
		}
	}
	return fmt.Sprintf("SELECT seq, %s FROM records WHERE %s ORDER BY seq LIMIT %d", selected, where, pageSize), args
}

func (l ledger) CopyTo(ctx context.Context, to gate.Ledger) error {
	other, ok := to.(ledger)
	if !ok {
		return fmt.Errorf("%w: copying to a ledger of another kind", errors.ErrUnsupported)
	}
	return other.write(ctx, func(tx *sql.Tx) error {
		var q gate.Query
		if err := tx.QueryRowContext(ctx, "SELECT coalesce(max(seq), 0) FROM records").Scan(&q.After); err != nil {
			return err
		}
		return l.Find(ctx, q, func(position int64, r gate.Record) error { return insert(ctx, tx, &position, r) })
	})
}

func (l ledger) Prune(ctx context.Context, before time.Time) (pruned int, err error) {
	// The last record stays, so that no position is ever used twice.
	const prunable = `DELETE FROM records WHERE seq IN (
		SELECT seq FROM records WHERE event = ? AND +at < ? AND seq < (SELECT max(seq) FROM records) LIMIT ?)`
	const atOnce = 8 * pageSize
	for _, event := range []gate.Event{gate.EventRefuse, gate.EventFault} {
		for deleted := int64(atOnce); deleted == atOnce; {
			started := time.Now()
			err := l.write(ctx, func(tx *sql.Tx) error {
				result, err := tx.ExecContext(ctx, prunable, string(event), ceiling(before), atOnce)
				if err == nil {
					deleted, err = result.RowsAffected()
				}
				return err
			})
			if err != nil {
				return pruned, err
			}
			if pruned += int(deleted); deleted == atOnce {
				time.Sleep(time.Since(started)) // SQLite's writers poll, so they need a gap to get in
			}
		}
	}
	return pruned, nil
}
