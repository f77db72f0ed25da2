// Package pytrace finds a Python traceback in pasted text. Each format other than CPython's has a dialect file.
package pytrace

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/paste"
	"github.com/lispy/lispy/internal/text"
)

const longestChain = 100

// Parse finds the last traceback in pasted text, or refuses the text as
// evidence.Malformed. It needs no Python, and takes time in proportion to the text.
// It reads the formats of CPython, IPython, pytest, rich, loguru and AWS Lambda.
//
// Frames keep their paths as written. The message, with any notes, ends at an
// empty line. An exception group is read without its members, and of a chain
// the last 100 exceptions are kept.
func Parse(pasted string) (*evidence.Traceback, error) {
	lines, err := pastedLines(pasted)
	if err != nil {
		return nil, err
	}
	p := parser{pasted: pasted, lines: lines, frames: paste.MostFrames, bytes: paste.MostFrameBytes, end: -1}
	for p.at < len(lines) {
		if err := p.step(); err != nil {
			return nil, err
		}
	}
	switch {
	case p.chained && !p.inAside:
		return nil, cutOff("it ends before the exception that followed")
	case p.fault != nil:
		return nil, p.fault()
	case len(p.chain) == 0:
		return nil, evidence.Refuse(evidence.Malformed, "the text holds no Python traceback; send what Python printed, from %q to the exception's message", header)
	}
	last := p.chain[max(0, len(p.chain)-longestChain):]
	slices.Reverse(last)
	return evidence.Link(last), nil
}

func cutOff(how string) error {
	return evidence.Refuse(evidence.Malformed, "the traceback is cut off: %s; send all of it, from %q to the exception's message", how, header)
}

type parser struct {
	pasted        string
	lines         []string
	at            int // the next line
	frames, bytes int // that there is still room for

	chain   []*evidence.Traceback // the latest so far, from its first exception on
	fault   func() error          // why the latest traceback is not whole
	damaged bool                  // whether that is because of a damaged frame
	chained bool                  // whether the next traceback continues the chain
	fromTop bool                  // whether the chain's last exception starts where a program does
	end     int                   // the line after that exception's message
	inAside bool                  // whether the traceback just read was passed over
	aside   []*evidence.Traceback // that traceback's chain
}

func (p *parser) cutOff(how string) {
	p.chain, p.fault = nil, func() error { return cutOff(how) }
}

// step reads one traceback, or one line of what lies around them.
func (p *parser) step() error {
	line := p.lines[p.at]
	switch {
	case isChainMarker(line):
		if len(p.chain) == 0 && p.fault == nil {
			p.readUnraised(line)
		}
		// A quoted traceback ends with a line break of its own, so two empty lines follow it.
		if p.chained = true; p.at >= 2 && p.lines[p.at-2] == "" {
			p.aside = nil
		}
	case opensStack(line):
		p.skipStack(line)
		return nil
	case isHeader(line):
		return p.readTraceback(true)
	case framePrefix(line) >= 0:
		return p.readTraceback(false)
	}
	p.at++
	return nil
}

// skipStack moves past the frames under a heading. They are no traceback.
func (p *parser) skipStack(heading string) {
	if len(p.chain) == 0 && p.fault == nil {
		p.fault = func() error {
			return evidence.Refuse(evidence.Malformed, "the text is a stack dump, which has no exception; send the traceback of a run that fails, from %q on", header)
		}
	}
	indent := paste.Indent(heading)
	for p.at++; p.at < len(p.lines) && !isHeader(p.lines[p.at]); p.at++ {
		if line := p.lines[p.at]; framePrefix(line) < 0 && paste.Indent(line) <= indent {
			return
		}
	}
}

// readUnraised finds above a marker a cause that was never raised, and so has no frames.
func (p *parser) readUnraised(marker string) {
	if p.at >= 2 {
		m := paste.MarginOf(marker[:max(0, strings.Index(marker, "The above"))])
		if kind, message, ok := exceptionLine(strings.TrimSpace(m.Strip(p.lines[p.at-2]))); ok && looksLikeClass(kind, message) {
			p.chain = []*evidence.Traceback{{Type: kind, Message: message}}
		}
	}
}

func (p *parser) readTraceback(headed bool) error {
	start := p.at
	b, err := p.readBlock(headed)
	if err != nil {
		return err
	}
	if b.Type == "" && headed {
		p.readExceptionAbove(b, start)
	}
	chained, aside := p.chained, p.aside
	p.chained, p.inAside, p.aside = false, headed && p.isAside(b, start, chained), nil
	switch {
	case p.inAside:
		if b.Type != "" && (chained && aside != nil || start == p.end && p.introduction(b, start) == "") {
			p.aside = append(aside, b.traceback())
		}
	case !headed && (b.Type == "" || !b.startsAtTop()) && (len(p.chain) > 0 || p.fault != nil) && !chained:
		// Prose that quotes a frame.
	case b.damage != "" && (headed || len(b.Frames) > 0):
		p.chain, p.fault, p.damaged = nil, func() error { return p.refuseDamage(b.damage) }, true
	case len(b.Frames) == 0 && headed:
		p.cutOff("no frame follows its first line")
	case b.Type == "":
		p.cutOff("no exception follows its last frame")
	case !headed && !b.startsAtTop():
		p.cutOff("its first frames are missing")
	case chained && p.damaged:
		// The chain is not whole without its damaged part.
	default:
		if !chained {
			p.chain = nil
		} else if aside != nil {
			p.chain = aside // it was no quotation, but the cause in another run's traceback
		}
		p.fromTop, p.end = b.startsAtTop(), p.at
		p.chain, p.fault, p.damaged = append(p.chain, b.traceback()), nil, false
	}
	return nil
}

