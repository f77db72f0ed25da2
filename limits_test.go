package lispy_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/builtins"
	"github.com/lispy/lispy/lisp"
)

const runawayPrelude = `(define (dag) (fold-left (lambda (x _) (list x x)) 1 (range 60)))
(define (nest) (fold-left (lambda (x _) (list x)) 1 (range 20000))) `

// The command's tests run the same programs under the default limits, and weigh the process.
func TestRunawaysEndAtALimit(t *testing.T) {
	in := lispy.New(lispy.WithLimits(lispy.Limits{Steps: 1_000_000, Memory: 16 << 20, CallDepth: 2000, OutputBytes: 1 << 16}))
	for line := range strings.Lines(string(must(os.ReadFile("testdata/runaways.txt")))) {
		if _, source, _ := strings.Cut(line, " "); line[0] != '#' {
			program := must(in.Compile("test.lisp", runawayPrelude+source))
			first, err := program.Run(t.Context(), nil)
			wantFailure(t, err, lisp.ResourceLimit, "--max-")
			if second, again := program.Run(t.Context(), nil); second.Usage != first.Usage || again.Error() != err.Error() {
				t.Errorf("%s stopped at %v, %+v, and then at %v, %+v", source, err, first.Usage, again, second.Usage)
			}
			wantValue(t, in, "(+ 1 2)", nil, "3")
		}
	}
}

func TestEachLimitIsExact(t *testing.T) {
	const source = `(define (down n) (if (= n 0) (begin (display "12345") '((1))) (cons n (down (- n 1))))) (length (down 9))`
	used := wantValue(t, lispy.New(), source, nil, "10").Usage
	for flag, limits := range map[string]func(less int) lispy.Limits{
		"--max-steps":        func(less int) lispy.Limits { return lispy.Limits{Steps: used.Steps - less} },
		"--max-memory":       func(less int) lispy.Limits { return lispy.Limits{Memory: used.Bytes - less} },
		"--max-call-depth":   func(less int) lispy.Limits { return lispy.Limits{CallDepth: 10 - less} },
		"--max-reader-depth": func(less int) lispy.Limits { return lispy.Limits{ReaderDepth: 6 - less} },
		"--max-source-bytes": func(less int) lispy.Limits { return lispy.Limits{SourceBytes: len(source) - less} },
		"--max-output-bytes": func(less int) lispy.Limits { return lispy.Limits{OutputBytes: 5 - less} },
	} {
		wantValue(t, lispy.New(lispy.WithLimits(limits(0))), source, nil, "10")
		_, err := run(t, lispy.New(lispy.WithLimits(limits(1))), source, nil)
		wantFailure(t, err, lisp.ResourceLimit, flag)
	}
}

func TestRecursionOutgrowsOneGoroutine(t *testing.T) {
	in := lispy.New(lispy.WithLimits(lispy.Limits{CallDepth: lispy.NoLimit}))
	wantValue(t, in, `(define (down n) (if (= n 0) (error "bottom") (+ 1 (down (- n 1)))))
		(define (count n) (if (= n 0) 0 (+ 1 (count (- n 1)))))
		(list (condition? (eval '(down 250000))) (count 250000))`, nil, "(#t 250000)")
}

// constantTime has the builtins whose work does not grow with any argument that they
// accept, or grows only with a file or a size that no sample here reaches.
var constantTime = strings.Fields(`+ - * / // quotient mod add1 sub1 abs floor ceil round zero? positive? negative? even? odd? min max
	sqrt sin cos tan exp ln not null? empty? pair? list? number? integer? string? symbol? boolean? procedure? dict? void
	cons car cdr second third fourth list length string-length string-ref string-trim has-key? newline random set-random-seed!
	raise raise-continuable with-exception-handler condition? condition-category condition-data condition-cause traceback
	current-traceback macroexpand last-refusal keyholder? challenge-nonce grant-key rb-channels rb-trending rb-react
	capabilities runtime-info builtin-manifest execution-usage command-line-arguments
	read-source load read-file file-exists? rb-soul rb-agent rb-state`)

// A builtin must charge more for larger arguments, or be listed above.
func TestEveryBuiltinIsMetered(t *testing.T) {
	in := granted(lispy.WithTrusted(t.TempDir()))
	samples := map[string][]string{
		"number": {"(expt 7 n)", "n"}, "int": {"n", "(- n 1)", "1"}, "proc": {"list", "not", "abs"}, "key": {`(make-string n "k")`},
		"string": {`(make-string n "1")`, `(make-string n "ñ")`, `"1"`, `(string-repeat "in toplevel at a:1\n" n)`}, "dict": {"(frequencies (range n))"},
		"list":      {"(range 1 (+ n 1))", "(map list (range n))", `(map (constantly '(toplevel "a" 1 1)) (range n))`},
		"condition": {`(eval '(error (make-string n)))`},
	}
	samples["text"], samples["pair"] = samples["string"], samples["list"]
	samples[""] = []string{"(range n)", `(make-string n "1")`, "(- n 1)", "(cons '+ (range n))"}
	samples["any"] = samples[""]

	for _, topic := range builtins.Topics() {
		for _, b := range topic.Builtins {
			params := strings.Fields(b.Usage)
			name, _, _ := strings.Cut(params[0], ",")
			isAccessor := strings.Trim(name, "cadr") == "" && len(name) > 3
			if isAccessor || name[0] == '%' || strings.Contains(" "+strings.Join(constantTime, " ")+" ", " "+name+" ") {
				continue
			}
			calls := []string{""}
			for _, param := range params[1:] {
				_, types, _ := strings.Cut(strings.Trim(param, "[]."), ":")
				var longer []string
				if param[0] == '[' || strings.HasSuffix(param, "...") {
					longer = calls
				}
				for typeName := range strings.SplitSeq(types, "|") {
					for _, call := range calls {
						for _, sample := range samples[typeName] {
							if longer = append(longer, call+" "+sample); strings.HasSuffix(param, "...") {
								longer = append(longer, call+" "+sample+" "+sample)
							}
						}
					}
				}
				calls = longer
			}
			if !anyCostsMoreWhenLarger(t, in, name, calls) {
				t.Errorf("%s costs no more for larger arguments", name)
			}
		}
	}
}

