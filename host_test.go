package lispy_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/markdown"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lisp"
)

func colonyHost() *lispy.Interpreter {
	return lispy.New(
		lispy.WithFuncs(
			lispy.Func{Name: "karma", Params: []string{"member"}, Doc: "A member's karma.", Example: `(karma "ada") => 120`, Fn: func(string) int { return 120 }},
			lispy.Func{Name: "vent", Params: []string{"rooms:list", "bars"}, Fn: func(ctx context.Context, rooms lispy.Value, _ ...float64) error {
				return lispy.Propose(ctx, "colony.vent", map[string]any{"rooms": rooms})
			}},
		),
		lispy.WithFunc("where", func(ctx context.Context) (string, error) {
			frames, err := lispy.Caller(ctx)
			return frames[0].Function + " " + frames[0].Place(), err
		}),
		lispy.WithInputs(lispy.Input{Name: "colony", Type: "dict", Doc: "The colony now."}),
		lispy.WithLibrary("rules", `(define quorum (* 10 10))
			(define (trusted? member) "Whether a member may vote." (> (karma member) quorum))
			(defmacro when-trusted (member . body) `+"`"+`(let ((ok (trusted? ,member))) (when ok ,@body)))`),
	)
}

func TestAuthorsCanLearnTheHost(t *testing.T) {
	in := colonyHost()
	standIn := lispy.New(lispy.WithManifest(Must(lispy.ParseManifest(Must(json.Marshal(in.Manifest()))))))
	for _, in := range []*lispy.Interpreter{in, standIn} {
		want(t, WantValue(t, in, "(help karma) (help vent) (help trusted?) (help colony)", nil, "()").Output, "(karma member:text)\n  A member's karma.\n  Example: (karma \"ada\") => 120\n"+
			"(vent rooms:list bars:number...)\n(trusted? member)\n  Whether a member may vote.\ncolony:dict\n  The colony now.\n")
		want(t, fmt.Sprint(Must(in.Check(t.Context(), "a", `(karma 5) (vent '() "x") (trusted?) colony`))),
			`[a:1:1: karma: expected a string, got 5 a:1:11: vent: expected a number for argument 2 (bars), got "x"; string->number reads a number, and string-append joins text `+
				`a:1:26: trusted?: expected 1 argument, got 0; the usage is (trusted? member)]`)
	}
	_, err := Run(t, in, "(karma 5)", nil)
	WantFailure(t, err, lisp.Evaluation, "karma: argument 1 (member): expected a string, got 5")
	_, err = Run(t, in, "(vent 5)", nil)
	WantFailure(t, err, lisp.Evaluation, "vent: expected a list for argument 1 (rooms), got 5")
	_, err = Run(t, standIn, `(trusted? "ada")`, nil)
	WantFailure(t, err, lisp.Capability, "karma: it is the host's")
}

func TestAHostsLibraryKeepsItsMeaning(t *testing.T) {
	WantValue(t, colonyHost(), `(define ok 'mine) (define quorum 999) (define (karma x) 0) (when-trusted "ada" ok)`, nil, "mine")
	for source, says := range map[string]string{
		"(display 1)": "rules:1:1: a library has only definitions", "(define (f) (g))": "f: it uses or sets g", "(define (f": "never closed",
		"(define n 0) (define (f) (set! n 1))": "uses or sets n", "(define fs (list (partial + 1)))": "a constant is data", "(define n (car 5))": "car: expected a pair",
		"(define n (random 5))": "random: it needs a run",
	} {
		if _, err := lispy.New(lispy.WithLibrary("rules", source)).Compile("a", "1"); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %q", source, err, says)
		}
	}
}

func TestHostEffectsAndCallers(t *testing.T) {
	result := WantValue(t, colonyHost(), `(vent '("lab")) (define (f) (list (where))) (f)`, nil, `("f test.lisp:1:35")`)
	want(t, string(Must(json.Marshal(result.Effects))), `[{"type":"colony.vent","payload":{"rooms":["lab"]}}]`)
	if result, _ := Run(t, colonyHost(), `(vent '("lab")) (car 5)`, nil); result.Effects != nil {
		t.Errorf("a failed run kept %v", result.Effects)
	}
}

