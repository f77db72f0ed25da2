package lispy_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/lispy/lispy"
)

func TestSharedCases(t *testing.T) {
	core := lispy.New(lispy.WithCoreProfile())
	for _, suite := range []struct {
		name, file string
		in         *lispy.Interpreter
	}{
		{"conformance", "lispy-conformance.json", core}, {"core", "core.json", core},
		{"core in default", "core.json", granted()}, {"default", "default.json", granted()},
	} {
		t.Run(suite.name, func(t *testing.T) {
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
			if err := json.Unmarshal(must(os.ReadFile(shared(t, "cases/"+suite.file))), &corpus); err != nil || len(corpus.Cases) == 0 {
				t.Fatalf("no cases: %v", err)
			}
			for _, c := range corpus.Cases {
				result, err := run(t, suite.in, c.Source, nil)
				var wire any
				category := ""
				if failure, failed := errors.AsType[*lispy.Condition](err); failed {
					category = string(failure.Category())
				} else if err := json.Unmarshal(must(result.Value.Wire()), &wire); err != nil {
					t.Fatal(err)
				}
				if result.Output != c.Expect.Stdout || category != c.Expect.Error.Category || !reflect.DeepEqual(wire, c.Expect.Value) {
					t.Errorf("%s: got %v, %q, %v; want %+v", c.ID, wire, result.Output, err, c.Expect)
				}
				if category == "" && suite.name != "default" {
					wantNoFalseAlarm(t, suite.in, c.ID, c.Source)
				}
			}
		})
	}
}

// wantNoFalseAlarm allows findings only in the cases that are about a mistake that is never reached.
func wantNoFalseAlarm(t *testing.T, in *lispy.Interpreter, id, source string) {
	t.Helper()
	if findings := must(in.Check(t.Context(), id, source)); len(findings) > 0 && id != "forms.41" {
		t.Errorf("false alarm: %v", findings)
	}
}

func TestCheckIsSilentOnSharedWorkloads(t *testing.T) {
	for _, path := range must(filepath.Glob(shared(t, "workloads") + "/*.lisp")) {
		wantNoFalseAlarm(t, lispy.New(), path, string(must(os.ReadFile(path))))
	}
}

func BenchmarkSharedWorkloads(b *testing.B) {
	for _, path := range must(filepath.Glob(shared(b, "workloads") + "/*.lisp")) {
		program := must(lispy.New().Compile(path, string(must(os.ReadFile(path)))))
		b.Run(filepath.Base(path), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(program.Run(b.Context(), nil))
			}
		})
	}
}
