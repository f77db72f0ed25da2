package eval

import (
	"maps"
	"sync/atomic"

	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/lisp"
)

const toplevelName = "toplevel"

// A Program is a source that has been read. Any number of goroutines may run
// it at once, and they share the code that the first compiles.
type Program struct {
	library    *Library
	source     *lisp.Source
	loading    loading
	forms      []value
	templates  []atomic.Pointer[template] // of the forms, each made when it is first run
	slots      map[string]int             // a global for each symbol in the text
	initial    []value
	macroNames map[string]bool
	bindings   map[string]int // how many forms of the text define or set each macro
	rebinds    uint64         // the inlinable builtins whose names the text defines or sets at top level
}

// NewProgram prepares a source whose Form is (begin form...).
func NewProgram(library *Library, source *lisp.Source) *Program {
	p := &Program{library: library, source: source, loading: loading{name: source.Name}, slots: map[string]int{}}
	p.forms = make([]value, 0, source.Form.Len())
	names := &slotAssigner{program: p}
	for form := range source.Form.Cdr().Items() {
		eachToplevel(lisp.Unmetered{}, form, func(form value) {
			p.forms = append(p.forms, form)
			if head := form.Car().Name(); head == "define" || head == "defun" || head == "set!" {
				p.rebinds |= inlinings[definedName(form).Name()].bit
			}
		})
		names.visit(form)
	}
	if names.mayBindMacro {
		p.macroNames = noteMacroNames(source.Form, nil)
		p.bindings = countBindings(source.Form, func(name string) bool { return p.macroNames[name] || asMacro(library.initial(name)) != nil }, nil)
	}
	p.templates = make([]atomic.Pointer[template], len(p.forms))
	return p
}

func (p *Program) template(i int) *template {
	if p.templates[i].Load() == nil {
		t := toplevel(p.forms[i], place{at: lisp.Position{Source: p.source, Line: 1, Column: 1}})
		t.lasting = true
		p.templates[i].CompareAndSwap(nil, t)
	}
	return p.templates[i].Load()
}

// eachToplevel visits the forms inside top-level begins one by one, so that each
// is compiled knowing what those before it defined.
func eachToplevel(meter lisp.Meter, form value, visit func(value)) {
	if !form.Car().IsSymbol("begin") {
		meter.Spend(0, nodeBytes)
		visit(form)
		return
	}
	for open := []value{lisp.List(form)}; len(open) > 0; {
		rest := &open[len(open)-1]
		form := rest.Car()
		if *rest = rest.Cdr(); rest.IsNull() {
			open = open[:len(open)-1]
		}
		meter.Spend(0, nodeBytes)
		if form.Len() > 1 && form.Car().IsSymbol("begin") {
			open = append(open, form.Cdr())
		} else {
			visit(form)
		}
	}
}

func toplevel(form value, p place) *template {
	if at := form.Position(); at.Source != nil && !at.Source.Library {
		p.at = at
	}
	return &template{name: toplevelName, body: lisp.List(form), toplevel: true, place: p}
}

// OnlyDefines returns the procedures that p defines, if all its forms are definitions.
func (p *Program) OnlyDefines() (procedures []string) {
	for _, form := range p.forms {
		switch form.Car().Name() {
		case "define", "defun":
			if form.Car().IsSymbol("defun") || second(form).IsPair() || afterSecond(form).Car().Car().IsSymbol("lambda") {
				procedures = append(procedures, cutName(definedName(form).Name()))
			}
		case "define-macro", "defmacro":
		default:
			return nil
		}
	}
	return procedures
}

// InitEnv makes a zero Env fresh globals, laid out for p.
func (p *Program) InitEnv(env *Env, host any) {
	values := make([]value, len(p.initial))
	copy(values, p.initial)
	env.Host, env.library, env.family, env.program, env.values = host, p.library, env, p, values
	env.isUnused = true
}

// MostBytesPerSourceByte bounds the size of the forms that are read from a text. A quote mark takes most.
const MostBytesPerSourceByte = 200

// Run evaluates p in the machine's globals, and returns its last value.
func (p *Program) Run(m *Machine) lisp.Value {
	if m.env.program != p {
		m.env.family.held = min(m.env.family.held+MostBytesPerSourceByte*len(p.source.Text), NoLimit)
		m.expect(p.macroNames, p.bindings)
	}
	m.origin, m.firstRead = p.source, m.reads.Len()
	if m.env.restored {
		m.origin = nil
	}
	m.loading = &p.loading
	m.survey(p.source)
	m.depth-- // the program's own top level is no call
	var result value
	for i := range p.forms {
		result = m.runToplevel(p.template(i))
	}
	m.depth++
	return result
}

