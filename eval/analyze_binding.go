package eval

import "github.com/lispy/lispy/lisp"

func (a *analyzer) lambda(cx lexical, form value) node {
	return a.procedure(cx, "lambda", second(form), afterSecond(form))
}

func (a *analyzer) procedure(cx lexical, name string, params, body value) node {
	parse := newTemplateWithOptionals
	if a.m.env.library.core {
		parse = newTemplate
	}
	t, problem := parse(a.m, name, params, body, cx.place)
	if problem != "" {
		return a.errorNode(cx, "%s: %s", cutName(name), problem)
	}
	t.library = cx.fn.template.library
	a.warnOfMarker(cx, t)
	if cx.scope == nil && a.checker == nil {
		a.unit.deferred = append(a.unit.deferred, t)
		return &deferred{t}
	}
	return a.function(cx, t)
}

func (a *analyzer) define(cx lexical, form value) node {
	target := second(form)
	switch {
	case target.IsPair():
		return a.defineProcedure(cx, form, target.Car(), target.Cdr(), afterSecond(form), false)
	case target.Kind() != lisp.KindSymbol:
		return a.errorNode(cx, "define: expected a name, got %s", Describe(target))
	case form.Len() > 3:
		return a.errorNode(cx, "define: expected one value for %s, got %d; a procedure is (define (%[1]s param...) body...)", Describe(target), form.Len()-2)
	}
	return a.bind(cx, target, a.operand(cx, afterSecond(form).Car()))
}

func (a *analyzer) defun(cx lexical, form value) node {
	return a.defineProcedure(cx, form, second(form), afterSecond(form).Car(), afterSecond(form).Cdr(), false)
}

func (a *analyzer) defineMacro(cx lexical, form value) node {
	header := second(form)
	if !header.IsPair() {
		return a.errorNode(cx, "%s: expected (name param...), got %s", form.Car().Name(), Describe(header))
	}
	return a.defineProcedure(cx, form, header.Car(), header.Cdr(), afterSecond(form), true)
}

func (a *analyzer) defmacro(cx lexical, form value) node {
	if second(form).IsPair() {
		return a.defineMacro(cx, form)
	}
	return a.defineProcedure(cx, form, second(form), afterSecond(form).Car(), afterSecond(form).Cdr(), true)
}

func (a *analyzer) defineProcedure(cx lexical, form, name, params, body value, isMacro bool) node {
	switch {
	case name.Kind() != lisp.KindSymbol:
		return a.errorNode(cx, "%s: expected a name, got %s", Describe(form.Car()), Describe(name))
	case body.IsNull():
		return a.errorNode(cx, "%s: %s has no body", Describe(form.Car()), Describe(name))
	}
	procedure := a.procedure(cx, name.Name(), params, body)
	if isMacro {
		procedure = &macroOf{procedure, body}
	}
	return a.bind(cx, name, procedure)
}

// bind is a define of a value that has been analyzed.
func (a *analyzer) bind(cx lexical, name value, init node) node {
	definedMacro, isMacro := init.(*macroOf)
	n := &assignment{value: used(init), defines: true, witnessed: a.witnesses(name)}
	if cx.scope == nil {
		a.noteRedefinition(name)
		a.noteStray(cx, name)
		n.target = a.globalRef(cx, name)
		a.checker.note(cx, n)
		return n
	}
	cx.scope.definitions++
	v := cx.scope.definable(identifierOf(name))
	switch {
	case v == nil:
		v = a.declareDefined(cx.scope, name)
		v.procedure, _ = init.(*function)
	case v.unit == a.unit:
		v.assigned = true
	case !v.boxed():
		return a.lateCaptureError(cx, v)
	}
	if v.unit == a.unit {
		if v.isDeclared = true; isMacro {
			v.isMacro, v.macroText = true, definedMacro.text
		}
		if cx.certain && v.readyAt == never && v.scope == cx.scope {
			v.readyAt, v.storedAt = a.tick(), a.clock
			if fn, ok := init.(*function); ok {
				v.readyAt = fn.createdAt
			}
		}
	}
	n.target = &localRef{variable: v}
	return n
}

// witnesses reports whether the run folds assignments, and the program itself wrote this symbol.
func (a *analyzer) witnesses(symbol value) bool {
	return a.unit.witnessed && !identifierOf(symbol).library
}

func (a *analyzer) noteRedefinition(name value) { a.redefine.set(name.Name(), true) }

// definable returns the variable that a define of id in s gives a new value, if there is one.
func (s *scope) definable(id identifier) *variable {
	for s.byName.get(id) == nil && s.extends {
		s = s.parent
	}
	return s.byName.get(id)
}

