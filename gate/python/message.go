package python

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/text"
)

// mask stands in a signature's message for any text. text.Cut ends with it too.
const mask = "…"

// A pattern is compiled when it is first used, to keep start-up fast.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	address      = pattern(`(\bat )0x[[:xdigit:]]+|\b0x[[:xdigit:]]{9,16}\b`)
	absolutePath = pattern(`(^|[\s'"(\[=,])(?:[A-Za-z]:|/[^\s'"/]+)/[^\s'"),\]]*`)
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
	lines := cleanLines(message)
	end := 1
	for end < len(lines) && !endsMessage(lines[end]) {
		end++
	}
	message = absolutePath().ReplaceAllString(maskAddresses(strings.Join(lines[:end], "\n")), "${1}"+mask)
	return text.Cut(strings.TrimSpace(message), longest)
}

// sameMessage reports whether a pasted message starts with the lines of a
// signature's. What follows them may be notes, a prompt or prose.
func sameMessage(signature, claimed string) bool {
	if signature == "" {
		return true
	}
	words := strings.Fields(plainQuotes(signature))
	for i, word := range words {
		words[i] = strings.ReplaceAll(regexp.QuoteMeta(word), mask, ".*")
	}
	expression := `(?s)^\s*` + strings.Join(words, `[\s\pZ]+`) + `(\.? Did you .*)?(\n|$)`
	matched, err := regexp.MatchString(expression, plainQuotes(forwardSlashes(text.Cut(claimed, 64<<10))))
	return matched && err == nil
}

// sameSource reports whether pasted text quotes a line of source.
func sameSource(source, quoted string) bool {
	const narrowestWrap = 60
	squeeze := func(s string) string { return strings.Join(strings.Fields(plainQuotes(s)), "") }
	mayBeWrapped := len(quoted) >= narrowestWrap
	source, quoted = squeeze(strings.TrimRight(source, "`\r\n")), squeeze(quoted)
	// A console that is not UTF-8 garbles the line from here on.
	if at := strings.IndexFunc(source, func(r rune) bool { return r >= utf8.RuneSelf }); at >= 0 {
		return strings.HasPrefix(quoted, source[:at]) || mayBeWrapped && strings.HasPrefix(source, quoted)
	}
	return source == quoted || mayBeWrapped && strings.HasPrefix(source, quoted)
}

var straightener = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'")
})

// plainQuotes undoes what forums and word processors do to quotation marks.
func plainQuotes(s string) string { return straightener().Replace(s) }
