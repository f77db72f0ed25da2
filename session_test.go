package lispy_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lisp"
)

func evaluate(t testing.TB, in *lispy.Interpreter, s *lispy.Session, source string, options ...lispy.RunOption) string {
	t.Helper()
	result, err := s.Run(t.Context(), Must(in.Compile("more.lisp", source)), nil, options...)
	if err != nil {
		return "failed: " + Explain(err)
	}
	return result.Value.String()
}

func want(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func snapshotHost() *lispy.Interpreter {
	return Granted(lispy.WithFunc("karma", func(string) int { return 120 }), lispy.WithLibrary("rules", "(define (scaler k) (lambda (x) (* k x)))"))
}

func richSession(t testing.TB, in *lispy.Interpreter) *lispy.Session {
	return Must(Must(in.Compile("session.lisp", string(Must(os.ReadFile("testdata/snapshots/session.lisp"))))).Run(t.Context(), nil)).Session
}

func TestCopiesOfASessionGoOnAsItWould(t *testing.T) {
	in := snapshotHost()
	original := richSession(t, in)
	snapshot := Must(original.Snapshot(t.Context()))
	restored := Must(in.Restore(t.Context(), snapshot))
	if again := Must(restored.Snapshot(t.Context())); !bytes.Equal(again, Must(Must(restored.Fork(t.Context())).Snapshot(t.Context()))) {
		t.Error("a fork's snapshot differs from its parent's")
	}
	copies := map[string]*lispy.Session{
		"fork": Must(original.Fork(t.Context())), "second fork": Must(original.Fork(t.Context())), "fork of restored": Must(restored.Fork(t.Context())),
		"restored": restored, "format 1": Must(in.Restore(t.Context(), Must(os.ReadFile("testdata/snapshots/format-1.snapshot")))),
	}
	first, second := evaluate(t, in, original, "(probe)"), evaluate(t, in, original, "(probe)")
	if first == second || strings.HasPrefix(first, "failed") {
		t.Fatalf("the probe gave %s, and then %s", first, second)
	}
	for name, session := range copies {
		t.Run(name, func(t *testing.T) {
			first, second := first, second
			if name == "format 1" { // whose quiet was stored with its expansion, and without its variable
				first, second = strings.Replace(first, " local ", " 0 ", 1), strings.Replace(second, " local ", " 0 ", 1)
			}
			want(t, evaluate(t, in, session, "(probe)"), first)
			want(t, evaluate(t, in, Must(in.Restore(t.Context(), Must(session.Snapshot(t.Context())))), "(probe)"), second)
			want(t, evaluate(t, in, session, "(probe)"), second)
			want(t, fmt.Sprint(session.OwnNames()), fmt.Sprint(original.OwnNames()))
		})
	}
}

func TestGeneratedSessionsSurviveCopying(t *testing.T) {
	in := lispy.New(lispy.WithLimits(lispy.Limits{Steps: 20_000}))
	for seed := range Rounds[uint64](400) {
		source, _ := Generate(seed, false)
		result, _ := Run(t, in, "(define probe (let ((outer 1)) (lambda () (set! outer (+ outer 1)) "+source+")))", nil)
		sessions := []*lispy.Session{result.Session, Must(result.Session.Fork(t.Context())), Must(in.Restore(t.Context(), Must(result.Session.Snapshot(t.Context()))))}
		var outcomes []string
		for _, s := range sessions {
			called, err := s.Call(t.Context(), "probe")
			outcomes = append(outcomes, fmt.Sprint(called.Value, called.Output, err))
		}
		if len(slices.Compact(outcomes)) != 1 {
			t.Fatalf("%s\ngave %q", source, outcomes)
		}
	}
}

func TestForksRunAtOnceAndShareData(t *testing.T) {
	in := lispy.New()
	parent := WantValue(t, in, `(define big (range 100000)) (define text (string-append (make-string 300) "a" "b"))
		(define next (let ((n 0)) (lambda (s) (defmacro m () 1) (set! text (string-append text s)) (set! n (+ n (m))) (list n (substring text 300))))) 1`, nil, "1").Session
	Must(parent.Call(t.Context(), "next", "c"))
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			fork := Must(parent.Fork(t.Context()))
			want(t, Must(fork.Call(t.Context(), "next", fmt.Sprint(i))).Value.String(), fmt.Sprintf(`(2 "abc%d")`, i))
		})
	}
	group.Wait()
	if allocations := testing.AllocsPerRun(3, func() { Must(parent.Fork(t.Context())) }); allocations > 300 {
		t.Errorf("a fork made %v allocations", allocations)
	}
}

