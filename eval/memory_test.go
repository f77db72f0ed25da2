package eval_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lisp"
)

func within(memory int, options ...lispy.Option) *lispy.Interpreter {
	return lispy.New(append(options, lispy.WithLimits(lispy.Limits{Memory: memory}))...)
}

func TestMemoryBoundsWhatIsKept(t *testing.T) {
	SkipIfShort(t)
	for source, want := range map[string]string{
		`(define agents (map (lambda (i) (dict "id" i "x" 0)) (range 1000)))
		 (dotimes (tick 100) (set! agents (map (lambda (a) (dict-set a "x" tick)) agents))) (length agents)`: "1000",
		`(define counts (dict)) (dotimes (i 100000) (dict-update! counts (mod i 1000) add1 0)) (get counts 7)`:       "100",
		`(define d (dict)) (dotimes (i 8000) (dict-set! d i (* i i))) (length (keys d))`:                             "8000",
		`(define xs (range 20000)) (define shared (map (lambda (_) xs) (range 9999))) (dotimes 99 (range 9999)) 'ok`: "ok",
		`(for-each (lambda (i) (make-string 100000)) (range 1000))`:                                                  "()",
		`(fold-left (lambda (old i) (range 1000)) '() (range 1000)) 'ok`:                                             "ok",
		`(dotimes (i 3000) (eval '(when i (list 1 2))))`:                                                             "()",
		`(define big (range 40000)) (length big) (set! big nil) (length (range 40000))`:                              "40000",
		`(dotimes (i 1000) (regex-match (string-append "a" i) "a"))`:                                                 "()",
	} {
		used := WantValue(t, within(2<<20), source, nil, want).Usage
		if used.Bytes <= 2<<20 || used.LiveBytes > 2<<20 {
			t.Errorf("%s\nused %+v, which does not show a census", source, used)
		}
		if again := WantValue(t, within(2<<20), source, nil, want).Usage; again != used {
			t.Errorf("%s\nused %+v, and then %+v", source, used, again)
		}
	}
}

func TestAppendingCostsWhatIsAdded(t *testing.T) {
	for _, line := range []string{"line of the report", "línea del informe"} {
		used := func(lines int) lispy.Usage {
			source := fmt.Sprintf(`(define s "") (dotimes (i %d) (set! s (string-append s %q))) (list (string-length s) (substring s -3))`, lines, line)
			return WantValue(t, lispy.New(), source, nil, fmt.Sprintf("(%d %q)", lines*len([]rune(line)), line[len(line)-3:])).Usage
		}
		if few, many := used(2000), used(20000); many.Steps > 12*few.Steps || many.Bytes > 12*few.Bytes {
			t.Errorf("2,000 lines took %+v, and 20,000 took %+v", few, many)
		}
	}
}

func TestVersionsOfAStringStayApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	versions, source := []string{strings.Repeat("a", 300)}, `(define v0 (make-string 300 "a"))`
	for i := 1; i < 200; i++ {
		from := max(i-1-random.IntN(8)/6*random.IntN(i), 0)
		if random.IntN(10) == 0 {
			versions, source = append(versions, string([]rune(versions[from])[3:])), source+fmt.Sprintf("(define v%d (substring v%d 3))", i, from)
			continue
		}
		added := strings.Repeat([]string{"b", "c", "d", "é", "語"}[random.IntN(3+i/40%3)], random.IntN(90))
		versions, source = append(versions, versions[from]+added), source+fmt.Sprintf("(define v%d (string-append v%d %q))", i, from, added)
	}
	session := WantValue(t, lispy.New(), source+`(define (agrees? a b i) (and (equal? a b) (get (dict a #t) b) (= (string-ref a i) (string-ref b i)))) 1`, nil, "1").Session
	for i, want := range versions {
		got, _ := session.Get(fmt.Sprint("v", i))
		if !Must(session.Call(t.Context(), "agrees?", got, want, random.IntN(len([]rune(want))))).Value.IsTrue() {
			t.Fatalf("v%d is %v, want %q", i, got, want)
		}
	}
}

