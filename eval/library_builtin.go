package eval

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A Builtin declares a procedure written in Go. Its arity and type checks, its
// error messages, lispy check and the manual all come from this one declaration.
type Builtin struct {
	// Usage is the names, separated by commas, and then the parameters:
	// "nth,list-ref xs:list i:int". A parameter is name or name:type|type. One
	// in square brackets is optional; one that ends in "..." takes the rest.
	// A name that starts with % is for the standard library alone.
	Usage string
	Doc   string
	// Example is an expression, " => ", and how its value prints.
	Example string
	// Core is how many of the names the core profile has, and CoreMax the most
	// arguments they take there, if that is fewer.
	Core, CoreMax int
	// Privileged says that it acts on the globals or the gate. Taken from a source
	// that eval runs, it acts on that source's, wherever it is called.
	Privileged bool
	// Pure says that it calls nothing, and that its arguments alone decide what it does. Hot code may call it twice for one call.
	Pure bool
	// Needs is the grant without which it fails, if there is one.
	Needs lisp.Grant
	// Run gets arguments that fit Usage, and must not keep the slice. It is nil
	// only for apply, which the evaluator performs itself.
	Run func(m *Machine, args []lisp.Value) lisp.Value
	// Vet, if set, tells lispy check what Run would find wrong with a call, or "". An
	// argument that only a run can tell is of none of the kinds in package lisp.
	Vet func(args []lisp.Value) string
}

// A primitive is the procedure value for one name of a Builtin.
type primitive struct {
	object   word.Object
	name     string
	Run      func(m *Machine, args []value) value
	cost     int
	isPure   bool
	setsKeys bool // it is the library's dict-set
	inline   inlining
	vet      func([]value) string
	misuse   misuse
	env      *Env // that a privileged builtin is tied to
	// Only a host's function has these.
	isHosts, isUnchecked bool
	callsHost            bool
	maxCalls             int
	doc, example         string
	signature
}

type signature struct {
	params            []parameter
	min, max, coreMax int
	kinds             [4]uint16 // those of each parameter, laid out for speed; the last stands for all the rest
}

type parameter struct {
	name  string
	types string
	kinds uint16 // a bit for each lisp.Kind, and improperPairs
}

const (
	improperPairs = 1 << 15
	unknownValue  = 1 << word.Private // what the checker has for a value that only a run can tell
)

type parameterType struct {
	kinds   uint16
	article string
}

var parameterTypes = map[string]parameterType{
	"":          {math.MaxUint16, "anything"},
	"any":       {math.MaxUint16, "anything"},
	"number":    {1<<lisp.KindInt | 1<<lisp.KindFloat, "a number"},
	"int":       {1 << lisp.KindInt, "an integer"},
	"string":    {1 << lisp.KindString, "a string"},
	"text":      {1<<lisp.KindString | 1<<lisp.KindSymbol, "a string"},
	"symbol":    {1 << lisp.KindSymbol, "a symbol"},
	"pair":      {1<<lisp.KindPair | improperPairs, "a pair"},
	"list":      {1<<lisp.KindPair | 1<<lisp.KindNil | 1<<lisp.KindEmpty, "a list"},
	"dict":      {1 << lisp.KindDict, "a dict"},
	"key":       {1<<lisp.KindString | 1<<lisp.KindInt | 1<<lisp.KindSymbol, "a string, integer or symbol"},
	"any-key":   {1<<lisp.KindString | 1<<lisp.KindInt | 1<<lisp.KindSymbol | 1<<lisp.KindBool | 1<<lisp.KindPair | 1<<lisp.KindEmpty, "a string, integer or symbol (or a boolean or a list)"},
	"proc":      {1 << lisp.KindProcedure, "a procedure"},
	"bool":      {1 << lisp.KindBool, "#t or #f"},
	"nil":       {1 << lisp.KindNil, "nil"},
	"handle":    {1 << lisp.KindHandle, "a handle"},
	"condition": {1 << lisp.KindCondition, "a condition"},
}

func parseSignature(params string, coreMax int) signature {
	var s signature
	for field := range strings.FieldsSeq(params) {
		name, types, _ := strings.Cut(strings.Trim(field, "[]."), ":")
		p := parameter{name: name, types: types}
		for typeName := range strings.SplitSeq(types, "|") {
			t, known := parameterTypes[typeName]
			if !known {
				panic("eval: no parameter type is called " + typeName)
			}
			p.kinds |= t.kinds | unknownValue
		}
		switch {
		case strings.HasSuffix(field, "..."):
			p.name, s.max = name+"...", math.MaxInt
		case field[0] == '[':
			p.name, s.max = "["+name+"]", s.max+1
		default:
			s.min, s.max = s.min+1, s.max+1
		}
		s.params = append(s.params, p)
	}
	if len(s.params) > 0 {
		for i := range s.kinds {
			s.kinds[i] = s.param(i).kinds
		}
		for _, p := range s.params[min(len(s.kinds), len(s.params)):] {
			s.kinds[len(s.kinds)-1] &= p.kinds
		}
	}
	s.coreMax = s.max
	if coreMax > 0 {
		s.coreMax = coreMax
	}
	return s
}

