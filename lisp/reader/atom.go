package reader

import (
	"strings"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/repr/heap"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/syntax"
)

func (s *scanner) atom(t syntax.Token) (lisp.Value, error) {
	start := s.here
	switch r, _ := utf8.DecodeRuneInString(s.rest); {
	case t.Kind == syntax.String:
		return s.string(t)
	case r == '#' && !s.Core && strings.HasPrefix(t.Text, `#\`):
		return s.character(t)
	case r < utf8.RuneSelf:
	case strings.ContainsRune("“”„", r):
		return lisp.Nil(), syntaxError(start, `%c is a typographic quote; strings need the straight quote "`, r)
	case strings.ContainsRune("‘’", r):
		return lisp.Nil(), syntaxError(start, "%c is a typographic quote; quoting needs the straight apostrophe '", r)
	}
	name := s.take(len(t.Text))
	if known := s.symbols[hashOf(name)]; known.Name() == name {
		s.spend(len(name)/4, 0)
		return known, nil
	}
	switch name {
	case "#t", "#f":
		return lisp.Bool(name == "#t"), nil
	case "nil":
		return lisp.Nil(), nil
	}
	if s.Core && isNonFinite(name) {
		return lisp.Nil(), &lisp.Error{Category: lisp.InvalidData, At: start,
			Message: name + " reads as a float that is not finite; use a number, or another name"}
	}
	number, err := lisp.ParseNumber(s.Meter, withoutDigitSeparators(name))
	switch {
	case err != nil:
		return number, &lisp.Error{Category: lisp.InvalidData, Message: err.Error(), At: start}
	case number.IsNumber():
		return number, nil
	}
	return s.symbol(name), nil
}

func hashOf(name string) uint8 {
	return uint8(len(name))*83 + name[0]*11 + name[len(name)/2]*3 + name[len(name)-1]
}

// symbol copies a name, so that a symbol does not keep the text alive. Most that are equal share one copy.
func (s *scanner) symbol(name string) lisp.Value {
	known := &s.symbols[hashOf(name)]
	if known.Name() != name {
		heap.SpendOverhead(s.Meter, len(name))
		*known = lisp.Symbol(strings.Clone(name))
	}
	return *known
}

func isNonFinite(name string) bool {
	if name[0] == '+' || name[0] == '-' {
		name = name[1:]
	}
	return strings.EqualFold(name, "inf") || strings.EqualFold(name, "nan") || strings.EqualFold(name, "infinity")
}

// withoutDigitSeparators turns 1_000 into 1000. An underscore elsewhere makes a symbol.
func withoutDigitSeparators(name string) string {
	isDigit := func(i int) bool { return 0 <= i && i < len(name) && '0' <= name[i] && name[i] <= '9' }
	for i := range len(name) {
		if name[i] == '_' && (!isDigit(i-1) || !isDigit(i+1)) {
			return name
		}
	}
	return strings.ReplaceAll(name, "_", "")
}

func (s *scanner) character(t syntax.Token) (lisp.Value, error) {
	start := s.here
	name := s.take(len(t.Text))[2:]
	_, size := utf8.DecodeRuneInString(name)
	if size == 0 {
		return lisp.Nil(), incomplete(start, `#\ needs a character after it`)
	}
	if len(name) == size {
		return s.share(strings.Clone(name)), nil
	}
	if named, ok := characterNames[name]; ok {
		return lisp.String(named), nil
	}
	return lisp.Nil(), syntaxError(start, `#\%s is no character; the named ones are #\space, #\newline, #\tab and #\return`, text.Cut(name, 40))
}

var characterNames = map[string]string{"space": " ", "newline": "\n", "tab": "\t", "return": "\r"}

func (s *scanner) string(t syntax.Token) (lisp.Value, error) {
	start, end := s.here, int(s.here.Start)+len(t.Text)
	s.takePlain(1)
	var decoded strings.Builder
	for {
		size := strings.IndexAny(s.rest[:end-int(s.here.Start)], `"\`)
		if size < 0 {
			size = len(s.rest)
		}
		s.spend(stepsPerKibibyte*(max(size-1, 0)/1024), 0)
		plain := s.take(size)
		s.Meter.Spend(0, 3*(len(plain)+2))
		if known, seen := s.strings[plain]; seen && decoded.Len() == 0 && strings.HasPrefix(s.rest, `"`) {
			s.takePlain(1)
			return known, nil
		}
		decoded.WriteString(plain)
		switch {
		case strings.HasPrefix(s.rest, `"`):
			s.take(1)
			return s.share(decoded.String()), nil
		case len(s.rest) < 2:
			return lisp.Nil(), incomplete(start, "the string opened at %d:%d is never closed%s", start.Line, start.Column, quoteGuess(decoded.String()))
		}
		decoded.WriteString(s.escape())
	}
}

func quoteGuess(body string) string {
	if firstLine, _, _ := strings.Cut(body, "\n"); strings.ContainsAny(firstLine, "“”") {
		return `; a typographic quote ” does not close it, only the straight quote "`
	}
	return ""
}

// escape consumes a backslash and what it escapes. An unknown escape keeps its
// backslash, so that "\d+" is a regular expression as typed.
func (s *scanner) escape() string {
	known, meanings := `nt"\r`, "\n\t\"\\\r"
	if s.Core {
		known = known[:4]
	} else if r, size := text.UnicodeEscape(s.rest); size > 0 {
		s.take(size)
		return string(r)
	}
	if i := strings.IndexByte(known, s.rest[1]); i >= 0 {
		s.take(2)
		return meanings[i : i+1]
	}
	return s.take(1)
}

func (s *scanner) share(literal string) lisp.Value {
	value, seen := s.strings[literal]
	if !seen {
		if s.strings == nil {
			s.strings = map[string]lisp.Value{}
		}
		value = lisp.String(literal)
		s.strings[literal] = value
	}
	return value
}
