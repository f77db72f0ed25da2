package eval_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lisp"
)

const runawayPrelude = `(define (dag) (fold-left (lambda (x _) (list x x)) 1 (range 60)))
(define (nest) (fold-left (lambda (x _) (list x)) 1 (range 20000))) `

// The command's tests run the same programs under the default limits, and weigh the process.
func TestRunawaysEndAtALimit(t *testing.T) {
	SkipIfShort(t)
	in := Granted(lispy.WithLimits(lispy.Limits{Steps: 1_000_000, Memory: 16 << 20, CallDepth: 2000, OutputBytes: 1 << 16}))
	for line := range strings.Lines(string(Must(os.ReadFile(Path("testdata/runaways.txt"))))) {
		if _, source, _ := strings.Cut(line, " "); line[0] != '#' {
			program := Must(in.Compile("test.lisp", runawayPrelude+source))
			first, err := program.Run(t.Context(), nil)
			WantFailure(t, err, lisp.ResourceLimit, "[limit: ")
			if second, again := program.Run(t.Context(), nil); second.Usage != first.Usage || again.Error() != err.Error() {
				t.Errorf("%s stopped at %v, %+v, and then at %v, %+v", source, err, first.Usage, again, second.Usage)
			}
			WantValue(t, in, "(+ 1 2)", nil, "3")
		}
	}
}

func TestEachLimitIsExact(t *testing.T) {
	const source = `(define (down n) (if (= n 0) (begin (display "12345") '((1))) (cons n (down (- n 1))))) (length (down 9))`
	used := WantValue(t, lispy.New(), source, nil, "10").Usage
	for limit, limits := range map[string]func(less int) lispy.Limits{
		"steps":        func(less int) lispy.Limits { return lispy.Limits{Steps: used.Steps - less} },
		"memory":       func(less int) lispy.Limits { return lispy.Limits{Memory: used.Bytes - less} },
		"call depth":   func(less int) lispy.Limits { return lispy.Limits{CallDepth: 10 - less} },
		"reader depth": func(less int) lispy.Limits { return lispy.Limits{ReaderDepth: 6 - less} },
		"source bytes": func(less int) lispy.Limits { return lispy.Limits{SourceBytes: len(source) - less} },
		"output bytes": func(less int) lispy.Limits { return lispy.Limits{OutputBytes: 5 - less} },
	} {
		WantValue(t, lispy.New(lispy.WithLimits(limits(0))), source, nil, "10")
		_, err := Run(t, lispy.New(lispy.WithLimits(limits(1))), source, nil)
		WantFailure(t, err, lisp.ResourceLimit, "[limit: "+limit+"]")
	}
}

func TestRecursionOutgrowsOneGoroutine(t *testing.T) {
	in := lispy.New(lispy.WithLimits(lispy.Limits{CallDepth: lispy.NoLimit}))
	WantValue(t, in, `(define (down n) (if (= n 0) (error "bottom") (+ 1 (down (- n 1)))))
		(define (count n) (if (= n 0) 0 (+ 1 (count (- n 1)))))
		(list (condition? (eval '(down 250000))) (count 250000))`, nil, "(#t 250000)")
}

func TestResultsCannotHurtTheHost(t *testing.T) {
	in := lispy.New(lispy.WithLimits(lispy.Limits{Memory: 8 << 20, OutputBytes: 1 << 20}))
	dag := Must(Run(t, in, runawayPrelude+"(dag)", nil)).Value
	_, textErr := dag.Printed()
	_, jsonErr := dag.MarshalJSON()
	_, wireErr := dag.Wire()
	for _, err := range []error{textErr, jsonErr, wireErr, dag.Decode(new(any))} {
		WantFailure(t, err, lisp.ResourceLimit, "[limit: ")
	}
	if shown := dag.String(); !strings.HasSuffix(shown, "…") {
		t.Errorf("String gave all of %d bytes", len(shown))
	}
	nest := Must(Run(t, in, runawayPrelude+"(define a (nest)) (and (equal? a (nest)) a)", nil)).Value
	if err := nest.Decode(new(any)); err == nil || len(Must(nest.Printed())) != 40001 {
		t.Errorf("decoding a deep list: %v", err)
	}
}

// longWork are programs that call started just before something that takes long.
var longWork = map[string]string{
	"loop":     `(started) (try (while #t 1) (catch c 'swallowed))`,
	"sort":     `(define xs (random-shuffle (range 300000))) (started) (while #t (sort xs))`,
	"match":    `(define s (make-string 300000 "a")) (started) (regex-match-all "a*b|a" s)`,
	"multiply": `(define n (- (expt 2 8000000) 1)) (started) (while #t (* n (* n n)))`,
	"print":    `(define n (expt 2 8000000)) (started) (while #t (number->string n))`,
}

