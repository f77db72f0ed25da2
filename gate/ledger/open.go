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

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/internal/standing"
)

const fileName = "ledger.db"

// migrations[n] takes a ledger from version n to the next.
var migrations = []string{`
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
`, `
CREATE TABLE gate (issuer TEXT NOT NULL) STRICT;
CREATE TABLE replays (key_id TEXT PRIMARY KEY, replay TEXT NOT NULL, until INTEGER NOT NULL) STRICT;
CREATE INDEX lapsing ON replays (until);
CREATE INDEX candidates ON records (candidate, seq);
`, `
CREATE INDEX events ON records (event, seq);
CREATE INDEX times ON records (at);
`}

// patience is how long a writer queues for its turn.
var patience = 15 * time.Second

// SQLite is the gate.Storage that keeps the ledger in the gate's folder. Unless
// asked to create one, it never does: a missing ledger would forget revocations.
func SQLite(dir string, create bool) (gate.Ledger, error) {
	name, err := filepath.Abs(filepath.Join(dir, fileName))
	if err != nil {
		return nil, err
	}
	if err := touch(name, create); err != nil {
		return nil, err
	}
	db, err := connect(name, "immediate", patience)
	if err != nil {
		return nil, err
	}
	checking, err := connect(name, "exclusive", checkPatience)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	ctx := context.Background()
	l := ledger{db: db, appends: newGroupCommit(), revocations: &revocations{revoked: standing.Revoked{}}, checker: &checker{db: checking}}
	if create {
		err = l.write(ctx, func(tx *sql.Tx) error { return migrate(ctx, tx, 0) })
	} else {
		_, err = versionOf(ctx, db)
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// connect opens nothing until the database is used.
func connect(name, lock string, patience time.Duration) (*sql.DB, error) {
	// A commit is on disk when it returns; on macOS that takes fullfsync.
	options := fmt.Sprintf("mode=rw&_txlock=%s&_pragma=busy_timeout(%d)&_pragma=synchronous(EXTRA)&_pragma=fullfsync(1)", lock, patience.Milliseconds())
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(name), "/"), RawQuery: options}
	db, err := sql.Open("sqlite", address.String())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// touch makes a new file private before SQLite sees it. An existing one is only
// looked at: closing it would drop the locks of other connections in this process.
func touch(name string, create bool) error {
	if !create {
		_, err := os.Stat(name)
		return err
	}
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func versionOf(ctx context.Context, q querier) (version int, err error) {
	switch err := q.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); {
	case err != nil:
		return 0, explain(err)
	case version > len(migrations):
		return 0, fmt.Errorf("%w: its ledger has version %d, and this lispy reads up to version %d; upgrade lispy", errors.ErrUnsupported, version, len(migrations))
	case version < 1:
		return 0, errors.New(fileName + " is empty, or is no ledger")
	}
	return version, nil
}

func migrate(ctx context.Context, tx *sql.Tx, from int) error {
	_, err := tx.ExecContext(ctx, fmt.Sprintf("%s PRAGMA user_version = %d", strings.Join(migrations[from:], ""), len(migrations)))
	return err
}

// Bind migrates the ledger and names its gate in one transaction, so a kill leaves it as it was.
func (l ledger) Bind(ctx context.Context, issuer string, isOwn func(key string) bool) error {
	if version, named, err := checkOwner(ctx, l.db, issuer, isOwn); named && version == len(migrations) || err != nil {
		return explain(err)
	}
	return l.write(ctx, func(tx *sql.Tx) error {
		version, named, err := checkOwner(ctx, tx, issuer, isOwn) // another process may have been quicker
		if err == nil {
			err = migrate(ctx, tx, version)
		}
		if named || err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, "INSERT INTO gate (issuer) VALUES (?)", issuer)
		return err
	})
}

// checkOwner goes by the gate that the ledger names, or else by its first key.
func checkOwner(ctx context.Context, q querier, issuer string, isOwn func(key string) bool) (version int, named bool, err error) {
	if version, err = versionOf(ctx, q); err != nil {
		return 0, false, err
	}
	var owner, key string
	if version > 1 {
		err = q.QueryRowContext(ctx, "SELECT coalesce(min(issuer), '') FROM gate").Scan(&owner)
	}
	if err == nil && owner == "" {
		err = q.QueryRowContext(ctx, "SELECT coalesce((SELECT key FROM records WHERE event = 'grant' LIMIT 1), '')").Scan(&key)
	}
	if err == nil && owner != issuer && (owner != "" || !isOwn(key)) {
		err = gate.ErrForeignLedger
	}
	return version, owner != "", err
}

// explain tells the errors of a ledger that is whole from damage.
func explain(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	const unchanged = "nothing was recorded or lost"
	switch code := failure.Code(); {
	case code&0xff == codes.SQLITE_BUSY || code&0xff == codes.SQLITE_LOCKED:
		return fmt.Errorf("%w: another process has held it for over %s; %s, so try again", gate.ErrBusy, patience, unchanged)
	case code&0xff == codes.SQLITE_READONLY || code&0xff == codes.SQLITE_PERM:
		return fmt.Errorf("%w: it is read-only to this user; %s", gate.ErrCannotWrite, unchanged)
	case code&0xff == codes.SQLITE_CANTOPEN:
		return fmt.Errorf("%w: the disk is full, or this user may not use the folder; %s", gate.ErrCannotWrite, unchanged)
	case code&0xff == codes.SQLITE_FULL || code&0xff == codes.SQLITE_IOERR && code != codes.SQLITE_IOERR_READ && code != codes.SQLITE_IOERR_SHORT_READ:
		return fmt.Errorf("%w: the disk is full, or a quota is used up; %s, so make room and try again", gate.ErrCannotWrite, unchanged)
	}
	return err
}
