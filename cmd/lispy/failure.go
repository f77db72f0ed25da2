package main

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

const (
	innerFramesShown = 10
	outerFramesShown = 5
	causesShown      = 4
)

// showFailure tells a person what went wrong and where, and then what led to it.
func (a *app) showFailure(c *lispy.Condition) {
	var lines []string
	for shown := 0; c != nil && shown <= causesShown; c, shown = c.Cause(), shown+1 {
		heading := "error"
		if shown > 0 {
			heading = "caused by"
		}
		if c.Category() != lisp.Evaluation {
			heading += " (" + string(c.Category()) + ")"
		}
		lines = append(lines, a.err.paint(alarming, heading+":")+" "+text.Safe(text.Cut(c.Message(), 4000)))
		lines = append(lines, a.err.frameLines(c.Traceback(), c.SourceLine)...)
	}
	if c != nil {
		lines = append(lines, "and by earlier failures still")
	}
	a.show(strings.Join(lines, "\n"))
}

// frameLines leaves out the middle of a long stack.
func (o *outlet) frameLines(frames []lispy.Frame, sourceLine func(lispy.Frame) string) (lines []string) {
	hidden := len(frames) - innerFramesShown - outerFramesShown
	for i := 0; i < len(frames); i++ {
		if i == innerFramesShown && hidden > 1 {
			lines = append(lines, o.paint(faint, fmt.Sprintf("  … %d more frames", hidden)))
			i += hidden
		}
		f := frames[i]
		lines = append(lines, text.SafeLine("  in "+f.Function+" at "+f.Place()))
		line, margin := excerpt(sourceLine(f), f.Column)
		if line == "" {
			continue
		}
		lines = append(lines, "    "+o.paint(faint, line))
		if i == 0 && f.Column > 0 {
			lines = append(lines, "    "+margin+o.paint(alarming, "^"))
		}
	}
	return lines
}

// excerpt returns the part of a line around a column, and the blanks that reach
// that column: tabs for tabs, and two spaces for a wide character.
func excerpt(line string, column int) (shown, margin string) {
	const mostBefore, mostAfter = 70, 70
	runes := []rune(line)
	at := min(max(column-1, 0), len(runes))
	before, after := string(runes[max(at-mostBefore, 0):at]), string(runes[at:min(at+mostAfter, len(runes))])
	if before = strings.TrimLeftFunc(before, unicode.IsSpace); at > mostBefore && before != "" {
		before = "…" + before
	}
	if at+mostAfter < len(runes) {
		after += "…"
	}
	before = text.Safe(before)
	var blanks []string
	for piece := range strings.SplitSeq(before, "\t") {
		blanks = append(blanks, strings.Repeat(" ", text.Width(piece)))
	}
	return strings.TrimSpace(before + text.Safe(after)), strings.Join(blanks, "\t")
}
