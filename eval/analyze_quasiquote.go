package eval

import "github.com/lispy/lispy/lisp"

func (a *analyzer) quasiquote(cx lexical, form value) node {
	if a.needsDefaultProfile(form) {
		return a.errorNodeOf(lisp.Unsupported, cx, "quasiquote is not in the core profile; build the form with list and cons")
	}
	return a.quasi(cx, second(form), 1)
}

func isMarked(form value, mark string) bool { return form.Len() == 2 && form.Car().IsSymbol(mark) }

func isQuasiMark(form value) bool {
	return isMarked(form, "unquote") || isMarked(form, "unquote-splicing") || isMarked(form, "quasiquote")
}

// quasi analyzes a template that stands inside so many quasiquotes.
func (a *analyzer) quasi(cx lexical, form value, level int) node {
	a.m.Spend(0, nodeBytes)
	cx.fn.size++
	if !form.IsPair() {
		return &constant{form}
	}
	cx = a.descend(cx, form)
	switch {
	case isMarked(form, "quasiquote"):
		level++
	case isMarked(form, "unquote") && level == 1:
		return a.operand(cx, second(form))
	case isMarked(form, "unquote-splicing") && level == 1:
		return a.errorNode(cx, ",@ only works among the items of a list")
	case isQuasiMark(form):
		level--
	}
	q, unchanged := &quasi{at: cx.at}, true
	add := func(part node, written value) node {
		c, isConstant := part.(*constant)
		unchanged = unchanged && isConstant && c.value == written
		return part
	}
	rest := form
	// (a . ,b) reads as (a unquote b), so a mark can also stand for the tail.
	for ; rest.IsPair() && (rest == form || !isQuasiMark(rest)); rest = rest.Cdr() {
		item := rest.Car()
		splices := level == 1 && isMarked(item, "unquote-splicing")
		if q.splices = append(q.splices, splices); splices {
			q.items = append(q.items, add(a.operand(cx, second(item)), item))
		} else {
			q.items = append(q.items, add(a.quasi(cx, item, level), item))
		}
	}
	if q.tail = add(a.quasi(cx, rest, level), rest); unchanged {
		return &constant{form}
	}
	return q
}

func (g generator) quasi(q *quasi) code {
	g = g.reserving(builtinSlots) // for its Go frame
	items, tail, at := g.operands(q.items), g.reserving(len(q.items)).operand(q.tail), g.site(q.at)
	offset := g.next
	return func(m *Machine) value {
		base := m.evaluateInto(offset, items)
		end := tail(m)
		if end.IsNull() {
			end = lisp.Empty()
		}
		m.spill(offset-1, end)
		m.pushSite(at, base+len(items))
		m.ownFrom = m.allocated()
		list := lisp.NewListBuilder(m, 0)
		for i, v := range m.stack[base : base+len(items)] {
			switch {
			case !q.splices[i]:
				list.Add(v)
			case v.IsList():
				for item := range v.Items() {
					list.Add(item)
				}
			default:
				m.failBecause(AsCondition(v), lisp.Evaluation, ",@ expected a list, got "+Describe(v))
			}
		}
		result := list.Onto(end)
		m.sites, m.ownFrom = m.sites-1, notOwning
		return result
	}
}
