package eval

import "github.com/lispy/lispy/lisp"

// report downgrades what a try is there to catch, since a program may fail on purpose.
func (c *checker) report(cx lexical, at lisp.Position, warning bool, message string) {
	c.add(cx, Finding{At: at, Message: message, Warning: warning})
}

func (c *checker) add(cx lexical, f Finding) {
	if c.reported[f.At.Source] > 0 && (!cx.guarded || f.Warning) && !c.foreign.Contains(f.At) {
		c.findings = append(c.findings, f)
	}
}

func (c *checker) checkNote(n note) {
	switch node := n.node.(type) {
	case *errorExpr:
		c.report(n.cx, node.at, false, node.message)
	case *globalRef:
		c.checkName(n.cx, node)
	case *assignment:
		if ref, isGlobal := node.target.(*globalRef); isGlobal && !node.defines {
			c.checkName(n.cx, ref)
		}
	case *call:
		if !node.late {
			c.checkCall(n.cx, node)
		}
	case *rebinding:
		c.checkRebinding(n.cx, node.form)
	}
}

func (c *checker) checkName(cx lexical, ref *globalRef) {
	name := ref.name.Name()
	inStdlib := isPrivate(name) && c.m.env.library.entries[name] != nil // only its own files use these
	if c.m.globals[ref.slot] == marker(unboundMarker) && !c.mayDefine(name) && !inStdlib {
		c.add(cx, Finding{At: ref.at, Message: c.unboundMessage(ref), Warning: cx.guarded, Err: c.m.env.unboundHint(ref)})
		if HintFor(name) != "" && cx.at.Start+1 == ref.at.Start {
			c.foreign = cx.at
		}
	}
}

// unboundMessage looks for the nearest name only so many times, since each search goes through all names.
func (c *checker) unboundMessage(ref *globalRef) string {
	const mostSuggestions = 32
	if c.suggestions[ref.at.Source]++; c.reported[ref.at.Source] > 0 && c.suggestions[ref.at.Source] <= mostSuggestions {
		return c.m.env.unboundMessage(c.m, ref)
	}
	message, _ := c.m.env.explainUnbound(ref)
	return message
}

func (c *checker) checkCall(cx lexical, n *call) {
	builtin, t := c.calleeOf(n)
	message := ""
	switch literal, isLiteral := n.callee.(*constant); {
	case t != nil && !t.takes(len(n.args)):
		message = t.wrongCount(len(n.args))
	case builtin != nil:
		if message = builtin.wrongCount(len(n.args), c.m.env.library.core); message == "" {
			message = wrongLiteral(builtin, c.valuesOf(n.args), c.m.env.library.core)
		}
	case isLiteral && !isProcedure(literal.value):
		message = notCallable(literal.value, c.valuesOf(n.args))
	}
	if message != "" {
		c.report(cx, cx.at, false, message)
	} else if builtin != nil {
		c.checkMisuse(cx, n, builtin)
	}
}

func (c *checker) checkMisuse(cx lexical, n *call, b *primitive) {
	if b.misuse == nil {
		return
	}
	args := c.valuesOf(n.args)
	for i, arg := range n.args {
		if made, isCall := arg.(*call); isCall && !made.late {
			if maker, _ := c.calleeOf(made); maker != nil && !maker.isHosts && (maker.name == "dict" || maker.name == "make-dict") {
				args[i] = lisp.NewDictBuilder(lisp.Unmetered{}).Dict()
			}
		}
	}
	isCore := c.m.env.library.core
	if message := b.misuse(callContext{node: n, isCore: isCore}, args); message != "" {
		c.report(cx, cx.at, isCore, message)
	}
}

// noteArithmetic marks the calls whose values go where only a number will do.
func (c *checker) noteArithmetic(n *call) {
	b, _ := c.calleeOf(n)
	for i, arg := range n.args {
		if inner, isCall := arg.(*call); isCall && b != nil && len(b.params) > 0 {
			inner.feedsArithmetic = b.param(i).accepts(lisp.Int(0)) && !b.param(i).accepts(lisp.Bool(true))
		}
	}
}

// calleeOf returns the procedure that a call certainly calls, if there is one.
func (c *checker) calleeOf(n *call) (*primitive, *template) {
	if v := n.calledVariable(); v != nil && v.procedure != nil && !v.assigned && !v.pinned {
		return nil, v.procedure.template
	}
	if fn, ok := n.callee.(*function); ok {
		return nil, fn.template
	}
	v := c.valueOf(n.callee)
	if closure := asClosure(v); closure != nil {
		return nil, closure.template
	}
	return asPrimitive(v), nil
}

// valueOf returns the value that n certainly has, or one like it; or else the unbound marker.
func (c *checker) valueOf(n node) value {
	switch n := n.(type) {
	case *constant:
		return n.value
	case *function:
		return newClosure(n.template, nil).value()
	case *globalRef:
		name := n.name.Name()
		facts, initial := c.globals[name], c.m.env.library.initial(name)
		switch {
		case c.mayDefine(name):
		case facts == nil && initial == c.m.globals[n.slot]:
			return initial
		case facts != nil && facts.definitions == 1 && !facts.assigned && facts.procedure != nil && (initial == marker(unboundMarker) || facts.replacesLibrary()):
			return newClosure(facts.procedure, nil).value()
		}
	}
	return marker(unboundMarker)
}

func (c *checker) valuesOf(nodes []node) []value {
	values := make([]value, len(nodes))
	for i, n := range nodes {
		values[i] = c.valueOf(n)
	}
	return values
}

func wrongLiteral(b *primitive, args []value, isCore bool) string {
	b.convertWholeFloats(args, isCore)
	for i, arg := range args {
		if !b.param(i).accepts(arg) {
			return b.wrongType(args, i, b.param(i).expected())
		}
	}
	if b.vet != nil {
		if mistake := b.vet(args); mistake != "" {
			return b.name + ": " + mistake
		}
	}
	return ""
}

// checkRebinding finds a dict-set! that its author expects the caller to see.
func (c *checker) checkRebinding(cx lexical, form value) {
	v := newAnalyzer(c.m).find(cx.scope, second(form))
	if v == nil || v.defined || v.scope != v.scope.fn.scope || v.scope.fn.loop != nil {
		return
	}
	usage, name := c.usageIndex(), v.scope.fn.template.name
	isUsed := usage.lastUse[v] > cx.at.End || usage.results[name] > 0 || c.globals[name] == nil
	c.report(cx, cx.at, isUsed,
		form.Car().Name()+" rebinds only the parameter "+cutName(v.name)+", so the caller's dict stays as it was; return the new dict, and use that")
}

// A usageIndex says who may look at a variable, or at what a procedure returns.
type usageIndex struct {
	lastUse map[*variable]int32 // where the last form that names it ends
	results map[string]int      // mentions of a global, less the calls whose value is not used
}

func (c *checker) usageIndex() *usageIndex {
	if c.usage != nil {
		return c.usage
	}
	c.usage = &usageIndex{lastUse: map[*variable]int32{}, results: map[string]int{}}
	for _, n := range c.notes {
		switch node := n.node.(type) {
		case *localRef:
			c.usage.lastUse[node.variable] = max(c.usage.lastUse[node.variable], n.cx.at.End)
		case *globalRef:
			c.usage.results[node.name.Name()]++
		case *call:
			if ref, isGlobal := node.callee.(*globalRef); isGlobal && c.discarded[node] {
				c.usage.results[ref.name.Name()]--
			}
		}
	}
	return c.usage
}
