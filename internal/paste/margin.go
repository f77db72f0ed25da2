package paste

import "strings"

// A Margin is what a log, a quotation or an exception group puts before each line.
type Margin struct {
	// Marks is the margin without the space at its end, and Indent the width of that space.
	Marks  string
	Indent int
}

// WidestMargin is how far into a line evidence is looked for.
const WidestMargin = 300

// MarginOf returns the margin that a line's prefix stands for.
func MarginOf(prefix string) Margin {
	if len(prefix) > WidestMargin {
		return Margin{}
	}
	marks := strings.TrimRight(prefix, " \t")
	return Margin{Marks: marks, Indent: len(prefix) - len(marks)}
}

// Strip removes the margin from a line that has it.
func (m Margin) Strip(line string) string {
	rest, _ := m.Cut(line)
	return rest
}

// Cut is Strip that also reports whether the line had the margin, whose numbers and spacing may vary.
func (m Margin) Cut(line string) (rest string, found bool) {
	const digits = "0123456789"
	rest = line
	for marks := m.Marks; marks != ""; {
		marks, rest = strings.TrimLeft(marks, " \t"), strings.TrimLeft(rest, " \t")
		switch {
		case rest == "":
			return "", true
		case isDigit(marks[0]) && isDigit(rest[0]):
			marks, rest = strings.TrimLeft(marks, digits), strings.TrimLeft(rest, digits)
		case marks[0] == rest[0]:
			marks, rest = marks[1:], rest[1:]
		default:
			return line, false
		}
	}
	return rest, true
}

// IsOtherWriter reports whether a line has another margin of the same log: one
// that starts or ends like this one. A line that was merely wrapped has none.
func (m Margin) IsOtherWriter(line string) bool {
	if _, same := m.Cut(line); same {
		return false
	}
	own, fields := strings.Fields(m.Marks), strings.Fields(line[:min(len(line), WidestMargin)])
	if len(own) < 2 || len(fields) < len(own) {
		return false
	}
	return fields[0] == own[0] || fields[len(own)-1] == own[len(own)-1]
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// Indent returns how many spaces and tabs a line starts with.
func Indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
