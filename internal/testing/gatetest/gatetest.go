// Package gatetest has what the tests of a served gate share: gates, proofs, and a local issuer of ID tokens.
package gatetest

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/ledger"
	"github.com/lispy/lispy/gate/lisplang"
	"github.com/lispy/lispy/internal/testing/evaltest"
)

// Files returns a checkout of names and contents, given in turn.
func Files(pairs ...string) gate.Checkout {
	root := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		root[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return gate.Checkout{Root: root}
}

// Well is a small target, whose entry is main.lisp.
var Well = Files("main.lisp", "(load \"lib/well.lisp\")\n(define (tick day)\n  (+ 1 (draw day)))\n(tick 3)\n",
	"lib/well.lisp", "(define (draw day)\n  (error \"the secret cause, on day\" day))\n")

// Traceback is how Well fails.
const Traceback = `((draw "lib/well.lisp" 2 3) (tick "main.lisp" 3 8) (toplevel "main.lisp" 4 1))`

// Pin pins main.lisp.
func Pin(language gate.Language, checkout gate.Checkout) *gate.Target {
	return evaltest.Must(gate.Pin(language, checkout, gate.Invocation{Entry: "main.lisp"}))
}

// Init makes a gate in a folder, for as long as the test lasts.
func Init(t testing.TB, target *gate.Target, policy gate.Policy) (g *gate.Gate, dir string) {
	dir = filepath.Join(t.TempDir(), "gate")
	g = evaltest.Must(gate.Init(t.Context(), dir, ledger.SQLite, target, policy))
	t.Cleanup(func() { _ = g.Close() })
	return g, dir
}

// New is Init for Well.
func New(t testing.TB, policy gate.Policy) *gate.Gate {
	g, _ := Init(t, Pin(lisplang.Language(), Well), policy)
	return g
}

// Prove returns a proof of Well.
func Prove(challenge string) string {
	return evaltest.Must(gate.Prove(context.Background(), []byte(challenge), Well, lisplang.Language())).String()
}

// WantRefusal fails the test unless err is a refusal with a code.
func WantRefusal(t testing.TB, what string, err error, code gate.Code) {
	t.Helper()
	if refusal, ok := errors.AsType[*gate.Refusal](err); !ok || refusal.Code != code {
		t.Errorf("%s: got %v, want %s", what, err, code)
	} else if strings.ContainsAny(refusal.Message, "\x1b\n\x00") {
		t.Errorf("%s: the message %q is not safe to show", what, refusal.Message)
	}
}

// Keys returns every key that a gate has granted.
func Keys(t testing.TB, g *gate.Gate) (keys []gate.Standing) {
	evaltest.Must(g.FindKeys(t.Context(), gate.Query{}, func(key gate.Standing) error {
		keys = append(keys, key)
		return nil
	}))
	return keys
}