func TestAllOrNothing(t *testing.T) {
	in := snapshotHost()
	session, untouched := richSession(t, in), richSession(t, in)
	for _, ending := range []string{"(car 5)", "(while #t 1)", "(eval '(car 5))"} {
		got := evaluate(t, in, session, `(probe) (define fresh 1) (defmacro swap! (a b) 0) (unused) (set! car cdr) (set! + -) (gensym) (set-random-seed! 5)`+ending,
			lispy.AllOrNothing(), lispy.Within(lispy.Limits{Steps: 100_000}))
		want(t, got[:6], "failed")
		want(t, fmt.Sprint(session.OwnNames()), fmt.Sprint(untouched.OwnNames()))
		want(t, evaluate(t, in, session, "(probe)", lispy.AllOrNothing()), evaluate(t, in, untouched, "(probe)"))
	}
	want(t, evaluate(t, in, session, "(unused)"), "(2 1)")
}

func TestASessionCanBeCappedAndMeasured(t *testing.T) {
	in := lispy.New(lispy.WithLimits(lispy.Limits{Memory: 1 << 20, SessionMemory: 2 << 20}))
	session := WantValue(t, in, `(define kept '()) (define (hoard x) (set! kept (cons (or x (make-string 100000)) kept)) (length kept)) 1`, nil, "1").Session
	var err error
	for range 100 {
		_, err = session.Call(t.Context(), "hoard", false)
	}
	WantFailure(t, err, lisp.ResourceLimit, "[limit: session memory]")
	want(t, evaluate(t, in, session, "(length kept)"), "20")
	if held := Must(session.Memory()); held < 2_000_000 || held > 2<<20 {
		t.Errorf("it holds %d bytes", held)
	}
	want(t, evaluate(t, in, session, "(set! kept '()) (hoard #f)"), "1")
	_, err = session.Call(t.Context(), "hoard", lisp.String(strings.Repeat("x", 3<<20)))
	WantFailure(t, err, lisp.ResourceLimit, "[limit: session memory]")
}

func TestASessionKeepsNoFormThatWasCommentedOut(t *testing.T) {
	in := lispy.New()
	session := WantValue(t, in, "(define kept '()) 1", nil, "1").Session
	source := "(set! kept (cons '(" + strings.Repeat("a #;("+strings.Repeat("b ", 80)+") ", 200) + ") kept)) 1"
	before := HeapBytes()
	for range 50 {
		want(t, evaluate(t, in, session, source), "1")
	}
	if grown, counted := HeapBytes()-before, Must(session.Memory()); grown > 3*counted {
		t.Errorf("the heap grew by %d bytes, and the census counts %d", grown, counted)
	}
}

func TestACopyOfAFullSessionStillRuns(t *testing.T) {
	in := lispy.New(lispy.WithLimits(lispy.Limits{SessionMemory: 1 << 20}))
	for _, kept := range []string{
		"(map (lambda (i) (let ((a i) (b i) (c i)) (lambda () (list a b c)))) (range 6000))", "(map (lambda (i) (try (car i) (catch e e))) (range 1000))",
		"(let ((d (frequencies (range 500)))) (map (lambda (i) (dict-set d i '(0))) (range 200)))",
	} {
		original := WantValue(t, in, "(define kept "+kept+") 1", nil, "1").Session
		for _, s := range []*lispy.Session{Must(original.Fork(t.Context())), Must(in.Restore(t.Context(), Must(original.Snapshot(t.Context()))))} {
			want(t, evaluate(t, in, s, "(define more (range 99)) 1"), "1")
			want(t, evaluate(t, in, s, "(define more (range 99999)) 1"), "failed: session memory limit of 1MiB exceeded [limit: session memory]")
		}
	}
}

func TestMemoryAroundHostCalls(t *testing.T) {
	in := lispy.New(lispy.WithLimits(lispy.Limits{Memory: 2 << 20}),
		lispy.WithFunc("look-up", func(room string) error { return fmt.Errorf("no room %s", room) }),
		lispy.WithFunc("times", func(n int, f func() error) (err error) {
			for ; n > 0 && err == nil; n-- {
				err = f()
			}
			return err
		}))
	WantValue(t, in, "(times 3000 (lambda () (range 500)))", nil, "()")
	_, err := Run(t, in, "(map (lambda (i) (try (look-up (make-string 100000)) (catch e e))) (range 200))", nil)
	WantFailure(t, err, lisp.ResourceLimit, "[limit: memory]")
}

func TestOptionsHoldForOneCall(t *testing.T) {
	in := lispy.New()
	session := WantValue(t, in, `(define (roll n) (dotimes n (display "x")) (random 1000000)) 1`, nil, "1").Session
	var streamed strings.Builder
	roll := func(options ...lispy.RunOption) (*lispy.Result, error) {
		return session.CallWith(t.Context(), "roll", []any{3}, options...)
	}
	want(t, Must(roll(lispy.Seeded(7), lispy.StreamTo(&streamed))).Value.String(), Must(roll(lispy.Seeded(7))).Value.String())
	want(t, streamed.String(), "xxx")
	_, err := roll(lispy.Within(lispy.Limits{OutputBytes: 2}))
	WantFailure(t, err, lisp.ResourceLimit, "[limit: output bytes]")
	want(t, Must(roll()).Output, "xxx")
	want(t, fmt.Sprint(session.OwnNames()), "[roll]")
}

