package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/lispy/lispy/gate"
)

// A checker has a connection of its own, so that it does not queue behind a write that is waiting.
type checker struct {
	db      *sql.DB
	commits atomic.Int64 // by this process
	once    singleflight.Group
}

// checkPatience is longer than a write takes.
const checkPatience = 750 * time.Millisecond

// Check takes the lock that a commit needs, and writes nothing.
func (l ledger) Check(ctx context.Context) error {
	c := l.checker
	_, err, _ := c.once.Do("", func() (any, error) {
		commits := c.commits.Load()
		tx, err := c.db.BeginTx(context.WithoutCancel(ctx), nil)
		if err == nil {
			_, err = versionOf(context.WithoutCancel(ctx), tx)
			return nil, errors.Join(err, tx.Rollback())
		}
		if err = explain(err); !errors.Is(err, gate.ErrBusy) {
			return nil, err
		} else if c.commits.Load() > commits {
			return nil, nil
		}
		return nil, fmt.Errorf("%w: another process, such as sqlite3 or a backup tool, holds a lock on it, and grants wait until it lets go", gate.ErrBusy)
	})
	return err
}
