package pytrace

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/paste"
)

// Other tools print tracebacks their own way. Each dialect is rewritten, in
// place, into CPython's format, so that one parser judges what is whole.

// leftOut starts a line that stands for frames that a tool did not print. The parser refuses it.
const leftOut = "[frames left out] "

// A printout gathers the lines of a traceback in CPython's format.
type printout []string

func (p *printout) add(lines ...string) { *p = append(*p, lines...) }

func (p *printout) frame(file, line, function, source string) {
	p.add(fmt.Sprintf(`  File "%s", line %s, in %s`, file, line, function))
	if source = strings.TrimSpace(source); source != "" {
		p.add("    " + source)
	}
}

// A dialect is one tool's format.
type dialect struct {
	// starts returns the column at which a line starts a traceback, or -1.
	starts func(line string) int
	// rewrite converts the traceback at the start of lines, and returns how many it used.
	rewrite func(lines []string, margin paste.Margin, out *printout) (used int)
}

func (d dialect) apply(lines []string) []string {
	first := slices.IndexFunc(lines, func(line string) bool { return d.starts(line) >= 0 })
	if first < 0 {
		return lines
	}
	out := printout(slices.Clone(lines[:first]))
	for i := first; i < len(lines); {
		if at := d.starts(lines[i]); at >= 0 {
			i += d.rewrite(lines[i:], paste.MarginOf(lines[i][:at]), &out)
		} else {
			out.add(lines[i])
			i++
		}
	}
	return out
}

// inside returns a line without a margin and the space after it.
func inside(margin paste.Margin, line string) string {
	line, found := margin.Cut(line)
	if !found {
		return line
	}
	return line[min(margin.Indent, paste.Indent(line)):]
}

// copyMessage copies an exception and its message, and returns how many lines they take.
func copyMessage(lines []string, margin paste.Margin, out *printout) (used int) {
	for ; used < len(lines); used++ {
		line := inside(margin, lines[used])
		if used > 0 && (EndsMessage(line) || strings.Contains(line, "most recent call last")) || line == "" {
			break
		}
		out.add(line)
	}
	out.add("")
	return used
}

// fromLoguru removes the mark that loguru puts on the frame that caught the exception.
func fromLoguru(lines []string) []string {
	for i, line := range lines[:len(lines)-1] {
		at := strings.Index(line, `> File "`)
		if next := lines[i+1]; at >= 0 && len(next) > at && next[at] != '>' && strings.HasPrefix(next[at:], "    ") {
			lines[i] = line[:at] + " " + line[at+1:]
		}
	}
	return lines
}

// fromLambdaResponse rewrites the JSON with which AWS Lambda answers for a function that failed.
func fromLambdaResponse(pasted string) string {
	at := strings.LastIndex(pasted, `"stackTrace"`)
	if at < 0 {
		return pasted
	}
	// The message may have braces of its own, so a few are tried.
	const mostTries = 8
	for range mostTries {
		if at = strings.LastIndexByte(pasted[:at], '{'); at < 0 {
			break
		}
		var response struct {
			ErrorType, ErrorMessage string
			StackTrace              []string
		}
		decoder := json.NewDecoder(strings.NewReader(pasted[at:]))
		if decoder.Decode(&response) == nil && response.ErrorType != "" && len(response.StackTrace) > 0 {
			exception := strings.TrimSuffix(response.ErrorType+": "+response.ErrorMessage, ": ")
			frames := strings.ReplaceAll(strings.Join(response.StackTrace, "\n")+"\n", "\n\n", "\n")
			return pasted[:at] + "\n" + header + "\n" + frames + exception + "\n\n" + pasted[at+int(decoder.InputOffset()):]
		}
	}
	return pasted
}
