package pytrace

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/paste"
	"github.com/lispy/lispy/internal/text"
)

// Identifier is the pattern of a Python name.
const Identifier = `[\pL\p{Nl}_][\pL\pM\pN\p{Pc}]*`

var classLine = text.Pattern(`^(` + Identifier + `(?:\.(?:<locals>|` + Identifier + `))*)(?::(?: (.*))?)?$`)

// A block is one exception of a paste, with its frames as printed: outermost first.
type block struct {
	evidence.Traceback
	margin paste.Margin
	// indented means that the paste has kept the indentation that tells source from exception.
	indented bool
	// spaced means that an empty line precedes a frame, so that one may precede the exception too.
	spaced bool
	inCode bool   // a backtick opened inline code before the header
	damage string // the first line that should have been a frame
}

func (b *block) traceback() *evidence.Traceback {
	slices.Reverse(b.Frames)
	slices.Reverse(b.Quoted)
	return &b.Traceback
}

// startsAtTop reports whether the frames begin where a program does.
func (b *block) startsAtTop() bool {
	return len(b.Frames) > 0 && (b.Frames[0].Function == "<module>" || b.Frames[0].Function == "_run_module_as_main")
}

// exceptionLine splits a line such as "ValueError: bad".
func exceptionLine(line string) (kind, message string, ok bool) {
	class, message, hasMessage := strings.Cut(line, ": ")
	if len(class) > LongestFrame || hasMessage && strings.HasSuffix(class, ":") {
		return "", "", false
	}
	match := classLine().FindStringSubmatch(class)
	if match == nil {
		return "", "", false
	}
	return match[1], message, true
}

// looksLikeClass tells an exception from source or prose by the customs of naming.
func looksLikeClass(kind, message string) bool {
	name := strings.TrimLeft(kind[strings.LastIndexByte(kind, '.')+1:], "_")
	first, _ := utf8.DecodeRuneInString(name)
	caseless := unicode.Is(unicode.Lo, first)
	return caseless || unicode.IsUpper(first) && name != strings.ToUpper(name) || message != "" && strings.Contains(kind, ".")
}

func isCarets(line string) bool { return line != "" && strings.Trim(line, "^~ \t") == "" }

// peek returns a line ahead without the block's margin, or "" past the end.
func (p *parser) peek(b *block, ahead int) string {
	if p.at+ahead >= len(p.lines) {
		return ""
	}
	return b.margin.Strip(p.lines[p.at+ahead])
}

// readBlock reads from a header or a first frame to the end of the message. The block has no Type if it is cut off.
func (p *parser) readBlock(headed bool) (*block, error) {
	b := new(block)
	if headed && !p.skipToFrames(b) {
		return b, nil
	}
	first := p.lines[p.at]
	b.margin = paste.MarginOf(first[:framePrefix(first)])
	if b.margin.Marks != "" && !headed && strings.HasSuffix(b.margin.Marks, "`") {
		p.lines[p.at], b.margin, b.inCode = first[len(b.margin.Marks):], paste.Margin{Indent: b.margin.Indent}, true
	}
	if !headed && !p.readFrame(b) {
		p.at++
		return b, nil
	}
	for min(p.frames, p.bytes) >= 0 && p.at < len(p.lines) {
		line := p.peek(b, 0)
		content := strings.TrimSpace(line)
		switch {
		case p.readFrame(b) || p.readRepeat(b, content):
			continue
		case p.readException(b, line):
			return b, nil
		case content == "":
			if !p.skipGap(b) {
				return b, nil
			}
			continue
		case b.isDeeper(line) && b.indented:
		case isHeader(content) || isChainMarker(content) || strings.HasPrefix(content, "```") && !b.isDeeper(line):
			return b, nil
		}
		if b.damage == "" && b.isDamagedFrame(line) && !p.isLastLine(b) {
			b.damage = content
		}
		b.quote(line)
		p.at++
	}
	if p.frames < 0 {
		return nil, evidence.Refuse(evidence.Malformed, "the text has more than %d frames; send one traceback alone", paste.MostFrames)
	} else if p.bytes < 0 {
		return nil, evidence.Refuse(evidence.Malformed, "with their repeats, the frames are over %d MiB of text; send a traceback as Python printed it", paste.MostFrameBytes>>20)
	}
	return b, nil
}

