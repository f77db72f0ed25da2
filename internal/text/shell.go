package text

import "strings"

var plainWord = Pattern(`^[\pL\pN_@%+:,./-][\pL\pN_@%+=:,./-]*$`)

// ShellWord quotes s, if need be, so that a POSIX shell takes it as one word and as text.
func ShellWord(s string) string {
	if plainWord().MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
