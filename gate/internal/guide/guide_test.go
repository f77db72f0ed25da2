package guide_test

import (
	"testing"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/internal/guide"
	"github.com/lispy/lispy/gate/lisplang"
	"github.com/lispy/lispy/internal/testing/gatetest"
)

// python has only the name of Python, which is all that a guide asks for.
type python struct{ gate.Language }

func (python) Name() string { return "python" }

func guideTo(language gate.Language, invocation gate.Invocation) guide.Guide {
	target := gatetest.Pin(language, gatetest.Well)
	target.Invocation = invocation
	return guide.Guide{Description: gate.Description{Target: target}, Site: guide.Site{URL: "https://gate.example"}}
}

func TestATracebackIsOfferedOnlyWhereOneCanEarnAKey(t *testing.T) {
	for want, policy := range map[string]gate.Policy{
		"a proof of a run that fails":                   {Require: gate.ByProof, Accept: gate.Failure},
		"a proof of a run that fails, or its traceback": {Require: gate.ByTraceback, Accept: gate.Failure},
		"a proof of a run that ends cleanly":            {Require: gate.ByTraceback, Accept: gate.Success},
	} {
		if got := (guide.Guide{Description: gate.Description{Policy: policy}}).Wants(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheCommandToEarnFitsTheCandidateAndTheGate(t *testing.T) {
	own := guideTo(lisplang.Language(), gate.Invocation{})
	published := guideTo(python{lisplang.Language()}, gate.Invocation{})
	published.Publishes = true
	for flags, got := range map[string]guide.Commands{
		"--id YOUR-NAME --root .":            own.Earn(gate.Claimed, ""),
		"--id=-ada --root .":                 own.Earn(gate.Claimed, "-ada"),
		"--id '$ada; b' --root .":            own.Earn(gate.Claimed, "$ada; b"),
		"--token-file id-token.txt --root .": own.Earn(gate.OIDC, "ada"),
		"--id ada --allow-python":            published.Earn(gate.Claimed, "ada"),
	} {
		if want := "lispy earn https://gate.example " + flags; got.POSIX != want || got.PowerShell != want {
			t.Errorf("got %q, want %q for both shells", got, want)
		}
	}
}

func TestTheCommandToRunIsWrittenForEachShell(t *testing.T) {
	lisp, py := lisplang.Language(), python{lisplang.Language()}
	for _, c := range []struct {
		guide             guide.Guide
		posix, powerShell string
	}{{
		guide:      guideTo(lisp, gate.Invocation{Entry: "-a.lisp", StateDir: "state", Args: []string{"it's $5"}}),
		posix:      `lispy ./-a.lisp --root . --state-dir=state -- 'it'\''s $5'`,
		powerShell: `lispy ./-a.lisp --root . --state-dir=state -- 'it''s $5'`,
	}, {
		guide:      guideTo(py, gate.Invocation{Entry: "main.py", Stdin: "in put.txt"}),
		posix:      "python3 main.py < 'in put.txt'",
		powerShell: "Get-Content -LiteralPath 'in put.txt' | python main.py",
	}, {
		guide:      guideTo(py, gate.Invocation{Entry: "src/app/__main__.py", Module: "app"}),
		posix:      "PYTHONPATH=src python3 -m app",
		powerShell: "$env:PYTHONPATH = 'src'; python -m app",
	}} {
		if got, want := c.guide.Run(), (guide.Commands{POSIX: c.posix, PowerShell: c.powerShell}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
