package eval

import "github.com/lispy/lispy/lisp"

// A node is an expression with its macros expanded and its names resolved. It
// is a pointer to one of the structs of this file, or a *function.
type node any

// nodeBytes covers a node, its site and its code.
const nodeBytes = 384

type (
	constant struct{ value value }

	localRef struct {
		variable *variable
		// otherwise is what the name means until the variable's define has run,
		// or nil if that has certainly happened.
		otherwise node
	}

	globalRef struct {
		name    value
		slot    int
		at      lisp.Position
		scope   *scope // for suggestions
		sibling bool   // an earlier binding of the same let has this name
	}

	// An assignment is a set!, or a define if it needs no value there before.
	assignment struct {
		target  node // *localRef or *globalRef
		value   node
		defines bool
		// witnessed says that the program's own text names the variable, so witness 2 folds the value.
		witnessed bool
	}

	// A conditional is an if or a cond. A nil result stands for the value of its test.
	conditional struct {
		tests, results []node
		otherwise      node
	}

	// An unmatched is the nil of a cond that has no else.
	unmatched struct {
		at   lisp.Position
		site *site // once it has code
	}

	logic struct {
		isOr  bool
		terms []node
	}

	sequence struct{ steps []node }

	// A block is a scope whose first variables take the values of inits.
	block struct {
		scope *scope
		inits []node
		body  node
		at    lisp.Position
		// witnessed is as for an assignment, and holds for all of inits.
		witnessed bool
	}

	// A loop is a named let.
	loop struct {
		self    *variable
		fn      *function
		inits   []node
		inlined bool // self is only ever tail-called, so no closure is needed
	}

	// A deferred is a lambda outside every scope, whose body compiles on its first call.
	deferred struct{ template *template }

	macroOf struct {
		expander node
		text     value
	}

	call struct {
		callee node
		args   []node
		inline *primitive // what callee is, if its work may be done in line
		// late says that callee may be a macro that cannot be expanded yet, so args is empty.
		late bool
		// For finding misuses: its value is an argument or is bound; and, as Check finds, must be a number.
		isUsed, feedsArithmetic bool
		// What is needed to compile the form again, should callee turn out to be a macro.
		form  value
		cx    lexical
		clock int
		// Once it has code: its site, and where its arguments go.
		site   *site
		offset int
	}

	// A macroUse is an expansion that holds for as long as a global has that macro.
	macroUse struct {
		slot      int
		macro     value
		expansion node
		call      *call // for when it has another
		defines   bool  // a variable of the scope around it
	}

	// An argument is a parameter's slot, before the body has boxed it.
	argument struct{ index int }

	tryExpr struct {
		body    node
		catch   *block // its one variable takes the condition
		finally node
		at      lisp.Position
	}

	// A quasi is a quasiquoted list.
	quasi struct {
		items   []node
		splices []bool
		tail    node
		at      lisp.Position
	}

	// An errorExpr is a malformed form, which raises its error when it is reached.
	errorExpr struct {
		category lisp.Category
		message  string
		at       lisp.Position
	}
)

// eachTail visits the expressions that are in tail position when n is.
func eachTail(n node, visit func(node)) {
	switch n := n.(type) {
	case *conditional:
		for _, result := range n.results {
			eachTail(result, visit)
		}
		eachTail(n.otherwise, visit)
	case *logic:
		eachTail(n.terms[len(n.terms)-1], visit)
	case *sequence:
		eachTail(n.steps[len(n.steps)-1], visit)
	case *block:
		eachTail(n.body, visit)
	case *probed:
		if n.watcher == nil {
			eachTail(n.node, visit)
		}
	case *macroUse:
		eachTail(n.expansion, visit)
	case *loop:
		visit(n)
		if n.inlined {
			eachTail(n.fn.body, visit)
		}
	default:
		visit(n)
	}
}

func (c *conditional) endsUnmatched() bool {
	_, is := c.otherwise.(*unmatched)
	return is
}

// used notes that the value of n is wanted.
func used(n node) node {
	switch n := n.(type) {
	case *call:
		n.isUsed = true
	case *probed:
		used(n.node)
	case *macroUse:
		used(n.expansion)
	case *block:
		used(n.body)
	case *conditional:
		for _, result := range n.results {
			used(result)
		}
		used(n.otherwise)
	}
	return n
}

// calleeName returns the global that c calls, or "".
func (c *call) calleeName() string {
	if ref, isGlobal := c.callee.(*globalRef); isGlobal {
		return ref.name.Name()
	}
	return ""
}

// calledVariable returns the local variable that c certainly calls, or nil.
func (c *call) calledVariable() *variable {
	if ref, ok := c.callee.(*localRef); ok && ref.otherwise == nil && !c.late {
		return ref.variable
	}
	return nil
}
