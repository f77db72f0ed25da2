package eval_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/eval"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

// wantSameWithoutKernels holds a run against one that is observed, and so has none.
func wantSameWithoutKernels(t *testing.T, source string, limits lispy.Limits) (*lispy.Result, error) {
	t.Helper()
	program, inputs := Must(lispy.New(lispy.WithLimits(limits)).Compile("test.lisp", source)), lispy.Inputs{"has-kernel?": eval.HasKernel}
	got, gotErr := program.Run(t.Context(), inputs)
	want, wantErr := program.Run(t.Context(), inputs, lispy.Observed(func(lispy.Event) {}))
	describe := func(r *lispy.Result, err error) string {
		g, _ := r.Session.Get("g")
		return fmt.Sprintf("%+v\n%v\n%+v\ng is %v", outcomeOf(r, err), err, r.Usage, g)
	}
	if got, want := describe(got, gotErr), describe(want, wantErr); got != want {
		t.Fatalf("within %+v, got\n%s\nwant\n%s\n%s", limits, got, want, source)
	}
	return got, gotErr
}

const noteKernel = "\n(define had-kernel (has-kernel?))\n0"

func hadKernel(r *lispy.Result) bool {
	had, _ := r.Session.Get("had-kernel")
	return had.IsTrue()
}

func TestKernelsChangeNothingThatARunShows(t *testing.T) {
	withKernel := uint64(0)
	for seed := range programs() / 2 {
		source := GenerateHot(seed, 5000)
		result, _ := wantSameWithoutKernels(t, source+"\n(display (list g h))"+noteKernel, lispy.Limits{Steps: 200_000})
		if hadKernel(result) {
			withKernel++
		}
		_, _ = wantSameWithoutKernels(t, source, lispy.Limits{Steps: result.Usage.Steps - int(seed)%result.Usage.Steps})
	}
	if withKernel < programs()/10 {
		t.Errorf("only %d of %d programs ended with a kernel", withKernel, programs()/2)
	}
}

func TestKernelsAgreeWithThePlainEvaluator(t *testing.T) {
	in := lispy.New(lispy.WithLimits(lispy.Limits{Steps: 12_000}))
	for seed, compared := uint64(0), uint64(0); compared < programs()/25; seed++ {
		source := GenerateHot(seed, 600)
		if result, err := Run(t, in, source+noteKernel, lispy.Inputs{"has-kernel?": eval.HasKernel}); err != nil || !hadKernel(result) {
			continue
		}
		compared++
		if got, want := outcomeOf(Run(t, in, source, nil)), NewPlain(2, "", "").Run(formsOf(source)); !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: got %+v\nwant %+v\n%s", seed, got, want, source)
		}
	}
}

func TestHotCodeRunsAsAKernelAndLeavesIt(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"overflow", "(define g 1) (dotimes (i 20000) (set! g (+ g (if (= i 19000) 9223372036854775807 1))))", "9223372036854795807"},
		{"a float among integers", "(define g 0) (dotimes (i 20000) (set! g (+ g (if (= i 19000) 0.5 1))))", "19999.5"},
		{"a rebound procedure", "(define (f) 1) (define (two) 2) (define g 0) (dotimes (i 40000) (when (= i 10000) (set! f two)) (set! g (+ g (f))))", "70000"},
		{"recursion", "(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2))))) (define g (fib 22))", "17711"},
		{"a variable that two closures share", `(define n 0) (define (pair) (let ((n 0)) (list (lambda () (set! n (+ n 1))) (lambda () (set! n (+ n 2))))))
			(define (run a b) (dotimes (i 10000) (a) (b)) (a)) (define p (pair)) (run (car (pair)) (cadr (pair))) (define g (run (car p) (cadr p)))`, "30001"},
		{"an or on the way to an outer loop", `(define (f) (let outer ((i 0)) (if (= i 1) nil (let inner ((j 0)) (if (= j 1) (outer (+ i 1)) (or #f (inner 1)))))))
			(define g 0) (dotimes (k 20000) (when (null? (f)) (set! g (+ g 1)))) (dotimes (k 20000) (set! g (* g 1)))`, "0"},
		{"an or on the way to the root", `(define (f n) (let outer ((i 0))
			  (if (= i n) nil (let inner ((j 0)) (if (and (= j 0) (= i 15000)) (or #f (inner 1)) (outer (+ i 1)))))))
			(define g (f 20000)) (define (spin) (dotimes (k 20000) k)) (spin)`, "#f"},
		{"records", `(define r (dict "a" 2 "s" "on")) (define g 0) (dotimes (i 20000) (when (equal? (get r "s") "on") (set! g (+ g (get r "a")))))`, "40000"},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, err := wantSameWithoutKernels(t, c.source+noteKernel, lispy.Limits{})
			if g, _ := result.Session.Get("g"); err != nil || g.String() != c.want || !hadKernel(result) {
				t.Errorf("got %v, %v, kernel %v; want %s from a kernel", g, err, hadKernel(result), c.want)
			}
		})
	}
}

