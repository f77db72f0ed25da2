package pytrace_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/paste/pytrace"
	"github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lisp"
)

const header = "Traceback (most recent call last):\n"

func TestParseRecordedOutput(t *testing.T) {
	const unpriced = "shop.prices.Unpriced(no price for figs\nask the manager) price:12 %stotal:5 report:10 <module>:13 from KeyError('figs') price:10"
	for name, want := range map[string]string{
		"orders-3.8":         fmt.Sprintf(unpriced, "<listcomp>:5 "),
		"orders-3.13":        fmt.Sprintf(unpriced, ""),
		"orders-3.14-colour": fmt.Sprintf(unpriced, ""),
		"group-3.13":         "ExceptionGroup(outer (1 sub-exception)) <module>:16 from ExceptionGroup(several (2 sub-exceptions)) gather:10 <module>:14",
		"multiline-3.13":     "ValueError(first line\n  é: 3) check:2 build:15 <module>:27",
		"notes-3.13":         "ValueError(bad row\nwhile reading row 3\nHint: check the header) <module>:5",
		"recursion-3.13":     "RecursionError(maximum recursion depth exceeded) descend:6" + strings.Repeat(" descend:7", 998) + " <module>:10",
	} {
		got, err := pytrace.Parse(evaltest.Read("testdata/" + name + ".txt"))
		if err != nil || evaltest.Brief(got) != want {
			t.Errorf("%s: got %.400q, %v; want %.400q", name, evaltest.Brief(got), err, want)
		}
	}
	got, err := pytrace.Parse(evaltest.Read("testdata/orders-3.13.txt"))
	evaltest.Must(0, err)
	if want := (lisp.Frame{Function: "<module>", File: "/srv/orders/main.py", Line: 13}); got.Frames[3] != want || got.Quoted[3] != "report()" {
		t.Errorf("the outermost frame is %v, quoting %q", got.Frames[3], got.Quoted[3])
	}
}

func TestWaysOfPasting(t *testing.T) {
	prefixed := func(format string) func(string) string {
		return func(s string) string {
			n := 7
			return evaltest.EachLine(s, func(line string) string {
				n++
				return strings.ReplaceAll(format, "N", fmt.Sprintf("%3d", n)) + line
			})
		}
	}
	around := func(before, after string) func(string) string {
		return func(s string) string { return before + strings.TrimSuffix(s, "\n") + after }
	}
	ways := map[string]func(string) string{
		"quoted":           prefixed("> "),
		"quoted twice":     prefixed("> > "),
		"indented":         prefixed("    "),
		"commented":        prefixed("# "),
		"numbered":         prefixed("N\t"),
		"container log":    prefixed("web-1  | "),
		"system log":       prefixed("Mar  3 10:00:N host app[41]: "),
		"fenced":           around("I ran it:\n```python\n", "\n```\nThanks"),
		"tightly fenced":   around("```", "```"),
		"terminal":         around("$ python main.py\nloading 50%", "\n(venv) ada@box:~/orders$ ls\n"),
		"Windows prompt":   around("", "\nPS C:\\orders> "),
		"quoting a frame":  around("", "\n\nSo File \"main.py\", line 3 is at fault?\nFile \"main.py\", line 3, in f\n"),
		"after another":    around(header+"  File \"a.py\", line 1, in <module>\nOSError: earlier\n", ""),
		"before a cleanup": around("", "\nException ignored in: <function A.__del__ at 0x1>\n"+header+"  File \"a.py\", line 1, in __del__\nOSError\n"),
		"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
		"CR":               strings.NewReplacer("\n", "\r").Replace,
		"double spaced":    strings.NewReplacer("\n", "\n\n").Replace,
		"no-break spaces":  strings.NewReplacer("  ", "\u00a0 ").Replace,
		"trailing spaces":  strings.NewReplacer("\n", "   \n").Replace,
		"tag swallowed":    strings.NewReplacer("<module>", "").Replace,
		"wrapped frames":   strings.NewReplacer(`File "/srv/`, "File \"/sr\nv/", ", in total", ", in\ntotal").Replace,
		"PowerShell": func(s string) string {
			return strings.Replace(s, header, header+"At line:1 char:1\n+ python main.py 2>&1\n+ ~~~~~~\n    + FullyQualifiedErrorId : NativeCommandError\n \n", 1)
		},
		"HTML": func(s string) string { return "<pre><code>" + html.EscapeString(s) + "</code></pre>" },
		"JSON log": func(s string) string {
			encoded, _ := json.Marshal(map[string]string{"error": s, "level": "fatal"})
			return string(encoded)
		},
		"UTF-16": func(s string) string {
			var out []byte
			for _, unit := range utf16.Encode([]rune("\ufeff" + s)) {
				out = append(out, byte(unit), byte(unit>>8))
			}
			return string(out)
		},
	}
	for _, sample := range []string{"orders-3.8", "orders-3.13", "group-3.13", "recursion-3.13"} {
		original := evaltest.Read("testdata/" + sample + ".txt")
		want, err := pytrace.Parse(original)
		evaltest.Must(0, err)
		for name, paste := range ways {
			if got, err := pytrace.Parse(paste(original)); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %s: got %.300q, %v", sample, name, evaltest.Brief(got), err)
			}
		}
	}
}

