package pattern

import (
	"cmp"
	"maps"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// Python's classes, as they stand between square brackets.
var (
	unicodeClasses = map[byte]string{
		'd': `\p{Nd}`, 'D': `\P{Nd}`,
		'w': `\pL\pN_`, 'W': `\pC\pM\pS\pZ\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}‿⁀⁔︳︴﹍﹎﹏＿`,
		's': "\t-\r\x1c- \u0085\\pZ", 'S': "\x00-\b\x0e-\x1b\x7f-\u0084\u0086-\u009f\\pL\\pM\\pN\\pP\\pS\\p{Cf}\\p{Co}\\p{Cn}",
	}
	asciiClasses = map[byte]string{'d': `\d`, 'D': `\D`, 'w': `\w`, 'W': `\W`, 's': `[:space:]`, 'S': `[:^space:]`}
)

// foldedClasses leaves U+0345 out of \W, since that mark folds to the letter iota.
var foldedClasses = sync.OnceValue(func() map[byte]string {
	marks, _ := syntax.Parse(`[^\PM\x{345}]`, syntax.Perl)
	classes := maps.Clone(unicodeClasses)
	classes['W'] = strings.Replace(classes['W'], `\pM`, strings.Trim(marks.String(), "[]"), 1)
	return classes
})

var (
	leadingFlags  = text.Pattern(`^\(\?([aimsu]+)\)`)
	repeatCount   = text.Pattern(`^\{(?:(\d{1,20})|(\d{0,20}),(\d{0,20}))\}`)
	unicodeEscape = text.Pattern(`^\\(u[[:xdigit:]]{4}|U[[:xdigit:]]{8})`)
	posixClass    = text.Pattern(`^\[:\^?[a-z]{1,9}:\]`)
)

// translate respells what RE2 lacks or means otherwise. Both dialects gain {,n} and \Z.
func translate(meter lisp.Meter, source string, dialect Dialect) (translated string, isUnicode bool) {
	var out strings.Builder
	var classes map[byte]string
	if dialect == Python {
		classes, isUnicode = unicodeClasses, true
		if flags := leadingFlags().FindStringSubmatch(source); flags != nil {
			if strings.Contains(flags[1], "a") {
				classes, isUnicode = asciiClasses, false
			} else if strings.Contains(flags[1], "i") {
				classes = foldedClasses()
			}
			source = "(?" + strings.NewReplacer("a", "", "u", "").Replace(flags[1]) + ")" + source[len(flags[0]):]
		}
	}
	for inClass := false; source != ""; {
		size, spelt := 1, ""
		switch c := source[0]; {
		case c == '\\' && len(source) > 1:
			size, spelt = translateEscape(source, inClass, classes)
		case c == '[' && !inClass:
			size, inClass = len(source)-len(strings.TrimPrefix(strings.TrimPrefix(source[1:], "^"), "]")), true
		case c == '[' && dialect == Python:
			spelt = `\[`
		case c == '[':
			size = max(len(posixClass().FindString(source)), 1)
		case c == ']':
			inClass = false
		case c == '{' && !inClass && out.Len() > 0:
			size, spelt = translateCount(source)
		}
		if spelt == "" {
			spelt = source[:size]
		}
		meter.Spend(1, 2*len(spelt))
		out.WriteString(spelt)
		source = source[size:]
	}
	return out.String(), isUnicode
}

// translateCount gives a count its lower bound and drops its leading zeros, without which RE2 takes it for text.
func translateCount(source string) (size int, spelt string) {
	parts := repeatCount().FindStringSubmatch(source)
	plain := func(digits string) string { return cmp.Or(strings.TrimLeft(digits, "0"), "0") }
	switch {
	case parts == nil:
		return 1, ""
	case parts[1] != "":
		return len(parts[0]), "{" + plain(parts[1]) + "}"
	case parts[3] == "":
		return len(parts[0]), "{" + plain(parts[2]) + ",}"
	}
	return len(parts[0]), "{" + plain(parts[2]) + "," + plain(parts[3]) + "}"
}

// translateEscape returns how long the escape is, and its new spelling or "". Only Python has classes.
func translateEscape(source string, inClass bool, classes map[byte]string) (size int, spelt string) {
	switch c := source[1]; {
	case c == 'Z':
		return 2, `\z`
	case c == 'Q' && classes == nil:
		quoted, _, isClosed := strings.Cut(source, `\E`)
		if isClosed {
			return len(quoted) + 2, ""
		}
		return len(source), ""
	case classes == nil:
	case classes[c] != "" && inClass && strings.HasPrefix(source[2:], "-"):
		return 3, classes[c] + `\-`
	case classes[c] != "" && inClass:
		return 2, classes[c]
	case classes[c] != "" && c >= 'a':
		return 2, "[" + classes[c] + "]"
	case classes[c] != "":
		return 2, "[^" + classes[c-'A'+'a'] + "]"
	case c == 'b' && inClass:
		return 2, "\b"
	case c >= utf8.RuneSelf: // any character may be escaped
		_, width := utf8.DecodeRuneInString(source[1:])
		return 1 + width, source[1 : 1+width]
	case unicodeEscape().MatchString(source):
		escape := unicodeEscape().FindString(source)
		return len(escape), `\x{` + escape[2:] + "}"
	}
	return 2, ""
}
