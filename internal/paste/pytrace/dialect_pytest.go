package pytrace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/paste"
	"github.com/lispy/lispy/internal/text"
)

var (
	pytestTitle = text.Pattern(`(?:^|[\s` + "`" + `])(_+ [^_\s].* _+)$`)
	// pytestPlace ends a long entry as "a.py:3:" or "a.py:3: Class", and starts a short one as "a.py:3: in f".
	pytestPlace = text.Pattern(`^(\S.*?):(\d{1,9}):(?: in (\S+)| ([\pL_][\pL\pM\pN_]*))?$`)
	definition  = text.Pattern(`^(?:async +)?def +([^\s(\[]+)`)
)

func fromPytest(lines []string) []string {
	return dialect{starts: startsPytest, rewrite: rewritePytest}.apply(lines)
}

// startsPytest finds the rule of underscores in which pytest names a failed test.
func startsPytest(line string) int {
	if !strings.HasSuffix(line, "_") || len(line) > LongestFrame {
		return -1
	}
	if title := pytestTitle().FindStringSubmatchIndex(line); title != nil {
		return title[2]
	}
	return -1
}

// A pytestReport is the part of a failure that is about one exception.
type pytestReport struct {
	frames           printout
	function, source string // of the long entry being read
	inShortEntry     bool
	class            string
	explanation      []string // the lines that start with E
}

func rewritePytest(lines []string, margin paste.Margin, out *printout) int {
	var report pytestReport
	var converted printout
	end := 1
	for ; end < len(lines); end++ {
		line := inside(margin, lines[end])
		if startsPytest(line) >= 0 || paste.IsFence(line) || strings.HasPrefix(line, "==") || strings.HasPrefix(line, "--") && strings.HasSuffix(line, "--") {
			break
		}
		if isHeader(line) && len(report.frames) == 0 && !strings.HasPrefix(line, "E ") {
			break // --tb=native
		}
		if isChainMarker(line) && !strings.HasPrefix(line, "E ") {
			report.writeTo(&converted)
			converted.add(line, "")
			report = pytestReport{}
			continue
		}
		if report.isFollowedBy(line) {
			report.writeTo(&converted)
			report = pytestReport{function: report.function}
		}
		report.read(line)
	}
	if report.writeTo(&converted); !slices.Contains(converted, header) {
		converted = lines[:end]
	}
	out.add(converted...)
	return end
}

// isFollowedBy reports whether a line starts a frame after the exception, and so belongs to another.
func (r *pytestReport) isFollowedBy(line string) bool {
	return r.explanation != nil && (strings.HasPrefix(line, ">") || paste.Indent(line) == 0 && strings.Contains(line, ": in ") && !strings.HasPrefix(line, "E "))
}

func (r *pytestReport) read(line string) {
	content := strings.TrimSpace(line)
	switch {
	case line == "E" || strings.HasPrefix(line, "E "):
		r.explanation, r.inShortEntry = append(r.explanation, line[1:]), false
	case strings.HasPrefix(line, ">"):
		r.source = line[1:]
	case paste.Indent(line) == 0 && len(line) < LongestFrame && pytestPlace().MatchString(line):
		place := pytestPlace().FindStringSubmatch(line)
		if r.inShortEntry = place[3] != ""; r.inShortEntry {
			r.function, r.source = place[3], ""
		} else if r.function == "" && strings.Contains(r.source, "lambda") {
			r.function = "<lambda>"
		}
		r.frames.frame(place[1], place[2], cmp.Or(r.function, "<module>"), r.source)
		r.function, r.source, r.class = "", "", place[4]
	case r.inShortEntry:
		if r.inShortEntry = false; content != "???" && content != "" && !strings.HasPrefix(content, "_ _") {
			r.frames.add("    " + content)
		}
	case strings.HasPrefix(content, "!!! Recursion detected") && r.class == "":
		r.frames.add(leftOut + content)
	case r.function == "" && r.source == "" && paste.Indent(line) <= 4 && definition().MatchString(content):
		r.function = definition().FindStringSubmatch(content)[1]
	}
}

func (r *pytestReport) writeTo(out *printout) {
	if len(r.frames) == 0 {
		return
	}
	out.add(header)
	out.add(r.frames...)
	if len(r.explanation) == 0 {
		out.add("```")
		return
	}
	indent := paste.Indent(r.explanation[0])
	if first := r.explanation[0][indent:]; strings.HasPrefix(first, "assert ") {
		r.explanation[0], indent = "AssertionError: "+first, 0
	}
	for i, line := range r.explanation {
		line = line[min(indent, paste.Indent(line)):]
		// pytest names the exception itself, so a traceback here is one that the message quotes.
		if before, quotes := strings.CutSuffix(line, header); quotes && (i == 0 || framePrefix(r.explanation[min(i+1, len(r.explanation)-1)]) >= 0) {
			out.add(strings.TrimSpace(before + strings.TrimSuffix(header, ":")))
			break
		}
		out.add(line)
	}
	out.add("")
}
