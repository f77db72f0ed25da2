package eval

func (g generator) test(n node) test {
	g = g.inner().reserving(1)
	switch n := n.(type) {
	case *logic:
		return g.logicTest(n)
	case *call:
		if g.inlines(n) && n.inline.inline.test != nil {
			return n.inline.inline.test(g.inlineSite(n))
		}
	}
	v := g.expression(n)
	return func(m *Machine) bool { return v(m).IsTrue() }
}

func (g generator) tests(nodes []node) []test {
	tests := make([]test, len(nodes))
	for i, n := range nodes {
		tests[i] = g.test(n)
	}
	return tests
}

func (g generator) conditional(c *conditional) code {
	// Clauses nest in pairs while they are few, which is quickest, and loop when they are many.
	const mostNested = 4
	if len(c.tests) > mostNested {
		return g.longConditional(c)
	}
	if len(c.tests) == 0 {
		return g.expression(c.otherwise)
	}
	var rest node = &conditional{c.tests[1:], c.results[1:], c.otherwise}
	if len(c.tests) == 1 {
		rest = c.otherwise
	}
	otherwise := g.expression(rest)
	if c.results[0] == nil {
		first := g.operand(c.tests[0])
		return func(m *Machine) value {
			if v := first(m); v.IsTrue() {
				return v
			}
			return otherwise(m)
		}
	}
	holds, then := g.test(c.tests[0]), g.operandOf(c.results[0])
	return [3]func(test, operand, code) code{branch[inSlot], branch[literal], branch[computed]}[then.shape](holds, then, otherwise)
}

// branch is specialized by its first result, which is so often the base case of a recursion.
//
//go:noinline
func branch[Then fixed](holds test, then operand, otherwise code) code {
	return func(m *Machine) value {
		var shape Then
		switch {
		case !holds(m):
			return otherwise(m)
		case len(shape) == len(inSlot{}):
			return m.stack[m.fp+then.slot]
		case len(shape) == len(literal{}):
			return then.value
		}
		return then.code(m)
	}
}

func (g generator) longConditional(c *conditional) code {
	type clause struct {
		holds  test // nil if the clause gives the value of its test
		result code
	}
	clauses := make([]clause, len(c.tests))
	for i, result := range c.results {
		if result == nil {
			clauses[i].result = g.operand(c.tests[i])
		} else {
			clauses[i] = clause{g.test(c.tests[i]), g.expression(result)}
		}
	}
	otherwise := g.expression(c.otherwise)
	return func(m *Machine) value {
		for _, c := range clauses {
			if c.holds == nil {
				if v := c.result(m); v.IsTrue() {
					return v
				}
			} else if c.holds(m) {
				return c.result(m)
			}
		}
		return otherwise(m)
	}
}

// sequenceCode generates code for nodes that run in order. Only the last is in tail position.
func (g generator) sequenceCode(nodes []node) (leading []code, last code) {
	leading = make([]code, len(nodes)-1)
	for i := range leading {
		leading[i] = g.operand(nodes[i])
	}
	return leading, g.expression(nodes[len(leading)])
}

func (g generator) logic(l *logic) code {
	leading, last := g.sequenceCode(l.terms)
	if l.isOr {
		return func(m *Machine) value {
			for _, term := range leading {
				if v := term(m); v.IsTrue() {
					return v
				}
			}
			return afterOr(last(m))
		}
	}
	return func(m *Machine) value {
		for _, term := range leading {
			if v := term(m); !v.IsTrue() {
				return v
			}
		}
		return last(m)
	}
}

func (g generator) logicTest(l *logic) test {
	terms, decisive := g.tests(l.terms), l.isOr
	if len(terms) == 2 {
		first, second := terms[0], terms[1]
		if l.isOr {
			return func(m *Machine) bool { return first(m) || second(m) }
		}
		return func(m *Machine) bool { return first(m) && second(m) }
	}
	return func(m *Machine) bool {
		for _, term := range terms {
			if term(m) == decisive {
				return decisive
			}
		}
		return !decisive
	}
}

func (g generator) sequence(s *sequence) code {
	leading, last := g.sequenceCode(s.steps)
	if len(leading) == 1 {
		first := leading[0]
		return func(m *Machine) value {
			first(m)
			return last(m)
		}
	}
	return func(m *Machine) value {
		for _, step := range leading {
			step(m)
		}
		return last(m)
	}
}

func (g generator) try(t *tryExpr) code {
	g = g.inner().reserving(builtinSlots)
	run := g.expression(t.body)
	if t.catch != nil {
		run = catching(run, g.next, g.scoped(t.catch))
	}
	if t.finally == nil {
		return run
	}
	cleanup, spill := g.expression(t.finally), g.next-1
	return func(m *Machine) (result value) {
		failure := m.protect(func() { result = run(m) })
		if failure == nil {
			m.spill(spill, result)
			cleanup(m)
			return result
		}
		m.handle(failure, cleanup)
		m.Spend(failureSteps, 0)
		panic(failure) // the handlers have seen it already
	}
}

//go:noinline
func catching(body code, slot int, catch code) code {
	return func(m *Machine) (result value) {
		failure := m.catch(func() { result = body(m) })
		if failure == nil {
			return result
		}
		m.stack[m.fp+slot] = ConditionValue(failure)
		return m.handle(failure, catch)
	}
}

// handle runs a catch or finally clause. Any condition that it raises has failure as its cause.
func (m *Machine) handle(failure *Condition, run code) value {
	outer, held := m.handling, m.hold(ConditionValue(failure))
	if failure.escape == nil {
		m.handling = failure
	}
	result := run(m)
	m.handling = outer
	m.letGo(held)
	return result
}
