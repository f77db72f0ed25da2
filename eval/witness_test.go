package eval_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lispy/lispy/gate/lisplang"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

// generateGovernor writes a program of loops and assignments, with no procedures
// and no output. Its arguments name one assignment and one round, whose value is off by one.
func generateGovernor(seed uint64) (source string, assignments, rounds int) {
	random := rand.New(rand.NewPCG(seed, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	assignments, rounds = 1+random.IntN(6), 1+random.IntN(30)
	var body strings.Builder
	for i := range assignments {
		number := fmt.Sprintf(`(+ (* day %d) (if (equal? (command-line-arguments) (list "%d" (number->string day))) 1 0))`, random.IntN(1000), i)
		value := fmt.Sprintf(pick("%s", "(/ %s 7)", "(* %s (expt 2 200))", "(even? %s)", "(string->symbol (number->string %s))",
			`(string-append (string-repeat "-" 90) (number->string (mod %s 10)) (string-repeat "-" 90))`, "(list 1 (list %s))", `(dict "k" %s)`), number)
		fmt.Fprintf(&body, pick("(set! global %s)", "(set! local %s)", "(let ((v %s)) nil)", "(let* ((v %s)) nil)", "(let () (define v %s))",
			"(dict-set! state 'k %s)", "(when #t (dotimes 1 (set! global %s)))", "(for-each (lambda (_) (set! local %s)) '(1))")+"\n", value)
	}
	loop := pick("(dotimes (day %d) %s)", "(let ((day 0)) (while (< day %d) %s (set! day (+ day 1))))",
		"(let again ((day 0)) (when (< day %d) %s (again (+ day 1))))")
	return "(define global 0) (define state (dict))\n(let ((local 0))\n" + fmt.Sprintf(loop, rounds, body.String()) + ")\n(car 5)", assignments, rounds
}

func TestChangingAnyAssignedValueChangesWitness2(t *testing.T) {
	for seed := range programs() {
		source, assignments, rounds := generateGovernor(seed)
		target := pinned(checkoutOf(source, ""))
		// The digest stays as it was pinned, so only the run can make a difference.
		witness := func(version int, args ...string) []byte {
			target.Witness, target.Args = version, args
			return Must(lisplang.Language().Run(t.Context(), target, "nonce")).Witness
		}
		for i := range assignments {
			changed := []string{fmt.Sprint(i), fmt.Sprint(int(seed) % rounds)}
			if bytes.Equal(witness(2), witness(2, changed...)) || !bytes.Equal(witness(1), witness(1, changed...)) {
				t.Fatalf("seed %d: changing assignment and round %v must show in witness 2, and in that alone\n%s", seed, changed, source)
			}
		}
	}
}

func TestALongRunIsStillSampled(t *testing.T) {
	target := pinned(checkoutOf(`(define state (dict "x" 0)) (define burden (range 70000))
		(dotimes (i 20000) (dict-set! state "x" (+ (get state "x") (if (= i 9000) (length (command-line-arguments)) 0))))`, ""))
	plain := Must(lisplang.Language().Run(t.Context(), target, "nonce"))
	target.Args = []string{"more"}
	if changed := Must(lisplang.Language().Run(t.Context(), target, "nonce")); bytes.Equal(plain.Witness, changed.Witness) || plain.Coverage.Rounds != 20_001 {
		t.Errorf("a change inside a dict did not show, with the coverage %+v", plain.Coverage)
	}
}
