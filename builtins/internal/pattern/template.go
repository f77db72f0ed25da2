package pattern

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A Piece of a replacement is text, or else a group.
type Piece struct {
	Text    string
	Group   int
	IsGroup bool
}

// Template cuts a replacement into its pieces.
func (p *Pattern) Template(meter lisp.Meter, replacement string) (pieces []Piece, err error) {
	marks, read := `\$`, p.readReference
	if p.dialect == Python {
		marks, read = `\`, p.readEscape
	}
	for replacement != "" && err == nil {
		size := strings.IndexAny(replacement, marks)
		if size < 0 {
			size = len(replacement)
		}
		piece := Piece{Text: replacement[:size]}
		if size == 0 {
			piece, size, err = read(replacement)
		}
		meter.Spend(1+size/8, 64)
		pieces, replacement = append(pieces, piece), replacement[size:]
	}
	return pieces, err
}

var price = text.Pattern(`^\$(?:\d\d|0[.,]\d)[\d.,]{0,20}`)

// readReference takes \1 and $1 for a group if the pattern has it, \$ for a dollar sign, and anything else for text.
func (p *Pattern) readReference(s string) (piece Piece, size int, err error) {
	switch {
	case strings.HasPrefix(s, `\$`):
		return Piece{Text: "$"}, 2, nil
	case len(s) == 1 || int(s[1]-'0') >= min(len(p.Names), 10):
		return Piece{Text: s[:1]}, 1, nil
	}
	if written := price().FindString(s); written != "" {
		return piece, 0, fmt.Errorf(`%s in the replacement may be a price or a group; write \%s for the price, or \%s for the group`,
			written, written, written[1:])
	}
	return Piece{Group: int(s[1] - '0'), IsGroup: true}, 2, nil
}

var pythonEscape = text.Pattern(`^\\(?:(0[0-7]{0,2}|[1-3][0-7]{2})|(\d\d?)|g<(\w{1,200})>|([A-Za-z\\]|$))`)

func (p *Pattern) readEscape(s string) (piece Piece, size int, err error) {
	parts := pythonEscape().FindStringSubmatch(s)
	if parts == nil {
		return Piece{Text: `\`}, 1, nil
	}
	escape, octal, group, letter := parts[0], parts[1], parts[2]+parts[3], parts[4]
	switch control := strings.Index(`abfnrtv\`, letter); {
	case octal != "":
		code, _ := strconv.ParseInt(octal, 8, 32)
		return Piece{Text: string(rune(code))}, len(escape), nil
	case group == "" && letter != "" && control >= 0:
		return Piece{Text: "\a\b\f\n\r\t\v\\"[control : control+1]}, len(escape), nil
	case group == "":
		return piece, 0, fmt.Errorf(`the replacement has the unknown escape %s; a group is \1 or \g<name>, and a backslash \\`, escape)
	}
	index, notNumber := strconv.Atoi(group)
	if notNumber != nil {
		index = slices.Index(p.Names, group)
	}
	if index < 0 || index >= len(p.Names) {
		return piece, 0, fmt.Errorf("the replacement has %s, and the pattern no such group", escape)
	}
	return Piece{Group: index, IsGroup: true}, len(escape), nil
}
