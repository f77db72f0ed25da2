package host_test

import (
	"slices"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/host"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/internal/tools/probe"
)

func compile(source string) *lispy.Program { return Must(lispy.New().Compile("a.lisp", source)) }

func TestProceduresAreListedOnlyIfAProgramDoesNothingButDefine(t *testing.T) {
	for source, want := range map[string][]string{
		"(define (f) 1) (defun g () 2) (define h (lambda () 3))": {"f", "g", "h"},
		"(define n 1) (defmacro m () 2) (define (f) n)":          {"f"},
		"(define (f) 1) (f)": nil,
		"":                   nil,
	} {
		if got := onlyDefines(compile(source)); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", source, got, want)
		}
	}
}

func TestAProbedRunMarksWhatItReachesAndCountsTheSame(t *testing.T) {
	const source = "(define (f n) (if (> n 0) (list n) (newline))) (f 1)"
	program, coverage := compile(source), probe.Coverage{}
	plain := Must(program.Run(t.Context(), nil))
	probed := Must(program.Run(t.Context(), nil, probed(&probe.Set{Coverage: coverage})))
	if probed.Value.String() != plain.Value.String() || probed.Usage.Steps != plain.Usage.Steps {
		t.Errorf("got %v in %d steps, want %v in %d", probed.Value, probed.Usage.Steps, plain.Value, plain.Usage.Steps)
	}
	reached := map[string]bool{}
	for span, mark := range coverage {
		reached[source[span.Start:span.End]] = mark.IsReached
	}
	for form, want := range map[string]bool{"(list n)": true, "(newline)": false} {
		if got, isMarked := reached[form]; !isMarked || got != want {
			t.Errorf("%s: want %t among %v", form, want, reached)
		}
	}
}

func TestARunIsUndoneOnlyIfItsProbesSaySo(t *testing.T) {
	for undoes, want := range map[bool]string{false: "2", true: "1"} {
		session := Must(compile("(define n 1) (define (change) (set! n 2))").Run(t.Context(), nil)).Session
		Must(session.CallWith(t.Context(), "change", nil, probed(&probe.Set{Undoes: undoes})))
		if n, _ := session.Get("n"); n.String() != want {
			t.Errorf("with Undoes %t, n is %v, want %s", undoes, n, want)
		}
	}
}

func probed(probes *probe.Set) (option lispy.RunOption) {
	host.PrivateOf(&option).Probes = probes
	return option
}

func onlyDefines(p *lispy.Program) []string { return (*host.PrivateOf(p)).OnlyDefines() }
