package lisp

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/repr/heap"
	"github.com/lispy/lispy/internal/text"
)

// ParseJSON reads strict JSON. Unlike encoding/json it keeps the order of keys
// and the size of integers, refuses duplicate keys, and can be metered. Its
// error is an *Error that gives the line and column.
func ParseJSON(meter Meter, source string, maxDepth int) (Value, error) {
	p := jsonParser{meter: meter, source: source, maxDepth: maxDepth}
	v, err := p.value(0)
	if err == nil && p.skipSpace() < len(source) {
		return Nil(), p.unexpected("the end of the text")
	}
	return v, err
}

type jsonParser struct {
	meter    Meter
	source   string
	at       int
	maxDepth int
}

func (p *jsonParser) fail(category Category, format string, args ...any) error {
	p.meter.Spend(p.at/bytesPerStep, 0)
	line, column := text.Locate(p.source, p.at)
	message := fmt.Sprintf("invalid JSON at line %d, column %d: ", line, column) + fmt.Sprintf(format, args...)
	return &Error{Category: category, Message: message}
}

func (p *jsonParser) unexpected(wanted string) error {
	if p.at == len(p.source) {
		return p.fail(InvalidData, "expected %s, but the text ends", wanted)
	}
	found, _ := utf8.DecodeRuneInString(p.source[p.at:])
	return p.fail(InvalidData, "expected %s, found %q", wanted, found)
}

// skipWhile advances over a run of bytes, paying as it goes.
func (p *jsonParser) skipWhile(belongs func(byte) bool) int {
	for p.at < len(p.source) && belongs(p.source[p.at]) {
		if p.at++; p.at%64 == 0 {
			p.meter.Spend(8, 0)
		}
	}
	return p.at
}

func (p *jsonParser) skipSpace() int {
	return p.skipWhile(func(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' })
}

func (p *jsonParser) accept(token string) bool {
	if !strings.HasPrefix(p.source[p.at:], token) {
		return false
	}
	p.at += len(token)
	return true
}

func (p *jsonParser) acceptAfterSpace(token string) bool {
	p.skipSpace()
	return p.accept(token)
}

func (p *jsonParser) value(depth int) (Value, error) {
	p.meter.Spend(2, 0)
	switch {
	case p.acceptAfterSpace(`"`):
		return p.string()
	case p.accept("{"):
		return p.object(depth + 1)
	case p.accept("["):
		return p.array(depth + 1)
	case p.accept("null"):
		return Nil(), nil
	case p.accept("true"):
		return Bool(true), nil
	case p.accept("false"):
		return Bool(false), nil
	}
	return p.number()
}

// items reads what stands between brackets, calling item after each comma.
func (p *jsonParser) items(depth int, closer string, item func() error) error {
	if depth > p.maxDepth {
		return tooDeep(p.fail(ResourceLimit, "it nests more than %d deep", p.maxDepth).Error())
	}
	if p.acceptAfterSpace(closer) {
		return nil
	}
	for {
		if err := item(); err != nil {
			return err
		}
		if p.acceptAfterSpace(closer) {
			return nil
		}
		if !p.accept(",") {
			return p.unexpected("',' or '" + closer + "'")
		}
	}
}

func (p *jsonParser) array(depth int) (Value, error) {
	list := NewListBuilder(p.meter, 0)
	err := p.items(depth, "]", func() error {
		item, err := p.value(depth)
		list.Add(item)
		return err
	})
	return list.List(), err
}

func (p *jsonParser) object(depth int) (Value, error) {
	object := NewDictBuilder(p.meter)
	err := p.items(depth, "}", func() error {
		keyAt := p.skipSpace()
		if !p.accept(`"`) {
			return p.unexpected("a key in double quotes")
		}
		key, err := p.string()
		if err != nil {
			return err
		}
		if !p.acceptAfterSpace(":") {
			return p.unexpected("':'")
		}
		value, err := p.value(depth)
		if err == nil && !object.Set(key, value) {
			p.at = keyAt
			return p.fail(InvalidData, "duplicate key %s", Brief(key))
		}
		return err
	})
	return object.Dict(), err
}

func (p *jsonParser) digits() bool {
	start := p.at
	return p.skipWhile(func(c byte) bool { return '0' <= c && c <= '9' }) > start
}

func (p *jsonParser) number() (Value, error) {
	start := p.at
	p.accept("-")
	if !p.accept("0") && !p.digits() {
		return Nil(), p.unexpected("a value")
	}
	if p.accept(".") && !p.digits() {
		return Nil(), p.unexpected("a digit")
	}
	if p.accept("e") || p.accept("E") {
		_ = p.accept("+") || p.accept("-")
		if !p.digits() {
			return Nil(), p.unexpected("a digit")
		}
	}
	v, err := ParseNumber(p.meter, p.source[start:p.at])
	if err != nil {
		p.at = start
		return Nil(), p.fail(InvalidData, "%v", err)
	}
	return v, nil
}

// string reads on from an opening quote. The result does not keep the source alive.
func (p *jsonParser) string() (Value, error) {
	opening, decoded := p.at-1, buffer{meter: p.meter}
	for {
		start := p.at
		plain := p.source[start:p.skipWhile(func(c byte) bool { return c >= ' ' && c != '"' && c != '\\' })]
		switch {
		case p.at == len(p.source):
			p.at = opening
			return Nil(), p.fail(InvalidData, "this string is never closed")
		case p.accept(`"`):
			if decoded.out != nil {
				decoded.write(plain)
				p.meter.Spend(0, len(decoded.out))
				plain = string(decoded.out)
			} else {
				heap.SpendOverhead(p.meter, len(plain))
				plain = copyOf(plain)
			}
			if !isASCII(plain) {
				p.meter.Spend(len(plain)/8, 48+len(plain)/4)
			}
			return String(plain), nil
		case !p.accept(`\`):
			return Nil(), p.fail(InvalidData, "the control character %q must be escaped", p.source[p.at])
		}
		r, ok := p.escape()
		if !ok {
			return Nil(), p.unexpected(`an escape such as \n or \u00e9`)
		}
		decoded.write(plain)
		decoded.write(string(r))
	}
}

func (p *jsonParser) escape() (rune, bool) {
	if p.at < len(p.source) {
		if i := strings.IndexByte(`"\/bfnrt`, p.source[p.at]); i >= 0 {
			p.at++
			return rune("\"\\/\b\f\n\r\t"[i]), true
		}
	}
	r, size := text.UnicodeEscape(p.source[p.at-1:])
	p.at += max(size-1, 0)
	return r, size > 0
}
