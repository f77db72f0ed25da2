package eval_test

import (
	"bytes"
	"errors"
	"flag"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/lisplang"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/reader"
)

var programsFlag = flag.Uint64("programs", 150, "how many programs each property test generates")

func programs() uint64 { return Rounds(*programsFlag) }

func checkoutOf(main, library string) gate.Checkout {
	return gate.Checkout{Root: fstest.MapFS{"test.lisp": {Data: []byte(main)}, "library.lisp": {Data: []byte(library)}}}
}

func pinned(checkout gate.Checkout) *gate.Target {
	return Must(gate.Pin(lisplang.Language(), checkout, gate.Invocation{Entry: "test.lisp"}))
}

func formsOf(source string) []lisp.Value {
	return Must(reader.Read(&lisp.Source{Name: "test.lisp", Text: source}, reader.Options{}))
}

func outcomeOf(result *lispy.Result, err error) Outcome {
	got := Outcome{Value: result.Value.String(), Output: result.Output, Steps: result.Usage.Steps}
	if c, failed := errors.AsType[*lispy.Condition](err); failed {
		// The plain evaluator does not know where a nil came from.
		message, _, _ := strings.Cut(c.Message(), "; nil often comes from")
		got.Value, got.Failed, got.Message, got.Frames = "", true, message, c.Traceback()
	}
	return got
}

// wantPlainOutcome holds a run and its witness against the plain evaluator's.
func wantPlainOutcome(t *testing.T, seed uint64, source string, countsSteps bool) Outcome {
	target := pinned(checkoutOf(source, ""))
	target.Witness = 1 + int(seed%2)
	p := NewPlain(target.Witness, target.Digest(), "nonce")
	want := p.Run(formsOf(source))

	result, err := Run(t, lispy.New(), source, nil)
	got, ending := outcomeOf(result, err), []string{"success"}
	if c, failed := errors.AsType[*lispy.Condition](err); failed {
		ending = []string{"failure", "evaluation", gate.FailureOf(c).Message}
		for _, f := range want.Frames {
			ending = append(ending, f.Function, f.Place())
		}
	}
	if !countsSteps {
		got.Steps, want.Steps = 0, 0
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("seed %d: got %+v\nwant %+v\n%s", seed, got, want, source)
	}
	if witnessed := Must(lisplang.Language().Run(t.Context(), target, "nonce")); !bytes.Equal(witnessed.Witness, p.Witness(ending...)) {
		t.Fatalf("seed %d: the witnesses differ\n%s", seed, source)
	}
	return want
}

func TestNoFastPathChangesWhatARunDoes(t *testing.T) {
	failures := uint64(0)
	for seed := range programs() {
		if source, _ := Generate(seed, false); wantPlainOutcome(t, seed, source, true).Failed {
			failures++
		}
	}
	if failures < programs()/10 || failures > programs()*9/10 {
		t.Errorf("%d of %d programs failed, which leaves one kind barely tested", failures, programs())
	}
}

// Steps are left out, since a body is priced by what its macros became when it was compiled.
func TestNoFastPathKeepsAMacrosOldMeaning(t *testing.T) {
	in := lispy.New()
	for seed := range programs() {
		forms := GenerateRedefining(seed)
		want := wantPlainOutcome(t, seed, strings.Join(forms, "\n"), false)

		// Given to a session one by one, no form foretells the next.
		session, got, output := in.NewSession(), Outcome{}, ""
		for line := 0; line < len(forms) && !got.Failed; line++ {
			got = outcomeOf(session.Run(t.Context(), Must(in.Compile("test.lisp", strings.Repeat("\n", line)+forms[line])), nil))
			output += got.Output
		}
		if got.Output, got.Steps = output, 0; !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d, in a session: got %+v\nwant %+v\n%s", seed, got, want, strings.Join(forms, "\n"))
		}
	}
}

