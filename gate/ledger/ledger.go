// Package ledger keeps a gate's records in an SQLite file. It needs no set-up,
// and any number of processes may use it at once.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/lispy/lispy/gate"
)

const (
	fileName      = "ledger.db"
	schemaVersion = 1
)

// Records are only ever added. A candidate's standing is their latest revocation or lift.
const schema = `
CREATE TABLE records (
	seq       INTEGER PRIMARY KEY,
	event     TEXT NOT NULL,
	candidate TEXT NOT NULL,
	at        INTEGER NOT NULL,
	key_id    TEXT NOT NULL,
	key       TEXT NOT NULL,
	code      TEXT NOT NULL,
	reason    TEXT NOT NULL,
	evidence  BLOB NOT NULL
) STRICT;
CREATE UNIQUE INDEX grants ON records (key_id) WHERE event = 'grant';
CREATE INDEX standing ON records (candidate, seq) WHERE event IN ('revocation', 'lift');
`

const columns = "event, candidate, at, key_id, key, code, reason, evidence"

type ledger struct{ db *sql.DB }

// SQLite is the gate.Storage that keeps the ledger in the gate's folder. Unless
// asked to create one, it never does: a missing ledger would forget revocations.
func SQLite(dir string, create bool) (gate.Ledger, error) {
	name, err := filepath.Abs(filepath.Join(dir, fileName))
	if err != nil {
		return nil, err
	}
	flags := os.O_RDWR
	if create {
		flags |= os.O_CREATE | os.O_EXCL
	}
	if err := touch(name, flags); err != nil {
		return nil, err
	}
	// A commit is on disk when it returns, and writers queue for their turn.
	const options = "mode=rw&_txlock=immediate&_pragma=busy_timeout(60000)&_pragma=synchronous(EXTRA)"
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(name), "/"), RawQuery: options}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if create {
		_, err = db.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", schema, schemaVersion))
	} else {
		err = checkVersion(db)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return ledger{db}, nil
}

// touch makes the file private before SQLite sees it. An existing one is only
// looked at: closing it would drop the locks of other connections in this process.
func touch(name string, flags int) error {
	if flags&os.O_CREATE == 0 {
		_, err := os.Stat(name)
		return err
	}
	file, err := os.OpenFile(name, flags, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func checkVersion(db *sql.DB) error {
	var version int
	switch err := db.QueryRow("PRAGMA user_version").Scan(&version); {
	case err != nil:
		return err
	case version > schemaVersion:
		return fmt.Errorf("it has schema version %d, and this lispy reads version %d; upgrade lispy", version, schemaVersion)
	case version < 1:
		return errors.New(fileName + " is empty, or is no ledger")
	}
	return nil
}

// A querier is the database or a transaction.
type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func (l ledger) Append(ctx context.Context, r gate.Record) (gate.Record, error) {
	tx, err := l.db.BeginTx(ctx, nil)
	if err != nil {
		return gate.Record{}, err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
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
	_, err = tx.ExecContext(ctx, "INSERT INTO records ("+columns+") VALUES (?, ?, ?, ?, ?, ?, ?, CAST(? AS BLOB))",
		string(r.Event), r.Candidate, r.At.Unix(), r.KeyID, r.Key, string(r.Code), r.Reason, r.Evidence)
	if err != nil {
		return gate.Record{}, err
	}
	return r, tx.Commit()
}

func (l ledger) Grant(ctx context.Context, keyID string) (gate.Record, bool, error) {
	return grant(ctx, l.db, keyID)
}

func grant(ctx context.Context, q querier, keyID string) (gate.Record, bool, error) {
	r, _, err := scan(q.QueryRowContext(ctx, "SELECT seq, "+columns+" FROM records WHERE event = 'grant' AND key_id = ?", keyID))
	if errors.Is(err, sql.ErrNoRows) {
		return gate.Record{}, false, nil
	}
	return r, err == nil, err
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
	return event == gate.EventRevoke, err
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
			return err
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
