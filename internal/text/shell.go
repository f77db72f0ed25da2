package text

import "strings"

var (
	plainWord = Pattern(`^[\pL\pN_%+:./-][\pL\pN_@%+=:./-]*$`)
	// PowerShell takes curly quotes for straight ones.
	singleQuote = Pattern(`['‘’‚‛]`)
)

// ShellWord quotes s, if need be, so that a POSIX shell takes it as one word and as text.
// Where it can, it does so in a way that PowerShell shares.
func ShellWord(s string) string {
	switch {
	case plainWord().MatchString(s):
		return s
	case singleQuote().MatchString(s) && !strings.ContainsAny(s, "\"$`\\!“”„"):
		return `"` + s + `"`
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// PowerShellWord is ShellWord for PowerShell 7.3 and later. Earlier ones drop a double quote.
func PowerShellWord(s string) string {
	if word := ShellWord(s); word[0] != '\'' {
		return word
	}
	return "'" + singleQuote().ReplaceAllString(s, "$0$0") + "'"
}

// Command writes words as one line for a POSIX shell.
func Command(words ...string) string { return CommandWith(ShellWord, words...) }

// CommandWith writes words as one line, and spells out any control characters.
func CommandWith(quote func(string) string, words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(SafeLine(word))
	}
	return strings.Join(quoted, " ")
}