func TestParseRefuses(t *testing.T) {
	const frame = "  File \"main.py\", line 1, in f\n    f()\n"
	whole := header + frame + "OSError: full\n"
	for text, words := range map[string]string{
		"":                                    "holds no Python traceback",
		"It crashed with a KeyError: really.": "holds no Python traceback",
		"T\x00r\x00":                          "NUL byte",
		header:                                "no frame follows",
		header + frame:                        "no exception follows",
		header + frame + "\nThanks\n":         "no exception follows",
		header + frame + `  File "/srv/or`:    "no exception follows",
		header + frame + "\nNote: odd\n":      "no exception follows",
		header + frame + "```\nNote: odd":     "no exception follows",
		whole + header + frame:                "no exception follows",
		frame + "OSError: full\n":             "first frames are missing",
		whole + "\nDuring handling of the above exception, another exception occurred:\n":        "ends before the exception that followed",
		header + frame + "  [Previous line repeated 100000 more times]\nOSError\n":               "more than 100000 frames",
		header + frame + "  [Previous line repeated 99999999999999999999 more times]\nOSError":   "more than 100000 frames",
		strings.Repeat(header+frame+"  [Previous line repeated 60000 more times]\nOSError\n", 2): "more than 100000 frames",
	} {
		_, err := pytrace.Parse(text)
		if evaltest.WantRefusal(t, err, evidence.Malformed, words); err == nil {
			t.Logf("for %q", text)
		}
	}
}

func TestParseKeepsTheEndOfALongChain(t *testing.T) {
	var pieces []string
	for n := range 500 {
		pieces = append(pieces, fmt.Sprintf("%s  File \"a.py\", line 1, in f\nOSError: %d\n", header, n))
	}
	got, err := pytrace.Parse(strings.Join(pieces, "\nThe above exception was the direct cause of the following exception:\n\n"))
	evaltest.Must(0, err)
	if line := evaltest.Brief(got); strings.Count(line, "OSError") != 100 || !strings.HasPrefix(line, "OSError(499)") {
		t.Errorf("got %s", line)
	}
}

func FuzzParse(f *testing.F) {
	samples, _ := filepath.Glob("testdata/*.txt")
	for _, sample := range samples {
		f.Add(evaltest.Read(sample))
		f.Add(evaltest.EachLine(evaltest.Read(sample), func(line string) string { return "12:00 > " + strings.TrimSpace(line) }))
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := pytrace.Parse(text)
		if err != nil {
			if refusal, ok := errors.AsType[*evidence.Refusal](err); !ok || refusal.Code != evidence.Malformed {
				t.Fatalf("got %v, want malformed", err)
			}
			return
		}
		frames := 0
		for e := got; e != nil; e = e.Cause {
			if frames += len(e.Frames); e.Type == "" || len(e.Quoted) != len(e.Frames) {
				t.Fatalf("got %+v", e)
			}
		}
		if len(got.Frames) == 0 || frames > 100_000 {
			t.Fatalf("got %d frames, %d in all", len(got.Frames), frames)
		}
	})
}

func TestWhatIsAroundTheException(t *testing.T) {
	const frames = header + "  File \"main.py\", line 3, in <module>\n    go()\n"
	for paste, want := range map[string]string{
		evaltest.Read("testdata/pytest-quotes.txt"):                      "AssertionError(Traceback (most recent call last)) test_report_is_empty:8",
		evaltest.Read("testdata/stack-info.txt"):                         "ValueError(no water left) ration:5 <module>:9",
		evaltest.Read("testdata/pytest-native.txt"):                      "ValueError(no water left) ration:2",
		evaltest.Read("testdata/faulthandler.txt"):                       "a stack dump, which has no exception",
		"Stack (most recent call last):\n" + frames[len(header):]:        "a stack dump",
		"ValueError: no water\n" + frames:                                "ValueError(no water) <module>:3",
		"ValueError: no water\n\n" + frames + "\nAny ideas?":             "ValueError(no water) <module>:3",
		"12:00:01 ERROR job: shop.Unpriced: figs\n" + frames:             "shop.Unpriced(figs) <module>:3",
		"> OutOfStock: flour\n" + evaltest.EachLine(frames, quoted):      "OutOfStock(flour) <module>:3",
		"KeyboardInterrupt " + frames:                                    "KeyboardInterrupt() <module>:3",
		"Note: it fails. Here is the Error: see below\n" + frames:        "cut off",
		frames + "OSError: got " + strconv.Quote(frames+"KeyError: 1\n"): "OSError(got",
	} {
		if got, err := pytrace.Parse(paste); !strings.HasPrefix(evaltest.Brief(got), want) && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("got %.200s, %v; want %s", evaltest.Brief(got), err, want)
		}
	}
}

func quoted(line string) string { return "> " + line }
