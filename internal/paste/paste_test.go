package paste_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy/internal/paste"
)

func TestCleanUndoesWhatPastingDid(t *testing.T) {
	want := []string{"Traceback (most recent call last):", `  File "a.py"`}
	for name, pasted := range map[string]string{
		"Windows":    "Traceback (most recent call last): \r\n  File \"a.py\"\r\n",
		"a terminal": "\x1b[1;31mTraceback\x1b[0m (most recent call last):\n  File \"\x1b]8;;a\aa.py\x1b]8;;\a\"",
		"an editor":  "\ufeffTraceback (most recent call last):\n\u00a0\u00a0File \"a\u200b.py\"",
		"HTML":       "Traceback (most recent call last):<br>&nbsp; File &quot;a.py&quot;</pre>",
		"JSON":       `{"error": "Traceback (most recent call last):\n  File \"a.py\"", "level": 3}`,
		"repr":       `'Traceback (most recent call last):\n  File "a.py"\n'`,
		"rsyslog":    `app: Traceback (most recent call last):#012  File "a.py"`,
	} {
		lines := paste.Clean(pasted, want[0]+"\n")
		at := slices.Index(lines, want[0])
		if at < 0 || strings.TrimSpace(strings.Join(lines[at:], "\n")) != strings.Join(want, "\n") {
			t.Errorf("%s: got %q", name, lines)
		}
	}
}

func TestCleanKeepsEscapesThatBelongToAQuotedSourceLine(t *testing.T) {
	want := []string{"Traceback (most recent call last):", `    print("&lt;b&gt;\n")`}
	if got := paste.Clean(strings.Join(want, "\n"), want[0]+"\n"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAMarginMayVaryInItsNumbersAndSpacing(t *testing.T) {
	margin := paste.MarginOf("9:59 web | ")
	for _, c := range []struct {
		line, rest         string
		found, otherWriter bool
	}{
		{line: "10:00  web |   x", rest: "   x", found: true},
		{line: "", rest: "", found: true},
		{line: "10:00 db | x", rest: "10:00 db | x", otherWriter: true},
		{line: "a line that wrapped", rest: "a line that wrapped"},
	} {
		rest, found := margin.Cut(c.line)
		if other := margin.IsOtherWriter(c.line); rest != c.rest || found != c.found || other != c.otherWriter {
			t.Errorf("got %q, %t, %t; want %+v", rest, found, other, c)
		}
	}
}

func TestPromptsAndLogLinesAreToldFromEvidence(t *testing.T) {
	for line, want := range map[string]struct{ isPrompt, isLog bool }{
		"(venv) $ python a.py": {isPrompt: true}, "me@box:~$": {isPrompt: true}, `PS C:\src> dir`: {isPrompt: true},
		"2024-01-02 03:04:05 up": {isLog: true}, "WARNING:root:late": {isLog: true}, "exit status 1": {isLog: true},
		"ValueError: $ 5": {}, "$5 is too much": {}, `  File "a.py", line 1`: {},
	} {
		isPrompt, isLog := paste.IsPrompt(line), paste.IsLogLine(line)
		if isPrompt != want.isPrompt || isLog != want.isLog {
			t.Errorf("%s: got %t, %t; want %+v", line, isPrompt, isLog, want)
		}
	}
}

func TestOnlyAnUnpairedBacktickClosesInlineCode(t *testing.T) {
	for line, want := range map[string]string{"x` any ideas?": "x", "no `x` here": "no `x` here", "no `x``": "no `x`"} {
		if got, closes := paste.CloseCode(line); got != want || closes != (want != line) {
			t.Errorf("%s: got %q, %t; want %q", line, got, closes, want)
		}
	}
}

func TestFormReadsOneListAndIgnoresWhatFollows(t *testing.T) {
	for _, want := range []string{`()`, `(a 1 (b) () c)`, `(a ")" "\"(")`} {
		if form, err := paste.Form(want+` thanks :) "`, 2); err != nil || form.String() != want {
			t.Errorf("got %v, %v; want %s", form, err, want)
		}
	}
}

func TestFormRefusesWhatIsCutOffTooDeepOrTooLarge(t *testing.T) {
	for pasted, want := range map[string]string{
		`(a (b)`: "never closed", `(a ")`: "never closed", `(((a)))`: "too deep",
		"(" + strings.Repeat("()", 2*paste.MostFrames) + ")": "far larger",
	} {
		if _, err := paste.Form(pasted, 2); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.20s: got %v, want %q", pasted, err, want)
		}
	}
}

func TestFormHasRoomForTheFramesOfADeepRecursion(t *testing.T) {
	form, err := paste.Form("("+strings.Repeat(`("f" "a.lisp" 1 2) `, paste.MostFrames)+")", 2)
	if err != nil || form.Len() != paste.MostFrames {
		t.Errorf("got %d frames, %v", form.Len(), err)
	}
}
