package eval_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/evaltest"
)

// A script is cut into chunks at lines of "---", each with globals of its own. A
// line that ends in "; => VALUE" states the value of the forms up to there. One
// with "; error: CATEGORY: TEXT" states their failure, and that it arises on that line.
func TestScripts(t *testing.T) {
	for _, path := range Must(filepath.Glob(Path("testdata/scripts/*.lisp"))) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			in := Granted()
			session, start := in.NewSession(), 0
			lines := strings.Split(string(Must(os.ReadFile(path))), "\n")
			for i, line := range lines {
				_, value, hasValue := strings.Cut(line, " ; => ")
				_, failure, hasFailure := strings.Cut(line, " ; error: ")
				if line == "---" {
					session, start = in.NewSession(), i+1
				}
				if !hasValue && !hasFailure {
					continue
				}
				end := i + 1
				for end < len(lines) && strings.HasPrefix(lines[end], " ") {
					end++
				}
				result := new(lispy.Result)
				program, err := in.Compile(filepath.Base(path), strings.Repeat("\n", start)+strings.Join(lines[start:end], "\n"))
				if err == nil {
					result, err = session.Run(t.Context(), program, nil)
				}
				if start = end; hasValue && (err != nil || result.Value.String() != value) {
					t.Errorf("%s:%d: got %v, %v\nwant %s", path, i+1, result.Value, err, value)
				}
				if hasFailure && !failsAs(err, failure, i+1) {
					t.Errorf("%s:%d: got %v, %v\nwant %s", path, i+1, result.Value, err, failure)
				}
			}
		})
	}
}

func failsAs(err error, want string, line int) bool {
	category, part, _ := strings.Cut(want, ": ")
	c, ok := errors.AsType[*lispy.Condition](err)
	return ok && string(c.Category()) == category && strings.Contains(Explain(c), part) && c.Traceback()[0].Line == line
}