func TestUniqueTellsApartWhatDiffersFarIn(t *testing.T) {
	WantValue(t, lispy.New(lispy.WithLimits(lispy.Limits{Steps: 5_000_000})), `(define prefix (make-string 300 "h"))
		(define (twice xs) (length (unique (append xs xs))))
		(list (twice (map (lambda (i) (string-append prefix (+ 100000 i))) (range 2000)))
		      (twice (map (lambda (i) (list 'a (list 'b (list 'c (dict "d" (list i)))))) (range 2000))))`, nil, "(2000 2000)")
}

// hoard returns an expression that keeps some of what it makes, in one of the ways that are easy to miss.
func hoard(random *rand.Rand, depth int) string {
	leaves := []string{"(range 300)", "(make-string 5000)", `(make-string 900 "é")`, "(expt 7 9000)", "(frequencies (range 200))", `(string-append "n" (random 999))`}
	if depth == 0 {
		return leaves[random.IntN(len(leaves))]
	}
	patterns := []string{
		"(cons _ _)", "(cdr (list _ 1))", "(drop (map (lambda (i) _) (range 4)) 3)", "(let ((x _)) (lambda () x))", "(let ((x 0)) (set! x _) (lambda () x))",
		"(substring (->string (list _ (range 99))) 2 90)", "(string-ref (->string _) 0)", `(car (split (string-append (make-string 70 "a") " " _)))`,
		"(string->symbol (substring (->string (list _ (range 99))) 0 80))", `(string-upcase (substring (string-append (make-string 99) _) 0 80))`,
		`(string-append (string-append (make-string 300) _) "!")`, `(car (json-parse (json-dump (list "key" (->string _)))))`,
		`(car (read-string (write-to-string (list 'a (->string _)))))`, `(regex-match "a+" (string-append (make-string 80 "a") " " _))`,
		`(dict-set (dict-set (dict-set (frequencies (range 20)) 1 0) 1 _) 1 0)`, "(dict-remove (dict-set (frequencies (range 20)) 1 _) 1)",
		"(try (raise _) (catch c c))", "(try (try (raise _) (catch c (car 5))) (catch c c))", "(eval (list 'lambda '() (list 'quote _)))",
		"(let ((f (eval `(lambda () (lambda () (if #f ',_ 1)))))) (f))", "(partial list _)", "(begin _ 1)", "(macroexpand (list 'when 1 _))",
	}
	pattern := patterns[random.IntN(len(patterns))]
	for strings.Contains(pattern, "_") {
		pattern = strings.Replace(pattern, "_", hoard(random, depth-1), 1)
	}
	return pattern
}

// Each program hoards until it meets the limit, and Go's collector is asked as it goes.
func TestTheLiveFigureIsNeverFarBelowGos(t *testing.T) {
	SkipIfShort(t)
	const limit, slack = 4 << 20, 256 << 10
	places := []string{
		"(define kept '()) (dotimes 9999 (set! kept (cons %s kept)) (weigh))",
		"(define (down n) (when (> n 0) (cons %s (begin (weigh) (down (- n 1)))))) (down 1500)",
		"(map (lambda (i) (weigh) %s) (range 9999))",
	}
	worst := 0.0
	for seed := range uint64(60) {
		random, calls, most, before := rand.New(rand.NewPCG(seed, 0)), 0, 0, 0
		in := lispy.New(lispy.WithLimits(lispy.Limits{Memory: limit, Steps: 3_000_000}), lispy.WithFunc("weigh", func() {
			if calls++; calls&(calls-1) == 0 || calls%512 == 0 {
				most = max(most, HeapBytes()-before)
			}
		}))
		source := fmt.Sprintf(places[seed%3], hoard(random, 1+int(seed/3%2)))
		program := Must(in.Compile("test.lisp", source))
		before = HeapBytes()
		result, err := program.Run(t.Context(), nil)
		if err != nil {
			WantFailure(t, err, lisp.ResourceLimit, "limit")
		}
		held, figure := HeapBytes()-before, Must(result.Session.Memory())
		worst = max(worst, float64(most)/limit)
		if most > limit*3/2 || err == nil && seed%3 == 0 && held > figure*3/2+slack {
			t.Errorf("%s\nGo held %d bytes at most and %d at the end, where the session's figure was %d", source, most, held, figure)
		}
		runtime.KeepAlive(result)
	}
	t.Logf("Go held at most %.2f times the limit", worst)
}

