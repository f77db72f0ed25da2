// Package paste undoes what terminals, logs, editors, forums and mail do to
// text. Proofs, keys and the tracebacks of both languages all pass through it.
package paste

import (
	"encoding/json"
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/text"
)

// Clean returns the lines of a paste, without HTML escapes and as Lines gives them.
// Start is a piece of the expected text that has a line break in it. Where a
// logger has spelt that break as an escape, the rest of the string is unescaped.
func Clean(pasted, start string) []string {
	return Lines(unescapeLogged(unescapeHTML(pasted), start))
}

// terminalCode matches colours, cursor movements, titles and links.
var terminalCode = text.Pattern(`(\x1b|␛|\^\[)\[[0-9;?]*[A-Za-z]|\x1b\][^\a\x1b\n]*(\a|\x1b\\)|\x1b\(B`)

// Lines returns at least one line. None has terminal codes, unusual spaces, or
// space at its end. Stored Python signatures depend on exactly what it removes.
func Lines(s string) []string {
	if strings.ContainsAny(s, "\x1b␛") || strings.Contains(s, "^[[") {
		s = terminalCode().ReplaceAllString(s, "")
	}
	s = strings.Map(plainSpace, strings.ReplaceAll(s, "\r\n", "\n"))
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	return lines
}

func plainSpace(r rune) rune {
	switch {
	case r == '\r':
		return '\n'
	case r < utf8.RuneSelf:
		return r
	case r == '\ufeff' || r == '\u200b':
		return -1
	case unicode.Is(unicode.Zs, r):
		return ' '
	}
	return r
}

func unescapeHTML(s string) string {
	if !isHTML(s) {
		return s
	}
	s = strings.NewReplacer("<br>\n", "\n", "<br>", "\n", "<br/>", "\n", "<br />", "\n", "</code>", "\n", "</pre>", "\n").Replace(s)
	return html.UnescapeString(s)
}

// isHTML looks for an entity where evidence has a quote or an angle bracket of
// its own. One elsewhere may be part of a quoted source line, and must stay.
func isHTML(s string) bool {
	if strings.Contains(s, "last):<br") || strings.Contains(s, "(proof<br") {
		return true
	}
	if !strings.Contains(s, "&") {
		return false
	}
	signs := []string{"File &", "in &lt;", "at &lt;", "\n&gt; ", "(challenge &", "(toplevel &", "(key &"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(s, sign) }) ||
		strings.Contains(s, "&quot;") && !strings.Contains(s, `"`) ||
		strings.Contains(s, "-&gt;") && !strings.Contains(s, "->")
}

// escapedBreaks are how JSON, Python's repr and rsyslog spell a line break.
var escapedBreaks = []string{`\r\n`, `\n`, "#012"}

func unescapeLogged(s, start string) string {
	for _, escape := range escapedBreaks {
		escaped := strings.ReplaceAll(start, "\n", escape)
		if !strings.Contains(s, escaped) {
			continue
		}
		var out strings.Builder
		for line := range strings.Lines(s) {
			if at := strings.Index(line, escaped); at >= 0 {
				line = line[:at] + "\n" + unescapeRest(line[at:], escape) + "\n\n"
			}
			out.WriteString(line)
		}
		s = out.String()
	}
	return s
}

// unescapeRest decodes the rest of a string literal, and drops what follows it.
func unescapeRest(rest, escapedBreak string) string {
	if escapedBreak[0] != '\\' {
		return strings.ReplaceAll(rest, escapedBreak, "\n")
	}
	var decoded string
	decoder := json.NewDecoder(strings.NewReader(`"` + rest))
	if decoder.Decode(&decoded) == nil {
		if after := strings.TrimSpace(rest[decoder.InputOffset()-1:]); after == "" || strings.ContainsAny(after[:1], ",}]") || strings.Contains(decoded, `"`) {
			return decoded
		}
	}
	rest = strings.TrimRight(rest, "\r\n")
	if end := strings.LastIndex(rest, escapedBreak+"'"); end >= 0 {
		rest = rest[:end]
	}
	return strings.NewReplacer(escapedBreak, "\n", `\\`, `\`, `\'`, "'", `\"`, `"`).Replace(strings.TrimSuffix(rest, "'"))
}

// StraightQuotes undoes what forums and word processors do to quotation marks.
func StraightQuotes(s string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '“', '”':
			return '"'
		case '‘', '’':
			return '\''
		}
		return r
	}, s)
}

// Flow joins lines into text for the reader, without a margin, indentation, or
// the marks with which Markdown and mail quote.
func Flow(lines []string, margin Margin) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(strings.TrimLeft(margin.Strip(line), "> \t"))
		out.WriteByte('\n')
	}
	return out.String()
}

// From is Flow for the text from a column of the first line on. What precedes that column is the margin.
func From(lines []string, column int) string {
	return lines[0][column:] + "\n" + Flow(lines[1:], MarginOf(lines[0][:column]))
}

// Squeeze leaves out what pasting changes: spaces, and the shape of quotation marks.
func Squeeze(s string) string { return strings.Join(strings.Fields(StraightQuotes(s)), "") }
