package pytrace

import (
	"strings"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/paste"
	"github.com/lispy/lispy/internal/text"
)

const (
	header        = "Traceback (most recent call last):"
	causeMarker   = "The above exception was the direct cause of the following exception:"
	contextMarker = "During handling of the above exception, another exception occurred:"
)

// pastedLines returns the lines of a paste, with every traceback in CPython's own format.
func pastedLines(pasted string) ([]string, error) {
	if !utf8.ValidString(pasted) {
		decoded, err := text.Decode([]byte(pasted))
		if err != nil {
			decoded = strings.ToValidUTF8(pasted, "\ufffd")
		}
		pasted = decoded
	}
	if strings.Contains(pasted, "\x00") {
		return nil, evidence.Refuse(evidence.Malformed, "the text holds a NUL byte, so it is binary, or UTF-16 without a byte order mark; save it as UTF-8")
	}
	start := header + "\n"
	if showsAsValue(pasted) {
		start = "\x00\n" // which the text lacks, so nothing is unescaped
	}
	lines := singleSpaced(paste.Clean(fromLambdaResponse(pasted), start))
	for _, rewrite := range []func([]string) []string{joinMarkers, unflatten, fromIPython, fromRich, fromPytest, fromLoguru} {
		lines = rewrite(lines)
	}
	return lines, nil
}

// showsAsValue reports whether a traceback with escaped line breaks is a value that pytest, or a message, shows.
func showsAsValue(pasted string) bool {
	if !strings.Contains(pasted, header+`\`) {
		return false
	}
	followsFrames := false
	for _, line := range paste.Lines(pasted) {
		kind, message, isException := exceptionLine(line)
		if startsPytest(line) >= 0 || followsFrames && isException && looksLikeClass(kind, message) && strings.Contains(message, header) {
			return true
		}
		followsFrames = followsFrames || isHeader(line)
	}
	return false
}

// singleSpaced removes every other line of a text in which each is followed by an empty one.
func singleSpaced(lines []string) []string {
	for i := 0; i+3 < len(lines); i++ {
		if !isHeader(lines[i]) {
			continue
		}
		if lines[i+1] != "" || lines[i+3] != "" {
			break
		}
		var kept []string
		for j, line := range lines {
			if line != "" || j > 0 && lines[j-1] == "" {
				kept = append(kept, line)
			}
		}
		return kept
	}
	return lines
}

// joinMarkers mends a header or a chain marker that was wrapped onto a second line.
func joinMarkers(lines []string) []string {
	kept := lines[:0]
	for _, line := range lines {
		if n := len(kept); n > 0 && strings.HasSuffix(line, ":") && max(len(line), len(kept[n-1])) < 2*paste.WidestMargin {
			if joined, ok := joinMarker(kept[n-1], line); ok {
				kept[n-1] = joined
				continue
			}
		}
		kept = append(kept, line)
	}
	return kept
}

func joinMarker(first, second string) (string, bool) {
	for _, marker := range []string{header, causeMarker, contextMarker} {
		const shortestStart = 9
		at := strings.LastIndex(first, marker[:shortestStart])
		if at >= 0 && !strings.HasSuffix(first, ":") && paste.Squeeze(first[at:]+paste.MarginOf(first[:at]).Strip(second)) == paste.Squeeze(marker) {
			return first[:at] + marker, true
		}
	}
	return "", false
}

func isHeader(line string) bool { return strings.HasSuffix(line, header) }

func isChainMarker(line string) bool {
	return strings.HasSuffix(line, "direct cause of the following exception:") ||
		strings.HasSuffix(line, "above exception, another exception occurred:")
}

// opensMembers matches the rule above the first member of an exception group.
func opensMembers(line string) bool { return strings.Contains(line, "+-+----------------") }

// EndsParagraph reports whether a line ends the part of a message that a
// signature keeps. Stored signatures depend on it.
func EndsParagraph(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || paste.IsFence(line) || strings.HasPrefix(line, "Exception ignored") ||
		isHeader(line) || isChainMarker(line) || opensMembers(line) || paste.IsPrompt(line)
}

// EndsMessage reports whether a pasted line cannot be taken for more of a message.
func EndsMessage(line string) bool {
	return EndsParagraph(line) || paste.IsLogLine(line) || announcesAside(line) || opensStack(line) || pytestRule().MatchString(line)
}

// pytestRule matches the heading of a part of pytest's report.
var pytestRule = text.Pattern(`^(={3,} .* ={3,}|-{3,} .* -{3,}|_{3,} .* _{3,}|!{3,} .* !{3,})$`)

// opensStack matches the heading of frames that have no exception, as logging and faulthandler print them.
func opensStack(line string) bool {
	return strings.HasSuffix(line, "Stack (most recent call last):") || strings.HasSuffix(line, "(most recent call first):")
}

// announcesAside reports whether Python prints this line above a traceback that did not end the program.
func announcesAside(line string) bool {
	for _, words := range []string{"Exception ignored", "Exception in thread", "Exception in callback", "exception was never retrieved",
		"Error in atexit", "unhandled exception during asyncio.run", "Task was destroyed but it is pending", "-- Captured "} {
		if strings.Contains(line, words) {
			return true
		}
	}
	return false
}
