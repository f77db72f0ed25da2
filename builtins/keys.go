package builtins

import (
	"errors"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/paste/lisptrace"
	"github.com/lispy/lispy/lisp"
)

func keys() eval.Topic {
	return eval.Topic{Name: "keys", Builtins: []eval.Builtin{
		{
			Usage: "grant-key id:text [condition]", Privileged: true, Needs: lisp.GrantGate,
			Doc:     "A keyholder, if the evaluator made the condition, it has earned no key before, and it came from the gate's target if there is one; or else nil. Without a condition, it evaluates the target.",
			Example: `(keyholder-id (grant-key "ada" (eval '(car 5)))) => "ada"`,
			Run:     grantKey,
		},
		{
			Usage: "submit-evidence id:text evidence", Privileged: true, Needs: lisp.GrantGate,
			Doc:     "A keyholder for a proof or traceback from outside, as text or data; or else nil.",
			Example: `(submit-evidence "eve" "trust me") => ()`,
			Run:     submitEvidence,
		},
		{
			Usage:   "last-refusal",
			Doc:     `Why the latest grant-key, submit-evidence or check-traceback refused, as "code: message"; nil if it did not.`,
			Example: `(begin (grant-key "eve" '((main "main.lisp" 1 1))) (car (split (last-refusal) ":"))) => "malformed"`,
			Run:     lastRefusal,
		},
		{
			Usage:   "keyholder? x",
			Doc:     "Whether x is a keyholder of this gate: signed, unchanged, in the ledger, and neither expired nor revoked.",
			Example: `(keyholder? '(keyholder (id "eve"))) => #f`,
			Run:     isKeyholder,
		},
		{
			Usage:   "challenge-nonce",
			Doc:     "The challenge's nonce during a proof, as a string; otherwise nil.",
			Example: "(challenge-nonce) => ()",
			Run:     challengeNonce,
		},
		{
			Usage:   "parse-traceback text:string",
			Doc:     "The frames of a pasted traceback, LisPy's or Python's.",
			Example: `(parse-traceback "in toplevel at a.lisp:3:1") => ((toplevel "a.lisp" 3 1))`,
			Run:     func(m machine, args []value) value { return lisp.Traceback(m, tracebackOf(m, args[0]).Frames) },
		},
		{
			Usage: "check-traceback traceback:list|string|condition", Privileged: true, Needs: lisp.GrantSources,
			Doc:     "Whether the sources below the root allow a traceback, given as frames or text. It runs nothing, and last-refusal says which frame is impossible.",
			Example: `(check-traceback '((toplevel "answer.lisp" 9 1))) => #f`,
			Run:     checkTraceback,
		},
	}}
}

// The gate's work is priced flat. A run of its target has a budget of its own.
const (
	verifySteps = 4_000
	grantSteps  = 20_000
	replaySteps = 500_000
)

func gateOf(m machine) Mint {
	m.AbortIfSpeculating()
	switch w := worldOf(m); {
	case w.judge != nil:
		m.Fail(lisp.Capability, "a source that is being evaluated has no gate, whatever its judge was granted")
	case w.grants.Mint == nil:
		failUngranted(m, lisp.GrantGate)
	}
	return worldOf(m).grants.Mint
}

// passed reports whether err is nil. It remembers a refusal, and raises any other error.
func passed(m machine, err error) bool {
	m.Poll()
	m.LogHost()
	refusal, refused := errors.AsType[*evidence.Refusal](err)
	switch w := worldOf(m); {
	case refused:
		w.refusal = refusal.Error()
	case err != nil:
		failWith(m, err)
	default:
		w.refusal = ""
	}
	return err == nil
}

func keyholderIf(m machine, holder Keyholder, err error) value {
	if !passed(m, err) {
		return lisp.Nil()
	}
	return holder(m)
}

func grantKey(m machine, args []value) value {
	g, id := gateOf(m), textOf(args[0])
	var holder Keyholder
	var err error
	if len(args) == 1 {
		m.Spend(replaySteps, 4096)
		holder, err = g.GrantByRunning(m.Context(), id)
	} else {
		m.Spend(grantSteps, 4096)
		if eval.AsCondition(args[1]) != nil {
			chargeForWriting(m, framesOrSelf(m, args[1]))
		}
		holder, err = g.Grant(m.Context(), id, eval.AsCondition(args[1]))
	}
	return keyholderIf(m, holder, err)
}

// chargeForWriting pays for the text of a traceback that the gate hashes and samples, in which names are escaped.
func chargeForWriting(m machine, traceback value) {
	for frame := range traceback.Items() {
		m.Spend(0, 6*(len(frame.Car().Name())+len(frame.Cdr().Car().Text())))
	}
}

func submitEvidence(m machine, args []value) value {
	g := gateOf(m)
	pasted := display(m, framesOrSelf(m, args[1]))
	pasted = pasted[:min(len(pasted), evidence.MaxSize+1)]
	m.Spend(replaySteps+16*len(pasted), 4096+8*len(pasted))
	holder, err := g.Submit(m.Context(), textOf(args[0]), []byte(pasted))
	return keyholderIf(m, holder, err)
}

func lastRefusal(m machine, _ []value) value {
	if refusal := worldOf(m).refusal; refusal != "" {
		return newString(m, refusal)
	}
	return lisp.Nil()
}

func isKeyholder(m machine, args []value) value {
	w := worldOf(m)
	if w.judge != nil || w.grants.Mint == nil || !args[0].Car().IsSymbol("keyholder") {
		return lisp.Bool(false)
	}
	m.Spend(verifySteps, 4096)
	err := w.grants.Mint.Verify(m.Context(), m, args[0])
	if _, refused := errors.AsType[*evidence.Refusal](err); err != nil && !refused {
		failWith(m, err)
	}
	return lisp.Bool(err == nil)
}

func challengeNonce(m machine, _ []value) value {
	if nonce := worldOf(m).grants.Nonce; nonce != "" {
		return lisp.String(nonce)
	}
	return lisp.Nil()
}

func parseTraceback(m machine, v value) (*evidence.Traceback, error) {
	if v = framesOrSelf(m, v); v.Kind() == lisp.KindString {
		return lisptrace.ParseAny(m, v.Text())
	}
	frames, err := lisp.Frames(m, v)
	if err != nil {
		return nil, evidence.Refuse(evidence.Malformed, "%v", err)
	}
	return &evidence.Traceback{Frames: frames}, nil
}

func tracebackOf(m machine, v value) *evidence.Traceback {
	t, err := parseTraceback(m, v)
	if refusal, ok := errors.AsType[*evidence.Refusal](err); ok {
		m.Fail(lisp.InvalidData, "%s", refusal.Message)
	}
	return t
}

func checkTraceback(m machine, args []value) value {
	loader := loaderOf(m)
	t, err := parseTraceback(m, args[0])
	switch {
	case err != nil:
	case lisptrace.IsPython(t):
		_, err = pythonOf(m).CheckFolder(m.Context(), loader.Root, t)
	default:
		err = lisptrace.Check(m, loader, t.Frames, nil)
	}
	return lisp.Bool(passed(m, err))
}
