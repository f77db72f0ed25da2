package eval

import (
	"slices"

	"github.com/lispy/lispy/eval/internal/kernel"
	"github.com/lispy/lispy/lisp"
)

// A kernel has instructions for the builtins that the general code inlines, which cost no steps.
// It calls the others that have no effects, and bails if one fails or allocates.

// builtin returns what n certainly calls, if that is a builtin.
func (c *kernelCompiler) builtin(s kernelScope, n *call) *primitive {
	if n.inline != nil || n.late {
		return n.inline
	}
	if fixed, isConstant := n.callee.(*constant); isConstant {
		return asPrimitive(fixed.value)
	}
	cell := c.cellOf(s.kernelFrame, n.callee)
	if cell == nil || asPrimitive(cell.first) == nil {
		return nil
	}
	cell.isFixed = true
	return asPrimitive(cell.first)
}

// indexOf returns the number by which instructions name a builtin.
func (c *kernelCompiler) indexOf(b *primitive) uint64 {
	if !slices.Contains(c.builtins, b) {
		c.builtins = append(c.builtins, b)
	}
	return uint64(slices.Index(c.builtins, b))
}

func (c *kernelCompiler) builtinFlow(s kernelScope, n *call, b *primitive, to sink) {
	switch {
	case b.inline.test == nil || !b.inline.takes(len(n.args)):
		c.deliver(to, c.builtinValue(s, n, b))
	case b.name == "not":
		c.asTest(to, func(to sink) { c.flow(s, n.args[0], to.negated()) })
	default:
		args := c.terms(s, n.args)
		c.asTest(to, func(to sink) { c.builtinTest(b, args[0], args[len(args)-1], to) })
	}
}

func (c *kernelCompiler) builtinTest(b *primitive, x, y term, to sink) {
	unary := func(op kernel.Op, k kind, to sink) {
		x = c.as(k, x)
		c.test(to, kernel.Instruction{Op: op}, x, x)
	}
	switch b.name {
	case "<":
		c.ordered(less, x, y, to)
	case ">":
		c.ordered(less, y, x, to)
	case "<=":
		c.ordered(atMost, x, y, to)
	case ">=":
		c.ordered(atMost, y, x, to)
	case "=", "equal?":
		c.equal(x, y, to)
	case "!=":
		c.equal(x, y, to.negated())
	case "eq?":
		c.test(to, kernel.Instruction{Op: kernel.IfIdentical, K: c.indexOf(b)}, c.as(anyKind, x), c.as(anyKind, y))
	case "zero?":
		if x.kind == anyKind {
			x = c.as(floatKind, x)
		}
		c.equal(x, c.constant(lisp.Int(0)), to)
	case "odd?":
		unary(kernel.IfOdd, intKind, to)
	case "even?":
		unary(kernel.IfOdd, intKind, to.negated())
	case "null?":
		unary(kernel.IfNull, anyKind, to)
	case "pair?":
		unary(kernel.IfPair, anyKind, to)
	default:
		c.bail()
	}
}

// An opFamily has an operation for each kind of operands.
type opFamily [anyKind + 1]kernel.Op

var (
	less      = opFamily{intKind: kernel.IfLessInt, floatKind: kernel.IfLessFloat, anyKind: kernel.IfLess}
	atMost    = opFamily{intKind: kernel.IfAtMostInt, floatKind: kernel.IfAtMostFloat, anyKind: kernel.IfAtMost}
	adds      = opFamily{intKind: kernel.AddInt, floatKind: kernel.AddFloat, anyKind: kernel.Add}
	subtracts = opFamily{intKind: kernel.SubtractInt, floatKind: kernel.SubtractFloat, anyKind: kernel.Subtract}
	times     = opFamily{intKind: kernel.MultiplyInt, floatKind: kernel.MultiplyFloat, anyKind: kernel.Multiply}
	divides   = opFamily{floatKind: kernel.DivideFloat}
	least     = opFamily{intKind: kernel.MinInt, floatKind: kernel.MinFloat, anyKind: kernel.Min}
	greatest  = opFamily{intKind: kernel.MaxInt, floatKind: kernel.MaxFloat, anyKind: kernel.Max}
	absolute  = opFamily{intKind: kernel.AbsInt, floatKind: kernel.AbsFloat, anyKind: kernel.Abs}
)

// numericKind is that in which two operands are added or compared. A float makes the other one a float.
func numericKind(x, y term) kind {
	if x.kind == floatKind || y.kind == floatKind {
		return floatKind
	}
	return x.kind.join(y.kind)
}

func (c *kernelCompiler) ordered(family opFamily, x, y term, to sink) {
	k := numericKind(x, y)
	c.test(to, kernel.Instruction{Op: family[k]}, c.as(k, x), c.as(k, y))
}