// timeToCancel returns how long a run went on after it was cancelled.
func timeToCancel(t testing.TB, source string, delay time.Duration) time.Duration {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cancelled := make(chan time.Time, 1)
	started := func() { time.AfterFunc(delay, func() { cancelled <- time.Now(); cancel() }) }
	in := lispy.New(lispy.WithFunc("started", started), lispy.WithLimits(lispy.Limits{Steps: lispy.NoLimit, Memory: lispy.NoLimit}))
	result, err := Must(in.Compile("test.lisp", source)).Run(ctx, nil)
	took := time.Since(<-cancelled)
	if WantFailure(t, err, lisp.Cancelled, "cancelled"); !errors.Is(err, context.Canceled) {
		t.Errorf("%v is not context.Canceled", err)
	}
	if _, err := result.Session.Call(t.Context(), "list"); err != nil {
		t.Errorf("the cancellation was left over for the next run: %v", err)
	}
	return took
}

func TestCancellationIsNeverSwallowed(t *testing.T) {
	for _, name := range []string{"loop", "match"} {
		timeToCancel(t, longWork[name], time.Millisecond)
	}
}

func BenchmarkCancellation(b *testing.B) {
	for name, source := range longWork {
		b.Run(name, func(b *testing.B) {
			var worst time.Duration
			for b.Loop() {
				worst = max(worst, timeToCancel(b, source, 20*time.Millisecond))
				time.Sleep(time.Second) // for abandoned work to finish
			}
			b.ReportMetric(float64(worst.Microseconds())/1000, "worst-ms")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func TestRunsShareNothing(t *testing.T) {
	for _, rebinding := range []string{"(set! + -)", "(define-macro (twice x) `(begin ,x ,x)) (twice (bump 0)) (set! + -)"} {
		program := Must(lispy.New().Compile("test.lisp", `
			(define counter 0) (define literal '(1 2)) (define table (dict "a" 1))
			(define (bump n) (dotimes (i n) (when #t (set! counter (+ counter step)))) (dict-set! table "a" counter) counter)
			(bump 100) `+rebinding+` (bump 10)
			(list counter (cons 0 literal) table (random 1000) (gensym) (map (partial * 2) literal))`))
		results := make([]*lispy.Result, 64)
		var group sync.WaitGroup
		for i := range results {
			group.Go(func() { results[i] = Must(program.Run(t.Context(), lispy.Inputs{"step": 2})) })
		}
		group.Wait()
		for _, r := range results {
			if !strings.HasPrefix(r.Value.String(), `(180 (0 1 2) (dict ("a" . 180))`) || r.Value.String() != results[0].Value.String() || r.Usage != results[0].Usage {
				t.Fatalf("got %v, %+v and %v, %+v", r.Value, r.Usage, results[0].Value, results[0].Usage)
			}
		}
	}
}

func TestCodeIsNotSharedWithARunThatMeansSomethingElse(t *testing.T) {
	program := Must(lispy.New().Compile("test.lisp", `(define (f) (list (abs -1) (when 1 2))) (f)`))
	for _, c := range []struct {
		inputs lispy.Inputs
		want   string
	}{{nil, "(1 2)"}, {lispy.Inputs{"abs": func(int) int { return 7 }, "when": func(a, b int) int { return a + b }}, "(7 3)"}, {nil, "(1 2)"}} {
		if got := Must(program.Run(t.Context(), c.inputs)).Value.String(); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestRebindingAnInlinedBuiltinInMidCall(t *testing.T) {
	for _, c := range []struct{ name, call, want string }{
		{"+", "(+ x 1)", "(3 1)"}, {"+", "(+ x 1 2)", "(3 1 2)"}, {"*", "(* 2 x)", "(2 3)"}, {"mod", "(mod x 2)", "(3 2)"}, {"<", "(< 5 x)", "(5 3)"},
		{"=", "(if (= x 0) 'yes 'no)", "yes"}, {"add1", "(add1 x)", "(3)"}, {"even?", "(and (even? x) x)", "3"}, {"not", "(not x)", "(3)"},
		{"car", "(car x)", "(3)"}, {"eq?", "(eq? x x)", "(3 3)"}, {"cons", "(cons x x)", "(3 3)"}, {"get", "(get x 1)", "(3 1)"},
	} {
		WantValue(t, lispy.New(), "(define (g) (set! "+c.name+" list)) (define (f x) (g) "+c.call+") (f 3)", nil, c.want)
	}
	WantValue(t, lispy.New(), "(define (g) (set! + -)) (define (f x) (g) (+ x 1)) (f 3)", nil, "2")
	// The operator is looked up before its operands are evaluated.
	WantValue(t, lispy.New(), "(define (g) (set! + -) 1) (define (f x) (list (+ x (g)) (+ x 1))) (f 3)", nil, "(4 2)")
	WantValue(t, lispy.New(), "(define (f) (let go ((i 0) (n 0)) (if (= i 4) n (begin (when (= i 2) (set! * +)) (go (add1 i) (+ n (* 3 3))))))) (f)", nil, "30")
}

func TestCallsAndArithmeticDoNotAllocate(t *testing.T) {
	SkipIfShort(t)
	program := Must(lispy.New().Compile("test.lisp", `
		(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
		(define (drift i x) (if (= i 0) x (drift (- i 1) (+ (* x 0.5) (fib 5)))))
		(drift n 1.0)`))
	allocations := func(n int) float64 {
		return testing.AllocsPerRun(5, func() { Must(program.Run(t.Context(), lispy.Inputs{"n": n})) })
	}
	// Both runs are long enough to compile their kernels. The race detector makes pools forget, which costs a few allocations.
	if few, many := allocations(10_000), allocations(50_000); many > few+10 {
		t.Errorf("%v allocations for 10,000 rounds and %v for 50,000", few, many)
	}
}

func TestADictThatOutgrowsItsShapePaysForHashingItsKeys(t *testing.T) {
	steps := func(keyLength int) int {
		const source = `(define d (frequencies (map (lambda (i) (range i (+ i n))) (range 16))))`
		in := lispy.New()
		session := WantValue(t, in, source+" 1", lispy.Inputs{"n": keyLength}, "1").Session
		return Must(session.Run(t.Context(), Must(in.Compile("test.lisp", `(length (dict-set d "x" 1))`)), nil)).Usage.Steps
	}
	if short, long := steps(1), steps(200); long < short+16*200 {
		t.Errorf("%d steps with keys of one item, and %d with keys of 200", short, long)
	}
}

func TestNaiveFilterOverALargeState(t *testing.T) {
	records := strings.TrimSuffix(strings.Repeat(`{"karma": 5, "name": "a"}, {"karma": 50, "name": "b"},`, 6000), ",")
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/all.json", []byte("["+records+"]"), 0o600); err != nil {
		t.Fatal(err)
	}
	WantValue(t, lispy.New(lispy.WithState(lispy.Dir(dir))), `
		(define (keep ok? xs) (cond ((= (length xs) 0) '()) ((ok? (car xs)) (cons (car xs) (keep ok? (cdr xs)))) (else (keep ok? (cdr xs)))))
		(length (keep (lambda (r) (> (get r "karma") 1)) (rb-state "all.json")))`, nil, "12000")
}

func TestHonestLoopsFitTheDefaultSteps(t *testing.T) {
	// Each is a tenth as long as one that must finish, and so does a hundredth of the work.
	in := lispy.New(lispy.WithLimits(lispy.Limits{Steps: 1_000_000, Memory: 5 << 20}))
	for _, source := range []string{
		`(define s "") (dotimes 5000 (set! s (string-append "ab" s)))`,
		`(define s "") (dotimes (i 3000) (set! s (format #f "~a~a" s i)))`,
		`(define s "") (dotimes 3000 (set! s (string-join (list s "ab") ",")))`,
		`(define s (string-repeat "éa" 2500)) (while (> (string-length s) 0) (set! s (substring s 1)))`,
		`(define xs (range 2000)) (dotimes (i 2000) (member i xs))`,
	} {
		WantValue(t, in, source+" 1", nil, "1")
	}
}

func TestTheStepLimitNamesACostlyCall(t *testing.T) {
	in := lispy.New(lispy.WithLimits(lispy.Limits{Steps: 2_000_000}))
	for source, want := range map[string]string{
		"(define xs '()) (dotimes (i 20000) (set! xs (append xs (list i))))": "much of it in append at test.lisp:1:45 (it copies every list but its last, so cons",
		"(define xs (range 9000)) (define (f) (dotimes 9000 (last xs))) (f)": "much of it in last",
		`(while #t (string-append "a" (symbol->string 'b)) (list 1 2))`:      "step limit of 2000000 exceeded; raise it with Limits.Steps",
	} {
		if _, err := Run(t, in, source, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %s", source, err, want)
		}
	}
}
