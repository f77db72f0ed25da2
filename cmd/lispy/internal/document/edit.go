package document

import (
	"strings"
	"unicode/utf16"

	"github.com/lispy/lispy/lisp/syntax"
)

// A Change replaces part of a text.
type Change struct {
	Range
	Text string
}

// Edit returns a text with a range replaced.
func Edit(text string, r Range, replacement string) string {
	lines := withLines(lineEndings.Replace(text))
	start := lines.Offset(r.Start)
	return lines.Code[:start] + replacement + lines.Code[max(lines.Offset(r.End), start):]
}

// Changes returns those that turn a text into its formatted self. They stay within lines as far
// as they can, so that an editor's cursor and its line endings stay too.
func Changes(before, after string) (changes []Change) {
	endOf := func(index int, line string) Position {
		return Position{Line: index, Unit: len(utf16.Encode([]rune(line)))}
	}
	old, formatted := strings.Split(before, "\n"), strings.Split(after, "\n")
	last := min(len(old), len(formatted)) - 1
	for i := range last {
		if old[i] != formatted[i] {
			changes = append(changes, Change{Range: Range{Start: Position{Line: i}, End: endOf(i, old[i])}, Text: formatted[i]})
		}
	}
	if tail := strings.Join(formatted[last:], "\n"); tail != strings.Join(old[last:], "\n") {
		changes = append(changes, Change{Range: Range{Start: Position{Line: last}, End: endOf(len(old)-1, old[len(old)-1])}, Text: tail})
	}
	return changes
}

// Operands returns where each operand of a usage starts and ends.
func Operands(usage string) (spans [][2]int) {
	root, _ := syntax.Parse(usage)
	for _, operand := range from(root.Form(0).Forms(), 1) {
		if operand.Text == "..." && len(spans) > 0 {
			spans[len(spans)-1][1] = operand.End()
		} else {
			spans = append(spans, [2]int{operand.Start, operand.End()})
		}
	}
	return spans
}
