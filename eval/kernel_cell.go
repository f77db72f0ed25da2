package eval

import (
	"slices"

	"github.com/lispy/lispy/eval/internal/kernel"
	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// A kind is what the compiler knows of the values in a register.
type kind uint8

const (
	noKind kind = iota // none has come yet
	intKind
	floatKind
	anyKind
)

func kindOf(v value) kind {
	switch w := word.Word(v); {
	case w.IsInt():
		return intKind
	case w.IsFloat():
		return floatKind
	}
	return anyKind
}

func (k kind) join(other kind) kind {
	if k == noKind || other == noKind || k == other {
		return max(k, other)
	}
	return anyKind
}

func (k kind) valueIn(registers *kernel.File, reg int) value {
	switch bits := registers.Nums[uint8(reg)]; k {
	case intKind:
		return lisp.Int(int64(bits))
	case floatKind:
		return value(word.FloatOfBits(bits))
	default:
		return registers.Refs[uint8(reg)]
	}
}

// A cell is a variable from outside a kernel. It has a register, which is loaded on entry.
type cell struct {
	cellPath
	name       any // its variable or its global's slot
	reg        int
	kind       kind
	isAssigned bool
	// The code relies on it holding a closure of callee, or the very value that it had.
	callee  *compiledProc
	isFixed bool
	first   value

	// As of the latest entry.
	address *value
	box     *box
}

// A cellPath leads to a variable: a slot of the frame, a global, or what the closure in another cell has captured.
type cellPath struct {
	closure           *cell
	index             int
	isGlobal, isBoxed bool
}

// A route is a path that the code uses. Several may lead to one cell, and then they must on every entry.
type route struct {
	cellPath
	to      *cell
	isAlias bool
}

func (p *cellPath) follow(m *Machine) (*value, *box) {
	var address *value
	switch {
	case p.isGlobal:
		return &m.globals[p.index], nil
	case p.closure != nil:
		address = &asClosure(*p.closure.address).captured[p.index]
	default:
		address = &m.stack[m.fp+p.index]
	}
	if !p.isBoxed {
		return address, nil
	}
	b := asBox(*address)
	return &b.value, b
}

// load checks all that the code assumes, and fills the registers.
func (k *compiledKernel) load(m *Machine, r *region) bool {
	for i := range k.routes {
		route := &k.routes[i]
		address, box := route.follow(m)
		c, v := route.to, *address
		if route.isAlias {
			if address != c.address {
				return false
			}
			continue
		}
		c.address, c.box = address, box
		if c.kind != anyKind && kindOf(v) != c.kind {
			r.noteMixed(c)
			return false
		} else if c.kind == anyKind && !c.admits(m, v) {
			return false
		}
		k.Nums[uint8(c.reg)] = word.Word(v).Bits()
		if c.kind == anyKind {
			k.Refs[uint8(c.reg)] = v
		}
	}
	for _, reg := range [...]int{k.latestNil, k.passedOr} {
		if reg >= 0 {
			k.Nums[uint8(reg)] = 0
		}
	}
	return !slices.ContainsFunc(k.assigned, k.sharesBox)
}

func (c *cell) admits(m *Machine, v value) bool {
	switch {
	case c.callee != nil:
		return m.callee(v) == c.callee
	case c.isFixed:
		return v == c.first
	}
	return !isMarker(v) && (!c.isAssigned || !c.isGlobal || !kernel.IsCode(v))
}

// callee returns the code of a closure that can be called without preparation, or nil.
func (m *Machine) callee(v value) *compiledProc {
	switch c := asClosure(v); {
	case c == nil || c.template.variadic:
		return nil
	case c.env == nil:
		return m.env.library.compile(c.template)
	case c.env == m.env && c.proc != nil && !c.proc.home.rebound:
		return c.proc
	}
	return nil
}

func (k *compiledKernel) sharesBox(c *cell) bool {
	return c.box != nil && slices.ContainsFunc(k.routes, func(r route) bool { return r.to != c && r.to.box == c.box })
}

func (r *region) noteMixed(c *cell) {
	if r.mixed == nil {
		r.mixed = map[any]bool{}
	}
	r.mixed[c.name] = true
}

// writeBack gives the variables what they had at the latest checkpoint.
func (k *compiledKernel) writeBack(m *Machine) {
	for _, c := range k.assigned {
		switch v := c.kind.valueIn(&k.Kept, c.reg); {
		case c.box != nil:
			if v != c.box.value && c.box.epoch < m.epoch {
				m.logBox(c.box)
			}
			c.box.value = v
		case !c.isGlobal:
			m.stack[m.fp+c.index] = v // the stack may have moved
		case v != m.globals[c.index]:
			m.logGlobal(c.index)
			m.globals[c.index] = v
			delete(m.env.pure, c.index)
		}
	}
	if k.latestNil >= 0 && k.Kept.Nums[k.latestNil] > 0 {
		note := k.nils[k.Kept.Nums[k.latestNil]-1]
		m.noteNil(note.at, note.cause)
	}
}

// cellAt returns the cell that a path leads to, or nil if that has no value.
func (c *kernelCompiler) cellAt(p cellPath, name any) *cell {
	if known, isKnown := c.cellsByPath[p]; isKnown {
		return known
	}
	address, _ := p.follow(c.m)
	if isMarker(*address) {
		return nil
	}
	i := slices.IndexFunc(c.routes, func(r route) bool { return r.to.address == address })
	r := route{cellPath: p, isAlias: i >= 0}
	if r.isAlias {
		r.to = c.routes[i].to
	} else {
		r.to = &cell{cellPath: p, name: name, reg: c.permanent(), kind: kindOf(*address), first: *address, address: address}
		if c.region.mixed[name] {
			r.to.kind = anyKind
		}
	}
	c.routes, c.cellsByPath[p] = append(c.routes, r), r.to
	return r.to
}

// cellOf returns nil for what is no reference, and for a variable that the kernel itself binds.
func (c *kernelCompiler) cellOf(f *kernelFrame, n node) *cell {
	switch ref := n.(type) {
	case *globalRef:
		return c.cellAt(cellPath{index: ref.slot, isGlobal: true}, ref.slot)
	case *localRef:
		v := ref.variable
		if _, isOwn := f.variables[v]; isOwn || v.isInlinedLoop() {
			return nil
		} else if f.layout != nil {
			return c.cellAt(cellPath{index: f.layout.slot(v), isBoxed: v.boxed()}, v)
		} else if i := slices.Index(f.proc.captures, v); i >= 0 {
			return c.cellAt(cellPath{closure: f.closure, index: i, isBoxed: v.boxed()}, v)
		}
	}
	return nil
}

func (c *cell) isReliedOn() bool { return c != nil && (c.isFixed || c.callee != nil) }

func (c *cell) local() local { return local{reg: c.reg, kind: &c.kind, cell: c} }
