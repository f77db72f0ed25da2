package pytrace

import (
	"cmp"
	"strings"

	"github.com/lispy/lispy/internal/paste"
	"github.com/lispy/lispy/internal/text"
)

var (
	// ipythonFrame matches "File a.py:3, in f(x)" and "Cell In[1], line 3", and from before version 8, "a.py in f(x)".
	ipythonFrame    = text.Pattern(`^(?:File (.+?):(\d{1,9})|((?:Cell|Input) In ?\[\d*\])(?:, line (\d{1,9}))?|(<.+?>|\S.*\.py))(?:,? in (<cell line: \d+>|[^\s(]+)(\(.*)?)?$`)
	ipythonArrow    = text.Pattern(`^-*> *(\d{1,9})(?: (.*))?$`)
	ipythonContext  = text.Pattern(`^(\d{1,9}( |$)|\(\.\.\.\))`)
	ipythonSkipping = text.Pattern(`^\[\.\.\. skipping similar frames: [^,]+ \((\d+) times\)\]$`)
)

func fromIPython(lines []string) []string {
	return dialect{starts: startsIPython, rewrite: rewriteIPython}.apply(lines)
}

// startsIPython finds the class that IPython names before its header.
func startsIPython(line string) int {
	before, found := strings.CutSuffix(line, " "+strings.TrimSuffix(header, ":"))
	before = strings.TrimRight(before, " ")
	if !found || before == "" {
		return -1
	}
	return strings.LastIndexAny(before, " `") + 1
}

func rewriteIPython(lines []string, margin paste.Margin, out *printout) int {
	class := strings.Fields(lines[0][startsIPython(lines[0]):])[0]
	out.add(header)
	var frame []string // whose arrow is yet to come
	flush := func(number, source string) {
		if frame == nil {
			return
		}
		function := frame[6][strings.LastIndexByte(frame[6], '.')+1:] // version 8 qualifies it
		if function == "" || strings.HasPrefix(function, "<cell line") {
			function = "<module>"
		}
		if number = cmp.Or(frame[2], frame[4], number); number == "" {
			out.add(leftOut + frame[0])
		} else {
			out.frame(cmp.Or(frame[1], frame[3], frame[5]), number, function, source)
		}
		frame = nil
	}
	for i := 1; i < len(lines); i++ {
		line := strings.TrimSpace(inside(margin, lines[i]))
		switch kind, _, isException := exceptionLine(line); {
		case line == "" || ipythonContext().MatchString(line):
		case isException && strings.HasSuffix(kind, class):
			flush("", "")
			return i + copyMessage(lines[i:], margin, out)
		case ipythonArrow().MatchString(line):
			arrow := ipythonArrow().FindStringSubmatch(line)
			flush(arrow[1], arrow[2])
		case ipythonFrame().MatchString(line):
			flush("", "")
			frame = ipythonFrame().FindStringSubmatch(line)
		case strings.HasPrefix(line, "[... ") || line == "... last 1 frames repeated, from the frame below ...":
			flush("", "")
			if repeat := ipythonSkipping().FindStringSubmatch(line); repeat != nil {
				out.add("  [Previous line repeated " + repeat[1] + " more times]")
			} else {
				out.add(leftOut + line)
			}
		case looksLikeFrame(line) || strings.HasPrefix(line, "File "):
			flush("", "")
			out.add("  " + line)
		case paste.IsFence(line) || startsIPython(line) >= 0 || isHeader(line):
			flush("", "")
			out.add("```")
			return i
		}
	}
	flush("", "")
	return len(lines)
}
