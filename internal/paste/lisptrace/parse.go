package lisptrace

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/paste"
	"github.com/lispy/lispy/internal/paste/pytrace"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

const (
	shownFrame   = `in (.+?) at ?(\S.*?):(\d{1,9})(?::(\d{1,9}))?`
	longestFrame = 4096
)

var (
	listStart = text.Pattern(`^\(\s*\(\s*(?:[^\s()"]+|"[^"\n]*")\s+"[^"\n]*"\s+\d`)
	frameLine = text.Pattern(`^` + shownFrame + "`*$")
	flatFrame = text.Pattern(`(?:^|\s)in ([^\s"]+) at ([^\s"][^"]*?):(\d{1,9}):(\d{1,9})|… \d+ more frames|\scaused by[ :]`)
	frameLike = text.Pattern(`^in \S+ at\b|^\S+ \S+ at \S+:\d+:\d+$`)
	shownGap  = text.Pattern(`^… \d+ more frames`)
)

// ParseAny finds a traceback of Python's or of LisPy's in pasted text.
func ParseAny(meter lisp.Meter, pasted string) (t *evidence.Traceback, err error) {
	meter.Await(4096+3*len(pasted), 40*len(pasted), func() {
		t, err = pytrace.Parse(pasted)
		if err != nil && !strings.Contains(pasted, "most recent call last") {
			if own, found, refusal := parse(pasted); found || !strings.Contains(pasted, ".py") {
				t, err = own, refusal
			}
		}
	})
	if err == nil {
		meter.Spend(len(t.Frames), 128*len(t.Frames))
	}
	return t, err
}

// parse finds the JSON of a failed run, a failure as the command shows it, or a
// list of frames. It reports whether there was one, whole or not.
func parse(pasted string) (t *evidence.Traceback, found bool, err error) {
	lines := paste.Clean(pasted, "\n  in ")
	for _, find := range []func([]string) ([]lisp.Frame, error){findInJSON, findShown, findFlattened, findList} {
		frames, err := find(lines)
		if err != nil {
			return nil, true, err
		} else if len(frames) > paste.MostFrames {
			return nil, true, evidence.Refuse(evidence.Malformed, "the text has more than %d frames; send one traceback alone", paste.MostFrames)
		} else if frames != nil {
			return &evidence.Traceback{Frames: frames}, true, nil
		}
	}
	return nil, false, evidence.Refuse(evidence.Malformed, "this text holds no proof and no traceback; run the target, and send what that gives")
}

// lastIndex returns the last line that holds a piece of text, and the piece's first column there.
func lastIndex(lines []string, piece string) (line, column int) {
	for i, line := range slices.Backward(lines) {
		if column := strings.Index(line, piece); column >= 0 {
			return i, column
		}
	}
	return -1, -1
}

func findInJSON(lines []string) ([]lisp.Frame, error) {
	i, column := lastIndex(lines, `"traceback":`)
	if i < 0 {
		return nil, nil
	}
	margin, _, _ := strings.Cut(lines[i][:column], "{")
	decoder := json.NewDecoder(strings.NewReader(lines[i][column+len(`"traceback":`):] + paste.Flow(lines[i+1:], paste.MarginOf(margin))))
	if start, _ := decoder.Token(); start != json.Delim('[') {
		return nil, nil
	}
	var frames []lisp.Frame
	for decoder.More() && len(frames) <= paste.MostFrames {
		var f lisp.Frame
		if decoder.Decode(&f) != nil || f.File == "" {
			break
		}
		frames = append(frames, f)
	}
	if end, _ := decoder.Token(); end != json.Delim(']') && len(frames) <= paste.MostFrames {
		return nil, evidence.Refuse(evidence.Malformed, "the traceback is cut off or damaged at frame %d; send the JSON whole", len(frames)+1)
	}
	return frames, nil
}

func frameOf(parts []string) lisp.Frame {
	line, _ := strconv.Atoi(parts[3]) // the patterns allow only nine digits
	column, _ := strconv.Atoi(parts[4])
	return lisp.Frame{Function: parts[1], File: parts[2], Line: line, Column: column}
}

