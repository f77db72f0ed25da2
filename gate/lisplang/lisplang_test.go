package lisplang_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/lisplang"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

func TestConsistencySaysWhichFrameIsImpossible(t *testing.T) {
	language := lisplang.Language()
	target := Must(gate.Pin(language, gate.Checkout{Root: lispy.Dir(Path("examples/colony"))}, gate.Invocation{Entry: "main.lisp"}))
	const genuine = `((ration "supplies.lisp" 10 16) (lambda "main.lisp" 8 43) (tick "main.lisp" 8 21) (live "main.lisp" 16 25) (simulate "main.lisp" 13 3) (toplevel "main.lisp" 18 1))`
	for _, c := range []struct{ old, forged, want string }{
		{"", "", "<nil>"},
		{"10 16", "10 0", "<nil>"},
		{"supplies.lisp", "../colony/supplies.lisp", "frame 1 (ration at ../colony/supplies.lisp:10:16) is impossible: the target has no such source file"},
		{"10 16", "99 1", "the file ends at line 10"},
		{"10 16", "10 18", "no code starts there"},
		{"ration", "tick", "that place is in ration"},
		{`(tick "main.lisp" 8 21) `, "", "frame 3 (live at main.lisp:16:25) is impossible: it calls tick"},
		{"8 21", "9 5", "it calls the builtin println there, not lambda"},
		{` (toplevel "main.lisp" 18 1)`, "", "ends with a toplevel frame"},
	} {
		err := language.Check(t.Context(), target, Must(language.Parse(strings.Replace(genuine, c.old, c.forged, 1))))
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("with %s: got %v, want %s", c.forged, err, c.want)
		}
	}
}
