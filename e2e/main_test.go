// Package e2e tests lispy from outside, with libraries that lispy itself does not need.
package e2e

import (
	"testing"

	. "github.com/lispy/lispy/internal/testing/cmdtest"
	"github.com/lispy/lispy/internal/testing/evaltest"
)

func TestMain(m *testing.M) { Main(m) }

func must[T any](v T, err error) T { return evaltest.Must(v, err) }
