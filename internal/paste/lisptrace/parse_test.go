package lisptrace_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/paste/lisptrace"
	"github.com/lispy/lispy/lisp"
)

const (
	shown = "error: dry in spells at noon\n  in list->text at lib/a b.lisp:2:3\n    (error \"dry\")\n    ^\n  in tick at main.lisp:3:8\n    (tick)\n  in toplevel at main.lisp:4:1\n"
	list  = "((list->text \"lib/a b.lisp\" 2 3)\n (tick \"main.lisp\" 3 8)\n (toplevel \"main.lisp\" 4 1))\n"
	run   = `{"ok":false,"error":{"traceback":[{"function":"list->text","file":"lib/a b.lisp","line":2,"column":3},` + "\n" +
		`{"function":"tick","file":"main.lisp","line":3,"column":8},{"function":"toplevel","file":"main.lisp","line":4,"column":1}]}}` + "\n"
)

var frames = []lisp.Frame{
	{Function: "list->text", File: "lib/a b.lisp", Line: 2, Column: 3},
	{Function: "tick", File: "main.lisp", Line: 3, Column: 8},
	{Function: "toplevel", File: "main.lisp", Line: 4, Column: 1},
}

func TestWaysOfPasting(t *testing.T) {
	prefixed := func(prefix string) func(string) string {
		return func(s string) string { return prefix + strings.ReplaceAll(strings.TrimSpace(s), "\n", "\n"+prefix) }
	}
	pastes := map[string]string{
		"after another": "error: old\n  in toplevel at main.lisp:1:1\n" + shown,
		"with a cause":  shown + "caused by: older\n  in toplevel at main.lisp:1:1\n",
		"wrapped":       strings.Replace(shown, "tick at ", "tick at\n", 1),
	}
	logged, _ := json.Marshal(map[string]string{"stderr": shown})
	pastes["in a JSON log"] = string(logged)
	for way, paste := range map[string]func(string) string{
		"as printed":  strings.Clone,
		"HTML":        html.EscapeString,
		"erased line": strings.NewReplacer("\n", "\x1b[K\r\n").Replace,
		"quoted":      prefixed("> "),
		"in a log":    prefixed("bot-1  | "),
		"inline code": func(s string) string { return "I got `" + strings.TrimSpace(s) + "`" },
		"flattened": func(s string) string {
			return strings.Join(strings.Fields(strings.Replace(s, "in spells at noon", "", 1)), " ")
		},
	} {
		pastes["shown, "+way], pastes["list, "+way], pastes["JSON, "+way] = paste(shown), paste(list), paste(run)
	}
	for name, paste := range pastes {
		if got, err := lisptrace.ParseAny(lisp.Unmetered{}, paste); err != nil || !slices.Equal(got.Frames, frames) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestWhatCannotBeReadWholeIsRefused(t *testing.T) {
	var distinct strings.Builder
	for line := range 50_000 {
		fmt.Fprintf(&distinct, `(f "a.lisp" %d 1)`, line)
	}
	for paste, words := range map[string]string{
		strings.Replace(shown, "main.lisp:3:8", "main.lisp", 1): "line 5 of the text",
		strings.Replace(shown, "in tick", "n tick", 1):          "line 5 of the text",
		strings.Replace(shown, "(tick)", "… 9 more frames", 1):  "left out",
		shown[:70]:                    "cut off",
		list[:40]:                     "cut off",
		run[:120]:                     "at frame 2",
		"(" + distinct.String() + ")": "far larger",
		"Hello":                       "no traceback",
	} {
		_, err := lisptrace.ParseAny(lisp.Unmetered{}, paste)
		if refusal, ok := errors.AsType[*evidence.Refusal](err); !ok || !strings.Contains(refusal.Message, words) {
			t.Errorf("%.200q: got %v, want %q", paste, err, words)
		}
	}
}

func TestADeepRecursionStillReads(t *testing.T) {
	got, err := lisptrace.ParseAny(lisp.Unmetered{}, "("+strings.Repeat("(f \"a.lisp\" 1 2)\n", 99_999)+`(toplevel "a.lisp" 2 1))`)
	if err != nil || len(got.Frames) != 100_000 {
		t.Errorf("got %v", err)
	}
}