func (c *kernelCompiler) equal(x, y term, to sink) {
	if x.kind != anyKind && y.kind != anyKind {
		c.ordered(opFamily{intKind: kernel.IfEqualInt, floatKind: kernel.IfEqualFloat}, x, y, to)
		return
	}
	equal, _ := c.m.env.library.own("=")
	c.test(to, kernel.Instruction{Op: kernel.IfEqual, K: c.indexOf(asPrimitive(equal))}, c.as(anyKind, x), c.as(anyKind, y))
}

func (c *kernelCompiler) operate(family opFamily, k kind, x, y term) term {
	return c.apply(family[k], k, c.as(k, x), c.as(k, y))
}

// builtinValue leaves its result in the first register that was free.
func (c *kernelCompiler) builtinValue(s kernelScope, n *call, b *primitive) term {
	first := c.next
	if b.wrongCount(len(n.args), c.m.env.library.core) != "" || b.inline.argc == 0 && !b.isPure {
		return c.bail()
	}
	args := c.terms(s, n.args)
	result, isInlined := term{}, false
	if b.inline.argc > 0 && len(args) > 0 && len(args) <= 3 && c.isReachable {
		result, isInlined = c.inlinedValue(n, b.name, args)
	}
	if !isInlined {
		result = c.calledValue(b, args)
	}
	c.move(first, result)
	result.reg, result.producer, c.next = first, len(c.code), first+1
	return result
}

func (c *kernelCompiler) calledValue(b *primitive, args []term) term {
	if !b.isPure {
		return c.bail()
	}
	first := c.next
	for _, arg := range args {
		reg := c.next
		c.move(reg, c.as(anyKind, arg))
		c.next = reg
		c.temporary()
	}
	return c.compute(kernel.Instruction{Op: kernel.Builtin, K: c.indexOf(b)}, anyKind, term{reg: first}, term{reg: len(args)})
}

func (c *kernelCompiler) inlinedValue(n *call, name string, args []term) (_ term, isInlined bool) {
	x, y := args[0], args[len(args)-1]
	fold := func(family opFamily, kindOf func(x, y term) kind) (term, bool) {
		for _, y := range args[1:] {
			x = c.operate(family, kindOf(x, y), x, y)
		}
		return x, len(args) > 1
	}
	part := func(ops ...kernel.Op) (term, bool) {
		for _, op := range ops {
			x = c.as(anyKind, x)
			x = c.apply(op, anyKind, x, x)
		}
		return x, true
	}
	joinedKind := func(x, y term) kind { return x.kind.join(y.kind) }
	switch name {
	case "+":
		return fold(adds, numericKind)
	case "*":
		return fold(times, numericKind)
	case "-":
		if len(args) == 1 {
			return c.operate(times, x.kind, x, c.constant(lisp.Int(-1))), true
		}
		return fold(subtracts, numericKind)
	case "/":
		return fold(divides, func(term, term) kind { return floatKind })
	case "min":
		return fold(least, joinedKind)
	case "max":
		return fold(greatest, joinedKind)
	case "abs":
		return c.operate(absolute, x.kind, x, x), true
	case "add1", "inc":
		return c.operate(adds, x.kind, x, c.constant(lisp.Int(1))), true
	case "sub1", "dec":
		return c.operate(subtracts, x.kind, x, c.constant(lisp.Int(1))), true
	case "quotient":
		return c.divided(kernel.Quotient, kernel.Quotient, x, y)
	case "//":
		return c.divided(kernel.FloorDivide, kernel.FloorDivideBy, x, y)
	case "%", "mod", "modulo", "remainder":
		return c.divided(kernel.Modulo, kernel.ModuloBy, x, y)
	case "car", "first":
		return part(kernel.Car)
	case "cdr", "rest":
		return part(kernel.Cdr)
	case "cadr":
		return part(kernel.Cdr, kernel.Car)
	case "caddr":
		return part(kernel.Cdr, kernel.Cdr, kernel.Car)
	case "get", "dict-get":
		return c.get(n, args), true
	}
	return term{}, false
}

func (c *kernelCompiler) divided(op, byConstant kernel.Op, x, y term) (_ term, isInlined bool) {
	if x.kind == floatKind || y.kind == floatKind {
		return term{}, false
	}
	in := kernel.Instruction{Op: op}
	if divisor, isInt := y.value.Int(); isInt && divisor > 1 {
		in.Op = byConstant
		in.K, in.D = kernel.Reciprocal(divisor)
	}
	return c.compute(in, intKind, c.as(intKind, x), c.as(intKind, y)), true
}

func (c *kernelCompiler) get(n *call, args []term) term {
	if n.inline == nil {
		return c.bail()
	}
	in := kernel.Instruction{Op: kernel.Get, D: uint8(c.constant(lisp.Nil()).reg)}
	if len(args) == 3 {
		in.D = uint8(c.as(anyKind, args[2]).reg)
	} else if n.site.frames > 0 {
		in.K, in.To = c.noteNil(n.site, missingKey), int32(c.hidden(&c.latestNil))
	}
	return c.compute(in, anyKind, c.as(anyKind, args[0]), c.as(anyKind, args[1]))
}
