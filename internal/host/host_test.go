package host_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/big"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lisp"
)

type (
	points  uint16
	stamped struct {
		At time.Time `json:"at"`
	}
	member struct {
		stamped
		Name    string            `json:"name"`
		Karma   points            `json:"karma"`
		Ratio   float32           `json:"ratio"`
		Tags    map[string][]byte `json:"tags,omitempty"`
		Sponsor *member           `json:"sponsor,omitempty"`
		Extra   json.RawMessage   `json:"extra,omitempty"`
		Huge    *big.Int          `json:"huge,omitempty"`
		Secret  string            `json:"-"`
	}
)

func TestValuesConvertBothWays(t *testing.T) {
	given := member{
		stamped: stamped{time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)}, Name: "ada", Karma: 7, Ratio: 0.1,
		Tags: map[string][]byte{"b": []byte("2"), "a": []byte("1")}, Extra: json.RawMessage(`{"z":1,"a":[null]}`), Huge: new(big.Int).Lsh(big.NewInt(1), 70),
	}
	result := WantValue(t, lispy.New(), `(and (= (get m "karma") 7) m)`, lispy.Inputs{"m": given},
		`(dict ("at" . "2026-01-02T03:04:05Z") ("name" . "ada") ("karma" . 7) ("ratio" . 0.1) ("tags" . (dict ("a" . "1") ("b" . "2")))`+
			` ("extra" . (dict ("z" . 1) ("a" . (())))) ("huge" . 1180591620717411303424))`)
	var back member
	if err := result.Value.Decode(&back); err != nil || !reflect.DeepEqual(back, given) {
		t.Errorf("got %+v, %v", back, err)
	}
	result = WantValue(t, lispy.New(), `(list m n 'sym 1.5 nil)`, lispy.Inputs{"m": map[int]bool{10: true, 9: false}, "n": uint64(math.MaxUint64)},
		"((dict (9 . #f) (10 . #t)) 18446744073709551615 sym 1.5 ())")
	var anything any
	want := []any{map[string]any{"9": false, "10": true}, new(big.Int).SetUint64(math.MaxUint64), "sym", 1.5, nil}
	if err := result.Value.Decode(&anything); err != nil || !reflect.DeepEqual(anything, want) {
		t.Errorf("got %#v, %v", anything, err)
	}
}

func TestWhatDoesNotFitNamesItsPath(t *testing.T) {
	loop, tangle := &member{}, map[string]any{}
	loop.Sponsor, tangle["self"] = loop, tangle
	for want, input := range map[string]any{
		"x[1].ratio: the float +Inf is not finite": []member{{}, {Ratio: float32(math.Inf(1))}},
		`x["c"]: a complex128 has no LisPy form`:   map[string]any{"c": complex(1, 2)},
		"cycle, through a *host_test.member":       loop,
		"cycle, through a map":                     tangle,
		"x: invalid JSON at line 1":                json.RawMessage("{"),
	} {
		_, err := Run(t, lispy.New(), "x", lispy.Inputs{"x": input})
		WantFailure(t, err, lisp.InvalidData, want)
	}
	in := lispy.New(lispy.WithFunc("enrol", func([]member) {}))
	_, err := Run(t, in, `(enrol (list (dict "sponsor" (dict "karma" 70000))))`, nil)
	WantFailure(t, err, lisp.Evaluation, "enrol: argument 1[0].sponsor.karma: expected an integer that fits host_test.points, got 70000")
	_, err = Run(t, in, `(enrol)`, nil)
	WantFailure(t, err, lisp.Evaluation, "enrol: expected 1 argument, got 0")
}

func TestHostFailuresBecomeConditions(t *testing.T) {
	errClosed := &fs.PathError{Op: "open", Path: "poll", Err: fs.ErrClosed}
	in := lispy.New(
		lispy.WithFunc("vote", func() error { return errClosed }),
		lispy.WithFunc("crash", func(i int) int { return []int{}[i] }),
		lispy.WithFunc("total", func(_ context.Context, first int, more ...float64) float64 { return float64(first) + more[len(more)-1] }))
	WantValue(t, in, `(list (total 1 2 3.5) (try (crash 1) (catch c (substring (condition-message c) 0 12))))`, nil, `(4.5 "crash: panic")`)
	_, err := Run(t, in, `(try (vote) (catch c (error "could not vote")))`, nil)
	if found, ok := errors.AsType[*fs.PathError](err); !ok || found != errClosed || !errors.Is(err, fs.ErrClosed) {
		t.Errorf("%v hides the host's error", err)
	}
	for _, bad := range []any{nil, 5, func() (int, int) { return 0, 0 }, func(func(int) int) {}} {
		if _, err := lispy.New(lispy.WithFunc("bad", bad)).Compile("a.lisp", "1"); err == nil {
			t.Errorf("a %T was taken for a host function", bad)
		}
	}
}

