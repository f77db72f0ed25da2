package testrun

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A claim is the text of a comment after its arrow, or from "error:" on.
type claim struct {
	line       int
	text       string
	difference *Result // the first
}

var (
	errorMark = text.Pattern(`^(?i:error)\b[:!]?\s*`)
	remark    = text.Pattern(`^(.*?\S)(\s+\(.*\)|\s+(?:;|--?|—|–|<-|←)\s.*|,\s.*|\s+\pL.*)$`)
)

func (c *claim) isOfError() bool { return errorMark().MatchString(c.text) }

func (c *claim) judge(v lisp.Value, failure *lispy.Condition, printed string) {
	if failure == nil && c.isOfError() {
		failure = eval.AsCondition(v)
	}
	switch {
	case c.difference != nil:
	case failure != nil:
		got := string(failure.Category()) + ": " + failure.Message()
		wanted := strings.TrimPrefix(errorMark().ReplaceAllString(c.text, ""), string(failure.Category())+": ")
		if !fits("..."+strings.ToLower(wanted)+"...", strings.ToLower(got)) {
			c.difference = &Result{Message: "the claim is of another error", Want: &c.text, Got: new(text.Cut("error: "+got, mostShown)), Failure: failure}
		}
	case !c.isTrueOf(spellings(v, printed, len(c.text))):
		c.difference = &Result{Message: "the claim is not what the code gives", Want: &c.text, Got: new(shown(v)), Output: text.Cut(printed, mostShown)}
	}
}

// isTrueOf lets a remark follow the value, as in "42 (the answer)".
func (c *claim) isTrueOf(spellings []string) bool {
	claimed := squeezed(c.text)
	return slices.ContainsFunc(spellings, func(spelling string) bool {
		rest, isFirst := strings.CutPrefix(claimed, squeezed(spelling))
		return spelling != "" && (fits(claimed, squeezed(spelling)) || isFirst && remark().MatchString("x"+rest) && !startsWord(rest))
	})
}

func startsWord(rest string) bool { return rest[0] != ' ' && rest[0] != ',' }

// spellings returns the ways in which people write what a form gave.
func spellings(v lisp.Value, printed string, claimed int) []string {
	written, _ := lisp.Append(lisp.Unmetered{}, nil, v, claimed+1<<16)
	all := []string{string(written), strings.TrimSpace(text.Cut(printed, claimed+1<<16))}
	switch {
	case v.Kind() == lisp.KindString:
		return append(all, text.Cut(v.Text(), claimed+1<<16))
	case v.Kind() == lisp.KindBool:
		return append(all, fmt.Sprint(v.IsTrue()))
	case v == lisp.Nil():
		return append(all, "nil", "'()")
	case v.IsPair() || v.IsNull() || v.Kind() == lisp.KindSymbol:
		return append(all, "'"+all[0])
	}
	return all
}

func squeezed(s string) string { return strings.Join(strings.Fields(s), " ") }

// fits reports whether s is the pattern, in which ... and … stand for any text.
func fits(pattern, s string) bool {
	parts := strings.Split(strings.ReplaceAll(pattern, "…", "..."), "...")
	rest, starts := strings.CutPrefix(s, parts[0])
	if pattern == s || !starts || len(parts) == 1 {
		return pattern == s
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, starts = strings.Cut(rest, part); !starts {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}

// tidied drops the blanks that no reader can see.
func tidied(output string) string {
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

// judgeFences holds each fence of output against the code since the one before. It reports whether one shows the failure.
func (c *claims) judgeFences(failure *lispy.Condition) (showsFailure bool) {
	output, forms, end, hasStopped := c.output.String(), c.toplevel, 0, false
	start, latestStart, value, hasCode := 0, 0, lisp.Nil(), false
	for _, fence := range c.fences {
		if fence.IsLisPy() && !hasStopped {
			latestStart, hasCode = end, true
			for ; len(forms) > 0 && forms[0].line <= fence.First+len(fence.Lines) && !hasStopped; forms = forms[1:] {
				if value = forms[0].value; !forms[0].isLiteral {
					end, hasStopped = forms[0].end, forms[0].evaluations == 0
				}
			}
		}
		if fence.Language != "output" {
			continue
		}
		claimed := tidied(fence.Text())
		result := Result{Name: fmt.Sprint("line ", fence.First), Kind: "output", File: c.file, Line: fence.First, OK: true, IsSkipped: !hasCode}
		after := []string{"", "\n" + shown(value), "\n=> " + shown(value), "\n" + value.Text()}
		if hasStopped && failure != nil {
			end, after = len(output), []string{"\n..." + failure.Message() + "..."}
		}
		if hasCode && !showsAny(claimed, []string{output[start:end], output[latestStart:end], output[:end]}, after, hasStopped) {
			got := tidied(output[start:end])
			if got == "" && !hasStopped {
				got = shown(value)
			}
			result.OK, result.Message, result.Want, result.Got = false, "the output is not what the code prints", &claimed, new(text.Cut(got, mostShown))
		}
		showsFailure = showsFailure || hasStopped && hasCode && result.OK
		c.byFence, start, hasCode = append(c.byFence, result), end, false
	}
	return showsFailure
}

// showsAny reports whether a fence shows one of the outputs, followed by one of the endings.
// The ending for a failure is a pattern, since interpreters lay out the same message in many ways.
func showsAny(claimed string, outputs, endings []string, endsInFailure bool) bool {
	for _, output := range outputs {
		for _, ending := range endings {
			real := tidied(tidied(output) + ending)
			if endsInFailure && fits(real, claimed) || !endsInFailure && fits(claimed, real) {
				return true
			}
		}
	}
	return false
}
