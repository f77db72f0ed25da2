package lispy_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lisp"
)

// These tests are of a host that leaves its settings alone.

func TestASessionIsBoundedByMemory(t *testing.T) {
	in := lispy.New(lispy.WithLimits(lispy.Limits{Memory: 8 << 20}))
	const source = `(define kept '()) (define calls 0) (define count! (let ((n 0)) (lambda () (set! n (+ n 1)) n)))
		(define (hoard) (set! calls (+ calls 1)) (count!) (random 9) (set! kept (cons (make-string 1000000) kept))) 1`
	session, twin := WantValue(t, in, source, nil, "1").Session, WantValue(t, in, source, nil, "1").Session
	for range 8 {
		Must(session.Call(t.Context(), "hoard"))
		Must(twin.Call(t.Context(), "hoard"))
	}
	_, err := session.Call(t.Context(), "hoard")
	want(t, fmt.Sprint(err), "session memory limit of 8MiB exceeded; raise it with Limits.SessionMemory")
	const probe = "(list (length kept) calls (count!) (random 1000000))"
	want(t, evaluate(t, in, Must(in.Restore(t.Context(), Must(session.Snapshot(t.Context())))), probe), evaluate(t, in, twin, probe))

	want(t, evaluate(t, in, session, "calls", lispy.Within(lispy.Limits{Memory: 1 << 20})), "8")
	Must(session.CallWith(t.Context(), "hoard", nil, lispy.Within(lispy.Limits{SessionMemory: lispy.NoLimit})))
}

func TestAnUndoneRunPutsBackWhatHotCodeAssigned(t *testing.T) {
	in := lispy.New(lispy.WithLimits(lispy.Limits{Memory: 8 << 20, SessionMemory: 1 << 20}))
	var globals strings.Builder
	for i := range 100 {
		fmt.Fprintf(&globals, "(define g%d %d) ", i, i)
	}
	session := WantValue(t, in, globals.String()+`(define kept nil)
		(define (spin) (dotimes (i 100000) (set! g1 (+ g1 1)) (set! g99 (+ g99 i))) (set! kept (range 100000))) 1`, nil, "1").Session
	for range 2 {
		_, err := session.Call(t.Context(), "spin")
		WantFailure(t, err, lisp.ResourceLimit, "[limit: session memory]")
		want(t, evaluate(t, in, session, "(list g1 g99 kept)"), "(1 99 ())")
	}
}

func TestUndoneRunsLeaveASessionUsableAndSmall(t *testing.T) {
	const limit = 1 << 20
	in := lispy.New(lispy.WithLimits(lispy.Limits{Memory: 16 << 20, SessionMemory: limit}))
	session := WantValue(t, in, `(define next! (let ((n 0)) (lambda () (set! n (+ n 1)) n)))
		(define (name-many round) (dotimes (i 12000) (eval (list 'define (string->symbol (format #f "name-~a-~a" round i)) i)))) 1`, nil, "1").Session
	for round := range 6 {
		_, err := session.Call(t.Context(), "name-many", round)
		WantFailure(t, err, lisp.ResourceLimit, "[limit: session memory]")
		want(t, evaluate(t, in, session, "(next!)"), fmt.Sprint(round+1))
		if held := Must(session.Memory()); held > limit/4 {
			t.Fatalf("after round %d the session holds %d bytes", round, held)
		}
	}
}

func TestHostCallsAreBounded(t *testing.T) {
	sent, banned := 0, 0
	in := lispy.New(lispy.WithFunc("send", func(string) { sent++ }),
		lispy.WithFuncs(lispy.Func{Name: "ban", Doc: "Bans.", Fn: func(string) bool { banned++; return true }, MaxCalls: 2}),
		lispy.WithLibrary("rules", `(define-macro (sending) (while #t (send "early")))`))
	result, err := Run(t, in, `(while #t (try (send "hi") (catch c nil)))`, nil)
	want(t, fmt.Sprint(sent, " ", err), "100000 test.lisp:1:16: host call limit of 100000 exceeded; raise it with Limits.HostCalls")

	sent = 0
	few := lispy.Within(lispy.Limits{HostCalls: 3})
	want(t, evaluate(t, in, result.Session, `(try (send 1) (catch c nil)) (for-each send '("a" "b" "c")) 'sent`, few), "sent")
	want(t, evaluate(t, in, result.Session, `(send "a") (sending)`, few), "failed: host call limit of 3 exceeded [limit: host calls]")
	want(t, fmt.Sprint(sent), "6")

	for range 2 {
		_, err = Run(t, in, `(dotimes 5 (eval '(ban "ada")))`, nil)
		WantFailure(t, err, lisp.ResourceLimit, "ban: the host's limit of 2 for its calls in one run is exceeded")
	}
	want(t, fmt.Sprint(banned, strings.HasSuffix(err.Error(), "; raise it with Func.MaxCalls")), "4 true")

	manifest := Must(lispy.ParseManifest(Must(json.Marshal(in.Manifest()))))
	doc, _ := lispy.New(lispy.WithManifest(manifest)).NewSession().Doc("ban")
	want(t, fmt.Sprint(manifest.Funcs[1].MaxCalls, " ", doc.Text), "2 Bans. At most 2 calls in one run.")
}

