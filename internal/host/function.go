package host

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

var (
	contextType = reflect.TypeFor[context.Context]()
	errorType   = reflect.TypeFor[error]()
)

// A hostFunc is a Go function that programs can call.
type hostFunc struct {
	name               string
	fn                 reflect.Value
	direct             *directCall // may be nil
	takesContext       bool
	reenters           bool           // it can reach the run, through a context or a func in its arguments
	params             []reflect.Type // those that a program gives
	names              []string       // of those, if the host gave any
	hasValue, hasError bool
	isStrict           bool
}

// resultsOf accepts (), (T), (error) and (T, error). The error may be of any type that can be nil.
func resultsOf(t reflect.Type) (hasValue, hasError, ok bool) {
	n := t.NumOut()
	hasError = n > 0 && t.Out(n-1).Implements(errorType) && canBeNil(t.Out(n-1)) && (n == 2 || !traitsOf(t.Out(0)).isSpecial)
	hasValue = n == 2 || n == 1 && !hasError
	return hasValue, hasError, n < 2 || n == 2 && hasError
}

func newHostFunc(name string, fn any, isStrict bool) (*hostFunc, error) {
	h := &hostFunc{name: name, fn: reflect.ValueOf(fn), direct: directCallOf(fn), isStrict: isStrict}
	if h.fn.Kind() != reflect.Func || h.fn.IsNil() {
		return nil, fmt.Errorf("expected a func, got %T", fn)
	}
	t := h.fn.Type()
	var ok bool
	if h.hasValue, h.hasError, ok = resultsOf(t); !ok {
		return nil, fmt.Errorf("a %s must return at most a value and an error", t)
	}
	h.takesContext = t.NumIn() > 0 && t.In(0) == contextType
	for i := range t.NumIn() {
		param := t.In(i)
		if param.Kind() == reflect.Func && !isCallback(param) {
			return nil, fmt.Errorf("the parameter %s must return an error last, since calling a program can fail", param)
		}
		if i > 0 || !h.takesContext {
			if t.IsVariadic() && i == t.NumIn()-1 {
				param = param.Elem()
			}
			h.params = append(h.params, param)
		}
		h.reenters = h.reenters || !isScalar(reflect.Zero(param))
	}
	return h, nil
}

func isCallback(t reflect.Type) bool {
	_, hasError, ok := resultsOf(t)
	return ok && hasError && t.Out(t.NumOut()-1) == errorType && !t.IsVariadic()
}

// A hostCall is a host function in progress, and the context it is given.
type hostCall struct {
	context.Context
	// mu is held while the host function uses m, and for good once it has returned.
	mu     sync.Mutex
	m      *eval.Machine
	failed *eval.Condition // what the latest call back returned
}

type hostCallKey struct{}

func (c *hostCall) Value(key any) any {
	if key == (hostCallKey{}) {
		return c
	}
	return c.Context.Value(key)
}

// hostCallSteps pays for reflection.
const hostCallSteps = 8

func (h *hostFunc) run(m *eval.Machine, args []lisp.Value) lisp.Value {
	m.AbortIfSpeculating()
	m.Spend(hostCallSteps, 0)
	m.Poll()
	if h.direct != nil && arePlain(args, h.params) {
		return h.runDirectly(m, args)
	}
	d := decoder{m: m, isStrict: h.isStrict}
	if h.reenters {
		d.call = &hostCall{Context: m.Context(), m: m}
	}
	in := h.arguments(&d, args)
	m.StartHostCall(args)
	out, err := h.invoke(in)
	var calledBack *eval.Condition
	if d.call != nil {
		d.call.mu.Lock()
		calledBack = d.call.failed
	}
	m.Poll()
	if err == nil && h.hasError && isFailure(out[len(out)-1]) {
		err = out[len(out)-1].Interface().(error)
	}
	switch {
	case calledBack != nil && err == error(calledBack): //nolint:errorlint // only the very condition keeps its traceback
		m.Raise(calledBack)
	case err != nil:
		h.fail(m, err)
	case h.hasValue:
		result, err := (&encoder{m: m, copies: true}).item(out[0], 0)
		return checkedResult(m, result, err)
	}
	return lisp.Nil()
}

func (h *hostFunc) runDirectly(m *eval.Machine, args []lisp.Value) lisp.Value {
	for _, arg := range args {
		(&decoder{m: m}).chargeText(arg)
	}
	m.StartHostCall(args)
	out, err := h.direct.safely(args)
	if m.Poll(); err != nil {
		h.fail(m, err)
	}
	result, unfit := out.value, (*conversionError)(nil)
	if f, _ := result.Float(); result.Kind() == lisp.KindFloat {
		result, unfit = encodeFloat(f)
	} else if result == lisp.Nil() {
		result, unfit = (&encoder{m: m, copies: true}).text(out.text)
	}
	return checkedResult(m, result, unfit)
}

// isFailure takes an empty list of errors for none.
func isFailure(err reflect.Value) bool {
	return !err.IsNil() && (err.Kind() != reflect.Slice && err.Kind() != reflect.Map || err.Len() > 0)
}

