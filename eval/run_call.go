package eval

import (
	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// call applies f to the argc values at base.
func (m *Machine) call(at *site, f value, base, argc int) value {
	switch c := asClosure(f); {
	case c == nil || int(c.arity) != argc || c.env != m.env:
		return m.callGeneric(at, f, base, argc)
	case at.tail:
		return m.jump(at, c, c.proc, base)
	default:
		return m.enter(at, c, c.proc, base)
	}
}

// enter runs a procedure whose arguments are in place, and then its tail calls.
func (m *Machine) enter(at *site, c *closure, p *compiledProc, base int) value {
	if (m.depth >= m.peak || base+p.size > m.room || m.sites+spareSites >= len(m.calls)) && !m.prepareCall(at, base+p.size) {
		return m.enterOnNewGoroutine(at, c, p, base)
	}
	sites, fp := m.sites, m.fp
	m.calls[sites] = at
	m.sites = sites + 1
	if m.fuel -= p.cost; m.fuel < 0 {
		m.refillEntering(nil, p.template)
		m.noteHot(p.fn, p.home, false)
	}
	m.depth++
	m.fp = base
	for i, v := range c.captured {
		m.stack[base+p.params+i] = v
	}
	body := p.body
	if m.attention&p.bit != 0 {
		body = m.attendCall(at, p)
	}
	result := body(m)
	if isMarker(result) {
		result = m.makeTailCalls(result)
	}
	m.fp, m.sites = fp, sites
	m.depth--
	return result
}

func (m *Machine) makeTailCalls(result value) value {
	for result == marker(jumpMarker) {
		result = m.next(m)
	}
	for isMarker(result) {
		result = afterOr(m.next(m))
	}
	return result
}

func (m *Machine) enterOnNewGoroutine(at *site, c *closure, p *compiledProc, base int) value {
	return m.onNewGoroutine(base+p.size, func() value { return m.enter(at, c, p, base) })
}

// jump is a tail call. It reuses the current frame for the callee, and returns a marker to the trampoline in enter.
func (m *Machine) jump(at *site, c *closure, p *compiledProc, base int) value {
	if m.fuel -= p.cost; m.fuel < 0 {
		m.refillEntering(at, p.template)
	}
	if at.owner != p.template {
		if m.recordTailCall(at, p.template); m.keepsLocals {
			m.noteTailCall(at)
		}
	}
	if m.fp+p.size > len(m.stack) {
		m.reserve(m.fp + p.size)
	}
	slots := m.stack[m.fp:]
	for i := range p.params { // quicker than copy, for so few
		slots[i] = m.stack[base+i]
	}
	for i, v := range c.captured {
		slots[p.params+i] = v
	}
	if m.next = p.body; m.watched {
		m.watchEntry(at, p.template, m.fp)
		m.next = m.bodyOf(p)
	}
	return marker(jumpMarker)
}

// recordTailCall records a tail call, unless it re-enters a procedure of the current
// run of tail calls: then the frames from that one onward are dropped.
func (m *Machine) recordTailCall(at *site, callee *template) {
	const searchedPerStep = 64
	for i := m.sites - 1; m.calls[i].tail; i-- {
		if m.calls[i].owner == callee {
			m.sites = i
			return
		}
		if (m.sites-i)%searchedPerStep == 0 {
			m.Spend(1, 0)
		}
	}
	if at.frames > 0 {
		m.push(at)
	}
}

// callGeneric is the slow path of a call: a builtin, or a closure that is not yet compiled, is variadic, or has other globals.
func (m *Machine) callGeneric(at *site, f value, base, argc int) value {
	for {
		b := asPrimitive(f)
		switch {
		case b == nil:
			return m.callClosure(at, f, base, argc)
		case b.Run == nil:
			f, argc = m.spreadApply(at, b, base, argc)
		case at == fromBuiltin:
			return m.callNested(b, base, argc)
		default:
			return m.callBuiltin(at, b, base, argc)
		}
	}
}

// pushSite records a call in progress, and leaves the slots from top on to its callee.
func (m *Machine) pushSite(at *site, top int) {
	m.push(at)
	m.top = top + builtinSlots
}

func (m *Machine) callBuiltin(at *site, b *primitive, base, argc int) value {
	return m.runBuiltin(at, b, base, argc, false)
}

// runBuiltin may be told that the arguments fit.
func (m *Machine) runBuiltin(at *site, b *primitive, base, argc int, isChecked bool) value {
	m.calls[m.sites] = at
	m.sites++
	m.top, m.builtin, m.fuelAtCall = base+argc+builtinSlots, b, m.fuel
	m.Spend(b.cost, 0)
	args := m.stack[base : base+argc : base+argc]
	if !isChecked {
		m.checkKinds(b, args)
	}
	var result value
	held := len(m.held)
	if m.ownFrom = m.allocated(); m.hook == nil {
		result = b.Run(m, args)
	} else {
		result = m.runBuiltinHooked(at, b, args)
	}
	if m.ownFrom = notOwning; len(m.held) > held {
		m.letGo(held)
	}
	if argc > 0 {
		m.stack[base] = value{} // or the census would count a collection that has only been looked at
	}
	m.sites--
	return result
}

// checkKinds is a quick checkArguments.
func (m *Machine) checkKinds(b *primitive, args []value) {
	if len(args) < b.min || len(args) > b.coreMax && (len(args) > b.max || m.env.library.core) {
		m.checkArguments(args)
	}
	for i, arg := range args {
		if b.kinds[min(i, len(b.kinds)-1)]&kindBit(arg) == 0 {
			m.checkArguments(args)
		}
	}
}

// callNested counts a builtin called by a builtin as a call in progress, since
// data can nest those without end.
func (m *Machine) callNested(b *primitive, base, argc int) value {
	if (m.depth >= m.peak || base+argc > m.room || m.sites+spareSites >= len(m.calls)) && !m.prepareCall(fromBuiltin, base+argc) {
		return m.onNewGoroutine(base+argc, func() value { return m.callNested(b, base, argc) })
	}
	if m.depth++; m.keepsLocals {
		m.noteActivation()
	}
	result := m.callBuiltin(fromBuiltin, b, base, argc)
	m.depth--
	return result
}

// spreadApply turns the arguments of apply into a procedure and its arguments, so
// that apply can make tail calls.
func (m *Machine) spreadApply(at *site, apply *primitive, base, argc int) (f value, count int) {
	m.pushSite(at, base+argc)
	m.builtin = apply
	m.Spend(apply.cost, 0)
	args := m.stack[base : base+argc]
	m.checkArguments(args)
	f, last := args[0], args[argc-1]
	if !last.IsList() {
		m.RejectArgument(args, argc-1, "a list")
	}
	count = copy(args, args[1:argc-1])
	m.reserve(base + count + last.Len())
	for item := range last.Items() {
		m.Spend(1, 0)
		m.stack[base+count] = item
		count++
	}
	m.sites--
	return f, count
}

func (m *Machine) callClosure(at *site, f value, base, argc int) value {
	m.pushSite(at, base+argc)
	c := m.callable(f, base, argc)
	caller, held := m.env, len(m.held)
	if c.env != nil && c.env != caller {
		m.hold(caller.value())
		m.use(c.env)
	}
	p := m.compiled(c)
	if t := c.template; t.variadic {
		rest := lisp.NewListBuilder(m, argc-t.required())
		for _, arg := range m.stack[base+t.required() : base+argc] {
			rest.Add(arg)
		}
		m.reserve(base + len(t.params))
		m.stack[base+t.required()] = rest.List()
	}
	m.sites--
	if !at.tail {
		result := m.enter(at, c, p, base)
		m.letGo(held)
		m.use(caller)
		return result
	}
	if m.env == caller {
		return m.jump(at, c, p, base)
	}
	// The caller's globals must come back afterwards, so this cannot be a jump.
	m.push(at)
	result := m.enter(fromBuiltin, c, p, base)
	m.sites--
	m.letGo(held)
	m.use(caller)
	return result
}

func (m *Machine) callable(f value, base, argc int) *closure {
	c := asClosure(f)
	switch {
	case c == nil:
		m.failBecause(AsCondition(f), lisp.Evaluation, notCallable(f, m.stack[base:base+argc]))
	case c.env != nil && c.env.family != m.env.family:
		m.fail(lisp.Capability, "%s belongs to another run, and can only be called there", lisp.Brief(f))
	case !c.template.takes(argc):
		m.failBecause(firstCondition(m.stack[base:base+argc]), lisp.Evaluation, c.template.wrongCount(argc))
	}
	return c
}

// Apply calls a procedure from Go. Its result counts as kept until the running builtin returns.
func (m *Machine) Apply(f lisp.Value, args ...lisp.Value) lisp.Value {
	result := m.Invoke(f, args...)
	if !isImmediate(result) {
		m.hold(result)
	}
	return result
}

// Invoke is Apply for a caller that keeps the result no longer than until its next call.
func (m *Machine) Invoke(f lisp.Value, args ...lisp.Value) lisp.Value {
	base, builtin := m.top, m.builtin
	if base+len(args) > len(m.stack) {
		m.reserve(base + len(args))
	}
	for i, arg := range args {
		m.stack[base+i] = arg
	}
	var result value
	owned := m.suspend()
	if c := asClosure(f); c != nil && int(c.arity) == len(args) && c.env == m.env {
		result = m.enter(fromBuiltin, c, c.proc, base)
	} else if b := asPrimitive(f); b != nil && b.Run != nil && len(args) < 8 {
		result = m.callNested(b, base, len(args))
	} else {
		m.Spend(len(args)/8, 0)
		result = m.callGeneric(fromBuiltin, f, base, len(args))
	}
	m.resume(owned)
	m.top, m.builtin = base, builtin
	return result
}

// Comparing returns a function that invokes less. It spares numbers the call of < or >, which costs nothing.
func (m *Machine) Comparing(less lisp.Value) func(a, b lisp.Value) bool {
	invoke := func(a, b value) bool { return m.Invoke(less, a, b).IsTrue() }
	builtin := asPrimitive(less)
	if builtin == nil || builtin.inline.argc == 0 || builtin.name != "<" && builtin.name != ">" {
		return invoke
	}
	isLess, hasBeenCalled := builtin.name == "<", false
	return func(a, b value) bool {
		x, xIsExact := word.Word(a).ExactFloat()
		y, yIsExact := word.Word(b).ExactFloat()
		if !xIsExact || !yIsExact || !hasBeenCalled { // the first call meets the limit on depth
			hasBeenCalled = true
			return invoke(a, b)
		} else if isLess {
			return x < y
		}
		return x > y
	}
}

// ApplyForHost is Apply from inside a host function, whose Go frames are large.
func (m *Machine) ApplyForHost(f lisp.Value, args []lisp.Value) lisp.Value {
	const hostSlots = 48
	m.Spend(4*builtinSlots, 0)
	m.top += hostSlots
	result := m.Apply(f, args...)
	m.top -= hostSlots
	return result
}
