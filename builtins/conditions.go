package builtins

import (
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func conditions() eval.Topic {
	return eval.Topic{Name: "conditions", Builtins: []eval.Builtin{
		{
			Usage: "error message irritant...", Core: 1, CoreMax: 1,
			Doc:     "Fails. The message is all the arguments as println shows them, and the irritants are the condition's data.",
			Example: `(try (error "bad:" 42) (catch c (condition-message c))) => "bad: 42"`,
			Run:     signalError,
		},
		{
			Usage:   "raise x",
			Doc:     "Fails with x as the condition's data. A condition is raised as it is, with its traceback.",
			Example: "(try (raise 'oops) (catch c (condition-data c))) => oops",
			Run: func(m machine, args []value) value {
				m.Raise(raised(m, args[0]))
				return lisp.Nil()
			},
		},
		{
			Usage:   "raise-continuable x",
			Doc:     "Like raise, but returns what the innermost handler returns.",
			Example: "(with-exception-handler (lambda (c) 1) (lambda () (+ 1 (raise-continuable 'ask)))) => 2",
			Run:     func(m machine, args []value) value { return m.RaiseContinuable(raised(m, args[0])) },
		},
		{
			Usage:   "with-exception-handler handler:proc thunk:proc",
			Doc:     "Calls thunk. If that fails, handler gets the condition while the frames are alive; unless it was continuable, the condition then goes on outward.",
			Example: "(with-exception-handler (lambda (c) 0) (lambda () 5)) => 5",
			Run:     func(m machine, args []value) value { return m.WithHandler(args[0], args[1]) },
		},
		{
			Usage:   "condition? x",
			Doc:     "Whether x is a condition.",
			Example: "(condition? (eval '(car 5))) => #t",
			Run:     hasKind(lisp.KindCondition),
		},
		{
			Usage:   "condition-message c:condition",
			Doc:     "What went wrong.",
			Example: `(condition-message (eval '(car 5))) => "car: expected a pair, got 5"`,
			Run:     ofCondition(func(m machine, c *eval.Condition) value { return newString(m, c.Message()) }),
		},
		{
			Usage:   "condition-category c:condition",
			Doc:     "The category, as a string.",
			Example: `(condition-category (eval '(car 5))) => "evaluation"`,
			Run:     ofCondition(func(_ machine, c *eval.Condition) value { return lisp.String(string(c.Category())) }),
		},
		{
			Usage:   "condition-data c:condition",
			Doc:     "The list of irritants of error, or the value given to raise.",
			Example: `(condition-data (eval '(error "bad" 1 2))) => (1 2)`,
			Run:     ofCondition(func(_ machine, c *eval.Condition) value { return c.Data() }),
		},
		{
			Usage:   "condition-cause c:condition",
			Doc:     "The condition that was being handled, or was used as an operand; or nil.",
			Example: `(condition-message (condition-cause (eval '(+ 1 (eval '(error "first")))))) => "first"`,
			Run:     ofCondition(func(_ machine, c *eval.Condition) value { return eval.ConditionValue(c.Cause()) }),
		},
		{
			Usage:   "traceback c:condition",
			Doc:     "A list of (function file line column): the frame that failed, then its callers.",
			Example: "(map car (traceback (eval '((lambda () (car 5)))))) => (lambda toplevel)",
			Run:     func(m machine, args []value) value { return framesOrSelf(m, args[0]) },
		},
		{
			Usage:   "current-traceback",
			Doc:     "The live stack, as a traceback. It is no evidence.",
			Example: "(map car (current-traceback)) => (toplevel)",
			Run:     func(m machine, _ []value) value { return lisp.Traceback(m, m.Traceback()) },
		},
	}}
}

func ofCondition(part func(machine, *eval.Condition) value) func(machine, []value) value {
	return func(m machine, args []value) value { return part(m, eval.AsCondition(args[0])) }
}

// framesOrSelf returns the traceback of a condition, and any other value as it is.
func framesOrSelf(m machine, v value) value {
	if c := eval.AsCondition(v); c != nil {
		return lisp.Traceback(m, c.Traceback())
	}
	return v
}

func signalError(m machine, args []value) value {
	f := eval.Failure{Category: lisp.Evaluation, Message: joinTexts(m, args, " ").Text(), Data: listOf(m, args[1:]), Deliberate: true}
	for _, arg := range args {
		if c := eval.AsCondition(arg); c != nil && f.Cause == nil {
			// It is quoted in words that may be the evaluator's, and so may change.
			f.Cause, f.Deliberate = c, false
		}
	}
	m.Raise(m.NewCondition(f))
	return lisp.Nil()
}

func raised(m machine, v value) *eval.Condition {
	if c := eval.AsCondition(v); c != nil {
		return c
	}
	message := v.Text()
	if v.Kind() != lisp.KindString {
		message = lisp.Brief(v)
	}
	return m.NewCondition(eval.Failure{Category: lisp.Evaluation, Message: message, Data: v, Deliberate: true})
}
