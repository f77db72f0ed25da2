package pytrace

import (
	"strings"

	"github.com/lispy/lispy/internal/paste"
	"github.com/lispy/lispy/internal/text"
)

var (
	richFrame   = text.Pattern(`^(.+):(\d{1,9}) ?in ?(\S+)$`)
	richArrow   = text.Pattern(`^[❱>] +\d{1,9}(?: [│| ]*(.*))?$`)
	richContext = text.Pattern(`^(\d{1,9}( |$)|[│|╭╰┌└+])`)
)

func fromRich(lines []string) []string {
	return dialect{starts: startsRich, rewrite: rewriteRich}.apply(lines)
}

// startsRich finds the top left corner of the box that rich draws, in any of its styles.
func startsRich(line string) int {
	title := strings.Index(line, " Traceback (most recent call last) ")
	if title < 0 {
		return -1
	}
	rule := strings.TrimRight(line[:title], "─-")
	for _, corner := range []string{"╭", "┌", "+"} {
		if before, found := strings.CutSuffix(rule, corner); found {
			return len(before)
		}
	}
	return -1
}

func rewriteRich(lines []string, margin paste.Margin, out *printout) int {
	out.add(header)
	var place string // the pieces so far of a frame's first line, which rich wraps
	inSource := false
	flush := func() {
		if frame := richFrame().FindStringSubmatch(place); frame != nil {
			out.frame(frame[1], frame[2], frame[3], "")
		} else if place != "" {
			out.add("  File " + place) // for the parser to refuse as damaged
		}
		place = ""
	}
	for i := 1; i < len(lines); i++ {
		line := strings.TrimSpace(inside(margin, lines[i]))
		content, isRow := richRow(line)
		switch {
		case !isRow:
			flush()
			if strings.HasSuffix(line, "╯") || strings.HasSuffix(line, "┘") || strings.HasSuffix(line, "-+") {
				return i + 1 + copyMessage(lines[i+1:], margin, out)
			}
			out.add("```")
			return i
		case content == "":
			flush()
			inSource = false
		case strings.HasSuffix(content, " frames hidden ..."):
			out.add(leftOut + content)
		case place == "" && richArrow().MatchString(content):
			out.add("    " + richArrow().FindStringSubmatch(content)[1])
			inSource = true
		case place == "" && richContext().MatchString(content):
			inSource = true
		case !inSource && len(place) < LongestFrame:
			place += content
		}
	}
	flush()
	return len(lines)
}

// richRow returns what stands between the two sides of the box.
func richRow(line string) (content string, isRow bool) {
	for _, side := range []string{"│", "|"} {
		if content, found := strings.CutPrefix(line, side); found {
			return strings.TrimSpace(strings.TrimSuffix(content, side)), true
		}
	}
	return "", false
}
