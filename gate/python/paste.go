package python

import (
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/text"
)

const header = "Traceback (most recent call last):"

var (
	// terminalCode matches colours, cursor movements, titles and links.
	terminalCode = pattern(`(\x1b|␛|\^\[)\[[0-9;?]*[A-Za-z]|\x1b\][^\a\x1b\n]*(\a|\x1b\\)|\x1b\(B`)
	// escapedTraceback matches from a header to the end of the JSON string that holds it.
	escapedTraceback = pattern(`(\+ Exception Group )?Traceback \(most recent call last\):(\\r)?\\n([^"\\\n]|\\.)*"`)
	prompt           = pattern(`^(\(\S+\) )?([$%❯➜]( |$)|>>>( |$)|\[?[\w.-]+@[\w.-]+[: ].*[$#%]( |$)|(PS )?[A-Z]:\\[^>]*>|PS /[^>]*>|Process finished with exit code|##\[error\]Process completed)`)
)

// pastedLines undoes what terminals, logs, editors and web pages do to a whole text.
func pastedLines(pasted string) ([]string, error) {
	if !utf8.ValidString(pasted) {
		decoded, err := text.Decode([]byte(pasted))
		if err != nil {
			decoded = strings.ToValidUTF8(pasted, "\ufffd")
		}
		pasted = decoded
	}
	if strings.Contains(pasted, "\x00") {
		return nil, gate.Refuse(gate.Malformed, "the text holds a NUL byte, so it is binary, or UTF-16 without a byte order mark; save it as UTF-8")
	}
	if strings.Contains(pasted, header+`\`) {
		pasted = escapedTraceback().ReplaceAllStringFunc(pasted, unescapeJSON)
	}
	if strings.Contains(pasted, "File &") || strings.Contains(pasted, ", in &lt;") {
		pasted = strings.NewReplacer("&quot;", `"`, "&#34;", `"`, "&#39;", "'", "&#x27;", "'", "&lt;", "<", "&gt;", ">", "&amp;", "&",
			"&nbsp;", " ", "</code>", "\n", "</pre>", "\n").Replace(pasted)
	}
	return singleSpaced(cleanLines(pasted)), nil
}

func unescapeJSON(rest string) string {
	var unescaped string
	if json.Unmarshal([]byte(`"`+rest), &unescaped) != nil {
		return rest
	}
	return "\n" + unescaped + "\n\n"
}

// cleanLines returns at least one line. None has terminal codes, unusual spaces, or space at its end.
func cleanLines(s string) []string {
	if strings.ContainsAny(s, "\x1b␛") || strings.Contains(s, "^[[") {
		s = terminalCode().ReplaceAllString(s, "")
	}
	s = strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r == '\ufeff' || r == '\u200b':
			return -1
		case r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r):
			return ' '
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	return lines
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

func isHeader(line string) bool { return strings.HasSuffix(line, header) }

func isChainMarker(line string) bool {
	return strings.HasSuffix(line, "direct cause of the following exception:") ||
		strings.HasSuffix(line, "above exception, another exception occurred:")
}

// opensMembers matches the rule above the first member of an exception group.
func opensMembers(line string) bool { return strings.Contains(line, "+-+----------------") }

// endsMessage reports whether a line cannot be taken for more of a message.
func endsMessage(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") || strings.HasPrefix(line, "Exception ignored") ||
		isHeader(line) || isChainMarker(line) || opensMembers(line) || prompt().MatchString(line)
}

// A margin is what a log, a quotation or an exception group puts before each line.
type margin struct {
	marks  string // without the space at its end
	indent int    // the space before the word File
}

const widestMargin = 300

func marginOf(prefix string) margin {
	marks := strings.TrimRight(prefix, " \t")
	return margin{marks, len(prefix) - len(marks)}
}

// strip removes the margin, whose numbers and spacing may vary, from a line that has it.
func (m margin) strip(line string) string {
	const digits = "0123456789"
	rest := line
	for marks := m.marks; marks != ""; {
		marks, rest = strings.TrimLeft(marks, " \t"), strings.TrimLeft(rest, " \t")
		switch {
		case rest == "":
			return ""
		case isDigit(marks[0]) && isDigit(rest[0]):
			marks, rest = strings.TrimLeft(marks, digits), strings.TrimLeft(rest, digits)
		case marks[0] == rest[0]:
			marks, rest = marks[1:], rest[1:]
		default:
			return line
		}
	}
	return rest
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
