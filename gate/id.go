package gate

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/text"
)

// LongestID is the most characters that an id may have.
const LongestID = 256

// PlaceholderID stands for a name in the commands that a gate shows. It earns no key.
const PlaceholderID = "YOUR-NAME"

// CheckID refuses as Malformed what is no candidate's id.
func CheckID(id string) error {
	unprintable := func(r rune) bool {
		return text.IsControl(r) || !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r)
	}
	if strings.TrimSpace(id) == "" || utf8.RuneCountInString(id) > LongestID || !utf8.ValidString(id) || strings.ContainsFunc(id, unprintable) {
		return Refuse(Malformed, "an id is printable text of 1 to %d characters, not %q", LongestID, text.Cut(id, 80))
	}
	return nil
}

// checkCandidate is for a request that could lead to a key.
func (g *Gate) checkCandidate(id string) error {
	if err := CheckID(id); err != nil {
		return err
	}
	if id == PlaceholderID {
		return Refuse(Malformed, "%s only stands for a name; put your own in its place", PlaceholderID)
	}
	return g.CheckLive()
}
