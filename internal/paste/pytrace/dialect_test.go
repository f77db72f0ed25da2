package pytrace_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/paste/pytrace"
	"github.com/lispy/lispy/internal/testing/evaltest"
)

// The samples are the output of IPython 9, pytest, rich and loguru for gate/python/testdata/orders.
func TestOtherToolsFormats(t *testing.T) {
	const orders = "Unpriced(no price for figs\nask the manager) price:12 total:5 report:10 <module>:13%s from KeyError('figs') price:10"
	for name, want := range map[string]string{
		"orders-ipython":      fmt.Sprintf(orders, ""),
		"orders-rich":         fmt.Sprintf(orders, " <module>:3"),
		"orders-rich-narrow":  fmt.Sprintf(orders, " <module>:3"),
		"orders-pytest":       "shop.prices." + fmt.Sprintf(orders, " test_report:2"),
		"orders-pytest-short": "shop.prices." + fmt.Sprintf(orders, " test_report:2"),
		"orders-loguru":       "shop.prices." + fmt.Sprintf(orders, " job:5 <module>:7"),
		"recursion-ipython":   "RecursionError(maximum recursion depth exceeded)" + strings.Repeat(" f:2", 978) + " <module>:3",
	} {
		printed := evaltest.Read("testdata/" + name + ".txt")
		for way, paste := range map[string]string{
			"as printed": printed,
			"in a post":  "I get this:\n\n```\n" + printed + "```\n\nAny idea?",
			"quoted":     evaltest.EachLine(printed, func(line string) string { return "> " + line }),
			"in a log":   evaltest.EachLine(printed, func(line string) string { return "2031-01-05T08:00:00.123Z " + line }),
			"CRLF":       strings.ReplaceAll(printed, "\n", "\r\n"),
		} {
			if got, err := pytrace.Parse(paste); err != nil || evaltest.Brief(got) != want {
				t.Errorf("%s, %s: got %.300q, %v", name, way, evaltest.Brief(got), err)
			}
		}
	}
}

const kiln = header + `  File "/srv/kiln/main.py", line 9, in <module>
    fire([600, 1300])
  File "/srv/kiln/main.py", line 5, in fire_all
    heat(degrees, "too: Hot")
  File "/srv/kiln/main.py", line 2, in heat
    raise Cracked(f"{degrees} is too hot")
Cracked: 1300 is too hot
`

