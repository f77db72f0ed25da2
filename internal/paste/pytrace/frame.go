package pytrace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lispy/lispy/internal/paste"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// LongestFrame bounds the bytes of a frame's line.
const LongestFrame = 4096

var (
	frameLine  = text.Pattern(`^File ?["“](.+)["”] ?, ?line ?(\d{1,9})(, ?in ?(<[^<>]+>|[^\s<>]+)?)?$`)
	repeatLine = text.Pattern(`^\[Previous line repeated (\d+) more times?\]$`)
	frameLike  = text.Pattern(`(?i)^file\b.*(\bline\b|\.py\b)|^\S*\s?\S*\.py\W+line\b|\bline \d+,? in \S+$|^\[previous line`)
	namePiece  = text.Pattern(`^[\pL\pM\pN_>]+$`)
)

// framePrefix returns how many bytes precede a frame on a line, or -1 if it starts none.
func framePrefix(line string) int {
	start := line[:min(len(line), paste.WidestMargin)]
	if before, wrapped := strings.CutSuffix(start, "File"); wrapped && (before == "" || strings.HasSuffix(before, "  ") || before == "> ") {
		return len(before)
	}
	return max(strings.Index(start, `File "`), strings.Index(start, "File “"))
}

func looksLikeFrame(content string) bool {
	return len(content) <= LongestFrame && frameLike().MatchString(content)
}

// isDamagedFrame judges a line of a block that did not read as a frame.
func (b *block) isDamagedFrame(line string) bool {
	content := strings.TrimSpace(line)
	if b.isDeeper(line) && b.margin.Indent > 0 {
		return false // source may say anything
	}
	inFramesColumn := b.margin.Indent > 0 && paste.Indent(line) == b.margin.Indent
	return looksLikeFrame(content) || framePrefix(content) == 0 || strings.HasPrefix(content, leftOut) ||
		inFramesColumn && (strings.HasPrefix(content, "File") || content == "..." || content == "…" || content == "[...]")
}

// readFrame also joins a frame that was wrapped onto further lines.
func (p *parser) readFrame(b *block) bool {
	const mostPieces = 5
	line := p.peek(b, 0)
	joined := strings.TrimSpace(line)
	if framePrefix(joined) != 0 || b.indented && paste.Indent(line) >= b.margin.Indent+2 && !p.startsDeeperFrame(b) {
		return false
	}
	for pieces := 1; pieces <= mostPieces && len(joined) <= LongestFrame; pieces++ {
		match, next := frameLine().FindStringSubmatch(joined), p.peek(b, pieces)
		if match != nil && !p.continuesFrame(b, match, pieces) {
			number, _ := strconv.Atoi(match[2]) // the pattern allows only nine digits
			// A syntax error names no function, and web pages swallow <module> as a tag.
			b.Frames = append(b.Frames, lisp.Frame{Function: cmp.Or(match[4], "<module>"), File: match[1], Line: number})
			b.Quoted = append(b.Quoted, "")
			p.at, p.frames = p.at+pieces, p.frames-1
			return true
		}
		if next = strings.TrimSpace(next); framePrefix(next) == 0 {
			break
		}
		joined += next
	}
	return false
}

// startsDeeperFrame tells a frame that someone indented further from a string in the source that reads like one.
func (p *parser) startsDeeperFrame(b *block) bool {
	return paste.Indent(p.peek(b, 1)) > paste.Indent(p.peek(b, 0))
}

// continuesFrame reports whether the next line holds more of a frame that reads as whole already.
func (p *parser) continuesFrame(b *block, match []string, ahead int) bool {
	next, after := p.peek(b, ahead), p.peek(b, ahead+1)
	piece := strings.TrimSpace(next)
	hasIn, function := match[3] != "", match[4]
	switch {
	case piece == "" || b.margin.Indent > 0 && b.isDeeper(next):
		return false
	case !hasIn:
		return strings.HasPrefix(strings.TrimLeft(piece, "0123456789"), ", in")
	case function == "":
		if b.margin.Indent == 0 && len(b.Frames) == 0 && piece != "<module>" {
			return false // more likely the first frame's <module> was swallowed
		}
		return !strings.ContainsAny(piece, " (.:") && after != ""
	}
	return b.margin.Indent > 0 && namePiece().MatchString(piece) && b.isDeeper(after)
}

func (p *parser) readRepeat(b *block, content string) bool {
	if !strings.HasPrefix(content, "[Previous") || len(b.Frames) == 0 {
		return false
	}
	match, pieces := repeatLine().FindStringSubmatch(content), 1
	if match == nil {
		match, pieces = repeatLine().FindStringSubmatch(content+" "+strings.TrimSpace(p.peek(b, 1))), 2
	}
	if match == nil {
		return false
	}
	times, err := strconv.Atoi(match[1])
	if err != nil || times > p.frames {
		p.frames = -1
		return true
	}
	last := len(b.Frames) - 1
	if p.bytes -= times * (len(b.Frames[last].File) + len(b.Frames[last].Function) + len(b.Quoted[last])); p.bytes < 0 {
		return true
	}
	b.Frames = append(b.Frames, slices.Repeat(b.Frames[last:], times)...)
	b.Quoted = append(b.Quoted, slices.Repeat(b.Quoted[last:], times)...)
	p.at, p.frames = p.at+pieces, p.frames-times
	return true
}
