package eval

import (
	"slices"

	"github.com/lispy/lispy/lisp"
)

// A site is a place in a procedure that can call or fail. A call records a
// pointer to one; frames are made from those only when someone asks.
type site struct {
	tail     bool
	id       uint32    // for the witness
	owner    *template // whose slots the code runs in
	unit     *unit
	frames   int // that this site stands for: 0 in the library, more than 1 inside inlined loops
	function string
	at       lisp.Position
	outer    *site // where the inlined loop around this site was entered
	call     *call // if it is one
	// The variables in sight, and their slots.
	scope  *scope
	layout *layout
}

// fromBuiltin is the site of calls that Go code makes. It has no frame, and
// ends any run of tail calls.
var fromBuiltin = &site{}

// captureSites returns the sites up to the innermost eval, innermost first, and
// pays for the frames they can become.
func (m *Machine) captureSites() []*site {
	live := m.calls[m.floor:m.sites]
	frames := 0
	for _, s := range live {
		frames += s.frames
	}
	m.Spend(1+frames/8, 8*len(live)+siteBytes*frames)
	sites := slices.Clone(live)
	slices.Reverse(sites)
	return sites
}

// sitesAtHalt is captureSites for a run that has met a limit, so it charges nothing.
func (m *Machine) sitesAtHalt() []*site {
	const mostFrames = 1 << 18
	var sites []*site
	for i, frames := m.sites-1, 0; i >= 0 && frames < mostFrames; i-- {
		if s := m.calls[i]; s.frames > 0 {
			sites = append(sites, s)
			frames += s.frames
		}
	}
	return sites
}

func (s *site) frame() lisp.Frame {
	return lisp.Frame{Function: s.function, File: s.at.Source.Name, Line: int(s.at.Line), Column: int(s.at.Column)}
}

func framesOf(sites []*site) []lisp.Frame {
	frames := make([]lisp.Frame, 0, len(sites))
	for _, s := range sites {
		for ; s != nil && s.frames > 0; s = s.outer {
			frames = append(frames, s.frame())
		}
	}
	return frames
}

// callerNode returns the call in the program's text that the running builtin came from, or nil.
func (m *Machine) callerNode() *call {
	if m.sites == 0 || m.calls[m.sites-1].frames == 0 {
		return nil
	}
	return m.calls[m.sites-1].call
}

// Traceback returns the live stack, innermost first.
func (m *Machine) Traceback() []lisp.Frame { return framesOf(m.captureSites()) }

// Here returns the position of the innermost call that the program's own code made.
func (m *Machine) Here() lisp.Position {
	for i := m.sites - 1; i >= 0; i-- {
		m.Spend(1, 0)
		if m.calls[i].frames > 0 {
			return m.calls[i].at
		}
	}
	return lisp.Position{Source: &lisp.Source{Name: "<host>"}, Line: 1}
}
