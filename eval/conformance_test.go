package eval_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

// LISPY_CONFORMANCE names the public corpus; docs/architecture.md says where to get it.
// Further cases in its format are run if they lie beside it.
func TestConformance(t *testing.T) {
	public := os.Getenv("LISPY_CONFORMANCE")
	if public == "" {
		t.Skip("LISPY_CONFORMANCE does not name the public corpus")
	}
	core, beside := lispy.New(lispy.WithCoreProfile()), func(name string) string { return filepath.Join(filepath.Dir(public), name) }
	for _, suite := range []struct {
		name, file string
		in         *lispy.Interpreter
	}{
		{"public", public, core}, {"core", beside("core.json"), core},
		{"core in default", beside("core.json"), Granted()}, {"default", beside("default.json"), Granted()},
	} {
		t.Run(suite.name, func(t *testing.T) {
			if _, err := os.Stat(suite.file); err != nil && suite.file != public {
				t.Skip(err)
			}
			var corpus struct {
				Cases []struct {
					ID, Source string
					Expect     struct {
						Value  any
						Stdout string
						Error  struct{ Category string }
					}
				}
			}
			if err := json.Unmarshal(Must(os.ReadFile(suite.file)), &corpus); err != nil || len(corpus.Cases) == 0 {
				t.Fatalf("no cases: %v", err)
			}
			for _, c := range corpus.Cases {
				result, err := Run(t, suite.in, c.Source, nil)
				var wire any
				category := ""
				if failure, failed := errors.AsType[*lispy.Condition](err); failed {
					category = string(failure.Category())
				} else if err := json.Unmarshal(Must(result.Value.Wire()), &wire); err != nil {
					t.Fatal(err)
				}
				if result.Output != c.Expect.Stdout || category != c.Expect.Error.Category || !reflect.DeepEqual(wire, c.Expect.Value) {
					t.Errorf("%s: got %v, %q, %v; want %+v", c.ID, wire, result.Output, err, c.Expect)
				}
				// One case is about a mistake that is never reached.
				if category == "" && suite.name != "default" && c.ID != "forms.41" {
					WantNoFindings(t, suite.in, c.ID, c.Source)
				}
			}
		})
	}
}