func newPrimitive(name string, s signature, run func(*Machine, []value) value) *primitive {
	b := &primitive{name: name, Run: run, cost: 1, signature: s}
	b.object.Name = &b.name
	return b
}

func (b *primitive) value() value { return value(word.Ref(word.Builtin, 0, b)) }

func asPrimitive(v value) *primitive {
	if word.Word(v).Is(word.Builtin) {
		return word.Deref[primitive](word.Word(v))
	}
	return nil
}

func (s *signature) param(i int) *parameter { return &s.params[min(i, len(s.params)-1)] }

func kindBit(v value) uint16 {
	if w := word.Word(v); w.Bits()&^0xff00 != uint64(word.Pair) || w.IsNumber() {
		return w.KindBit()
	}
	return improperPairs // a pair with no length
}

func (p *parameter) accepts(v value) bool { return p.kinds&kindBit(v) != 0 }

func (s *signature) accepts(args []value) bool {
	if len(args) < s.min || len(args) > s.max {
		return false
	}
	for i, arg := range args {
		if !s.param(i).accepts(arg) {
			return false
		}
	}
	return true
}

func (p *parameter) expected() string {
	var articles []string
	for typeName := range strings.SplitSeq(p.types, "|") {
		articles = append(articles, parameterTypes[typeName].article)
	}
	return strings.Join(articles, " or ")
}

func (b *primitive) usage() string {
	words := []string{b.name}
	for _, p := range b.params {
		words = append(words, p.name)
	}
	return "(" + strings.Join(words, " ") + ")"
}

// wrongCount returns "" if b takes argc arguments.
func (b *primitive) wrongCount(argc int, core bool) string {
	switch {
	case argc < b.min || argc > b.max:
		return countMessage(b.name, b.min, b.max, argc, b.usage())
	case core && argc > b.coreMax:
		return fmt.Sprintf("%s: takes at most %s in the core profile, got %d", b.name, text.Count(b.coreMax, "argument"), argc)
	}
	return ""
}

// wrongType words a type error in argument i, with the likely fix.
func (b *primitive) wrongType(args []value, i int, expected string) string {
	message := b.name + ": expected " + expected
	if b.max > 1 {
		message += fmt.Sprintf(" for argument %d (%s)", i+1, strings.Trim(b.param(i).name, "[]."))
	}
	message += ", got " + Describe(args[i])
	switch got := args[i]; {
	case b.acceptsReordered(args, i):
		message += "; the arguments look swapped: the order is " + b.usage()
	case got.Kind() == lisp.KindString && strings.HasPrefix(b.param(i).types, "number"):
		message += "; string->number reads a number, and string-append joins text"
	}
	return message
}

// acceptsReordered reports whether swapping argument i with another would mend the call.
func (b *primitive) acceptsReordered(args []value, i int) bool {
	// Nil fits wherever a list does, and is far more often a missing value.
	if len(args) > 4 || b.param(i).accepts(args[i]) || args[i] == lisp.Nil() {
		return false
	}
	for j := range args {
		swapped := slices.Clone(args)
		swapped[i], swapped[j] = args[j], args[i]
		// A parameter that takes anything is no sign that the argument belongs there.
		if b.param(j).types != "" && b.param(j).types != b.param(i).types && b.accepts(swapped) {
			return true
		}
	}
	return false
}

// convertWholeFloats puts an integer in place of each whole float whose parameter takes no float.
func (b *primitive) convertWholeFloats(args []value, isCore bool) {
	if isCore && !b.isHosts {
		return
	}
	for i, arg := range args {
		if p := b.param(i); !p.accepts(arg) && p.accepts(arg.Whole()) {
			args[i] = arg.Whole()
		}
	}
}

// checkArguments converts the running builtin's arguments in place, and raises the error for any that it does not take.
func (m *Machine) checkArguments(args []value) {
	b := m.builtin
	if message := b.wrongCount(len(args), m.env.library.core); message != "" {
		m.failBecause(firstCondition(args), lisp.Evaluation, message)
	}
	b.convertWholeFloats(args, m.env.library.core)
	for i, arg := range args {
		if !b.isUnchecked && !b.param(i).accepts(arg) {
			m.RejectArgument(args, i, b.param(i).expected())
		}
	}
}

// RejectArgument raises the running builtin's type error for argument i.
func (m *Machine) RejectArgument(args []lisp.Value, i int, expected string) {
	message := m.builtin.wrongType(args, i, expected)
	// Where a pair is wanted, nil is most often the end of a list.
	if p := m.builtin.param(i); args[i] == lisp.Nil() && p.kinds&(1<<lisp.KindNil|improperPairs) == 0 && !m.IsWrittenEmpty(i) {
		message += m.explainNil()
	}
	m.failBecause(AsCondition(args[i]), lisp.Evaluation, message)
}