func (a *analyzer) set(cx lexical, form value) node {
	name := second(form)
	if name.Kind() != lisp.KindSymbol {
		return a.errorNode(cx, "set!: expected a name, got %s", Describe(name))
	}
	target, isGlobal := a.resolve(cx, cx.scope, name), false
	for link := &target; *link != nil; {
		switch ref := (*link).(type) {
		case *constant: // the library is frozen, so this is the program's global of that name
			a.noteStray(cx, name)
			*link = a.globalRef(cx, name)
		case *localRef:
			if v := ref.variable; v.unit == a.unit {
				v.assigned = true
			} else if !v.boxed() {
				return a.lateCaptureError(cx, v)
			}
			link = &ref.otherwise
		case *globalRef:
			link, isGlobal = new(node), true
		default:
			return ref
		}
	}
	n := &assignment{target: target, value: used(a.operand(cx, afterSecond(form).Car())), witnessed: a.witnesses(name)}
	if isGlobal {
		a.noteRedefinition(name)
	}
	a.checker.note(cx, n)
	return n
}

// checkBindings returns nil if bindings is a list of (name value).
func (a *analyzer) checkBindings(cx lexical, form, bindings value) node {
	keyword := Describe(form.Car())
	if !bindings.IsList() {
		return a.errorNode(cx, "%s: expected a list of (name value), got %s", keyword, Describe(bindings))
	}
	for binding := range bindings.Items() {
		a.m.Spend(0, 4*valueBytes)
		if binding.Kind() == lisp.KindSymbol {
			return a.errorNode(cx, "%s: each binding needs brackets of its own, as in (%[1]s ((%s value)) body...)", keyword, Describe(binding))
		}
		if binding.Len() != 2 || binding.Car().Kind() != lisp.KindSymbol {
			cx.place = cx.moveTo(binding)
			return a.errorNode(cx, "%s: expected (name value), got %s", keyword, Describe(binding))
		}
	}
	return nil
}

func (a *analyzer) let(cx lexical, form value) node {
	if second(form).Kind() == lisp.KindSymbol {
		return a.namedLet(cx, form)
	}
	if problem := a.checkBindings(cx, form, second(form)); problem != nil {
		return problem
	}
	inner := cx
	b := &block{scope: a.newScope(&inner), at: cx.at, witnessed: a.witnesses(form.Car())}
	cx.siblings = b.scope
	for binding := range second(form).Items() {
		if b.scope.byName.get(identifierOf(binding.Car())) != nil {
			return a.errorNode(cx, "let: the name %s is bound twice", Describe(binding.Car()))
		}
		b.inits = append(b.inits, used(a.operand(cx, second(binding))))
		a.declare(b.scope, binding.Car())
	}
	b.body = a.body(inner, afterSecond(form))
	return b
}

// letInOrder is let* and letrec. Both are one scope with a define for each
// binding, as let* is for the reference.
func (a *analyzer) letInOrder(cx lexical, form value) node {
	if problem := a.checkBindings(cx, form, second(form)); problem != nil {
		return problem
	}
	b := &block{scope: a.newScope(&cx), at: cx.at}
	var steps []node
	for binding := range second(form).Items() {
		step := a.bind(cx, binding.Car(), a.operand(cx, second(binding)))
		if n, ok := step.(*assignment); ok {
			n.witnessed = a.witnesses(form.Car())
		}
		steps = append(steps, step)
	}
	b.body = &sequence{append(steps, a.body(cx, afterSecond(form)))}
	return b
}

func (a *analyzer) namedLet(cx lexical, form value) node {
	name, bindings := second(form), afterSecond(form).Car()
	switch {
	case a.needsDefaultProfile(form):
		return a.errorNode(cx, "let: a named let is not in the core profile")
	case form.Len() < 4:
		return a.errorNode(cx, "let: expected (let name ((variable value)...) body...), got %s", lisp.Brief(form))
	}
	if problem := a.checkBindings(cx, form, bindings); problem != nil {
		return problem
	}
	params := lisp.NewListBuilder(lisp.Unmetered{}, bindings.Len())
	for binding := range bindings.Items() {
		params.Add(binding.Car())
	}
	t, problem := newTemplate(a.m, name.Name(), params.List(), afterSecond(form).Cdr(), cx.place)
	if problem != "" {
		return a.errorNode(cx, "let: %s", problem)
	}
	t.library = cx.fn.template.library
	l := &loop{}
	for binding := range bindings.Items() {
		l.inits = append(l.inits, a.operand(cx, second(binding)))
	}
	if !identifierOf(name).library {
		a.checker.note(cx, l)
	}
	l.self = a.declareDefined(a.newScope(&cx), name)
	l.fn = a.function(cx, t)
	l.fn.loop, l.self.procedure, l.self.readyAt = l, l.fn, l.fn.createdAt
	if !t.variadic {
		a.loops = append(a.loops, l)
	}
	return l
}
