package host

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

// A Declaration is a lispy.Func.
type Declaration struct {
	Name         string
	Params       []string
	Doc, Example string
	Fn           any
	MaxCalls     int
}

// Declare makes a builtin of a Go function. It also returns the parameters in full, as a manifest has them.
func Declare(d Declaration, isStrict bool) (procedure lisp.Value, params []string, err error) {
	h, err := newHostFunc(d.Name, d.Fn, isStrict)
	if err != nil {
		return procedure, nil, err
	}
	if len(d.Params) > 0 && len(d.Params) != len(h.params) {
		return procedure, nil, fmt.Errorf("it names %d parameters, but a program gives %d to a %T", len(d.Params), len(h.params), d.Fn)
	}
	isNarrowed := false
	for i, t := range h.params {
		name, types := fmt.Sprint("arg", i+1), ""
		if len(d.Params) > 0 {
			name, types, _ = strings.Cut(strings.TrimSuffix(d.Params[i], "..."), ":")
			h.names = append(h.names, fmt.Sprintf("argument %d (%s)", i+1, name))
		}
		params, isNarrowed = append(params, name+":"+cmp.Or(types, typesOf(t))), isNarrowed || types != ""
	}
	if h.fn.Type().IsVariadic() {
		params[len(params)-1] += "..."
		if h.names != nil {
			h.names[len(params)-1], _, _ = strings.Cut(params[len(params)-1], ":")
		}
	}
	d.Params = params
	procedure, err = d.procedure(h.run, !isNarrowed)
	return procedure, params, err
}

// Placeholder makes a builtin that checks its arguments, and then fails since the host is not there.
func Placeholder(d Declaration) (lisp.Value, error) {
	if d.Name == "" {
		return lisp.Nil(), errors.New("it has no name")
	}
	return d.procedure(func(m *eval.Machine, _ []lisp.Value) lisp.Value {
		m.Fail(lisp.Capability, "it is the host's, and only its declaration is here; to try a program, define a stand-in of the same name")
		return lisp.Nil()
	}, false)
}

func (d Declaration) procedure(run func(*eval.Machine, []lisp.Value) lisp.Value, isUnchecked bool) (lisp.Value, error) {
	for i, param := range d.Params {
		if i == len(d.Params)-1 {
			param = strings.TrimSuffix(param, "...")
		}
		name, types, _ := strings.Cut(param, ":")
		if len(strings.Fields(name)) != 1 || strings.ContainsAny(name, "[]. ") || strings.TrimSpace(name) != name {
			return lisp.Nil(), fmt.Errorf("expected a parameter as name or name:type, got %q", param)
		}
		if err := eval.CheckType(types); err != nil {
			return lisp.Nil(), fmt.Errorf("the parameter %s: %w", name, err)
		}
	}
	if d.MaxCalls < 0 {
		return lisp.Nil(), fmt.Errorf("the most calls must not be negative, got %d; 0 is no cap", d.MaxCalls)
	}
	return eval.HostProcedure{
		Name: d.Name, Doc: d.Doc, Example: d.Example, Params: strings.Join(d.Params, " "),
		Unchecked: isUnchecked, MaxCalls: d.MaxCalls, CallsHost: true, Run: run,
	}.Value(), nil
}