func sealed(body []byte) []byte {
	sum := sha256.Sum256(body)
	return append(slices.Clone(body), sum[:]...)
}

func TestBadSnapshots(t *testing.T) {
	in := snapshotHost()
	good := Must(richSession(t, in).Snapshot(t.Context()))
	flipped := slices.Clone(good)
	flipped[len(good)/2] ^= 1
	for says, snapshot := range map[string][]byte{
		"no lispy snapshot": []byte("SQLite format 3\x00"), "this is no": nil, "cut short": good[:len(good)-1], "checksum": flipped,
		"saved as text": bytes.ReplaceAll(good, []byte("\n"), []byte("\r\n")), "upgrade lispy": sealed([]byte("lispy-snapshot 3\n")),
		"no globals": sealed([]byte("lispy-snapshot 1\n\x00")), "near byte 21": sealed([]byte("lispy-snapshot 1\n\x00gp\x07\x07\x00")),
	} {
		session, err := in.Restore(t.Context(), snapshot)
		if WantFailure(t, err, lisp.InvalidData, says); session != nil || !errors.Is(err, lispy.ErrBadSnapshot) {
			t.Errorf("%s: got %v, %v", says, session, err)
		}
	}
	_, err := lispy.New().Restore(t.Context(), good)
	WantFailure(t, err, lisp.InvalidData, "karma, which this interpreter does not have")

	large := Must(WantValue(t, in, "(define big (range 100000)) 1", nil, "1").Session.Snapshot(t.Context()))
	for _, limits := range []lispy.Limits{{Memory: 1 << 10}, {Memory: 1 << 20}, {SessionMemory: 3_000_000}} {
		_, err = lispy.New(lispy.WithLimits(limits)).Restore(t.Context(), large)
		WantFailure(t, err, lisp.ResourceLimit, "memory limit")
	}
	_, err = WantValue(t, in, "(define held (list conn)) 1", lispy.Inputs{"conn": lispy.Opaque(1)}, "1").Session.Snapshot(t.Context())
	WantFailure(t, err, lisp.Unsupported, "cannot hold #<handle int>")
}

func TestASnapshotEarnsNoKey(t *testing.T) {
	in := snapshotHost()
	original := richSession(t, in)
	restored := Must(in.Restore(t.Context(), Must(original.Snapshot(t.Context()))))
	want(t, evaluate(t, in, restored, `(list (grant-key "eve" failure) (grant-key "eve" (try (raise failure) (catch c c))))`), "(() ())")
	want(t, evaluate(t, in, original, `(keyholder? (grant-key "ada" failure))`), "#t")

	failure, _ := restored.Get("failure")
	var c *lispy.Condition
	Must(0, failure.Decode(&c))
	if _, err := Must(gate.New(nil, gate.Policy{})).Grant(t.Context(), "eve", c); err == nil {
		t.Error("a restored condition earned a key")
	}
}

func FuzzRestore(f *testing.F) {
	in := lispy.New(lispy.WithFunc("karma", func(string) int { return 120 }), lispy.WithLibrary("rules", "(define (scaler k) (lambda (x) (* k x)))"),
		lispy.WithLimits(lispy.Limits{Memory: 4 << 20, Steps: 20_000, CallDepth: 200}))
	f.Add(Must(os.ReadFile("testdata/snapshots/format-1.snapshot")))
	f.Add(Must(os.ReadFile("testdata/snapshots/format-2.snapshot")))
	for _, source := range []string{"(define f (let ((n 1)) (lambda () (set! n (+ n 1.5)) n))) 1", "(defmacro m (x) x) (define c (eval '(car (dict 1 2)))) (define (f) (m c)) 1"} {
		f.Add(Must(Must(Must(in.Compile("a", source)).Run(f.Context(), nil)).Session.Snapshot(f.Context())))
	}
	f.Fuzz(func(t *testing.T, snapshot []byte) {
		// With a true checksum, so that the fuzzer gets past it.
		session, err := in.Restore(t.Context(), sealed(snapshot[:max(len(snapshot)-sha256.Size, 0)]))
		if err == nil {
			for _, name := range session.OwnNames() {
				result, failure := session.Call(t.Context(), name)
				err = errors.Join(err, failure, result.WriteJSON(io.Discard, failure))
				if c, failed := errors.AsType[*lispy.Condition](failure); failed {
					c.Backtrace()
				}
			}
			_, forkErr := session.Fork(t.Context())
			_, snapshotErr := session.Snapshot(t.Context())
			err = errors.Join(err, forkErr, snapshotErr)
		}
		if err != nil && strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
	})
}
