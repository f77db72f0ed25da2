package lispy_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lisp"
)

// hoarder keeps what each of its procedures makes of something that it kept before.
const hoarder = `
(define dicts (list (frequencies (range 300)) (dict)))
(define texts (list (string-repeat "aé" 400) (string-repeat "ab" 400)))
(define lists (list (range 50)))
(define others '())
(define (from kept) (let ((back (* (random 2) (random 2) (random 30)))) (nth kept (min back (- (length kept) 1)))))
(define (key) (case (random 8) ((0) (format #f "k~a" (random 50))) ((1) (+ 300 (random 3000))) ((2 3) 7) (else (random 300))))
(define (item) (case (random 12) ((0) (from texts)) ((1) (from lists)) ((2) (dict "n" (random 9))) (else (random 1000))))
(define (keep-dict d) (set! dicts (cons d dicts)))
(define (set-key) (keep-dict (dict-set (from dicts) (key) (item))))
(define (set-number) (keep-dict (dict-set (car dicts) (random 20) (random 1000))))
(define (set-many) (keep-dict (fold (lambda (d i) (dict-set d (key) i)) (from dicts) (range (random 40)))))
(define (remove-key) (keep-dict (dict-remove (from dicts) (key) (key))))
(define (siblings) (let ((d (dict-set (from dicts) (key) 0))) (dotimes 4 (keep-dict (dict-remove (dict-set d (key) 1) (key))))))
(define (nest) (set! others (cons (dict-set (from dicts) "inner" (dict-remove (from dicts) (key))) others)))
(define (hold-closure) (let ((n (random 9))) (set! others (cons (dict-set (from dicts) "f" (lambda () n)) others))))
(define (keep-text s) (set! texts (cons s texts)))
(define (extend) (keep-text (string-append (from texts) (string-repeat (if (= 0 (random 2)) "é" "x") (random 60)))))
(define (cut) (let* ((s (from texts)) (n (string-length s))) (keep-text (substring s (random (+ 1 (quotient n 20))) n))))
(define (name) (set! others (cons (string->symbol (from texts)) others)))
(define (prepend) (set! lists (cons (append (range (random 9)) (from lists)) lists)))
(define (record) (set! others (cons (dict (format #f "k~a" (random 90)) (item)) others)))
(define (dive n) (if (= n 0) (car n) (+ 1 (dive (- n 1)))))
(define (fail) (set! others (cons (try (dive (random 200)) (catch c c)) others)))
(define (act steps) (dolist (step steps) ((eval (string->symbol step)))))
1`

var hoardings = strings.Fields("set-key set-number set-many remove-key siblings nest hold-closure extend cut name prepend record fail")

// A comparison checks that two sessions hold the same data, and looks at what they share only once.
type comparison struct {
	t    *testing.T
	seen map[[2]lisp.Value]bool
}

func (c comparison) same(a, b lisp.Value) {
	for ; a.IsPair() && b.IsPair() && !c.seen[[2]lisp.Value{a, b}]; a, b = a.Cdr(), b.Cdr() {
		c.seen[[2]lisp.Value{a, b}] = true
		c.same(a.Car(), b.Car())
	}
	switch {
	case a.Kind() != b.Kind() || a.Len() != b.Len() || a.Text() != b.Text() || a.Name() != b.Name() || a.IsNumber() && a != b:
		c.t.Fatalf("%s became %s", lisp.Brief(a), lisp.Brief(b))
	case a.Kind() == lisp.KindString && a.Len() > 0:
		last := a.Len() - 1
		want(c.t, b.Substring(lisp.Unmetered{}, last, last+1).Text(), a.Substring(lisp.Unmetered{}, last, last+1).Text())
	case a.Kind() == lisp.KindDict && !c.seen[[2]lisp.Value{a, b}]:
		c.seen[[2]lisp.Value{a, b}] = true
		keys := make([]lisp.Value, 0, b.Len())
		for key := range b.Entries() {
			keys = append(keys, key)
		}
		for key, item := range a.Entries() {
			restored, _ := b.Get(lisp.Unmetered{}, key)
			if keys[0] != key {
				c.same(key, keys[0])
			}
			if keys = keys[1:]; item != restored {
				c.same(item, restored)
			}
		}
	}
}

