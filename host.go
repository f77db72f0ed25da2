package lispy

import (
	"context"

	"github.com/lispy/lispy/internal/bridge"
)

// Call calls a program's procedure from a host function, on that run's budget.
// The context must be the one that the host function was given.
func Call(ctx context.Context, procedure Value, args ...any) (result Value, err error) {
	v, err := bridge.Call(ctx, procedure.Data(), args)
	return Value(v), err
}

// Charge pays for a host function's own work from the run's budget. Call it
// before the work, with the context that the host function was given, and return its error.
func Charge(ctx context.Context, steps, bytes int) error { return bridge.Charge(ctx, steps, bytes) }
