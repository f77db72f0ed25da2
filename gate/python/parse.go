package python

import (
	"slices"
	"strings"

	"github.com/lispy/lispy/gate"
)

const (
	mostFrames   = 100_000
	longestChain = 100
)

// Parse finds the last traceback in pasted text, or refuses the text as
// gate.Malformed. It needs no Python, and takes time in proportion to the text.
//
// Frames keep their paths as written. The message, with any notes, ends at an
// empty line. An exception group is read without its members, and of a chain
// the last 100 exceptions are kept.
func Parse(text string) (*gate.Traceback, error) {
	lines, err := pastedLines(text)
	if err != nil {
		return nil, err
	}
	p := parser{lines: lines, room: mostFrames}
	for p.at < len(lines) {
		if err := p.step(); err != nil {
			return nil, err
		}
	}
	switch {
	case p.chained:
		return nil, cutOff("it ends before the exception that followed")
	case p.fault != nil:
		return nil, p.fault
	case len(p.chain) == 0:
		return nil, gate.Refuse(gate.Malformed, "the text holds no Python traceback; send what Python printed, from %q to the exception's message", header)
	}
	last := p.chain[max(0, len(p.chain)-longestChain):]
	slices.Reverse(last)
	return link(last), nil
}

func cutOff(how string) error {
	return gate.Refuse(gate.Malformed, "the traceback is cut off: %s; send all of it, from %q to the exception's message", how, header)
}

type parser struct {
	lines []string
	at    int // the next line
	room  int // for more frames

	chain   []*gate.Traceback // the latest so far, from its first exception on
	fault   error             // why the latest traceback is not whole
	chained bool              // whether the next traceback continues the chain
}

// step reads one traceback, or one line of what lies around them.
func (p *parser) step() error {
	line := p.lines[p.at]
	switch {
	case isChainMarker(line):
		if len(p.chain) == 0 {
			p.readUnraised(line)
		}
		p.chained = true
	case isHeader(line):
		return p.readTraceback(true)
	case framePrefix(line) >= 0:
		return p.readTraceback(false)
	}
	p.at++
	return nil
}

// readUnraised finds above a marker a cause that was never raised, and so has no frames.
func (p *parser) readUnraised(marker string) {
	if p.at >= 2 {
		m := marginOf(marker[:max(0, strings.Index(marker, "The above"))])
		if kind, message, ok := exceptionLine(strings.TrimSpace(m.strip(p.lines[p.at-2]))); ok && looksLikeClass(kind, message) {
			p.chain = []*gate.Traceback{{Type: kind, Message: message}}
		}
	}
}

func (p *parser) readTraceback(headed bool) error {
	aside := headed && p.at > 0 && p.isAside(p.lines[p.at-1])
	if headed && !p.skipToFrames() {
		p.fault = cutOff("no frame follows its first line")
		return nil
	}
	b, err := p.readBlock()
	switch {
	case err != nil:
		return err
	case aside:
		return nil
	case !headed && (b.Type == "" || !b.startsAtTop()) && len(p.chain) > 0 && !p.chained:
		return nil // prose that quotes a frame
	case b.Type == "":
		p.chain, p.fault = nil, cutOff("no exception follows its last frame")
	case !headed && !b.startsAtTop():
		p.chain, p.fault = nil, cutOff("its first frames are missing")
	case p.chained:
		p.chain, p.fault = append(p.chain, b.traceback()), nil
	default:
		p.chain, p.fault = []*gate.Traceback{b.traceback()}, nil
	}
	p.chained = false
	return nil
}

// isAside reports whether the line above a header shows that this traceback did not end
// the program: it is quoted from a worker process, or Python printed it while shutting down.
func (p *parser) isAside(above string) bool {
	if strings.HasSuffix(above, `"""`) && p.at > 1 && strings.HasSuffix(p.lines[p.at-2], "RemoteTraceback:") {
		return true
	}
	return len(p.chain) > 0 && (strings.Contains(above, "Exception ignored") || strings.Contains(above, "Exception in thread"))
}

// skipToFrames moves past a header, and past the lines that PowerShell puts after it.
func (p *parser) skipToFrames() bool {
	const mostSkipped = 12
	p.at++
	for i := p.at; i < min(len(p.lines), p.at+mostSkipped) && !isHeader(p.lines[i]); i++ {
		if framePrefix(p.lines[i]) >= 0 {
			p.at = i
			return true
		}
	}
	return false
}

// skipMembers moves past the members of an exception group, which have tracebacks of their own.
func (p *parser) skipMembers(group margin) {
	outer := marginOf(strings.TrimSuffix(group.marks, "|"))
	for ; p.at < len(p.lines); p.at++ {
		line := strings.TrimSpace(outer.strip(p.lines[p.at]))
		if !strings.HasPrefix(line, "|") && !strings.HasPrefix(line, "+") {
			return
		}
	}
}
