package paste

import (
	"strings"

	"github.com/lispy/lispy/internal/text"
)

var (
	prompt = text.Pattern(`^(\(\S+\) )?([$%❯➜]( |$)|>>>( |$)|\[?[\w.-]+@[\w.-]+[: ].*[$#%]( |$)|(PS )?[A-Z]:\\[^>]*>|PS /[^>]*>|` +
		`Process finished with exit code|##\[error\]Process completed)`)
	logLine = text.Pattern(`^(` + strings.Join([]string{
		`\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d`,
		`\[?\d\d:\d\d:\d\d`,
		`[A-Z][a-z]{2} +\d\d? \d\d:\d\d:\d\d`,
		`\[[^\]]*\b(DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL|FATAL)\b[^\]]*\]`,
		`(DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL|FATAL)(:| +[\[|\d])`,
		`\S+:\d+: \w*Warning: `,
		`(START|END|REPORT) RequestId`,
		`g?make(\[\d+\])?: `, `npm (ERR!|error) `, `In \[\d+\]:`,
		`(Error: )?Process (completed|exited) with`, `\S+ exited with code \d`, `exit (status|code) \d`,
	}, "|") + `)`)
)

// IsPrompt reports whether a line is a shell's or an IDE's. Stored Python signatures depend on it.
func IsPrompt(line string) bool { return prompt().MatchString(line) }

// IsLogLine reports whether a line starts as a logger's or a launcher's does.
func IsLogLine(line string) bool { return logLine().MatchString(line[:min(len(line), WidestMargin)]) }

// IsFence reports whether a line opens or closes a Markdown code block.
func IsFence(line string) bool {
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}

// CloseCode cuts a line at the backticks that close inline code, and reports whether it has them.
// Backticks that come in pairs belong to the text.
func CloseCode(line string) (string, bool) {
	runs, last := 0, -1
	for i := range len(line) {
		if line[i] == '`' && (i == 0 || line[i-1] != '`') {
			runs, last = runs+1, i
		}
	}
	switch {
	case runs%2 == 1:
		return strings.TrimRight(line[:last], " "), true
	case strings.HasSuffix(line, "``"):
		return line[:len(line)-1], true
	}
	return line, false
}

// LineNumber returns the first line of a paste that holds a piece of text, or 0.
func LineNumber(pasted, piece string) int {
	for i, line := range Lines(unescapeHTML(pasted)) {
		if strings.Contains(line, piece) {
			return i + 1
		}
	}
	return 0
}
