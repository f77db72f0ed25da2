package show

import (
	"strings"
	"testing"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

func TestLongValuesFitTheTerminal(t *testing.T) {
	record, _ := lisp.ParseJSON(lisp.Unmetered{}, `{"name": "温室", "days": [`+strings.Repeat(`"語語語", `, 40)+`1], "tail": {"a": [[1, 2], [3]]}}`, 9)
	shown := LayOut(record, 40)
	for line := range strings.Lines(shown) {
		if text.Width(strings.TrimSuffix(line, "\n")) >= 40 {
			t.Errorf("%q is too wide", line)
		}
	}
	if strings.Join(strings.Fields(shown), " ") != record.String() {
		t.Errorf("the layout changed the value:\n%s", shown)
	}
	huge := record
	for range 60 {
		huge = lisp.List(huge, huge)
	}
	if lines := strings.Count(LayOut(huge, 80), "\n"); lines > 3*mostLines {
		t.Errorf("a huge value took %d lines", lines)
	}
}
