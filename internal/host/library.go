package host

import (
	"context"
	"io"
	"sync"

	"github.com/lispy/lispy/builtins"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/stdlib"
)

// RappterbookProfile is the name under which a gate stores that profile.
const RappterbookProfile = "rappterbook"

// The libraries of the profiles are made on first use. Core is a part of the default one.
var (
	DefaultLibrary     = sync.OnceValue(func() *eval.Library { return eval.NewLibrary(builtins.Topics(), stdlib.Files()) })
	RappterbookLibrary = sync.OnceValue(func() *eval.Library {
		return DefaultLibrary().InDialect(builtins.RappterbookDialect(), stdlib.Rappterbook())
	})
)

// Isolated does work for the host, with a budget of its own and no grants.
func Isolated(ctx context.Context, library *eval.Library, limits eval.Limits, work func(*eval.Machine) error) (err error) {
	limits.SessionMemory = eval.NoLimit
	settings := eval.Settings{Limits: limits.Resolved(), Output: io.Discard}
	_, failure := eval.Run(ctx, eval.NewEnv(library, nil), settings, func(m *eval.Machine) {
		m.Owning(func() { err = work(m) })
	})
	if failure != nil {
		return failure
	}
	return err
}

// Analyze is Isolated with more memory than a run has: an analysis keeps notes, and visits code twice.
func Analyze(ctx context.Context, library *eval.Library, limits eval.Limits, work func(*eval.Machine) error) error {
	limits.Memory *= 4
	return Isolated(ctx, library, limits, work)
}
