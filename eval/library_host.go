package eval

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lispy/lispy/lisp"
)

// A HostProcedure declares a host's function.
type HostProcedure struct {
	Name, Doc, Example string
	// Params are as in a Builtin's Usage.
	Params string
	// Unchecked leaves the types of the arguments to Run, and keeps them only for docs and Check.
	Unchecked bool
	// MaxCalls, if positive, bounds its calls in one run.
	MaxCalls int
	// CallsHost says that Run calls StartHostCall before it calls the host, if it ever does.
	CallsHost bool
	Run       func(m *Machine, args []lisp.Value) lisp.Value
}

// Value returns the procedure.
func (h HostProcedure) Value() lisp.Value {
	b := newPrimitive(h.Name, parseSignature(h.Params, 0), h.Run)
	b.isHosts, b.isUnchecked, b.doc, b.example = true, h.Unchecked, h.Doc, h.Example
	b.maxCalls, b.callsHost = h.MaxCalls, h.CallsHost
	if h.Unchecked {
		b.kinds = parseSignature("any", 0).kinds
	}
	return b.value()
}

// CheckType returns an error unless types is the names of types with bars between.
func CheckType(types string) error {
	for name := range strings.SplitSeq(types, "|") {
		if _, known := parameterTypes[name]; !known {
			return fmt.Errorf("no type is called %q; the types are %s", name, typeNames())
		}
	}
	return nil
}

func typeNames() string {
	names := slices.Sorted(maps.Keys(parameterTypes))
	return strings.Join(names[1:], ", ") // the first is the empty name
}

// typedUsage is usage with the type of each parameter that has one.
func (b *primitive) typedUsage() string {
	words := []string{b.name}
	for _, p := range b.params {
		if name := strings.TrimSuffix(p.name, "..."); p.types != "" && p.types != "any" {
			p.name = name + ":" + p.types + p.name[len(name):]
		}
		words = append(words, p.name)
	}
	return "(" + strings.Join(words, " ") + ")"
}

// DescribeInput documents a name that the host binds for each run.
func (l *Library) DescribeInput(name, types, doc string) {
	if l.inputs == nil {
		l.inputs = map[string]Doc{}
	}
	l.inputs[name] = Doc{Name: name, Also: []string{}, Topic: "inputs", Usage: strings.TrimSuffix(name+":"+types, ":"), Text: doc}
}

// hostDoc describes one of the host's own names.
func (l *Library) hostDoc(name string) (Doc, bool) {
	v, found := l.hosts[name]
	if !found {
		doc, isInput := l.inputs[name]
		return doc, isInput
	}
	doc := Doc{Name: name, Also: []string{}, Topic: "host", Usage: name}
	describeValue(&doc, v)
	return doc, true
}

// ownIn returns what a name means to the library file that it stands in. A host's
// library sees the host's names too, and the standard library does not.
func (l *Library) ownIn(name value) (value, bool) {
	if v, found := l.hosts[name.Name()]; found && l.hostFiles[name.Position().Source.Name] {
		return v, true
	}
	return l.own(name.Name())
}

// Extend adds the definitions of a host's source to l, before l is first used. Like
// the standard library's, they are compiled once and no program can change what they
// call.
func (l *Library) Extend(source *lisp.Source, limits Limits) error {
	if l.hostFiles == nil {
		l.hostFiles, l.hostUses = map[string]bool{}, map[string][]string{}
	}
	l.hostFiles[source.Name] = true
	var procedures, constants []*template
	for form := range source.Form.Cdr().Items() {
		name, t, err := l.declare(form)
		if err != nil {
			return fmt.Errorf("%s: %w", form.Position(), err)
		}
		eachSymbol(form, func(symbol value) { l.hostUses[name] = append(l.hostUses[name], symbol.Name()) })
		if t.toplevel {
			t.name, constants = name, append(constants, t)
		} else {
			procedures = append(procedures, t)
		}
	}
	for _, t := range slices.Concat(constants, procedures) {
		if err := l.prepare(t, limits); err != nil {
			return fmt.Errorf("%s: %s: %w", t.at, t.name, err)
		}
	}
	return nil
}

// declare gives a procedure or a macro its value. For a constant it returns a top-level template.
func (l *Library) declare(form value) (name string, t *template, err error) {
	head, params, body := form.Car().Name(), second(form).Cdr(), afterSecond(form)
	name = definedName(form).Name()
	isMacro := head == "define-macro" || head == "defmacro"
	switch _, isTaken := l.hosts[name]; {
	case !isMacro && head != "define" && head != "defun" || name == "" || body.Len() == 0:
		return name, nil, fmt.Errorf("a library has only definitions, got %s", lisp.Brief(form))
	case isTaken || keywords[name] != nil:
		return name, nil, fmt.Errorf("%s is defined already", name)
	case second(form).IsPair():
	case head != "define":
		params, body = body.Car(), body.Cdr()
	case body.Car().Car().IsSymbol("lambda"):
		params, body = second(body.Car()), afterSecond(body.Car())
	default:
		return name, &template{body: body, toplevel: true, library: true, lasting: true, place: place{at: form.Position()}}, nil
	}
	t, problem := newTemplateWithOptionals(lisp.Unmetered{}, name, params, body, place{at: form.Position()})
	if problem != "" {
		return name, nil, fmt.Errorf("%s: %s", name, problem)
	}
	t.library, t.lasting = true, true
	if l.hosts[name] = newClosure(t, nil).value(); isMacro {
		l.hosts[name] = newMacro(asClosure(l.hosts[name]))
	}
	return name, t, nil
}

// prepare compiles a procedure, or evaluates a constant.
func (l *Library) prepare(t *template, limits Limits) (err error) {
	_, failure := l.runIsolated(context.Background(), limits, func(m *Machine) {
		p := m.compileAnew(t)
		if len(p.unit.strays) > 0 {
			err = fmt.Errorf("it uses or sets %s, which is no constant or procedure of a library or the host", p.unit.strays[0])
			return
		}
		p.unit.share(t)
		if t.shared.Store(p); !t.toplevel {
			return
		}
		v := m.enter(fromBuiltin, &emptyClosure, p, m.top)
		f := m.newFork(m.env, func(bool) any { return nil })
		if l.hosts[t.name] = v; f.copyOf(v) != v {
			err = fmt.Errorf("a constant is data, and cannot hold a procedure; write (define (%s param...) body...)", t.name)
		}
	})
	if failure != nil {
		return failure
	}
	return err
}
