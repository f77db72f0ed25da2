package gate_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/ledger"
	"github.com/lispy/lispy/gate/lisplang"
)

func TestATargetThatNowEndsOtherwiseIsNoCandidatesFault(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	must(0, os.CopyFS(dir, os.DirFS("../testdata/format-3/drifted")))
	stored := func(name string) []byte { return must(os.ReadFile(filepath.Join(dir, name))) }
	g := must(gate.Open(filepath.Join(dir, "gate"), ledger.SQLite, lisplang.Language()))
	defer func() { _ = g.Close() }()
	if holder := must(g.Verify(ctx, stored("key.txt"))); holder.ID != "ada" {
		t.Errorf("the key is for %q", holder.ID)
	}

	checkout := gate.Checkout{Root: lispy.Dir(filepath.Join(dir, "target"))}
	_, failure := must(lispy.New().Compile("main.lisp", string(stored("target/main.lisp")))).Run(ctx, nil)
	condition, _ := errors.AsType[*lispy.Condition](failure)
	_, submitErr := g.Submit(ctx, "bo", stored("unsent-proof.txt"))
	_, challengeErr := g.Challenge(ctx, "cy")
	_, grantErr := g.Grant(ctx, "di", condition)
	for _, err := range []error{submitErr, challengeErr, grantErr, g.CheckTarget(ctx)} {
		if fault, _ := errors.AsType[*gate.TargetError](err); fault == nil || !strings.Contains(fault.Reason, "main.lisp ends otherwise") {
			t.Errorf("got %v", err)
		}
	}
	if tally := must(g.Tally(ctx)); len(tally.Refusals) > 0 || tally.Faults != 2 {
		t.Errorf("the ledger has %+v", tally)
	}

	must(0, g.Retarget(ctx, must(gate.Pin(lisplang.Language(), checkout, gate.Invocation{Entry: "main.lisp"})), nil))
	proof := must(gate.Prove(ctx, []byte(must(g.Challenge(ctx, "bo"))), checkout, lisplang.Language()))
	must(g.Submit(ctx, "bo", []byte(proof.String())))
	must(g.Verify(ctx, stored("key.txt")))
}
