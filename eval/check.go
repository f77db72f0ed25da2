package eval

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lispy/lispy/lisp"
)

// A Finding is a mistake that shows without running the program.
type Finding struct {
	At      lisp.Position
	Message string
	// Warning says that the program may mean it.
	Warning bool
	// Err says which setting, limit or grant would mend it. It is usually nil.
	Err error
}

// An Outline is a program's files, each with its Form, as far as they are known
// without running it.
type Outline struct {
	Sources []*lisp.Source
	// Open says that it also loads files that are not known, so any name may be bound.
	Open bool
	// Inputs are the names that the host will bind.
	Inputs []string
	// IsWhole asks for the findings in every source, and not only the first.
	IsWhole bool
}

// Check analyzes a program as the compiler would, runs none of its code, and
// reports what in its first source must fail if it is reached.
func (m *Machine) Check(program Outline) []Finding {
	defer m.use(m.env)
	c := m.newChecker(program)
	c.checkNotes()
	return c.sortedFindings()
}

func (c *checker) checkNotes() {
	for _, n := range c.notes {
		if call, isCall := n.node.(*call); isCall {
			c.noteArithmetic(call)
		}
	}
	for _, n := range c.notes {
		c.checkNote(n)
	}
}

func (c *checker) sortedFindings() []Finding {
	slices.SortStableFunc(c.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(c.reported[a.At.Source], c.reported[b.At.Source]), cmp.Compare(a.At.Start, b.At.Start))
	})
	return slices.Compact(c.findings)
}

// newChecker leaves the machine in the globals that it analyzed the program in.
func (m *Machine) newChecker(program Outline) *checker {
	m.use(NewEnv(m.env.library, nil))
	c := &checker{m: m, open: program.Open, globals: map[string]*globalFacts{}, mentioned: map[string]bool{}, named: map[string]bool{}, discarded: map[*call]bool{}}
	if len(program.Sources) > 0 {
		c.source = program.Sources[0]
	}
	c.reported, c.suggestions = map[*lisp.Source]int{}, map[*lisp.Source]int{}
	for i, source := range program.Sources {
		if i == 0 || program.IsWhole {
			c.reported[source] = i + 1
		}
		for name := range noteMacroNames(source.Form, nil) {
			m.env.expectMacro(name)
		}
		c.scanDynamicUse(source.Form)
	}
	for _, name := range program.Inputs {
		m.Define(name, lisp.Nil())
	}
	// Whether a name is a special form, a builtin or the program's own depends on
	// definitions anywhere in the text, so a first pass finds those.
	c.analyze(program.Sources)
	for _, name := range slices.Sorted(maps.Keys(c.globals)) {
		switch initial := m.env.library.initial(name); {
		case asMacro(initial) != nil && c.globals[name].replacesLibrary() && !m.env.expectsMacro(name):
			m.Define(name, lisp.Nil())
		case asMacro(initial) != nil:
			m.env.expectMacro(name) // it depends on the moment, so its calls are left alone
		case initial == marker(unboundMarker) && c.globals[name].definitions > 0:
			m.Define(name, lisp.Nil())
		}
	}
	c.settled, c.notes = true, make([]note, 0, c.nodes)
	c.analyze(program.Sources)
	return c
}

// A checker collects what the analyzer finds, for Check and Impossible. Its methods do nothing on a nil checker.
type checker struct {
	m        *Machine
	source   *lisp.Source
	reported map[*lisp.Source]int // the sources whose findings are wanted, numbered from 1
	notes    []note               // of the second pass
	nodes    int                  // so far, which tells that pass how many to expect
	findings []Finding
	globals  map[string]*globalFacts
	settled  bool
	foreign  lisp.Position // the latest form of another Lisp's, whose parts would only give more of the same

	named       map[string]bool      // the globals that the text has named so far
	macrosUsed  []string             // of the libraries
	suggestions map[*lisp.Source]int // that unbound names have been given
	usage       *usageIndex          // made when first needed

	open         bool
	dynamic      bool            // the program has eval or macros, so data may become code
	mentioned    map[string]bool // names in data and in macro calls, which may get defined
	ambiguous    []lisp.Position // the (i n) of each dotimes, which only a run can tell from a call
	discarded    map[*call]bool  // calls whose value is not used
	quotations   []lisp.Position
	passesMacros bool // so a call of a variable may be a macro call
}

// A note is a node and its context. With no node, it says only that code stands there.
type note struct {
	cx   lexical
	node node
}

// rebinding is a call of dict-set! or dict-update!.
type rebinding struct{ form value }

type globalFacts struct {
	definitions   int
	assigned      bool
	isConditional bool // a definition lies inside some other form
	isUsedBefore  bool // the text names it before it defines it
	procedure     *template
}