func TestEveryRealTracebackIsConsistent(t *testing.T) {
	checked := 0
	for seed := range programs() {
		main, library := Generate(seed, seed%2 == 0)
		checkout := checkoutOf(main, library)
		// A tight limit stops a run at any place at all.
		for _, limits := range []lispy.Limits{{}, {Steps: 5 + int(seed%90)}, {Memory: 30_000 + 997*int(seed%200)}} {
			_, err := Run(t, lispy.New(lispy.WithSources(checkout.Root), lispy.WithLimits(limits)), main, nil)
			c, failed := errors.AsType[*lispy.Condition](err)
			if !failed || len(c.Traceback()) == 0 {
				continue
			}
			checked++
			if err := lisplang.Language().Check(t.Context(), pinned(checkout), &gate.Traceback{Frames: c.Traceback()}); err != nil {
				t.Fatalf("seed %d: %v\n%v %v\n%s\n%s", seed, err, c, c.Traceback(), main, library)
			}
		}
	}
	if checked < int(programs()) {
		t.Errorf("only %d tracebacks were checked", checked)
	}
}

func TestNoChangedProofIsAccepted(t *testing.T) {
	for seed := range programs() / 10 {
		checkout := checkoutOf(Generate(seed, seed%2 == 0))
		g := Must(gate.New(pinned(checkout), gate.Policy{Accept: gate.Any}))
		proof := Must(gate.Prove(t.Context(), []byte(Must(g.Challenge(t.Context(), "ada"))), checkout, lisplang.Language())).String()
		Must(g.Submit(t.Context(), "ada", []byte(proof)))

		random, end := rand.New(rand.NewPCG(seed, 1)), strings.Index(proof, "(environment")
		for i := range 24 {
			start := []int{strings.Index(proof, "eyJ"), strings.Index(proof, "(outcome")}[i%2]
			at, with := start+random.IntN(end-start), "19afzZ"[random.IntN(6)]
			if proof[at] == with || proof[at] <= ' ' {
				continue
			}
			changed := proof[:at] + string(with) + proof[at+1:]
			if _, err := g.Submit(t.Context(), "ada", []byte(changed)); !errors.As(err, new(*gate.Refusal)) {
				t.Fatalf("seed %d: got %v for\n%s\nmade from\n%s", seed, err, changed, proof)
			}
		}
	}
}

func TestSmallIntegersAgreeWithBigOnes(t *testing.T) {
	session := Must(Run(t, lispy.New(), `
		(define (inline a b) (list (+ a b) (- a b) (* a b) (// a b) (mod a b) (quotient a b) (abs a) (add1 a) (sub1 a) (< a b)))
		(define (general a b) (append (map (lambda (f) (f a b)) (list + - * // mod quotient)) (map (lambda (f) (f a)) (list abs add1 sub1)) (map < (list a) (list b))))`, nil)).Session
	random, one := rand.New(rand.NewPCG(1, 1)), big.NewInt(1)
	integer := func() *big.Int {
		near := []int64{0, math.MaxInt64, math.MinInt64, 1 << 31, 1 << 32, 3037000500, 1 << 62, random.Int64() >> random.IntN(63)}[random.IntN(8)]
		n := new(big.Int).Add(big.NewInt(near), big.NewInt(random.Int64N(5)-2))
		return n.Mul(n, big.NewInt([]int64{1, 1, -1, -1, 1 << 40}[random.IntN(5)]))
	}
	for range 3000 {
		a, b := integer(), integer()
		if b.Sign() == 0 {
			continue
		}
		ratio := new(big.Rat).SetFrac(a, b)
		floor := new(big.Int).Div(ratio.Num(), ratio.Denom())
		want := []any{
			new(big.Int).Add(a, b), new(big.Int).Sub(a, b), new(big.Int).Mul(a, b), floor, new(big.Int).Sub(a, new(big.Int).Mul(floor, b)),
			new(big.Int).Quo(a, b), new(big.Int).Abs(a), new(big.Int).Add(a, one), new(big.Int).Sub(a, one), a.Cmp(b) < 0,
		}
		for _, path := range []string{"inline", "general"} {
			if got := Must(session.Call(t.Context(), path, a, b)).Value; !Must(session.Call(t.Context(), "equal?", got, want)).Value.IsTrue() {
				t.Fatalf("%s of %v and %v: got %v, want %v", path, a, b, got, want)
			}
		}
	}
}
