package testrun_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/lispy/lispy/internal/show"
	"github.com/lispy/lispy/internal/tools/testrun"
)

func run(t *testing.T, config testrun.Config, name, source string) []testrun.Result {
	t.Helper()
	results, _, err := testrun.File(t.Context(), config, name, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// wantVerdicts takes each result's kind, line and verdict, as in "test 1 passed, claim 2 failed".
func wantVerdicts(t *testing.T, config testrun.Config, name, source, want string) {
	t.Helper()
	var verdicts []string
	for _, r := range run(t, config, name, source) {
		verdict := "passed"
		if !r.OK {
			verdict = "failed"
		} else if r.IsSkipped {
			verdict = "skipped"
		}
		verdicts = append(verdicts, fmt.Sprintf("%s %d %s", r.Kind, r.Line, verdict))
	}
	if got := strings.Join(verdicts, ", "); got != want {
		t.Errorf("%q: got %q, want %q", source, got, want)
	}
}

func TestAClaimIsHeldAgainstWhatItsFormGives(t *testing.T) {
	for source, verdict := range map[string]string{
		"(* 6 7) ; => 42":                    "passed",
		"(* 6 7) ; => 42 (the answer)":       "passed",
		"(* 6 7) ; => 4":                     "failed",
		"(* 6 7) ; => 420":                   "failed",
		"(range 9) ; => (0 1 ... 8)":         "passed",
		"(range 9) ; => (0 1 ... 9)":         "failed",
		"(car 5) ; error: expected a pair":   "passed",
		"(car 5) ; error: division by zero":  "failed",
		"(+ 1 1) ; error: expected a number": "failed",
	} {
		wantVerdicts(t, testrun.Config{}, "a.lisp", source, "claim 1 "+verdict)
	}
}

func TestResultsComeInTheOrderOfTheText(t *testing.T) {
	for source, want := range map[string]string{
		"(+ 1 1) ; => 2\n(deftest a\n(car 5))\n(deftest b)": "claim 1 passed, test 3 failed, test 4 passed",
		"(define (unused) (+ 1 1) ; => 3\n)":                "claim 1 skipped",
		"(deftest a)\n(car 5)":                              "file 2 failed",
		"(deftest a)\n(deftest a)":                          "file 2 failed",
		"(deftest a)\n(never closed":                        "file 2 failed",
	} {
		wantVerdicts(t, testrun.Config{}, "a.lisp", source, want)
	}
}

func TestNeitherATestNorASectionSeesWhatAnotherDid(t *testing.T) {
	wantVerdicts(t, testrun.Config{}, "a.lisp", `(define n 1)
(deftest changes (set! n 2) (assert-equal 2 n))
(deftest reads (assert-equal 1 n))
; ---
n ; error: unbound`, "test 2 passed, test 3 passed, claim 5 passed")
}

func TestAFilterPicksTestsByName(t *testing.T) {
	config := testrun.Config{Filter: regexp.MustCompile("^b")}
	wantVerdicts(t, config, "a.lisp", "(deftest ab (car 5))\n(deftest ba)", "test 2 passed")
}

func TestAPostsOutputFenceMustShowWhatItsCodePrints(t *testing.T) {
	for output, verdict := range map[string]string{"hello": "passed", "h...": "passed", "goodbye": "failed"} {
		post := "```lisp\n(display \"hello\")\n```\n```output\n" + output + "\n```\n"
		wantVerdicts(t, testrun.Config{}, "a.md", post, "output 4 "+verdict)
	}
}

func TestAFailureIsDescribedWithItsPlaceBothValuesAndTheOutput(t *testing.T) {
	got := run(t, testrun.Config{}, "a.lisp", "(deftest sum (display \"hi\")\n(assert-equal 3 (+ 1 1)))")[0]
	for _, want := range []string{"a.lisp:2: sum: ", "want: 3\n", "got:  2\n", "output: hi"} {
		if described := got.Describe(show.Style{}); !strings.Contains(described, want) {
			t.Errorf("there is no %q in:\n%s", want, described)
		}
	}
}