func TestACensusChangesNoResult(t *testing.T) {
	for seed := range uint64(300) {
		source, _ := Generate(seed, seed%2 == 0)
		source = "(dotimes (i 12) (make-string 30000))\n" + strings.ReplaceAll(source, "(display ", "((lambda (x) (make-string 99999) (display x)) ")
		roomy, roomyErr := Run(t, lispy.New(lispy.WithLimits(lispy.Limits{Steps: 300_000})), source, nil)
		if strings.Contains(Explain(roomyErr), "limit") {
			continue
		}
		tight, tightErr := Run(t, within(700<<10), source, nil)
		if !strings.Contains(Explain(tightErr), "limit: memory") && (tight.Output != roomy.Output || tight.Value.String() != roomy.Value.String() || Explain(tightErr) != Explain(roomyErr)) {
			t.Fatalf("%s\ngave %v, %v; with censuses, %v, %v", source, roomy.Value, roomyErr, tight.Value, tightErr)
		}
	}
}

func TestLongSessionsStayFlat(t *testing.T) {
	for _, source := range []string{
		"(define (step i) (defmacro twice (x) `(begin (defmacro m () ,i) (+ (m) ,x))) (twice i))",
		"(define (step i) (eval '((lambda () (defmacro m () 1) (m)))))",
		`(define d (frequencies (range 100))) (define (step i) (set! d (dict-set (dict-set d 1 d) 1 i)))`,
	} {
		session := WantValue(t, lispy.New(), source+" 1", nil, "1").Session
		weigh := func(calls int) (held, figure int) {
			for i := range calls {
				Must(session.Call(t.Context(), "step", i))
			}
			return HeapBytes(), Must(session.Memory())
		}
		held, figure := weigh(100)
		if later, laterFigure := weigh(3000); later > held+200<<10 || laterFigure > figure+10<<10 {
			t.Errorf("%s\ngrew by %d bytes, and its figure by %d", source, later-held, laterFigure-figure)
		}
	}
}

// Each program compiles ever more code, and weighs Go's heap as it goes.
func TestTheMemoryBoundHoldsWhileCompiling(t *testing.T) {
	const limit = 8 << 20
	const tree = "(defmacro m (n) (if (> n 40) '(weigh) `(+ (m ,(+ n 1)) (m ,(+ n 1))))) "
	for _, source := range []string{
		tree + "(m 0)", tree + "(eval '(m 0))", tree + "(define (f) (m 0)) (define (g) (f)) (g)", tree + "((lambda (x) (let ((y x)) (m 0))) 1)",
		"(defmacro m (n) (weigh) (if (> n 40) 1 `(begin (m ,(+ n 1)) (m ,(+ n 1))))) (list (m 0))",
		"(defmacro m (n) (if (> n 40) '(weigh) `(+ ((lambda () (m ,(+ n 1)))) (let loop () (m ,(+ n 1)))))) (m 0)",
		"(define (f) (define-macro (m n) (if (> n 40) '(weigh) `(+ (m ,(+ n 1)) (m ,(+ n 1))))) (m 0)) (f)",
		"(defmacro m () (fold-left (lambda (x _) (list '+ x x)) 1 (range 60))) (m)",
	} {
		calls, most, before := 0, 0, HeapBytes()
		_, err := Run(t, within(limit, lispy.WithFunc("weigh", func() int {
			if calls++; calls%1024 == 0 {
				most = max(most, HeapBytes()-before)
			}
			return 1
		})), source, nil)
		if WantFailure(t, err, lisp.ResourceLimit, "[limit: memory]"); most > limit*3/2 {
			t.Errorf("%s\nGo held %d bytes", source, most)
		}
	}
	_, err := within(limit).Compile("test.lisp", strings.Repeat("'a ", 300_000))
	WantFailure(t, err, lisp.ResourceLimit, "[limit: memory]")
}
