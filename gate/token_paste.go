package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/paste"
	"github.com/lispy/lispy/internal/text"
)

// signatureLength is that of an Ed25519 signature in base 64.
const signatureLength = 86

var tokenPattern = text.Pattern(`eyJ[\w-]*\.[\w-]+\.[\w-]*`)

// findToken picks the first token of a kind out of cleaned text. Failing that it
// returns any token, so that the refusal can say what is wrong with it.
func findToken(lines []string, kind string) (string, error) {
	const mostTokens = 32
	var margin paste.Margin
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "eyJ") }); i >= 0 {
		margin, lines = paste.MarginOf(lines[i][:strings.Index(lines[i], "eyJ")]), lines[i:]
	}
	other := ""
	isWanted := func(token string) bool {
		c := new(common)
		other = cmp.Or(other, token)
		return readClaims(token, c) == nil && c.Kind == kind
	}
	for _, token := range tokenPattern().FindAllString(strings.Join(lines, "\n"), mostTokens) {
		if len(token) >= signatureOf(token)+signatureLength && isWanted(token) {
			return token, nil
		}
	}
	// Mail and terminals break long lines. Joined again, a token runs into the text after it.
	joined := strings.Join(strings.Fields(paste.Flow(lines, margin)), "")
	for range mostTokens {
		at := tokenPattern().FindStringIndex(joined)
		if at == nil {
			break
		}
		token := joined[at[0]:at[1]]
		if token = token[:min(len(token), signatureOf(token)+signatureLength)]; isWanted(token) {
			return token, nil
		}
		joined = joined[at[0]+len(token):]
	}
	if other == "" && strings.Contains(joined, "eyJ") {
		return "", Refuse(Malformed, "the %s is cut off; copy it whole", kind)
	} else if other == "" {
		return "", Refuse(Malformed, "there is no %s in this text; one starts with eyJ", kind)
	}
	return other, nil
}

// savedToken is findToken for text as it was saved.
func savedToken(saved []byte, kind string) (string, error) {
	lines, err := savedLines(saved)
	if err != nil {
		return "", err
	}
	return findToken(lines, kind)
}

// savedLines decodes and cleans the text around a token.
func savedLines(saved []byte) ([]string, error) {
	pasted, err := evidence.Read(saved)
	if err != nil {
		return nil, err
	}
	return paste.Clean(pasted, "\neyJ"), nil
}