// replacesLibrary reports whether no use of the name can mean the library's.
func (f *globalFacts) replacesLibrary() bool {
	return f.definitions == 1 && !f.assigned && !f.isConditional && !f.isUsedBefore
}

func (c *checker) analyze(sources []*lisp.Source) {
	for _, source := range sources {
		eachToplevel(c.m, source.Form, func(form value) {
			a := newAnalyzer(c.m)
			a.checker = c
			t := toplevel(form, place{at: lisp.Position{Source: source, Line: 1, Column: 1}})
			a.function(lexical{place: t.place}, t)
			a.finish()
		})
	}
}

// scanDynamicUse records uses of eval, macros and quotation, whose effect is unknown until run time.
func (c *checker) scanDynamicUse(form value) {
	head := form.Car()
	switch {
	case head.IsSymbol("eval") && form.Len() == 2 && second(form).Car().IsSymbol("read-source"):
		form = second(form).Cdr() // that runs in globals of its own
	case form.IsSymbol("eval") || form.IsSymbol("define-macro") || form.IsSymbol("defmacro"):
		c.dynamic = true
		c.mentioned[anyName] = c.mentioned[anyName] || form.IsSymbol("eval") && c.m.env.library.shadowed["eval"] != nil // which reads strings
	case form.IsSymbol("read-string") || form.IsSymbol("string->symbol") || form.IsSymbol("read-source"):
		c.mentioned[anyName] = true
	case head.IsSymbol("quote") || head.IsSymbol("quasiquote"):
		if !c.quoted(form) {
			c.mention(form)
			c.quotations = append(c.quotations, form.Position())
		}
	}
	for item := range form.Items() {
		c.scanDynamicUse(item)
	}
}

func (c *checker) quoted(form value) bool {
	return len(c.quotations) > 0 && c.quotations[len(c.quotations)-1].Contains(form.Position())
}

// anyName is mentioned by a program that makes or reads symbols at run time.
const anyName = ""

func (c *checker) mention(form value) {
	eachSymbol(form, func(symbol value) { c.mentioned[symbol.Name()] = true })
}

// mayDefine reports whether code that the checker cannot see may give name a value.
func (c *checker) mayDefine(name string) bool {
	return c.open || c.dynamic && (c.mentioned[name] || c.mentioned[anyName])
}

func (c *checker) defines(name string) bool {
	return c != nil && c.settled && c.globals[name] != nil
}

func (c *checker) note(cx lexical, n node) {
	if c == nil {
		return
	}
	c.m.Spend(0, nodeBytes)
	if c.nodes++; c.settled {
		c.notes = append(c.notes, note{cx, n})
	}
	if late, ok := n.(*call); ok && late.late {
		c.mention(late.form.Cdr())
	}
	if set, ok := n.(*assignment); ok && !c.settled {
		if ref, isGlobal := set.target.(*globalRef); isGlobal {
			c.noteGlobal(cx, ref.name.Name(), set)
		}
	}
}

func (c *checker) noteName(name value) {
	if c != nil {
		c.named[name.Name()] = true
	}
}

// noteValue notes a name that is not in the place of an operator.
func (c *checker) noteValue(cx lexical, n node) {
	if ref, isGlobal := n.(*globalRef); c != nil && isGlobal && asMacro(c.m.globals[ref.slot]) != nil {
		c.passesMacros = true
	}
	c.note(cx, n)
}

func (c *checker) noteGlobal(cx lexical, name string, set *assignment) {
	facts := c.globals[name]
	if facts == nil {
		facts = &globalFacts{isUsedBefore: c.named[name]}
		c.globals[name] = facts
	}
	if !set.defines {
		facts.assigned = true
		return
	}
	facts.definitions++
	facts.isConditional = facts.isConditional || cx.depth > 1
	if alias, ok := set.value.(*globalRef); ok && (asMacro(c.m.globals[alias.slot]) != nil || c.m.env.expectsMacro(alias.name.Name())) {
		c.m.env.expectMacro(name)
	}
	if fn, ok := set.value.(*function); ok {
		facts.procedure = fn.template
	}
}

func (c *checker) noteMacro(cx lexical, form value, m *macro) {
	if c == nil {
		return
	}
	name := m.expander.template.name
	switch c.macrosUsed = append(c.macrosUsed, name); {
	case name == "dict-set!" || name == "dict-update!":
		c.note(cx, &rebinding{form})
	case name == "dotimes" && second(form).Len() == 2 && (c.defines(second(form).Car().Name()) || c.mayDefine(second(form).Car().Name())):
		c.ambiguous = append(c.ambiguous, second(form).Position())
	}
}

// noteBody notes which steps of a body are there for their effect alone.
func (c *checker) noteBody(cx lexical, steps []node) {
	for i, step := range steps {
		if n, isCall := step.(*call); c != nil && isCall && (i < len(steps)-1 || cx.depth == 0) {
			c.discarded[n] = true
		}
	}
}
