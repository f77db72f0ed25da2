package eval

import (
	"math"
	"slices"

	"github.com/lispy/lispy/lisp"
)

// Scheme's do, => and optional parameters become calls of the macros in stdlib/default/forms.lisp.

var sugarSource = &lisp.Source{Name: "forms", Library: true}

func librarySymbol(name string) value {
	return lisp.Symbol(name).At(lisp.Position{Source: sugarSource})
}

func isLibrarySymbol(v value, name string) bool { return v.IsSymbol(name) && identifierOf(v).library }

func (a *analyzer) do(cx lexical, form value) node {
	bindings, ending := second(form), afterSecond(form).Car()
	isLoop := bindings.IsList() && ending.IsPair() && ending.IsList() && !a.needsDefaultProfile(form)
	for binding := range bindings.Items() {
		a.m.Spend(0, valueBytes)
		isLoop = isLoop && binding.Car().Kind() == lisp.KindSymbol && (binding.Len() == 2 || binding.Len() == 3)
	}
	switch {
	case isLoop:
		return a.expression(cx, lisp.Cons(librarySymbol("%do"), form.Cdr()).At(form.Position()))
	case a.needsDefaultProfile(form):
		return a.errorNodeOf(lisp.Unsupported, cx, "do is not supported in the core profile; use begin for a sequence, and a procedure for a loop")
	}
	return a.errorNodeOf(lisp.Unsupported, cx, "do is not supported, except as Scheme's (do ((i 0 (+ i 1))) ((= i 3) result) body...); use begin for a sequence, and a named let for a loop")
}

// isArrowClause finds (test => receiver).
func (a *analyzer) isArrowClause(form, clause value) bool {
	return clause.Len() == 3 && second(clause).IsSymbol("=>") && !a.needsDefaultProfile(form)
}

const optionalsName = "%optionals"

// A markerKind says what a word in a parameter list means, in Scheme, Common Lisp or Clojure.
type markerKind uint8

const (
	notMarker markerKind = iota
	optionalMarker
	restMarker
	unsupportedMarker
)

func markerKindOf(param value) markerKind {
	switch param.Name() {
	case "#!optional", "&optional":
		return optionalMarker
	case "&rest", "&body", "#!rest", "&":
		return restMarker
	case "&key", "#!key", "&aux", "&whole", "&environment", "&allow-other-keys":
		return unsupportedMarker
	}
	return notMarker
}

// newTemplateWithOptionals is newTemplate for parameters that may have markers. After #!optional,
// a rest parameter takes the optional arguments, and the body starts by binding them.
func newTemplateWithOptionals(meter lisp.Meter, name string, params, body value, p place) (*template, string) {
	var names, defaults []value
	rest, required := params, -1
	for rest.IsPair() {
		param, marker := rest.Car(), markerKindOf(rest.Car())
		switch rest = rest.Cdr(); {
		case marker == optionalMarker && required < 0:
			required = len(names)
		case marker == optionalMarker:
			return nil, param.Name() + " must come only once"
		case marker == restMarker && rest.Len() == 1 && rest.Car().Kind() == lisp.KindSymbol:
			rest = rest.Car()
		case marker == restMarker:
			return nil, param.Name() + " must come just before the last parameter"
		case marker == unsupportedMarker:
			return nil, param.Name() + " is not supported; write (f a #!optional (b 2) . rest), or pass a dict"
		case required < 0:
			names = append(names, param)
		case param.Len() == 2:
			names, defaults = append(names, param.Car()), append(defaults, param)
		default:
			names, defaults = append(names, param), append(defaults, lisp.List(param, lisp.Nil()))
		}
		meter.Spend(0, 8*valueBytes)
	}
	if required < 0 {
		return newTemplate(meter, name, onto(names, rest), body, p)
	}
	if _, problem := newTemplate(meter, name, onto(names, rest), body, p); problem != "" {
		return nil, problem
	}
	given := librarySymbol(optionalsName)
	binding := onto([]value{librarySymbol("%optional"), given, lisp.List(defaults...), rest}, body)
	if body.Len() > 1 && body.Car().Kind() == lisp.KindString {
		return newTemplate(meter, name, onto(names[:required], given), lisp.List(body.Car(), binding), p)
	}
	return newTemplate(meter, name, onto(names[:required], given), lisp.List(binding), p)
}

func onto(items []value, tail value) value {
	for _, item := range slices.Backward(items) {
		tail = lisp.Cons(item, tail)
	}
	return tail
}

// optionals returns the (name default) of each optional parameter, and the rest parameter after them or nil.
func (t *template) optionals() (defaults, rest value, has bool) {
	if !t.variadic || !isLibrarySymbol(t.params[len(t.params)-1], optionalsName) {
		return defaults, rest, false
	}
	binding := t.body.Car()
	if t.body.Len() == 2 {
		binding = second(t.body)
	}
	return afterSecond(binding).Car(), second(afterSecond(binding)), true
}

// most returns how many arguments t takes at most.
func (t *template) most() int {
	if defaults, rest, has := t.optionals(); has && rest.IsNull() {
		return t.required() + defaults.Len()
	} else if t.variadic {
		return math.MaxInt
	}
	return len(t.params)
}

func (t *template) takes(argc int) bool { return t.required() <= argc && argc <= t.most() }

// foreignMarker returns a parameter such as &rest, which only the core profile takes for a name, or "".
func (t *template) foreignMarker() string {
	for _, param := range t.params[:min(len(t.params), 16)] {
		if markerKindOf(param) != notMarker {
			return param.Name()
		}
	}
	return ""
}
