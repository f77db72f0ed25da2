package builtins_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/builtins"
	"github.com/lispy/lispy/gate"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

// constantTime has the builtins whose work does not grow with any argument that they accept.
// Those that want a float refuse a larger integer at once, and a path has at most 4,096 bytes.
var constantTime = strings.Fields(`zero? positive? negative? even? odd? not null? empty? pair? list? number? integer? string? symbol?
	boolean? procedure? dict? void cons car cdr second third fourth length string-length string-ref newline set-random-seed!
	raise-continuable with-exception-handler condition? condition-category condition-data condition-cause challenge-nonce
	floor ceil truncate exact inexact atan char? char->integer integer->char char-alphabetic? char-numeric? char-whitespace?
	char-upper-case? char-lower-case? time->seconds seconds->time sqrt sin cos tan exp ln file-exists? last-refusal capabilities runtime-info execution-usage`)

// sized has a call for each builtin whose work grows with something other than the samples below.
var sized = map[string]string{
	"list": "(apply list (range n))", "traceback": "(traceback failure)", "current-traceback": "(under n current-traceback)",
	"raise": "(under n (lambda () (try (raise 1) (catch c 0))))", "grant-key": `(grant-key "ada" failure)`, "keyholder?": "(keyholder? holder)",
	"macroexpand": "(macroexpand form)", "string-trim": "(string-trim blank)", "builtin-manifest": "(builtin-manifest)",
	"command-line-arguments": "(command-line-arguments)", "read-source": `(read-source "a.lisp")`, "load": `(load "a.lisp")`,
	"require": `(require "a.lisp")`, "format": "(format blank)", "deserialize": "(deserialize (serialize (range n)))", "cons*": "(apply cons* (range n))",
	"call-with-values": "(call-with-values (lambda () (apply values (range n))) void)", "entries->dict": "(entries->dict (zip (range n) (range n)))",
	"eq?":    "(eq? (make-string (* 20 n)) (make-string (* 20 n)))",
	"get-in": "(get-in (list (range n)) (list 0 (- n 1)))", "values": "(apply values (range n))",
	"read-file": `(read-file "a.lisp")`, "round": "(round huge -2)", "random": "(random huge huger)", "rb-state": `(rb-state "agents.json")`, "rb-agent": `(rb-agent "ada")`,
	"rb-soul": `(rb-soul "ada")`, "rb-channels": "(rb-channels)", "rb-trending": "(rb-trending)", "rb-react": `(rb-react path "heart")`,
}

// sizedCost returns what a call costs in a world where everything has the size n, less what getting there costs.
func sizedCost(t *testing.T, call string, n int) int {
	dir, items := t.TempDir(), strings.Repeat("1,", n)+"1"
	world := fstest.MapFS{"a.lisp": {Data: []byte(strings.Repeat("1 ", n))}, "memory/ada.md": {Data: []byte(items)}}
	for name, content := range map[string]string{"agents": `{"ada": {"a": [%s]}}`, "channels": `{"a": {"a": [%s]}}`, "trending": "[%s]"} {
		world[name+".json"] = &fstest.MapFile{Data: fmt.Appendf(nil, `{%q: `+content+"}", name, items)}
	}
	if err := os.CopyFS(dir, world); err != nil {
		t.Fatal(err)
	}
	in := lispy.New(lispy.WithSources(world), lispy.WithState(world), lispy.WithTrusted(dir), lispy.WithArguments(make([]string, n)...),
		lispy.WithGate(Must(gate.New(nil, gate.Policy{}))))
	session := Must(Run(t, in, `(define (under n f) (if (= n 0) (f) (car (list (under (- n 1) f)))))
		(define (fail) (eval '(under n (lambda () (car 5)))))
		(define failure (fail)) (define holder (grant-key "bo" (fail))) (define form (cons 'when (range n)))
		(define huge (expt 7 (* 8 n))) (define huger (+ huge 9)) (define blank (make-string n " ")) (define path (string-repeat "a/" n))
		(dotimes (i n) (eval (list 'define (string->symbol (concat "v" i)) 1)))
		(define (measured) `+call+`) (define (baseline) (under n void))`, lispy.Inputs{"n": n})).Session
	cost := func(name string) int {
		usage := Must(session.Call(t.Context(), name)).Usage
		return usage.Steps + usage.Bytes/32
	}
	if strings.HasPrefix(call, "(under") {
		return cost("measured") - cost("baseline")
	}
	return cost("measured")
}

// A builtin must charge more for larger arguments, or be listed above.
func TestEveryBuiltinIsMetered(t *testing.T) {
	SkipIfShort(t)
	in := Granted(lispy.WithTrusted(t.TempDir()))
	samples := map[string][]string{
		"number": {"(expt 7 (* 8 n))", "(- (expt 7 (* 8 n)))", "n"}, "int": {"n", "(expt 7 (* 8 n))", "(- n 1)", "1"}, "proc": {"list", "not", "abs"}, "key": {`(make-string n "k")`},
		"string": {`(make-string n "1")`, `(make-string n "ñ")`, `"1"`, `(string-repeat "in toplevel at a:1\n" n)`}, "dict": {"(frequencies (range n))"},
		"list":      {"(range 1 (+ n 1))", "(map list (range n))", `(map (constantly '(toplevel "a" 1 1)) (range n))`},
		"condition": {`(eval '(error (make-string n)))`},
	}
	samples["text"], samples["pair"] = samples["string"], samples["list"]
	samples[""] = []string{"(range n)", `(make-string n "1")`, "(- n 1)", "(cons '+ (range n))"}
	samples["any"], samples["any-key"] = samples[""], samples["key"]

	for _, topic := range builtins.Topics() {
		for _, b := range topic.Builtins {
			params := strings.Fields(b.Usage)
			name, _, _ := strings.Cut(params[0], ",")
			isAccessor := strings.Trim(name, "cadr") == "" && len(name) > 3
			if isAccessor || name[0] == '%' || slices.Contains(constantTime, name) {
				continue
			}
			if call := sized[name]; call != "" {
				if small, large := sizedCost(t, call, 200), sizedCost(t, call, 2000); large <= small+20 {
					t.Errorf("%s costs %d, and %d for ten times as much", call, small, large)
				}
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
			prepared, err := Run(t, in, fmt.Sprintf("(define args (list %s)) (define (measured) (apply %s args))", args, name), lispy.Inputs{"n": n})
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
