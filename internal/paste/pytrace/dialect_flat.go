package pytrace

import (
	"strings"

	"github.com/lispy/lispy/internal/paste"
	"github.com/lispy/lispy/internal/text"
)

// Chat and web forms turn line breaks into spaces.

var (
	flatLandmark = text.Pattern(`File ["“][^"“”]+["”], line \d+, in \S+|\[Previous line repeated \d+ more times?\]|` +
		`Traceback \(most recent call last\):|` + causeMarker + `|` + contextMarker)
	flatCarets = text.Pattern(`(^|\s)[~^]*(\^[~^]|[~^]\^|~~)[~^]*(\s|$)|\s\^$`)
	flatDamage = text.Pattern(`\bFile\s.{0,400}\bline \d+|\bline \d+,? in \S+\s`)
)

func unflatten(lines []string) []string {
	return dialect{starts: startsFlat, rewrite: rewriteFlat}.apply(lines)
}

// startsFlat finds a header that has a frame on the same line.
func startsFlat(line string) int {
	at := strings.Index(line, header)
	if at < 0 || !strings.HasPrefix(strings.TrimLeft(line[at+len(header):], " \t"), "File ") {
		return -1
	}
	return at
}

func rewriteFlat(lines []string, _ paste.Margin, out *printout) int {
	start := startsFlat(lines[0])
	flat, used := lines[0][start:], 1
	// The one line may have been wrapped in its turn.
	var joined strings.Builder
	for joined.WriteString(flat); used < len(lines) && !EndsMessage(lines[used]) && startsFlat(lines[used]) < 0; used++ {
		joined.WriteString(" " + strings.TrimLeft(lines[used], "> "))
	}
	flat = joined.String()
	landmarks := flatLandmark().FindAllStringIndex(flat, 2*paste.MostFrames)
	for i, at := range landmarks {
		landmark, between, framesGoOn := flat[at[0]:at[1]], flat[at[1]:], false
		if i+1 < len(landmarks) {
			next := landmarks[i+1][0]
			between, framesGoOn = flat[at[1]:next], flat[next] == 'F' || flat[next] == '['
		}
		switch {
		case i == 0:
			out.add(lines[0][:start] + landmark)
		case isChainMarker(landmark):
			out.add("", landmark, "")
		case isHeader(landmark):
			out.add(landmark)
		default:
			out.add("  " + landmark)
		}
		addFlatText(out, strings.TrimSpace(between), !framesGoOn)
	}
	return used
}

// addFlatText adds what stood after a frame: its source and, after the last, the exception.
func addFlatText(out *printout, between string, isLast bool) {
	source, exception := between, ""
	if at := exceptionStart(between); isLast && at >= 0 {
		source, exception = between[:at], between[at:]
	}
	if at := flatDamage().FindStringIndex(source); at != nil && !strings.ContainsAny(source[:at[0]], `'"`) {
		out.add("  " + source[at[0]:])
	}
	if at := flatCarets().FindStringIndex(source); at != nil {
		source = source[:at[0]]
	}
	if source = strings.TrimSpace(source); source != "" {
		out.add("    " + source)
	}
	if exception != "" {
		out.add(exception)
	}
}

// exceptionStart returns where the exception begins after the source of the last frame, or -1.
// It is the first word outside strings that reads as one, and that no operator or keyword takes.
func exceptionStart(s string) int {
	var quote byte
	previous := ""
	for at := 0; at < len(s); {
		word, _, _ := strings.Cut(s[at:], " ")
		isLast := at+len(word) == len(s)
		kind, _, ok := exceptionLine(strings.TrimRight(word[:min(len(word), LongestFrame)], "`"))
		isOperand := previous == "raise" || previous == "except" || previous == "from" || strings.HasSuffix(previous, ",") || strings.HasSuffix(previous, "=")
		if ok && quote == 0 && !isOperand && (isLast || strings.HasSuffix(word, ":")) && looksLikeClass(kind, "") {
			return at
		}
		for i := 0; i < len(word); i++ {
			switch c := word[i]; {
			case c == '\\':
				i++
			case c == quote:
				quote = 0
			case quote == 0 && c == '#':
				return commentedExceptionStart(s, at)
			case quote == 0 && (c == '"' || c == '\''):
				quote = c
			}
		}
		if at += len(word) + 1; word != "" {
			previous = word
		}
	}
	return commentedExceptionStart(s, 0)
}

var namedException = text.Pattern(`\s([\w.]+(Error|Exception|Interrupt|Exit))(:\s|$)`)

// commentedExceptionStart goes by the name alone, where a comment or an open string leaves nothing else to go by.
func commentedExceptionStart(s string, from int) int {
	if at := namedException().FindStringSubmatchIndex(s[from:]); at != nil {
		return from + at[2]
	}
	return -1
}
