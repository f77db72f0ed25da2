package python

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/paste"
	"github.com/lispy/lispy/internal/paste/pytrace"
	"github.com/lispy/lispy/internal/text"
)

// mask stands in a signature's message for any text. text.Cut ends with it too.
const mask = "…"

var (
	address      = text.Pattern(`(\bat )0x[[:xdigit:]]+|\b0x[[:xdigit:]]{9,16}\b`)
	absolutePath = text.Pattern(`(^|[\s'"(\[=,])(?:[A-Za-z]:|/[^\s'"/]+)/[^\s'"),\]]*`)
)

func maskAddresses(s string) string {
	if !strings.Contains(s, "0x") {
		return s
	}
	return address().ReplaceAllString(s, "${1}"+mask)
}

// maskMessage keeps as much of a message as Parse can find the end of. It masks
// paths, addresses, and the borrowed messages that this one quotes.
func maskMessage(message string, borrowed []string) string {
	const shortestBorrowed, longest = 12, 900
	for _, quoted := range borrowed {
		if len(quoted) >= shortestBorrowed {
			message = strings.ReplaceAll(message, quoted, mask)
		}
	}
	lines := paste.Lines(message)
	end := 1
	for end < len(lines) && !pytrace.EndsParagraph(lines[end]) {
		end++
	}
	message = absolutePath().ReplaceAllString(maskAddresses(strings.Join(lines[:end], "\n")), "${1}"+mask)
	return text.Cut(strings.TrimSpace(message), longest)
}

// sameMessage reports whether a pasted message starts with the lines of a
// signature's, however they were wrapped. What follows them may be notes, a prompt or prose.
func sameMessage(signature, claimed string) bool {
	lines := strings.Split(signature, "\n")
	if end := slices.IndexFunc(lines[1:], pytrace.EndsMessage); end >= 0 {
		lines = lines[:end+1] // Parse stops there
	}
	var expression strings.Builder
	for _, r := range paste.Squeeze(strings.Join(lines, "")) {
		expression.WriteString(`\s*` + strings.ReplaceAll(regexp.QuoteMeta(string(r)), mask, ".*"))
	}
	if expression.Len() == 0 {
		return true
	}
	claimed = paste.StraightQuotes(forwardSlashes(text.Cut(claimed, 16<<10)))
	matched, err := regexp.MatchString(`(?s)^`+expression.String()+`(\.?\s+Did\s+you\s.*)?(\n|$)`, claimed)
	return matched && err == nil
}

// sameSource reports whether pasted text quotes a line of source.
func sameSource(source, quoted string) bool {
	const narrowestWrap = 20
	source = strings.TrimSpace(strings.TrimRight(source, "`\r\n"))
	mayBeWrapped := len(quoted) >= narrowestWrap || strings.HasPrefix(source, quoted+" ")
	// In a paste that was flattened, the further lines of a statement follow its first.
	mayGoOn := strings.Count(source, "(")+strings.Count(source, "[")+strings.Count(source, "{") >
		strings.Count(source, ")")+strings.Count(source, "]")+strings.Count(source, "}") || strings.HasSuffix(source, `\`)
	source, quoted = paste.Squeeze(source), strings.TrimSuffix(paste.Squeeze(quoted), mask)
	// A console that is not UTF-8 garbles the line from here on.
	if at := strings.IndexFunc(source, func(r rune) bool { return r >= utf8.RuneSelf }); at >= 0 && strings.HasPrefix(quoted, source[:at]) {
		return true
	}
	return source == quoted || mayBeWrapped && strings.HasPrefix(source, quoted) || mayGoOn && strings.HasPrefix(quoted, source)
}
