package eval

import (
	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// A slotAssigner gives each symbol of a program a global.
type slotAssigner struct {
	program      *Program
	latest       [64]string // some names that have one, by their address, which most equal names share
	mayBindMacro bool
}

// visit takes a form that came from the reader, and so is of bounded depth.
func (s *slotAssigner) visit(form value) {
	whole := form
	for ; form.IsPair(); form = form.Cdr() {
		if item := form.Car(); item.IsPair() {
			s.visit(item)
		} else if item.Kind() == lisp.KindSymbol {
			s.add(item.Name())
		}
	}
	if form.Kind() == lisp.KindSymbol {
		s.add(form.Name())
	}
	switch whole.Car().Name() {
	case "define-macro", "defmacro":
		s.mayBindMacro = true
	case "define", "defun", "set!":
		slot, isGlobal := s.program.slots[definedName(whole).Name()]
		s.mayBindMacro = s.mayBindMacro || isGlobal && asMacro(s.program.initial[slot]) != nil
	}
}

func (s *slotAssigner) add(name string) {
	p, address := s.program, word.TextAddress(name)
	latest := &s.latest[(address^address>>6)%uintptr(len(s.latest))]
	if *latest == name && name != "" {
		return
	}
	if _, seen := p.slots[name]; !seen && keywords[name] == nil {
		p.slots[name] = len(p.initial)
		p.initial = append(p.initial, p.library.initial(name))
	}
	*latest = name
}

// eachSymbol visits the symbols of a form that came from the reader, and so is of bounded depth.
func eachSymbol(form value, visit func(value)) {
	for ; form.IsPair(); form = form.Cdr() {
		eachSymbol(form.Car(), visit)
	}
	if form.Kind() == lisp.KindSymbol {
		visit(form)
	}
}

// noteMacroNames adds the macros that a form from the reader looks like defining.
func noteMacroNames(form value, names map[string]bool) map[string]bool {
	if form.Car().IsSymbol("define-macro") || form.Car().IsSymbol("defmacro") {
		if names == nil {
			names = map[string]bool{}
		}
		names[definedName(form).Name()] = true
	}
	for item := range form.Items() {
		names = noteMacroNames(item, names)
	}
	return names
}

// countBindings adds up the forms that look like defining or setting each macro, in a form from the reader.
func countBindings(form value, isMacro func(name string) bool, counts map[string]int) map[string]int {
	if isDefinition(form) || form.Car().IsSymbol("set!") {
		if name := definedName(form).Name(); isMacro(name) {
			if counts == nil {
				counts = map[string]int{}
			}
			counts[name]++
		}
	}
	for item := range form.Items() {
		if item.IsPair() {
			counts = countBindings(item, isMacro, counts)
		}
	}
	return counts
}

func isDefinition(form value) bool {
	head := form.Car().Name()
	return head == "define" || head == "defun" || head == "define-macro" || head == "defmacro"
}

// definedName returns the f of (define f ...) and of (define (f ...) ...).
func definedName(form value) value {
	target := form.Cdr().Car()
	if target.IsPair() {
		return target.Car()
	}
	return target
}