// skipToFrames moves past a header, and past the lines that PowerShell puts after it.
func (p *parser) skipToFrames(b *block) bool {
	const mostSkipped = 12
	opening := strings.TrimSuffix(p.lines[p.at], header)
	margin := paste.MarginOf(opening)
	b.inCode = strings.Count(strings.ReplaceAll(opening, "```", "`"), "`")%2 == 1
	p.at++
	for i := p.at; i < min(len(p.lines), p.at+mostSkipped) && !isHeader(p.lines[i]); i++ {
		content := strings.TrimSpace(margin.Strip(p.lines[i]))
		if framePrefix(p.lines[i]) >= 0 {
			b.spaced, p.at = i == p.at+1 && strings.TrimSpace(margin.Strip(p.lines[p.at])) == "", i
			return true
		}
		if b.damage == "" && (looksLikeFrame(content) || strings.HasPrefix(content, leftOut)) {
			b.damage = content
		}
	}
	return false
}

func (b *block) isDeeper(line string) bool { return paste.Indent(line) > b.margin.Indent }

// isLastLine reports whether the paste ends here, in which case a broken frame is one that was cut off.
func (p *parser) isLastLine(b *block) bool { return p.peek(b, 1) == "" && p.peek(b, 2) == "" }

// skipGap moves past empty lines, unless they end the block. Since 3.13 a quoted statement may have some.
func (p *parser) skipGap(b *block) bool {
	gap := 1
	for p.at+gap < len(p.lines) && strings.TrimSpace(p.peek(b, gap)) == "" {
		gap++
	}
	if gap > 1 && !b.isDeeper(p.peek(b, gap)) && (b.indented || !p.statementGoesOn(b, gap)) {
		return false
	}
	p.at += gap
	return true
}

// statementGoesOn looks for the rest of a traceback that has lost its indentation.
func (p *parser) statementGoesOn(b *block, from int) bool {
	const longestQuotation = 8
	for ahead := from; ahead < from+longestQuotation; ahead++ {
		line := strings.TrimSpace(p.peek(b, ahead))
		if isHeader(line) || strings.HasPrefix(line, "```") {
			break
		}
		kind, _, _ := exceptionLine(line)
		if ahead > from && (isCarets(line) || framePrefix(line) == 0 || strings.HasSuffix(kind, "Error")) {
			return true
		}
	}
	return false
}

// quote takes the first line of source under a frame, and not output that got in between.
func (b *block) quote(line string) {
	if len(b.Quoted) == 0 {
		return
	}
	deeper, last := b.isDeeper(line), &b.Quoted[len(b.Quoted)-1]
	if content := strings.TrimSpace(line); *last == "" && !isCarets(content) && (deeper || !b.indented && !paste.IsLogLine(content)) {
		*last, b.indented = content, b.indented || deeper
	}
}

// readException reads the exception and its message, if they start at this line.
func (p *parser) readException(b *block, line string) bool {
	indent := paste.Indent(line)
	if indent > b.margin.Indent || b.indented && indent == b.margin.Indent && indent > 0 || b.margin.IsOtherWriter(line) {
		return false
	}
	content, closed := b.closeCode(line[indent:])
	kind, message, ok := exceptionLine(content)
	next := strings.TrimSpace(p.peek(b, 1))
	likeSource := isCarets(next) || framePrefix(next) == 0 && !isHeader(message) || !b.indented && message == "" && strings.HasSuffix(p.lines[p.at-1], "raise")
	outdented := indent < b.margin.Indent && (message != "" || next == "" || closed)
	likeProse := !strings.HasSuffix(kind, "Error") && !b.spaced && b.margin.Strip(p.lines[p.at-1]) == ""
	if !ok || likeSource || likeProse || !outdented && !looksLikeClass(kind, message) {
		return false
	}
	b.Type, b.Message = kind, message
	if isHeader(message) && framePrefix(next) == 0 {
		// The message starts with a traceback. Leave its header for the next block, which is an aside.
		return true
	}
	if p.at++; !closed {
		p.readMessage(b, indent)
	}
	if opensMembers(p.peek(b, 0)) {
		p.skipMembers(b.margin)
	}
	return true
}

// closeCode cuts a line where the code span around the traceback ends.
func (b *block) closeCode(line string) (content string, closed bool) {
	if content, closed = strings.CutSuffix(line, "```"); !closed && b.inCode {
		return paste.CloseCode(line)
	}
	return content, closed
}

func (p *parser) readMessage(b *block, indent int) {
	lines := []string{b.Message}
	for closed := false; !closed && p.at < len(p.lines); p.at++ {
		line := p.peek(b, 0)
		if EndsMessage(line[paste.Indent(line):]) || b.margin.IsOtherWriter(p.lines[p.at]) {
			break
		}
		line, closed = b.closeCode(line)
		lines = append(lines, line[min(indent, paste.Indent(line)):])
	}
	b.Message = strings.TrimRight(strings.Join(lines, "\n"), "\n")
}
