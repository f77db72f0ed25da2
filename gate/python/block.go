package python

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/lisp"
)

var (
	frameLine  = pattern(`^File ["“](.+)["”], ?line ?(\d{1,9})(, ?in ?(<[^<>]+>|[^\s<>]+)?)?$`)
	repeatLine = pattern(`^\[Previous line repeated (\d+) more times?\]$`)
	classLine  = pattern(`^([\pL_][\pL\pN_]*(?:\.(?:<locals>|[\pL_][\pL\pN_]*))*)(?::(?: (.*))?)?$`)
)

// A block is one exception of a paste, with its frames as printed: outermost first.
type block struct {
	gate.Traceback
	margin margin
	// indented means that the paste has kept the indentation that tells source from exception.
	indented bool
}

func (b *block) traceback() *gate.Traceback {
	slices.Reverse(b.Frames)
	slices.Reverse(b.Quoted)
	return &b.Traceback
}

// startsAtTop reports whether the frames begin where a program does.
func (b *block) startsAtTop() bool {
	return len(b.Frames) > 0 && (b.Frames[0].Function == "<module>" || b.Frames[0].Function == "_run_module_as_main")
}

// framePrefix returns how many bytes precede a frame on a line, or -1 if it starts none.
func framePrefix(line string) int {
	start := line[:min(len(line), widestMargin)]
	return max(strings.Index(start, `File "`), strings.Index(start, "File “"))
}

// exceptionLine splits a line such as "ValueError: bad".
func exceptionLine(line string) (kind, message string, ok bool) {
	match := classLine().FindStringSubmatch(line)
	if match == nil {
		return "", "", false
	}
	return match[1], match[2], true
}

// looksLikeClass tells an exception from source or prose by the customs of naming.
func looksLikeClass(kind, message string) bool {
	name := strings.TrimLeft(kind[strings.LastIndexByte(kind, '.')+1:], "_")
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first) && name != strings.ToUpper(name) || message != "" && strings.Contains(kind, ".")
}

func isCarets(line string) bool { return line != "" && strings.Trim(line, "^~ \t") == "" }

// peek returns a line ahead without the block's margin, or "" past the end.
func (p *parser) peek(b *block, ahead int) string {
	if p.at+ahead >= len(p.lines) {
		return ""
	}
	return b.margin.strip(p.lines[p.at+ahead])
}

// readBlock reads from a first frame to the end of the message. The block has no Type if it is cut off.
func (p *parser) readBlock() (*block, error) {
	first := p.lines[p.at]
	b := &block{margin: marginOf(first[:framePrefix(first)])}
	if !p.readFrame(b) {
		p.at++
		return b, nil
	}
	for p.room >= 0 && p.at < len(p.lines) {
		line := p.peek(b, 0)
		content := strings.TrimSpace(line)
		switch {
		case p.readFrame(b) || p.readRepeat(b, content):
			continue
		case p.readException(b, line):
			return b, nil
		case isHeader(content) || isChainMarker(content) || content == "" && strings.TrimSpace(p.peek(b, 1)) == "":
			return b, nil
		case strings.HasPrefix(content, "```") && indentOf(line) <= b.margin.indent:
			return b, nil
		}
		b.quote(line)
		p.at++
	}
	if p.room < 0 {
		return nil, gate.Refuse(gate.Malformed, "the text has more than %d frames; send one traceback alone", mostFrames)
	}
	return b, nil
}

// quote takes the first line of source under a frame, and not output that got in between.
func (b *block) quote(line string) {
	deeper, last := indentOf(line) > b.margin.indent, &b.Quoted[len(b.Quoted)-1]
	if content := strings.TrimSpace(line); *last == "" && !isCarets(content) && (deeper || !b.indented) {
		*last, b.indented = content, b.indented || deeper
	}
}

// readFrame also joins a frame that was wrapped onto further lines.
func (p *parser) readFrame(b *block) bool {
	// Repeats multiply the work that a frame's length causes.
	const mostPieces, longest = 3, 4096
	joined := strings.TrimSpace(p.peek(b, 0))
	if framePrefix(joined) != 0 {
		return false
	}
	for pieces := 1; pieces <= mostPieces && len(joined) <= longest; pieces++ {
		match, next := frameLine().FindStringSubmatch(joined), p.peek(b, pieces)
		if match != nil && (match[4] != "" || !continuesFrame(match[3], next, b.margin)) {
			number, _ := strconv.Atoi(match[2]) // the pattern allows only nine digits
			// A syntax error names no function, and web pages swallow <module> as a tag.
			b.Frames = append(b.Frames, lisp.Frame{Function: cmp.Or(match[4], "<module>"), File: match[1], Line: number})
			b.Quoted = append(b.Quoted, "")
			p.at, p.room = p.at+pieces, p.room-1
			return true
		}
		if next = strings.TrimSpace(next); framePrefix(next) == 0 {
			break
		}
		joined += next
	}
	return false
}

// continuesFrame reports whether next holds the function that a frame ending in "in" lacks.
func continuesFrame(in, next string, m margin) bool {
	return in != "" && next != "" && indentOf(next) < m.indent && !strings.ContainsAny(strings.TrimSpace(next), " (.:")
}

func (p *parser) readRepeat(b *block, content string) bool {
	match := repeatLine().FindStringSubmatch(content)
	if match == nil {
		return false
	}
	times, err := strconv.Atoi(match[1])
	if err != nil || times > p.room {
		p.room = -1
		return true
	}
	last := len(b.Frames) - 1
	b.Frames = append(b.Frames, slices.Repeat(b.Frames[last:], times)...)
	b.Quoted = append(b.Quoted, slices.Repeat(b.Quoted[last:], times)...)
	p.at, p.room = p.at+1, p.room-times
	return true
}

// readException reads the exception and its message, if they start at this line.
func (p *parser) readException(b *block, line string) bool {
	indent := indentOf(line)
	if indent > b.margin.indent || b.indented && indent == b.margin.indent && indent > 0 {
		return false
	}
	kind, message, ok := exceptionLine(strings.TrimSuffix(line[indent:], "```"))
	next := strings.TrimSpace(p.peek(b, 1))
	likeSource := isCarets(next) || framePrefix(next) == 0 && !isHeader(message)
	outdented := indent < b.margin.indent && (message != "" || next == "")
	likeProse := !strings.HasSuffix(kind, "Error") && b.margin.strip(p.lines[p.at-1]) == ""
	if !ok || likeSource || likeProse || !outdented && !looksLikeClass(kind, message) {
		return false
	}
	p.at++
	b.Type, b.Message = kind, p.readMessage(b, message, indent)
	if opensMembers(p.peek(b, 0)) {
		p.skipMembers(b.margin)
	}
	return true
}

func (p *parser) readMessage(b *block, first string, indent int) string {
	lines := []string{first}
	for closed := strings.HasSuffix(p.lines[p.at-1], "```"); !closed; p.at++ {
		line := p.peek(b, 0)
		quotesTraceback := isHeader(line) && strings.HasSuffix(lines[len(lines)-1], ":")
		if endsMessage(line) && !quotesTraceback {
			break
		}
		line, closed = strings.CutSuffix(line, "```")
		lines = append(lines, line[min(indent, indentOf(line)):])
	}
	return strings.Join(lines, "\n")
}