// findShown reads the last failure whose frames have a line each.
func findShown(lines []string) (frames []lisp.Frame, err error) {
	var margin paste.Margin
	if i, column := lastIndex(lines, "in toplevel at"); i >= 0 && !strings.Contains(lines[i][:column], " at ") {
		margin = paste.MarginOf(lines[i][:column])
	}
	content := func(i int) string {
		return strings.TrimLeft(margin.Strip(lines[i][:min(len(lines[i]), longestFrame)]), "> \t`")
	}
	inCause, startsAnew := false, false
	for i := 0; i < len(lines) && len(frames) <= paste.MostFrames; i++ {
		line := content(i)
		switch {
		case strings.HasPrefix(line, "error:") || strings.HasPrefix(line, "error ("):
			inCause, startsAnew = false, true
		case strings.HasPrefix(line, "caused by") && frames != nil:
			inCause = true
		case inCause:
		case strings.HasPrefix(line, "… ") && shownGap().MatchString(line):
			err = errGap
		case strings.HasPrefix(line, "in ") || strings.Contains(line, " at "):
			parts := frameLine().FindStringSubmatch(line)
			if i+1 < len(lines) && !strings.HasPrefix(content(i+1), "in ") {
				if joined := joinWrapped(line, content(i+1), parts); joined != nil {
					parts, i = joined, i+1
				}
			}
			if parts == nil && !frameLike().MatchString(line) {
				continue
			}
			if startsAnew {
				frames, err, startsAnew = nil, nil, false
			}
			if parts != nil {
				frames = append(frames, frameOf(parts))
			} else if err == nil {
				err = evidence.Refuse(evidence.Malformed, "a frame is damaged: line %d of the text reads `%s`; send the traceback unedited", i+1, text.Cut(line, 200))
			}
		}
	}
	if frames == nil {
		return nil, nil
	}
	return whole(frames, err)
}

// joinWrapped reads a frame that goes on in the next line, if it lacks its place or its column.
func joinWrapped(line, next string, alone []string) []string {
	if alone != nil && (alone[4] != "" || !strings.HasPrefix(next, ":")) || !strings.HasPrefix(line, "in ") {
		return nil
	}
	if parts := frameLine().FindStringSubmatch(line + next); parts != nil {
		return parts
	}
	return frameLine().FindStringSubmatch(line + " " + next)
}

var errGap = evidence.Refuse(evidence.Malformed, "%w", remedy.Errorf(remedy.WholeFrames, "the middle of this traceback is left out"))

func whole(frames []lisp.Frame, err error) ([]lisp.Frame, error) {
	if err == nil && len(frames) <= paste.MostFrames && frames[len(frames)-1].Function != "toplevel" {
		err = evidence.Refuse(evidence.Malformed, "this traceback is cut off before its toplevel frame; send it whole")
	}
	return frames, err
}

// findFlattened reads a failure whose line breaks have become spaces.
func findFlattened(lines []string) (frames []lisp.Frame, err error) {
	const longest = 64 << 10 // the command shows at most 16 frames
	i, _ := lastIndex(lines, " in toplevel at ")
	if i < 0 || len(lines[i]) > longest {
		return nil, nil
	}
	for _, parts := range flatFrame().FindAllStringSubmatch(lines[i], -1) {
		if strings.HasPrefix(parts[0], "…") {
			return nil, errGap
		} else if parts[1] != "" {
			frames = append(frames, frameOf(parts))
		} else if frames != nil {
			break
		}
	}
	if frames == nil {
		return nil, nil
	}
	return whole(frames, nil)
}

// findList reads the first list of frames.
func findList(lines []string) ([]lisp.Frame, error) {
	var margin paste.Margin
	if i, column := lastIndex(lines, "(toplevel "); i >= 0 && !strings.Contains(lines[i][:column], "(") {
		margin = paste.MarginOf(lines[i][:column])
	}
	flowed := paste.Flow(lines, margin)
	// A list of frames starts two brackets before a string, and few strings precede it in a real paste.
	const mostTries = 1000
	for at, tries := 0, 0; tries < mostTries; tries++ {
		quote := strings.IndexByte(flowed[at:], '"')
		if quote < 0 {
			break
		}
		before := flowed[at : at+quote]
		start := at + strings.LastIndexByte(before[:max(strings.LastIndexByte(before, '('), 0)], '(')
		if start >= at && listStart().MatchString(flowed[start:min(start+longestFrame, len(flowed))]) {
			return readList(flowed[start:])
		}
		at += quote + 1
	}
	return nil, nil
}

func readList(from string) ([]lisp.Frame, error) {
	const depthOfFrames = 2
	list, err := paste.Form(from, depthOfFrames)
	if err != nil {
		return nil, evidence.Refuse(evidence.Malformed, "the traceback is cut off or damaged (%v); send it whole", err)
	}
	frames, err := lisp.Frames(lisp.Unmetered{}, list)
	if err != nil {
		return nil, evidence.Refuse(evidence.Malformed, "the traceback is damaged: %v", err)
	}
	return frames, nil
}
