// Package show shows what a run did: a failure as text, a value laid out for a terminal, and both as JSON.
package show

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

const (
	innerFramesShown = 10
	outerFramesShown = 5
	causesShown      = 4
)

// A Condition is an *eval.Condition, whose methods call this package.
type Condition[C any] interface {
	comparable
	error
	Category() lisp.Category
	Message() string
	Err() error
	Cause() C
	Traceback() []lisp.Frame
	SourceLine(lisp.Frame) string
	Locals(frame int) []lisp.Local
}

// An Emphasis is the parameters of an SGR escape.
type Emphasis string

// The kinds of emphasis.
const (
	Alarming Emphasis = "1;31"
	Faint    Emphasis = "2"
	Valued   Emphasis = "36"
)

// A Style is what a front end adds to a report. The zero Style adds nothing.
type Style struct {
	Coloured    bool
	HidesLocals bool
	// MostFrames, if set, keeps so many innermost frames in JSON.
	MostFrames int
	// LongestValue, if set, has JSON give one form of a value: its JSON if that exists and
	// has at most so many bytes, and otherwise as much as that of how it prints.
	LongestValue int
	// Advise returns what to append to an error's message, such as the flag that raises a limit.
	Advise func(error) string
}

// Paint makes s safe to show, and colours it if the style has colours.
func (s Style) Paint(emphasis Emphasis, plain string) string {
	if !s.Coloured {
		return text.Safe(plain)
	}
	return "\x1b[" + string(emphasis) + "m" + text.Safe(plain) + "\x1b[0m"
}

// Advice returns what to append to the message of err, which may be nil.
func (s Style) Advice(err error) string {
	if s.Advise == nil || err == nil {
		return ""
	}
	return s.Advise(err)
}

// Advised returns the message of err with a front end's advice, in place of any that was meant for a Go host.
func Advised(message string, err error, advise func(error) string) string {
	if met, isLimit := errors.AsType[*lisp.LimitError](err); isLimit {
		message = strings.Replace(message, met.Limit.Advice(), "", 1)
	}
	return message + advise(err)
}

// Backtrace tells a person what went wrong and where, and then what led to it.
func Backtrace[C Condition[C]](c C, style Style) string {
	var lines []string
	var none C
	for shown := 0; c != none && shown <= causesShown; c, shown = c.Cause(), shown+1 {
		heading := "error"
		if shown > 0 {
			heading = "caused by"
		}
		if c.Category() != lisp.Evaluation {
			heading += " (" + string(c.Category()) + ")"
		}
		lines = append(lines, style.Paint(Alarming, heading+":")+" "+text.Safe(text.Cut(c.Message(), 4000))+style.Advice(c.Err()))
		lines = append(lines, Frames(c, style)...)
	}
	if c != none {
		lines = append(lines, "and by earlier failures still")
	}
	return strings.Join(lines, "\n")
}

// Frames shows a condition's own traceback.
func Frames[C Condition[C]](c C, style Style) []string {
	return frameLines(c.Traceback(), c.SourceLine, c.Locals, style)
}

// FrameLines leaves out the middle of a long stack. SourceLine may be nil.
func FrameLines(frames []lisp.Frame, sourceLine func(lisp.Frame) string, style Style) []string {
	return frameLines(frames, sourceLine, func(int) []lisp.Local { return nil }, style)
}

// LocalLines shows a frame's variables, each cut short.
func LocalLines(locals []lisp.Local, style Style) (lines []string) {
	for _, local := range locals {
		lines = append(lines, "      "+text.SafeLine(text.Cut(local.Name, 80))+" = "+style.Paint(Valued, text.SafeLine(Brief(local.Value))))
	}
	return lines
}

// Brief is lisp.Brief, and tells nil from the empty list.
func Brief(v lisp.Value) string {
	if v == lisp.Nil() {
		return "nil"
	}
	return lisp.Brief(v)
}

func frameLines(frames []lisp.Frame, sourceLine func(lisp.Frame) string, locals func(int) []lisp.Local, style Style) (lines []string) {
	hidden := len(frames) - innerFramesShown - outerFramesShown
	for i := 0; i < len(frames); i++ {
		if i == innerFramesShown && hidden > 1 {
			lines = append(lines, style.Paint(Faint, fmt.Sprintf("  … %d more frames", hidden)))
			i += hidden
		}
		f := frames[i]
		if lines = append(lines, text.SafeLine("  in "+f.Function+" at "+f.Place())); sourceLine == nil {
			continue
		}
		if line, margin := excerpt(sourceLine(f), f.Column); line != "" {
			if lines = append(lines, "    "+style.Paint(Faint, line)); i == 0 && f.Column > 0 {
				lines = append(lines, "    "+margin+style.Paint(Alarming, "^"))
			}
		}
		if !style.HidesLocals {
			lines = append(lines, LocalLines(locals(i), style)...)
		}
	}
	return lines
}

// Data writes a traceback as LisPy data, after a comment with its heading.
func Data(heading string, frames []lisp.Frame) string {
	var written []string
	for frame := range lisp.Traceback(lisp.Unmetered{}, frames).Items() {
		written = append(written, text.SafeLine(frame.String()))
	}
	data := "(" + strings.Join(written, "\n ") + ")"
	if heading == "" {
		return data
	}
	return "; " + strings.ReplaceAll(text.Cut(heading, 1000), "\n", "\n; ") + "\n" + data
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