func TestDamageThatLosesNothing(t *testing.T) {
	const want = "Cracked(1300 is too hot) heat:2 fire_all:5 <module>:9"
	frames := strings.TrimSuffix(strings.TrimPrefix(kiln, header), "Cracked: 1300 is too hot\n")
	other := header + "  File \"/srv/kiln/job.py\", line 4, in job\n    run()\nOSError: other\n"
	logged := func(s string) string {
		return evaltest.EachLine(s, func(line string) string { return "Feb 02 07:10:11 shed python3[412]: " + line })
	}
	response, _ := json.MarshalIndent(map[string]any{"errorMessage": "1300 is too hot", "errorType": "Cracked",
		"stackTrace": regexp.MustCompile(`.*\n.*\n`).FindAllString(frames, -1)}, "", "  ")
	pastes := map[string]string{
		"inline code":             "It says `" + strings.TrimSpace(kiln) + "` and stops",
		"flattened":               "Help! " + strings.Join(strings.Fields(kiln), " "),
		"flattened in code":       "`" + strings.Join(strings.Fields(kiln), " ") + "`",
		"flattened with carets":   strings.ReplaceAll(strings.Replace(kiln, "])\n", "])\n    ~~~~^^^^^^^^^^^^^\n", 1), "\n", " "),
		"rsyslog":                 "app: " + strings.ReplaceAll(kiln, "\n", "#012"),
		"repr":                    "{'error': '" + strings.ReplaceAll(kiln, "\n", `\n`) + "', 'code': 1}",
		"line breaks as tags":     strings.ReplaceAll(kiln, "\n", "<br>"),
		"Lambda's log":            strings.ReplaceAll("[ERROR] Cracked: 1300 is too hot\n"+header+frames, "\n", "\r") + "\nEND RequestId: 1\n",
		"Lambda's response":       "Response:\n" + string(response) + "\n",
		"a launcher's last words": kiln + "[PYI-12:ERROR] Failed to execute script 'main'\n",
		"make's last words":       kiln + "make: *** [Makefile:2: run] Error 1\n",
		"another writer's line":   logged(kiln) + "Feb 02 07:10:11 shed systemd[1]: kiln.service: Failed.\n",
		"another writer between":  strings.Replace(logged(kiln), "])\n", "])\nFeb 02 07:10:11 shed cron[7]: Started: daily\n", 1),
		"a task afterwards":       kiln + "Task exception was never retrieved\nfuture: <Task finished>\n" + other + "\nDuring handling of the above exception, another exception occurred:\n\n" + other,
		"quoting a traceback":     kiln + other,
		"introducing a traceback": kiln + "Original " + strings.Replace(other, "in job", "in <module>", 1),
		"wrapped header":          strings.Replace(kiln, "recent call", "recent\ncall", 1),
		"name wrapped":            strings.Replace(kiln, "in fire_all", "in fire\n_all", 1),
	}
	for i, word := range strings.Fields(`File "/srv/kiln/main.py", line 5, in`) {
		wrap := func(s string) string {
			at := strings.Index(s, `File "/srv/kiln/main.py", line 5`)
			return s[:at] + strings.Replace(s[at:], word+" ", word+"\n", 1)
		}
		pastes[fmt.Sprint("wrapped after word ", i)] = wrap(kiln)
		pastes[fmt.Sprint("wrapped in a log after word ", i)] = wrap(logged(kiln))
		pastes[fmt.Sprint("wrapped and unindented after word ", i)] = wrap(evaltest.EachLine(kiln, strings.TrimSpace))
	}
	for name, paste := range pastes {
		if got, err := pytrace.Parse(paste); err != nil || evaltest.Brief(got) != want {
			t.Errorf("%s: got %q, %v", name, evaltest.Brief(got), err)
		}
	}
}

func TestAFrameIsNeverDroppedInSilence(t *testing.T) {
	for _, sample := range []string{kiln, evaltest.EachLine(kiln, strings.TrimSpace), evaltest.Read("testdata/orders-3.13.txt")} {
		whole, err := pytrace.Parse(sample)
		evaltest.Must(whole, err)
		lines := strings.Split(sample, "\n")
		for number, line := range lines {
			if !strings.Contains(line, `File "`) {
				continue
			}
			// Each character of the frame is lost in turn.
			for at := strings.Index(line, "File"); at < strings.Index(line, ", in ")+4; at++ {
				damaged := slices.Clone(lines)
				damaged[number] = line[:at] + line[at+1:]
				got, err := pytrace.Parse(strings.Join(damaged, "\n"))
				if err != nil {
					evaltest.WantRefusal(t, err, evidence.Malformed, fmt.Sprintf("line %d of the text", number+1))
				} else if strings.Count(evaltest.Brief(got), " ") != strings.Count(evaltest.Brief(whole), " ") {
					t.Errorf("with %q, got %s", damaged[number], evaltest.Brief(got))
				}
			}
		}
	}
	for sample, marks := range map[string][2]string{
		"recursion-ipython": {"f at line 2 (975 times)", "f at line 2 (9 times), g at line 4 (9 times)"},
		"orders-rich":       {"/srv/orders/main.py:10 in report", "... 900 frames hidden ..."},
	} {
		_, err := pytrace.Parse(strings.Replace(evaltest.Read("testdata/"+sample+".txt"), marks[0], marks[1], 1))
		evaltest.WantRefusal(t, err, evidence.Malformed, "frames are left out")
	}
}

func TestRepeatsCannotMultiplyALongFrame(t *testing.T) {
	frame := "  File \"" + strings.Repeat("a", 2000) + ".py\", line 1, in f\n"
	_, err := pytrace.Parse(header + frame + "  [Previous line repeated 99990 more times]\nOSError\n")
	evaltest.WantRefusal(t, err, evidence.Malformed, "over 16 MiB")
}