func TestFieldsAreReadAndSetAsTheBuiltinsDo(t *testing.T) {
	const source = `
		(define shapes (list (dict "a" 1 "b" #f) (dict "b" 2 "a" nil) (dict 'a 3 "ab" 4) (dict) (json-parse "{\"c\":5,\"b\":6,\"a\":7}")
		                     (fold-left (lambda (d i) (dict-set d i i)) (dict "a" 8) (range 20))))
		(define (touch d i) (list (get d "a") (get d "b" 0) (dict-set d "a" i) (dict-set d "b" i "a" (display i) "b" 9)))
		(define g (map (lambda (i) (touch (nth shapes (mod i 6)) i)) (range 60)))
		(define dict-set list)
		(display (touch (dict) 1))
		(touch 5 0)`
	result, err := wantSameWithoutKernels(t, source, lispy.Limits{})
	const first = `((1 #f (dict ("a" . 0) ("b" . #f)) (dict ("a" . ()) ("b" . 9))) (() 2 (dict ("b" . 2) ("a" . 1))`
	if g, _ := result.Session.Get("g"); err != nil || !strings.HasPrefix(g.String(), first) {
		t.Errorf("got %.200v, %v", g, err)
	}
	for i := range 100 {
		_, _ = wantSameWithoutKernels(t, source, lispy.Limits{Steps: 100 + 7*i})
		_, _ = wantSameWithoutKernels(t, source, lispy.Limits{Memory: result.Usage.Bytes - 333*i})
	}
}

func TestManyKernelsKeepLittleMemory(t *testing.T) {
	SkipIfShort(t)
	const limit = 16 << 20
	for name, c := range map[string]struct{ prelude, call string }{
		"deep": {"(define (down n) (let ((a n) (b n) (c n) (d n) (e n) (f n)) (if (= n 0) 0 (+ a (down (- n 1))))))", "(down 5000)"},
		"long": {"(define (f a) (+ (* a a) (* a a))) (define (g a) (- (f a) (f a) (f a) (f a))) (define (h a) (- (g a) (g a) (g a) (g a)))", "(+" + strings.Repeat(" (h i)", 16) + ")"},
	} {
		source := c.prelude + "(define i 1)" + c.call
		for i := range 256 {
			source += fmt.Sprintf("(define (r%d) (dotimes (i 30000) (when (= i 29990) %s))) (r%[1]d)", i, c.call)
		}
		before, held := HeapBytes(), 0
		WantValue(t, within(limit, lispy.WithFunc("weigh", func() { held = HeapBytes() - before })), source+"(weigh)", nil, "()")
		if held > limit {
			t.Errorf("%s kernels keep %d bytes", name, held)
		}
	}
}

func TestAKernelMeetsALimitWhereTheGeneralCodeDoes(t *testing.T) {
	const source = "(define (down n) (if (= n 0) 0 (+ 1 (down (- n 1))))) (define g 0) (dotimes (i 100000) (set! g (down i)))"
	for part, limits := range map[string]lispy.Limits{"call depth": {CallDepth: 700}, "memory": {Memory: 400_000}, "step": {Steps: 123_456}} {
		if _, err := wantSameWithoutKernels(t, source, limits); !strings.Contains(fmt.Sprint(err), part+" limit") {
			t.Errorf("got %v, want the %s limit", err, part)
		}
	}
}
