package eval_test

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/host"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lisp/syntax"
)

// Stored proofs depend on witnesses, tracebacks and messages. Each line of a golden file has a
// digest of a program, and one of what that program did when it was recorded.

var record = flag.Bool("record", false, "add the programs that the golden files lack; no recorded outcome changes")

const recordedSeeds = 1000

// outcomeDigest runs sources in one session, under each version of the witness.
func outcomeDigest(t *testing.T, sources []string, options ...lispy.Option) string {
	digest := sha256.New()
	for version := 1; version <= 2; version++ {
		in, witnessed := lispy.New(options...), lispy.StreamTo(digest)
		session, witness := in.NewSession(), eval.NewWitness(version)
		host.PrivateOf(&witnessed).Witness = witness
		for _, source := range sources {
			program, err := in.Compile("test.lisp", source)
			if err == nil {
				var result *lispy.Result
				result, err = session.Run(t.Context(), program, nil, witnessed)
				fmt.Fprintln(digest, result.Value)
			}
			writeFailure(digest, err)
		}
		digest.Write(witness.Sum())
	}
	return fmt.Sprintf("%.6x", digest.Sum(nil))
}

func writeFailure(w io.Writer, err error) {
	for c, _ := errors.AsType[*lispy.Condition](err); c != nil; c = c.Cause() {
		fmt.Fprintln(w, c.Category(), c.Message(), c.Traceback())
	}
}

// golden returns a check against a file.
func golden(t *testing.T, name string) func(sources []string, options ...lispy.Option) {
	file := filepath.Join("testdata", name)
	saved, outcomes := Read(file), map[string]string{}
	for line := range strings.Lines(saved) {
		program, outcome, _ := strings.Cut(strings.TrimSpace(line), " ")
		outcomes[program] = outcome
	}
	if *record {
		t.Cleanup(func() { Must(0, os.WriteFile(file, []byte(saved), 0o600)) })
	}
	return func(sources []string, options ...lispy.Option) {
		text := strings.Join(sources, "\n")
		program, got := fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))), outcomeDigest(t, sources, options...)
		switch want, isRecorded := outcomes[program]; {
		case !isRecorded && *record:
			outcomes[program], saved = got, saved+program+" "+got+"\n"
		case !isRecorded:
			t.Errorf("%s lacks this program; run the test with -record\n%s", file, text)
		case got != want:
			t.Errorf("the value, output, failure or witness of %s in %s has changed\n%s", program, file, text)
		}
	}
}

func TestGoldenOutcomesOfGeneratedPrograms(t *testing.T) {
	check := golden(t, "generated.golden")
	for seed := range min(programs(), recordedSeeds) {
		main, library := Generate(seed, seed%2 == 0)
		check([]string{main}, lispy.WithSources(checkoutOf(main, library).Root))
		check(GenerateRedefining(seed))
		if seed%10 == 0 {
			check([]string{GenerateHot(seed, 3000)})
		}
	}
}

func TestGoldenOutcomesOfTheScripts(t *testing.T) {
	SkipIfShort(t)
	check := golden(t, "scripts.golden")
	for _, script := range Must(filepath.Glob(Path("testdata/scripts/*_test.lisp"))) {
		for section := range strings.SplitSeq(strings.ReplaceAll(Read(script), "\r\n", "\n"), "\n; ---\n") {
			var forms []string
			root, _ := syntax.Parse(section)
			for _, form := range root.Forms() {
				forms = append(forms, section[form.Start:form.End()])
			}
			check(forms, lispy.WithSources(lispy.Dir(Path("testdata/library"))))
		}
	}
}