func anyCostsMoreWhenLarger(t *testing.T, in *lispy.Interpreter, name string, calls []string) bool {
	for _, args := range calls {
		cost := func(n int) int {
			prepared, err := run(t, in, fmt.Sprintf("(define args (list %s)) (define (measured) (apply %s args))", args, name), lispy.Inputs{"n": n})
			if err != nil {
				t.Fatal(err)
			}
			result, err := prepared.Session.Call(t.Context(), "measured")
			if err != nil && name != "error" {
				return 0
			}
			return result.Usage.Steps + result.Usage.Bytes/32
		}
		if small := cost(200); small > 0 && cost(2000) > small+20 {
			return true
		}
	}
	return false
}

func TestResultsCannotHurtTheHost(t *testing.T) {
	in := lispy.New(lispy.WithLimits(lispy.Limits{Memory: 8 << 20, OutputBytes: 1 << 20}))
	dag := must(run(t, in, runawayPrelude+"(dag)", nil)).Value
	_, textErr := dag.Printed()
	_, jsonErr := dag.MarshalJSON()
	_, wireErr := dag.Wire()
	for _, err := range []error{textErr, jsonErr, wireErr, dag.Decode(new(any))} {
		wantFailure(t, err, lisp.ResourceLimit, "--max-")
	}
	if shown := dag.String(); !strings.HasSuffix(shown, "…") {
		t.Errorf("String gave all of %d bytes", len(shown))
	}
	nest := must(run(t, in, runawayPrelude+"(define a (nest)) (and (equal? a (nest)) a)", nil)).Value
	if err := nest.Decode(new(any)); err == nil || len(must(nest.Printed())) != 40001 {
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
	result, err := must(in.Compile("test.lisp", source)).Run(ctx, nil)
	took := time.Since(<-cancelled)
	if wantFailure(t, err, lisp.Cancelled, "cancelled"); !errors.Is(err, context.Canceled) {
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
		program := must(lispy.New().Compile("test.lisp", `
			(define counter 0) (define literal '(1 2)) (define table (dict "a" 1))
			(define (bump n) (dotimes (i n) (when #t (set! counter (+ counter step)))) (dict-set! table "a" counter) counter)
			(bump 100) `+rebinding+` (bump 10)
			(list counter (cons 0 literal) table (random 1000) (gensym) (map (partial * 2) literal))`))
		results := make([]*lispy.Result, 64)
		var group sync.WaitGroup
		for i := range results {
			group.Go(func() { results[i] = must(program.Run(t.Context(), lispy.Inputs{"step": 2})) })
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
	program := must(lispy.New().Compile("test.lisp", `(define (f) (list (abs -1) (when 1 2))) (f)`))
	for _, c := range []struct {
		inputs lispy.Inputs
		want   string
	}{{nil, "(1 2)"}, {lispy.Inputs{"abs": func(int) int { return 7 }, "when": func(a, b int) int { return a + b }}, "(7 3)"}, {nil, "(1 2)"}} {
		if got := must(program.Run(t.Context(), c.inputs)).Value.String(); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestCallsAndArithmeticDoNotAllocate(t *testing.T) {
	program := must(lispy.New().Compile("test.lisp", `
		(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
		(define (drift i x) (if (= i 0) x (drift (- i 1) (+ (* x 0.5) (fib 5)))))
		(drift n 1.0)`))
	allocations := func(n int) float64 {
		return testing.AllocsPerRun(5, func() { must(program.Run(t.Context(), lispy.Inputs{"n": n})) })
	}
	// The race detector makes pools forget, which costs a few allocations a run.
	if few, many := allocations(1000), allocations(10_000); many > few+10 {
		t.Errorf("%v allocations for 1,000 rounds and %v for 10,000", few, many)
	}
}

func TestNaiveFilterOverALargeState(t *testing.T) {
	records := strings.TrimSuffix(strings.Repeat(`{"karma": 5, "name": "a"}, {"karma": 50, "name": "b"},`, 6000), ",")
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/all.json", []byte("["+records+"]"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantValue(t, lispy.New(lispy.WithState(lispy.Dir(dir))), `
		(define (keep ok? xs) (cond ((= (length xs) 0) '()) ((ok? (car xs)) (cons (car xs) (keep ok? (cdr xs)))) (else (keep ok? (cdr xs)))))
		(length (keep (lambda (r) (> (get r "karma") 1)) (rb-state "all.json")))`, nil, "12000")
}