func TestRandomSessionsNearTheirLimitRestore(t *testing.T) {
	const limit = 256 << 10
	for seed := range Rounds[uint64](24) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			in := lispy.New(lispy.WithLimits(lispy.Limits{Memory: 16 << 20, SessionMemory: limit}), lispy.WithSeed(int64(seed)))
			session := WantValue(t, in, hoarder, nil, "1").Session
			habits := []string{hoardings[int(seed)%len(hoardings)]}
			for range r.IntN(2) * r.IntN(9) {
				habits = append(habits, hoardings[r.IntN(len(hoardings))])
			}
			for count := 64; count > 0; { // in ever smaller steps, up to the limit
				steps := make([]string, count)
				for i := range steps {
					steps[i] = habits[r.IntN(len(habits))]
				}
				if _, err := session.Call(t.Context(), "act", steps); err != nil {
					WantFailure(t, err, lisp.ResourceLimit, "[limit: session memory]")
					count /= 4
				}
			}
			snapshot := Must(session.Snapshot(t.Context()))
			if held := Must(session.Memory()); held < limit*9/10 || held > limit+limit/50 || len(snapshot) > 2*held {
				t.Fatalf("%v: the session holds %d bytes, and its snapshot has %d", habits, held, len(snapshot))
			}
			restored := Must(in.Restore(t.Context(), snapshot))
			again := Must(in.Restore(t.Context(), Must(restored.Snapshot(t.Context()))))
			for _, copied := range []*lispy.Session{restored, again, Must(session.Fork(t.Context()))} {
				if held := Must(copied.Memory()); held > 3*limit {
					t.Errorf("%v: a copy holds %d bytes", habits, held)
				}
				c := comparison{t, map[[2]lisp.Value]bool{}}
				for _, name := range []string{"dicts", "texts", "lists", "others"} {
					a, _ := session.Get(name)
					b, _ := copied.Get(name)
					c.same(a.Data(), b.Data())
				}
				const goOn = `(set! texts '()) (set! others '()) (set! dicts (list (dict-remove (dict-set (car dicts) "new" 1 7 2) 8)))
					(list (get (car dicts) "new") (get (car dicts) 7) (has-key? (car dicts) 8))`
				want(t, evaluate(t, in, copied, goOn), "(1 2 #f)")
			}
		})
	}
}

func TestASnapshotKeepsWhatIsSharedShared(t *testing.T) {
	in := lispy.New()
	const versions = "(define d (frequencies (range 5000))) (define h (list)) (dotimes (i 6000) (set! d %s) (set! h (cons d h)))"
	const text = `(define d (string-repeat "é" 300000)) (define h (list)) (dotimes (i 3000) (set! d %s) (set! h (cons d h)))`
	for _, source := range []string{
		fmt.Sprintf(versions, "(dict-set d i 7)"), fmt.Sprintf(versions, "(dict-set d 1 i)"),
		fmt.Sprintf(versions, "(dict-set d (+ i 5000) (lambda () i))"), fmt.Sprintf(versions, `(dict-set d "previous" d)`),
		fmt.Sprintf(text, `(string-append d "x")`), fmt.Sprintf(text, "(substring d 1)"),
	} {
		session := WantValue(t, in, source+" 1", nil, "1").Session
		snapshot, held := Must(session.Snapshot(t.Context())), Must(session.Memory())
		restored := Must(in.Restore(t.Context(), snapshot))
		for _, copied := range []*lispy.Session{restored, Must(session.Fork(t.Context()))} {
			if copyHolds := Must(copied.Memory()); len(snapshot) > held || copyHolds > 2*held {
				t.Errorf("%s: the session holds %d bytes, its snapshot %d, and a copy %d", source, held, len(snapshot), copyHolds)
			}
		}
		const probe = `(map (lambda (i) (let ((v (nth h i))) (if (dict? v) (list (get v 1) (get v 4000)) (string-length v)))) '(0 1 2500))`
		want(t, evaluate(t, in, restored, probe), evaluate(t, in, session, probe))
	}
}

func TestASnapshotHasNoTextThatTheSessionDropped(t *testing.T) {
	const source = `(define all (string-append (string-repeat "a" 300) "secret" (string-repeat "b" 300)))
		(define kept (list (substring all 0 200) (substring all 100 300) (substring all 306))) (set! all nil) 1`
	in := lispy.New()
	session := in.NewSession()
	want(t, evaluate(t, in, session, source), "1")
	if strings.Contains(string(Must(session.Snapshot(t.Context()))), "secret") {
		t.Error("the snapshot has text that no value has")
	}
}

func TestASessionThatCannotBeRestoredFailsAtSnapshot(t *testing.T) {
	in := lispy.New(lispy.WithLimits(lispy.Limits{Memory: 1 << 20}))
	session := in.NewSession()
	want(t, evaluate(t, in, session, "(define big (range 100000)) 1", lispy.Within(lispy.Limits{Memory: 8 << 20})), "1")
	snapshot, err := session.Snapshot(t.Context())
	if met, _ := errors.AsType[*lispy.LimitError](err); snapshot != nil || met == nil || !strings.HasSuffix(err.Error(), "raise it with Limits.SessionMemory") {
		t.Errorf("got %d bytes and %v", len(snapshot), err)
	}
	want(t, evaluate(t, in, session, "(set! big (take big 10)) 1"), "1")
	want(t, evaluate(t, in, Must(in.Restore(t.Context(), Must(session.Snapshot(t.Context())))), "(length big)"), "10")
}

var keepSnapshot = flag.String("keep-snapshot", "", "write a snapshot of testdata/snapshots/sharing.lisp to this file")

func TestAStoredSnapshotOfFormat2Opens(t *testing.T) {
	in := lispy.New()
	program := Must(in.Compile("sharing.lisp", string(Must(os.ReadFile("testdata/snapshots/sharing.lisp")))))
	original := Must(program.Run(t.Context(), nil)).Session
	if *keepSnapshot != "" {
		Must(0, os.WriteFile(*keepSnapshot, Must(original.Snapshot(t.Context())), 0o644))
	}
	restored := Must(in.Restore(t.Context(), Must(os.ReadFile("testdata/snapshots/format-2.snapshot"))))
	probe := func(s *lispy.Session) string { return Must(Must(s.Call(t.Context(), "probe")).Value.Printed()) }
	want(t, probe(restored), probe(original))
}
