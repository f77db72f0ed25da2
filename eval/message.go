package eval

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/show"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A name in a frame or a message is cut here, since a program can make one as long as it likes.
const longestName = 200

// Describe returns v as a message shows it: briefly, and with nil told from the empty list.
func Describe(v lisp.Value) string { return show.Brief(v) }

func countMessage(name string, least, most, got int, usage string) string {
	expected := text.Count(least, "argument")
	switch {
	case most == math.MaxInt:
		expected = "at least " + expected
	case most > least:
		expected = fmt.Sprintf("%d to %d arguments", least, most)
	}
	return fmt.Sprintf("%s: expected %s, got %d; the usage is %s", name, expected, got, usage)
}

func (t *template) wrongCount(got int) string {
	message := countMessage(t.name, t.required(), t.most(), got, t.usage())
	if t.foreignMarker() != "" {
		return message + "; a rest parameter is written after a dot, as in (f a . rest)"
	}
	return message
}

func (t *template) usage() string {
	const mostShown = 12
	words, params, takesRest := []string{t.name}, t.params, t.variadic
	defaults, rest, hasOptionals := t.optionals()
	if hasOptionals {
		params, takesRest = params[:t.required()], !rest.IsNull()
	}
	for _, param := range params[:min(len(params), mostShown)] {
		words = append(words, lisp.Brief(param))
	}
	for ; defaults.IsPair() && len(words) <= mostShown; defaults = defaults.Cdr() {
		words = append(words, "["+lisp.Brief(defaults.Car().Car())+"]")
	}
	if !rest.IsNull() {
		words = append(words, lisp.Brief(rest))
	}
	if takesRest || len(params) > mostShown {
		words[len(words)-1] += "..."
	}
	if t.name == "lambda" {
		return "(lambda (" + strings.Join(words[1:], " ") + ") ...)"
	}
	return "(" + strings.Join(words, " ") + ")"
}

func notCallable(f value, args []value) string {
	message := Describe(f) + " is not a procedure"
	switch {
	case len(args) > 1 && asPrimitive(args[0]) != nil:
		return message + "; the operator comes first, as in (" + cutName(args[0].Name()) + " " + Describe(f) + " ...)"
	case f.Kind() == lisp.KindMacro:
		return message + "; wrap the macro in a lambda"
	case f.Kind() == lisp.KindDict:
		return message + "; look up a key with (get d key)"
	case f.Kind() == lisp.KindCondition:
		return message
	default:
		return message + "; brackets mean a call, so for a list write (list ...) or '(...)"
	}
}

// unboundHint returns the setting that would give a name a value, or nil.
func (env *Env) unboundHint(ref *globalRef) error {
	if !ref.sibling && keywords[ref.name.Name()] == nil && env.library.hides(ref.name.Name()) {
		return remedy.Profile
	}
	if HintFor(ref.name.Name()) == inRappterbook {
		return remedy.Rappterbook
	}
	return nil
}

// explainUnbound returns the message for a name that has no value, and whether that says why.
func (env *Env) explainUnbound(ref *globalRef) (message string, isExplained bool) {
	name := ref.name.Name()
	message = "unbound variable: " + text.Cut(name, longestName)
	_, isInput := env.library.inputs[name]
	switch {
	case len(name) > longestName:
	case ref.sibling:
		message += "; the values of a let cannot see each other, so use let*"
	case keywords[name] != nil:
		message += "; it is a special form, so it only works first in a list"
	case isInput:
		message += "; it is an input of the host's, and none was given"
	case env.library.hides(name):
		message += "; it is not in the core profile"
	case ref.scope.defines(identifierOf(ref.name)):
		message += "; its define has not run yet, so move that before this"
	case HintFor(name) != "":
		message += "; " + HintFor(name)
	case isFraction().MatchString(name):
		message += "; there are no fractions, so write (/ " + strings.Replace(name, "/", " ", 1) + ")"
	case strings.HasPrefix(name, ":") && len(name) > 1:
		message += fmt.Sprintf("; there are no keywords, so write %q", text.Cut(name[1:], longestName))
	case strings.ContainsAny(name, "{}"):
		message += `; braces are not brackets here, so write a dict as (dict "key" value)`
	default:
		return message, false
	}
	return message, true
}

var isFraction = text.Pattern(`^-?\d+/\d+$`)

// definitionOf returns where the file that names a global defines it at top level, if it does.
func definitionOf(meter lisp.Meter, ref *globalRef) lisp.Position {
	if source := ref.at.Source; source != nil {
		meter.Spend(source.Form.Len()/4, 0)
		for form := range source.Form.Items() {
			if isDefinition(form) && definedName(form).IsSymbol(ref.name.Name()) {
				return form.Position()
			}
		}
	}
	return lisp.Position{}
}

// unboundMessage says what the author most likely meant by a name that has no value.
func (env *Env) unboundMessage(meter lisp.Meter, ref *globalRef) string {
	name := ref.name.Name()
	if at := definitionOf(meter, ref); at.Source != nil && !ref.sibling {
		return fmt.Sprintf("unbound variable: %s; its define at line %d has not run yet, so move that before this", cutName(name), at.Line)
	}
	message, isExplained := env.explainUnbound(ref)
	if isExplained {
		return message
	}
	meter.Spend(len(env.values)/4, 0)
	// The program's own names come first, so that helpr finds helper and not help.
	nearestAmong := func(own bool) string {
		return text.Nearest(name, func(yield func(string) bool) {
			offer := func(candidate string) bool {
				meter.Spend(1+min(len(name), 64)/4, 0)
				return env.library.offers(candidate) == own || yield(candidate)
			}
			ref.scope.names(offer)
			env.Names()(offer)
		})
	}
	nearest := cmp.Or(nearestAmong(true), nearestAmong(false))
	if nearest == "" {
		return message
	}
	return message + "; did you mean " + nearest + "?"
}