func TestAHookHearsOnlyOfCallsThatHappened(t *testing.T) {
	var heard, banned []string
	hook := lispy.Observed(func(e lispy.Event) {
		if e.Kind == lispy.EventCall && (e.Function == "ban" || e.Function == "helper" || e.Function == "println") {
			heard = append(heard, e.Function)
		}
	})
	in := lispy.New(lispy.WithFuncs(lispy.Func{Name: "ban", Fn: func(who string) { banned = append(banned, who) }, MaxCalls: 1}))
	for source, calls := range map[string]string{
		`(defmacro m () (ban "ada") 1) (define (g x) (if x (m) 0)) (g #f)`:                    "[] []",
		`(defmacro m () (ban "ada") 1) (define (g x) (if x (m) 0)) (g #t)`:                    "[ban] [ada]",
		`(define (helper) (println 1)) (defmacro m () (helper)) (define (g) (if #f (m))) (g)`: "[] []",
		`(ban 5)`: "[] []", `(ban "ada") (ban "bob")`: "[ban] [ada]",
	} {
		heard, banned = nil, nil
		evaluate(t, in, in.NewSession(), source, hook)
		want(t, fmt.Sprint(heard, " ", banned), calls)
	}
}

// A wrapper is a host's own file system, which says nothing of links.
type wrapper struct{ inner fs.FS }

func (w wrapper) Open(name string) (fs.File, error) { return w.inner.Open(name) }

func TestNoLinkLeadsOutOfAGrantedFolder(t *testing.T) {
	outside := t.TempDir()
	dir := filepath.Join(outside, "granted")
	Must(0, os.Mkdir(dir, 0o755))
	for name, content := range map[string]string{"secret.lisp": "'secret", "secret.json": "1", "granted/own.lisp": "'own"} {
		Must(0, os.WriteFile(filepath.Join(outside, name), []byte(content), 0o644))
	}
	for link, target := range map[string]string{
		"out.lisp": "../secret.lisp", "absolute.lisp": filepath.Join(outside, "secret.lisp"), "up": "..", "out.json": "../secret.json",
		"in.lisp": "own.lisp", "absolute-in.lisp": filepath.Join(dir, "own.lisp"),
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip("this system makes no links:", err)
		}
	}
	for _, fsys := range []fs.FS{os.DirFS(dir), Must(fs.Sub(os.DirFS(outside), "granted")), wrapper{os.DirFS(dir)}, lispy.Dir(dir)} {
		in := lispy.New(lispy.WithSources(fsys), lispy.WithState(fsys))
		WantValue(t, in, `(list (load "in.lisp") (load "absolute-in.lisp"))`, nil, "(own own)")
		for _, source := range []string{`(load "out.lisp")`, `(read-source "absolute.lisp")`, `(require "up/secret.lisp")`, `(rb-state "out.json")`} {
			_, err := Run(t, in, source, nil)
			WantFailure(t, err, lisp.Capability, "leaves the folder")
		}
	}
}

func TestAMisspeltKeyIsNoZero(t *testing.T) {
	type author struct {
		Name  string `json:"name"`
		Karma int    `json:"karma"`
	}
	type post struct {
		Authors []author `json:"authors"`
	}
	in := lispy.New(lispy.WithFunc("greet", func(a author) string { return fmt.Sprint(a) }), lispy.WithFunc("file", func(post) {}))
	WantValue(t, in, `(list (greet (dict "name" "ada")) (greet (dict 'Name "ada" "karma" 1 "mood" 2)))`, nil, `("{ada 0}" "{ada 1}")`)
	_, err := Run(t, in, `(file (dict "authors" (list (dict "mood" 1 "nmae" "ada"))))`, nil)
	WantFailure(t, err, lisp.Evaluation, `argument 1.authors[0]: unknown key "nmae"; did you mean "name"?`)
	err = Must(Run(t, in, `(dict "name" "ada" "points" 3)`, nil)).Value.Decode(new(author))
	want(t, fmt.Sprint(err), `lispy: value: unknown key "points"; the keys are name, karma`)
}

func TestAWholeFloatIsAGoInteger(t *testing.T) {
	in := lispy.New(lispy.WithFunc("twice", func(n int) int { return 2 * n }),
		lispy.WithFunc("sum", func(ns []uint8, more *big.Int) int64 { return int64(ns[0]) + more.Int64() }),
		lispy.WithFuncs(lispy.Func{Name: "same", Params: []string{"n:int"}, Fn: func(n any) any { return n }}))
	WantValue(t, in, "(list (twice (/ 12 2)) (sum '(1.0) 2.0) (same 6.0))", nil, "(12 3 6)")
	for _, source := range []string{"(twice 6.5)", "(twice 1e18)", "(sum '(256.0) 1)", "(same 6.5)"} {
		_, err := Run(t, in, source, nil)
		WantFailure(t, err, lisp.Evaluation, "expected an integer")
	}
}

// BenchmarkSmallCall compares a call under the default limits with one in a session that has no bound.
func BenchmarkSmallCall(b *testing.B) {
	for name, limit := range map[string]int{"default": 0, "unbounded": lispy.NoLimit} {
		b.Run(name, func(b *testing.B) {
			in := lispy.New(lispy.WithLimits(lispy.Limits{SessionMemory: limit}))
			program := Must(in.Compile("a", "(define kept (range 100000)) (define n 0) (define (bump k) (set! n (+ n k)))"))
			session := Must(program.Run(b.Context(), nil)).Session
			for b.Loop() {
				Must(session.Call(b.Context(), "bump", 1))
			}
		})
	}
}