func TestHostFunctionsCallBack(t *testing.T) {
	var kept func(int) (int, error)
	in := lispy.New(lispy.WithLimits(lispy.Limits{Steps: 100_000, CallDepth: 500}),
		lispy.WithFunc("twice", func(f func(int) (int, error), n int) (int, error) {
			kept = f
			once, err := f(n)
			if err != nil {
				return 0, err
			}
			return f(once)
		}),
		lispy.WithFunc("swallow", func(ctx context.Context, thunk lispy.Value) bool {
			_, err := lispy.Call(ctx, thunk)
			return err != nil
		}),
		lispy.WithFunc("toil", func(ctx context.Context) error { return lispy.Charge(ctx, 30_000, 0) }))

	WantValue(t, in, `(list (twice add1 1) (swallow (lambda () (car 5))) (map car (traceback (eval '(twice (lambda (n) (car n)) 1)))))`, nil, "(3 #t (lambda toplevel))")
	if _, err := kept(1); err == nil {
		t.Error("a callback worked after its host function had returned")
	}
	for source, flag := range map[string]string{
		`(swallow (lambda () (while #t 1))) 'survived`:           "[limit: steps]",
		`(define (down) (swallow down)) (down) 'survived`:        "[limit: call depth]",
		`(dotimes 4 (try (toil) (catch c 'survived))) 'survived`: "[limit: steps]",
	} {
		_, err := Run(t, in, source, nil)
		WantFailure(t, err, lisp.ResourceLimit, flag)
	}
}

func TestSessionsKeepTheirGlobalsAndTheirProcedures(t *testing.T) {
	in := lispy.New()
	session := Must(Run(t, in, `(define calls 0) (define (agent-run context kwargs) (set! calls (+ calls (get kwargs "by"))) (rb-comment 1 context))`, nil)).Session
	for range 2 {
		if result := Must(session.Call(t.Context(), "agent-run", "hello", map[string]int{"by": 5})); len(result.Effects) != 1 {
			t.Errorf("got the effects %v", result.Effects)
		}
	}
	if calls, _ := session.Get("calls"); calls.String() != "10" {
		t.Errorf("calls is %v", calls)
	}
	_, err := session.Call(t.Context(), "agent-rnu")
	WantFailure(t, err, lisp.Evaluation, "did you mean agent-run?")

	procedure, _ := session.Get("agent-run")
	_, err = Run(t, in, `(f 1 2)`, lispy.Inputs{"f": procedure})
	WantFailure(t, err, lisp.Capability, "belongs to another run")
	if result, _ := Run(t, in, `(rb-comment 1 "x") (car 5)`, nil); result.Effects != nil {
		t.Errorf("a failed run has the effects %v", result.Effects)
	}
}

func TestNothingIsReachedWithoutAGrant(t *testing.T) {
	for source, flag := range map[string]string{
		`(load "a.lisp")`: "[grant: sources]", `(rb-state "a.json")`: "[grant: state]", `(rb-soul "a")`: "[grant: state]", `(read-file "a")`: "[grant: trusted]",
		`(write-file "a" 1)`: "[grant: trusted]", `(file-exists? "a")`: "[grant: trusted]", `(grant-key "ada" 1)`: "[grant: gate]",
	} {
		_, err := Run(t, lispy.New(), source, nil)
		WantFailure(t, err, lisp.Capability, flag)
	}
	in := lispy.New(lispy.WithSources(fstest.MapFS{"lib/a.lisp": {Data: []byte(`(load "b.lisp")`)}, "lib/b.lisp": {Data: []byte("7")}, "m.py": {}}))
	WantValue(t, in, `(load "lib/a.lisp")`, nil, "7")
	_, err := Run(t, in, `(eval (read-source "m.py"))`, nil)
	WantFailure(t, err, lisp.Capability, "[grant: python]")
}

func TestNoPathOrLinkLeavesItsFolder(t *testing.T) {
	outside := t.TempDir()
	root, secret := filepath.Join(outside, "root"), filepath.Join(outside, "secret.lisp")
	if err := errors.Join(os.Mkdir(root, 0o700), os.WriteFile(secret, []byte("1"), 0o600), os.Symlink(secret, filepath.Join(root, "link.lisp"))); err != nil {
		t.Skipf("cannot make a link: %v", err)
	}
	in := lispy.New(lispy.WithSources(lispy.Dir(root)), lispy.WithState(lispy.Dir(root)), lispy.WithTrusted(root))
	for _, call := range []string{"(load path)", "(rb-state path)", "(read-file path)", "(write-file path 2)", "(file-exists? path)"} {
		for _, path := range []string{"link.lisp", "../secret.lisp", secret} {
			_, err := Run(t, in, call, lispy.Inputs{"path": path})
			WantFailure(t, err, lisp.Capability, "leaves the folder")
		}
	}
	if kept := Must(os.ReadFile(secret)); strings.TrimSpace(string(kept)) != "1" {
		t.Errorf("the file outside now holds %q", kept)
	}
}