// expect takes note of a source that is about to run in these globals.
func (m *Machine) expect(macros map[string]bool, bindings map[string]int) {
	if len(macros)+len(bindings) == 0 {
		return
	}
	env := m.env
	if env.expectedEpoch != m.log.epoch {
		oldMacros, oldBindings := env.macroNames, env.bindings
		env.macroNames, env.bindings, env.expectedEpoch = maps.Clone(oldMacros), maps.Clone(oldBindings), m.log.epoch
		m.log.steps = append(m.log.steps, undoStep{undo: func() { env.macroNames, env.bindings = oldMacros, oldBindings }})
	}
	for name := range macros {
		env.expectMacro(name)
	}
	if env.bindings == nil && len(bindings) > 0 {
		env.bindings = map[string]int{}
	}
	maps.Copy(env.bindings, bindings)
}

// hasOnlyProgram reports whether nothing that has been loaded changes how code compiles.
func (env *Env) hasOnlyProgram() bool { return env.macroNames == nil && env.bindings == nil }

func (env *Env) expectMacro(name string) {
	if env.macroNames == nil {
		env.macroNames = map[string]bool{}
	}
	env.macroNames[name] = true
}

// expectsMacro reports whether code that has been read defines a macro of this name somewhere.
func (env *Env) expectsMacro(name string) bool {
	return env.macroNames[name] || env.program != nil && env.program.macroNames[name]
}

// expectsRebinding reports whether a builtin's name may yet be given another value at top level.
func (env *Env) expectsRebinding(b *primitive) bool {
	return env.program == nil || env.program.rebinds&b.inline.bit != 0
}

var emptyClosure closure

func (m *Machine) runToplevel(t *template) value {
	top, builtin, owned := m.top, m.builtin, m.suspend()
	result := m.enter(fromBuiltin, &emptyClosure, m.compile(t), top)
	m.clearAbove(top)
	m.resume(owned)
	m.top, m.builtin = top, builtin
	return result
}

// Load evaluates a form in the current globals. FromReader promises that the form is as it was read.
func (m *Machine) Load(form lisp.Value, fromReader bool) lisp.Value {
	outer := m.loading
	if fromReader {
		if source := form.Position().Source; source != nil {
			m.beginLoading(source)
		}
		macros := noteMacroNames(form, nil)
		m.expect(macros, countBindings(form, func(name string) bool {
			v, _ := m.env.Lookup(name)
			return macros[name] || asMacro(v) != nil
		}, nil))
	}
	var result value
	here := place{at: m.Here()}
	m.hold(form)
	eachToplevel(m, form, func(form value) { result = m.runToplevel(toplevel(form, here)) })
	m.loading = outer
	return result
}

// Eval is Load that returns a failure, whose traceback ends here.
func (m *Machine) Eval(form lisp.Value) (lisp.Value, *Condition) {
	return m.evalCatching(func() value { return m.Load(form, false) })
}

// EvalSource is Eval for the whole of a source, in fresh globals.
func (m *Machine) EvalSource(source *lisp.Source, form lisp.Value, host any) (lisp.Value, *Condition) {
	m.Spend(0, 1024)
	caller, origin, firstRead := m.env, m.origin, m.firstRead
	m.hold(caller.value())
	result, failure := m.evalCatching(func() value {
		born := m.log.epoch // so that nothing in these globals is logged
		m.use(&Env{Host: host, library: caller.library, family: caller.family, epoch: born, hostEpoch: born, expectedEpoch: born})
		m.origin, m.firstRead = source, m.reads.Len()
		return m.Load(form, true)
	})
	m.use(caller)
	m.origin, m.firstRead = origin, firstRead
	return result, failure
}

// NoteRead adds a file to the evidence of the source that is being evaluated.
func (m *Machine) NoteRead(access files.Access) { m.reads.Add(access, m.firstRead) }

func (m *Machine) evalCatching(work func() value) (result value, failure *Condition) {
	floor, handling := m.floor, m.handling
	m.floor, m.handling = m.sites, nil
	m.top += builtinSlots
	failure = m.catch(func() { result = work() })
	m.top -= builtinSlots
	m.floor, m.handling = floor, handling
	return result, failure
}
