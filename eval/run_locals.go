package eval

import (
	"slices"

	"github.com/lispy/lispy/lisp"
)

// A run that keeps locals notes where each call's slots start. A tail call takes
// over the slots of its caller, so the caller's variables are copied first.

const (
	mostFramesWithLocals = 64
	mostLocals           = 64
	localBytes           = 2 * valueBytes
)

// An activation is one call in progress, with the tail calls that have followed from it.
type activation struct {
	firstSite, fp int
	replaced      [][][]lisp.Local // for each site of those tail calls, by frame
}

func (m *Machine) noteActivation() {
	for len(m.activations) <= m.depth {
		m.activations = append(m.activations, activation{})
	}
	m.activations[m.depth] = activation{firstSite: m.sites, fp: m.fp}
}

// noteTailCall comes after the call's site has been recorded, if it is to be.
func (m *Machine) noteTailCall(at *site) {
	a := &m.activations[m.depth]
	if a.replaced = a.replaced[:min(len(a.replaced), m.sites-a.firstSite)]; len(a.replaced) < m.sites-a.firstSite {
		a.replaced = append(a.replaced, m.localsAt(at, m.fp))
	}
}

// captureLocals returns the variables of the innermost frames from a site on, as framesOf orders them.
func (m *Machine) captureLocals(floor int) (frames [][]lisp.Local) {
	depth := min(m.depth, len(m.activations)-1)
	for i := m.sites - 1; i >= floor && len(frames) < mostFramesWithLocals && i >= m.sites-16*mostFramesWithLocals; i-- {
		for depth > 0 && m.activations[depth].firstSite > i {
			depth--
		}
		switch s := m.calls[i]; {
		case depth < 0 || i < m.activations[depth].firstSite:
			frames = append(frames, make([][]lisp.Local, s.frames)...)
		case i-m.activations[depth].firstSite < len(m.activations[depth].replaced):
			frames = append(frames, m.activations[depth].replaced[i-m.activations[depth].firstSite]...)
		default:
			frames = append(frames, m.localsAt(s, m.activations[depth].fp)...)
		}
	}
	return frames
}

// localsAt returns the variables of each frame that a site stands for.
func (m *Machine) localsAt(s *site, fp int) (frames [][]lisp.Local) {
	for ; s != nil && s.frames > 0; s = s.outer {
		var locals []lisp.Local
		for scope, looked := s.scope, 0; scope != nil && looked < 4*mostLocals; scope, looked = scope.parent, looked+1 {
			for _, v := range slices.Backward(scope.variables[:min(len(scope.variables), 4*mostLocals)]) {
				isShadowed := slices.ContainsFunc(locals, func(l lisp.Local) bool { return l.Name == v.name })
				if value, has := m.valueAt(s, v, fp); has && !isShadowed && len(locals) < mostLocals {
					locals = append(locals, lisp.Local{Name: v.name, Value: value})
				}
			}
		}
		slices.Reverse(locals)
		frames = append(frames, locals)
	}
	return frames
}

func (m *Machine) valueAt(s *site, v *variable, fp int) (_ value, has bool) {
	slot, has := s.layout.find(v)
	// Unless its slot was emptied, one that a define has yet to fill holds whatever an earlier call left.
	isSafe := !v.defined || v.unsure || v.boxed() || v.unit.keepsLocals
	if !has || v.library || v.isInlinedLoop() || !isSafe || fp+slot >= len(m.stack) {
		return lisp.Nil(), false
	}
	held := m.stack[fp+slot]
	if isBox(held) {
		held = asBox(held).value
	}
	return held, isVisible(held)
}

func (c *census) locals(frames [][]lisp.Local) {
	c.Bytes += localsBytes(frames)
	for _, locals := range frames {
		for _, local := range locals {
			c.add(local.Value)
		}
	}
}

func localsBytes(frames [][]lisp.Local) (bytes int) {
	for _, locals := range frames {
		bytes += localBytes * (1 + len(locals))
	}
	return bytes
}