func checkedResult(m *eval.Machine, result lisp.Value, err *conversionError) lisp.Value {
	if err != nil {
		m.Fail(lisp.InvalidData, "%w", err.from("result"))
	}
	return result
}

func (h *hostFunc) fail(m *eval.Machine, err error) {
	message := fmt.Sprintf("%s: %v", h.name, err)
	m.SpendOverhead(len(message)) // which the error keeps whole
	m.Raise(m.NewCondition(eval.Failure{Category: lisp.Evaluation, Message: text.Cut(message, 4096), Err: err}))
}

func (h *hostFunc) arguments(d *decoder, args []lisp.Value) []reflect.Value {
	in := make([]reflect.Value, 0, len(args)+1)
	if h.takesContext {
		in = append(in, reflect.ValueOf(d.call))
	}
	for i, arg := range args {
		target := reflect.New(h.params[min(i, len(h.params)-1)]).Elem()
		if err := d.decode(arg, target, 0); err != nil {
			argument := fmt.Sprint("argument ", i+1)
			if h.names != nil {
				argument = h.names[min(i, len(h.names)-1)]
			}
			message := h.name + ": " + err.from(argument).Error()
			d.m.Raise(d.m.NewCondition(eval.Failure{Category: lisp.Evaluation, Message: message, Err: err.cause, Cause: eval.AsCondition(arg)}))
		}
		in = append(in, target)
	}
	return in
}

func (h *hostFunc) invoke(in []reflect.Value) (out []reflect.Value, err error) {
	defer returnPanic(&err)
	return h.fn.Call(in), nil
}

// returnPanic, when deferred, makes a host function's panic its error.
func returnPanic(err *error) {
	switch thrown := recover().(type) {
	case nil:
	case error:
		*err = fmt.Errorf("panic: %w", thrown)
	default:
		*err = fmt.Errorf("panic: %v", thrown)
	}
}

var errNotInHostCall = errors.New("lispy: a program can be called back only while the host function runs, and one call at a time")

// reenter does work on the run's machine. If that meets a limit, the run ends
// when the host function returns, whatever it does with the error.
func (c *hostCall) reenter(work func(*eval.Machine) error) (err error) {
	if c == nil || !c.mu.TryLock() {
		return errNotInHostCall
	}
	defer c.mu.Unlock()
	if c.failed = c.m.Shield(func() { err = work(c.m) }); c.failed != nil {
		return c.failed
	}
	return err
}

func hostCallOf(ctx context.Context) *hostCall {
	call, _ := ctx.Value(hostCallKey{}).(*hostCall)
	return call
}

// Call is lispy.Call.
func Call(ctx context.Context, procedure lisp.Value, args []any) (result Value, err error) {
	err = hostCallOf(ctx).reenter(func(m *eval.Machine) error {
		result = NewValue(m.ApplyForHost(procedure, Arguments(m, args)), new(m.Limits()))
		return nil
	})
	return result, err
}

// Reenter does work on the machine of the run that gave a host function its context.
func Reenter(ctx context.Context, work func(*eval.Machine)) error {
	return hostCallOf(ctx).reenter(func(m *eval.Machine) error {
		work(m)
		return nil
	})
}

// Charge is lispy.Charge.
func Charge(ctx context.Context, steps, bytes int) error {
	return Reenter(ctx, func(m *eval.Machine) { m.Spend(min(max(steps, 0), eval.NoLimit), min(max(bytes, 0), eval.NoLimit)) })
}

// callback makes a Go func of a procedure.
func (d *decoder) callback(procedure lisp.Value, into reflect.Value) *conversionError {
	t, call, isStrict := into.Type(), d.call, d.isStrict
	switch {
	case call == nil || !isCallback(t):
		return cannotConvert("only a host function can take a func, and it must return an error last; use Session.Call")
	case procedure.Kind() != lisp.KindProcedure:
		return expected("a procedure", procedure)
	}
	d.m.Spend(0, 256)
	into.Set(reflect.MakeFunc(t, func(in []reflect.Value) []reflect.Value {
		out := make([]reflect.Value, t.NumOut())
		for i := range out {
			out[i] = reflect.New(t.Out(i)).Elem()
		}
		var args []any
		for _, arg := range in {
			if arg.Type() != contextType {
				args = append(args, arg.Interface())
			}
		}
		err := call.reenter(func(m *eval.Machine) error {
			if len(out) == 1 {
				m.Owning(func() { m.ApplyForHost(procedure, Arguments(m, args)) }) // which lets go of the result
			} else if err := (&decoder{m, call, isStrict}).decode(m.ApplyForHost(procedure, Arguments(m, args)), out[0], 0); err != nil {
				return err.from("result of " + lisp.Brief(procedure))
			}
			return nil
		})
		if err != nil {
			out[len(out)-1].Set(reflect.ValueOf(err))
		}
		return out
	}))
	return nil
}
