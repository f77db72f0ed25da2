package eval_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

// Any program ends in a value or a condition of its own, the same way twice, and can be checked.
func FuzzRun(f *testing.F) {
	for _, doc := range LibraryDocs() {
		source, _, _ := strings.Cut(doc.Example, " => ")
		f.Add(source)
	}
	for _, path := range Must(filepath.Glob(Path("testdata/scripts/*.lisp"))) {
		for chunk := range strings.SplitSeq(string(Must(os.ReadFile(path))), "\n; ---\n") {
			f.Add(chunk)
		}
	}
	in := lispy.New(lispy.WithLimits(lispy.Limits{Steps: 20_000, Memory: 2 << 20, CallDepth: 200, SourceBytes: 4096}))
	f.Fuzz(func(t *testing.T, source string) {
		_, checkErr := in.Check(t.Context(), "fuzz.lisp", source)
		program, err := in.Compile("fuzz.lisp", source)
		if err != nil {
			return
		}
		first, err := program.Run(t.Context(), nil)
		second, again := program.Run(t.Context(), nil)
		for _, err := range []error{checkErr, err} {
			if err != nil && strings.Contains(err.Error(), "internal error:") && !strings.Contains(source, "internal") {
				t.Fatal(err)
			}
		}
		if first.Usage != second.Usage || first.Output != second.Output || first.Value.String() != second.Value.String() || (err == nil) != (again == nil) {
			t.Fatalf("got %+v, %v and then %+v, %v", first, err, second, again)
		}
	})
}
