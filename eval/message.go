package eval

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A name in a frame or a message is cut here, since a program can make one as long as it likes.
const longestName = 200

// Describe returns v as a message shows it: briefly, and with nil told from the empty list.
func Describe(v lisp.Value) string {
	if v == lisp.Nil() {
		return "nil"
	}
	return lisp.Brief(v)
}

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
	most := len(t.params)
	if t.variadic {
		most = math.MaxInt
	}
	message := countMessage(t.name, t.required(), most, got, t.usage())
	if slices.ContainsFunc(t.params[:min(len(t.params), 16)], func(p value) bool { return strings.HasPrefix(p.Name(), "&") }) {
		return message + "; a rest parameter is written after a dot, as in (f a . rest)"
	}
	return message
}

func (t *template) usage() string {
	const mostShown = 12
	words := []string{t.name}
	for _, param := range t.params[:min(len(t.params), mostShown)] {
		words = append(words, lisp.Brief(param))
	}
	if t.variadic || len(t.params) > mostShown {
		words[len(words)-1] += "..."
	}
	return "(" + strings.Join(words, " ") + ")"
}

func notCallable(f value) string {
	message := Describe(f) + " is not a procedure"
	switch f.Kind() {
	case lisp.KindMacro:
		return message + "; wrap the macro in a lambda"
	case lisp.KindDict:
		return message + "; look up a key with (get d key)"
	case lisp.KindCondition:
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
	case spellings[name] != "":
		message += "; " + spellings[name]
	case strings.HasPrefix(name, ":") && len(name) > 1:
		message += fmt.Sprintf("; there are no keywords, so write %q", text.Cut(name[1:], longestName))
	case strings.ContainsAny(name, "{}"):
		message += `; braces are not brackets here, so write a dict as (dict "key" value)`
	default:
		return message, false
	}
	return message, true
}

// unboundMessage says what the author most likely meant by a name that has no value.
func (env *Env) unboundMessage(meter lisp.Meter, ref *globalRef) string {
	name := ref.name.Name()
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

// spellings holds what other Lisps, and Python, call things that go by another name here.
var spellings = func() map[string]string {
	hints := map[string]string{
		"else":          "else only works as the last clause of a cond or case",
		"catch":         "catch only works as a clause of try",
		"finally":       "finally only works as a clause of try",
		"return":        "a procedure returns the value of its last form",
		"set-car!":      "data is immutable, so build a new pair with cons",
		"set-cdr!":      "data is immutable, so build a new pair with cons",
		"exit":          "a program ends after its last form; leave the REPL with :quit or Ctrl-D",
		"quit":          "leave the REPL with :quit or Ctrl-D",
		"=>":            "cond has no =>; bind the value with let",
		"funcall":       "call a procedure directly, as in (f x)",
		"recur":         "call the procedure by its name, or use a named let",
		"loop":          "loop with (let loop ((i 0)) ...), while or dotimes",
		"for":           "loop with for-each, dotimes or a named let",
		"format":        "build text with string-append, or print with println",
		"printf":        "print with println, which takes any number of values",
		"define-syntax": "write a macro with defmacro and quasiquote",
		"call/cc":       "there are no continuations; leave early with raise and try",
	}
	for here, elsewhere := range map[string]string{
		"define": "def defvar defparameter defconstant", "defun": "defn", "lambda": "fn λ", "set!": "setq setf",
		"begin": "progn", "#t": "t True #true", "#f": "False #false", "nil": "None NIL", "try": "guard handler-case",
		"map": "mapcar", "filter": "remove-if-not keep", "for-each": "dolist doseq mapc", "length": "len vector-length hash-count",
		"nth": "elt aref vector-ref", "list": "vector", "drop": "list-tail nthcdr", "range": "iota", "cons": "conj push",
		"equal?": "equal eql eqv? == string= string-equal", "eq?": "eq", "!=": "/= not= <>", "mod": "rem", "expt": "** ^",
		"add1": "1+", "sub1": "1-", "ceil": "ceiling", "zero?": "zerop", "even?": "evenp", "odd?": "oddp",
		"null?": "endp", "list?": "listp", "pair?": "consp cons?", "number?": "numberp", "string?": "stringp", "symbol?": "symbolp",
		"any": "some ormap exists", "every": "andmap for-all", "find": "find-if findf", "count": "count-if", "pipe": "->> ->",
		"string-append": "str concatenate", "substring": "subs subseq", "string-contains?": "string-contains string-search",
		"string-upcase": "upper-case upper", "string-downcase": "lower-case lower", "string->number": "parse-integer int float",
		"display": "princ", "print": "write prin1 pr", "println": "displayln puts", "newline": "terpri",
		"dict": "hash hash-map make-hash make-hash-table", "get": "gethash hash-ref hash-table-ref hash-table-get",
		"dict-set": "hash-set", "dict-set!": "hash-set! hash-table-set! puthash", "dict-remove": "dissoc hash-remove remhash",
		"has-key?": "hash-has-key? dict-has-key? dict-has? hash-table-exists?", "keys": "hash-keys hash-table-keys",
		"values": "vals hash-values hash-table-values", "dict-merge": "merge", "letrec": "labels flet letfn", "load": "require import",
	} {
		for name := range strings.FieldsSeq(elsewhere) {
			hints[name] = "here that is spelt " + here
		}
	}
	return hints
}()