func TestFieldsAndTextsAsJSONHasThem(t *testing.T) {
	type first struct {
		ID int `json:"first_id"`
	}
	type second struct {
		ID int `json:"second_id"`
	}
	type both struct {
		first
		second
		Address netip.Addr  `json:"address"`
		Amount  json.Number `json:"amount"`
	}
	given := both{first{1}, second{2}, netip.MustParseAddr("192.0.2.1"), "1.5"}
	result := WantValue(t, lispy.New(), "x", lispy.Inputs{"x": given}, `(dict ("first_id" . 1) ("second_id" . 2) ("address" . "192.0.2.1") ("amount" . 1.5))`)
	var back both
	if err := result.Value.Decode(&back); err != nil || back != given {
		t.Errorf("got %+v, %v", back, err)
	}
	typedNil := lispy.WithFunc("odd", func() error { return (*lispy.Condition)(nil) })
	_, err := Run(t, lispy.New(typedNil), "(odd) 1", nil)
	WantFailure(t, err, lisp.Evaluation, "odd")
}

func TestDirectCallsBehaveAsReflectedOnes(t *testing.T) {
	type name string // not a string to the direct path
	type amount float64
	karma := func(member string) (int, error) {
		if member == "" {
			return 0, fs.ErrNotExist
		}
		return 10 / (len(member) - 1), nil
	}
	share := func(total float64, parts int) float64 { return total / float64(parts) }
	cut := func(a, b, c string) string { return (a + b + c)[:1] }
	direct := lispy.New(lispy.WithFunc("karma", karma), lispy.WithFunc("share", share), lispy.WithFunc("cut", cut), lispy.WithFunc("open?", func() bool { return false }))
	reflected := lispy.New(
		lispy.WithFunc("karma", func(member name) (int, error) { return karma(string(member)) }),
		lispy.WithFunc("share", func(total amount, parts int) float64 { return share(float64(total), parts) }),
		lispy.WithFunc("cut", func(a name, b, c string) string { return cut(string(a), b, c) }),
		lispy.WithFunc("open?", func(context.Context) bool { return false }),
	)
	for _, source := range []string{
		`(karma "ada")`, `(karma 'ada)`, `(karma "")`, `(karma "x")`, `(karma 5)`, `(karma)`, `(open?)`, `(open? 1)`,
		`(share 3 2)`, `(share 1.5 0)`, `(share 1 2.0)`, `(share (expt 10 30) 2)`, `(share (expt 10 400) 2)`, `(share 1 (expt 10 30))`,
		`(cut "" "a" "b")`, `(cut "é" "" "")`, `(cut "" "" "")`, `(cut "a" "b" 3)`,
	} {
		got, err := Run(t, direct, source, nil)
		want, wantErr := Run(t, reflected, source, nil)
		if got.Value.String() != want.Value.String() || fmt.Sprint(err) != strings.Replace(fmt.Sprint(wantErr), "host_test.amount", "float64", 1) ||
			errors.Is(err, fs.ErrNotExist) != errors.Is(wantErr, fs.ErrNotExist) {
			t.Errorf("%s: got %v, %v; want %v, %v", source, got.Value, err, want.Value, wantErr)
		}
	}
}

func TestAPlannedStructConvertsAsAnyOther(t *testing.T) {
	type planned struct {
		Name  string
		Votes int
		Karma points
		Next  *planned
	}
	type unplanned struct {
		Name  string
		Votes int
		Karma points
		Next  *unplanned
		Extra string `json:",omitempty"`
	}
	for _, name := range []string{"ada", "\xff"} {
		for depth := range 14 {
			a, b := &planned{Name: name}, &unplanned{Name: name}
			for i := range depth {
				a, b = &planned{"é", i, 7, a}, &unplanned{"é", i, 7, b, ""}
			}
			in := lispy.New(lispy.WithLimits(lispy.Limits{ReaderDepth: 20}))
			got, err := Run(t, in, "post", lispy.Inputs{"post": a})
			want, wantErr := Run(t, in, "post", lispy.Inputs{"post": b})
			if got.Value.String() != want.Value.String() || fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && got.Usage.Steps != want.Usage.Steps {
				t.Errorf("got %v, %v, %+v; want %v, %v, %+v", got.Value, err, got.Usage, want.Value, wantErr, want.Usage)
			}
		}
	}
}