func TestCheckProposal(t *testing.T) {
	for source, wanted := range map[string]string{
		`(define (tick n) (when-trusted "ada" (let ((vent list)) (vent n))))`: "true [karma] []",
		`(define (tick . ns) (eval ns))`:                                      "true [karma vent where] []",
		`(define (tick n) (map vent (read-file "x")))`:                        "false [vent] [a:1:29: read-file: files were not granted]",
		"\n(define (tick) 1)":                                                 "false [] [a:2:1: the host calls tick with 1 argument, but it is (tick)]",
		`(define (tock n) 1)`:                                                 "false [] [a:1:1: the host calls tick with 1 argument, but the program does not define it]",
		`(when colony (define (tick n) 1))`:                                   "false [] [a:1:1: the host calls tick with 1 argument; define it once, at the top level, as (define (tick ...) ...)]",
	} {
		review := Must(colonyHost().CheckProposal(t.Context(), "a", source, lispy.Requirements{Defines: map[string]int{"tick": 1}}))
		want(t, fmt.Sprint(review.OK(), review.HostFuncs, review.Findings), wanted)
	}
}

func TestCheckTakesStepsInProportion(t *testing.T) {
	var source strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&source, "(define (f%d d) (dict-set! d 1 unbound-%[1]d))\n", i)
	}
	findings := Must(lispy.New(lispy.WithLimits(lispy.Limits{Steps: 3_000_000})).Check(t.Context(), "a", source.String()))
	want(t, fmt.Sprint(len(findings)), "6000")
}

func TestAHookSeesCallsReturnsAndConditions(t *testing.T) {
	program := Must(colonyHost().Compile("a", `(define (count n) (if (= n 0) (trusted? "ada") (count (- n 1))))
(try (error "no") (catch c (list (count 1))))`))
	var seen []string
	observed := Must(program.Run(t.Context(), nil, lispy.Observed(func(e lispy.Event) {
		seen = append(seen, strings.TrimSpace(fmt.Sprintln(e.Kind, e.Function, e.Args, e.Result, e.At.Line, e.Condition != nil)))
	})))
	want(t, strings.Join(seen, "\n"), `call error ["no"] () 2 false
condition  [] () 2 true
call count [1] () 2 false
tail-call count [0] () 1 false
call karma ["ada"] () 1 false
return karma [] 120 1 false
return count [] #t 2 false
call list [#t] () 2 false
return list [] (#t) 2 false`)
	want(t, fmt.Sprint(observed.Usage), fmt.Sprint(Must(program.Run(t.Context(), nil)).Usage))
	_, err := program.Run(t.Context(), nil, lispy.Observed(func(lispy.Event) { panic("full") }))
	WantFailure(t, err, lisp.Evaluation, "the host's hook panicked: full")
}

func TestTheWireFormReadsBack(t *testing.T) {
	v := WantValue(t, lispy.New(), `(define v (list nil '() #f (expt 9 30) -0.5 "é" 'a '(1 . 2) (dict 1 2 "k" '(x)))) 1`, nil, "1").Session
	original, _ := v.Get("v")
	if back := Must(lispy.ParseWire(Must(original.Wire()))); !lisp.Equal(lisp.Unmetered{}, back.Data(), original.Data()) {
		t.Errorf("%v came back as %v", original, back)
	}
	for _, wire := range []string{``, `5`, `{"tag":"integer","value":"1.5"}`, `{"tag":"float64","bits":"7ff0000000000000"}`, `{"tag":"list"}`, `{"tag":"map","entries":[[{"tag":"nil"},{"tag":"nil"}]]}`} {
		if v, err := lispy.ParseWire([]byte(wire)); err == nil {
			t.Errorf("%s read as %v", wire, v)
		}
	}
}

func TestDeeplyNestedPostsAreRefused(t *testing.T) {
	const fence = "\n\n```lisp\n1\n```\n"
	if _, err := markdown.Code(strings.Repeat("- ", 90) + "x" + strings.Repeat("\n", 20000) + fence); err == nil {
		t.Error("deep lists stayed open over 20,000 lines")
	}
	for filler, isRefused := range map[string]bool{"- ": false, "- x\n": false, ">": true, "1. ": true, "*a_ ": false, "[a](": false} {
		if _, err := markdown.Code(strings.Repeat(filler, 20000) + fence); isRefused != (err != nil) {
			t.Errorf("%q gave %v", filler, err)
		}
	}
}

func TestACheckoutIsAFileSystem(t *testing.T) {
	if err := fstest.TestFS(files.Memory{"main.lisp": []byte("1"), "lib/a.lisp": nil}, "main.lisp", "lib/a.lisp"); err != nil {
		t.Error(err)
	}
}