// isAside reports whether a traceback did not end the program: it is quoted in a
// message, or Python printed it for a thread, a task or a finalizer.
func (p *parser) isAside(b *block, start int, chained bool) bool {
	if start > 1 && strings.HasSuffix(p.lines[start-1], `"""`) && strings.HasSuffix(p.lines[start-2], "RemoteTraceback:") {
		return true
	}
	if len(p.chain) == 0 {
		return false
	}
	fromElsewhere := p.fromTop && !b.startsAtTop()
	if chained {
		return p.inAside && fromElsewhere
	}
	const longestAnnouncement = 4
	if slices.ContainsFunc(p.lines[max(p.end, start-longestAnnouncement):start], announcesAside) {
		return true
	}
	return start == p.end && (fromElsewhere || p.introduction(b, start) != "")
}

// introduction returns the words with which a message leads up to a traceback that it quotes.
func (p *parser) introduction(b *block, start int) string {
	words := strings.TrimSpace(strings.TrimSuffix(b.margin.Strip(p.lines[start]), header))
	switch {
	case strings.HasSuffix(p.lines[start-1], ":"):
		return p.lines[start-1]
	case paste.IsLogLine(words) || paste.IsPrompt(words) || strings.HasSuffix(words, "Exception Group"):
		return ""
	}
	return words
}

// readExceptionAbove reads an exception that stands before its frames, as AWS Lambda and many logs put it.
func (p *parser) readExceptionAbove(b *block, start int) {
	const longestMessage = 20
	margin := paste.MarginOf(strings.TrimSuffix(p.lines[start], header))
	for i := start; i >= max(p.end, start-longestMessage, 0) && len(b.Frames) > 0; i-- {
		kind, message, found := exceptionIn(strings.Trim(strings.TrimSuffix(p.lines[i], header), "> \t"))
		if !found && i < start && (isHeader(p.lines[i]) || framePrefix(p.lines[i]) >= 0) {
			return
		} else if !found {
			continue
		}
		for _, line := range p.lines[min(i+1, start):start] {
			if line = inside(margin, line); EndsMessage(line) {
				break
			}
			message += "\n" + line
		}
		b.Type, b.Message = kind, strings.TrimSpace(message)
		return
	}
}

var classLike = text.Pattern(`(Error|Exception|Interrupt|Exit|Group)$`)

// exceptionIn finds an exception that starts a line, or that follows a logger's prefix.
// Prose has colons too, so it wants a name that is plainly a class's.
func exceptionIn(line string) (kind, message string, found bool) {
	for at := 0; at < min(len(line), paste.WidestMargin); at++ {
		if at > 0 && !strings.ContainsRune(" :`", rune(line[at-1])) {
			continue
		}
		kind, message, ok := exceptionLine(line[at:])
		name := kind[strings.LastIndexByte(kind, '.')+1:]
		isPlain := classLike().MatchString(name) && name != "Error" || strings.HasSuffix(line[:at], "[ERROR] ") ||
			message != "" && (name != kind || at == 0 && strings.ToLower(name[min(1, len(name)):]) != name[min(1, len(name)):])
		if ok && isPlain && looksLikeClass(kind, "") {
			return kind, message, true
		}
	}
	return "", "", false
}

func (p *parser) refuseDamage(line string) error {
	const advice = "send what `python` itself prints, unedited"
	shown, hidden := strings.CutPrefix(line, leftOut)
	place := "a line"
	if number := paste.LineNumber(p.pasted, shown); number > 0 {
		place = "line " + strconv.Itoa(number)
	}
	if hidden {
		return evidence.Refuse(evidence.Malformed, "frames are left out of the traceback: %s of the text says `%s`; %s", place, text.Cut(shown, 200), advice)
	}
	return evidence.Refuse(evidence.Malformed, "a frame is damaged: %s of the text reads `%s`; %s", place, text.Cut(shown, 200), advice)
}

// skipMembers moves past the members of an exception group, which have tracebacks of their own.
func (p *parser) skipMembers(group paste.Margin) {
	outer := paste.MarginOf(strings.TrimSuffix(group.Marks, "|"))
	for ; p.at < len(p.lines); p.at++ {
		line := strings.TrimSpace(outer.Strip(p.lines[p.at]))
		if !strings.HasPrefix(line, "|") && !strings.HasPrefix(line, "+") {
			return
		}
	}
}
