package evaltest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"slices"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/lisp"
)

// Plain is an evaluator with no fast path: it walks forms, looks names up in a
// chain of maps, and follows the manual for steps, frames and the witness. It
// borrows only the builtins and the library's macros.
type Plain struct {
	library *lispy.Session
	steps   int
	output  string
	stack   []plainFrame
	witness hash.Hash
	version int // of the witness

	expansions map[plainCall]lisp.Value
}

type plainFrame struct {
	code     lisp.Position // of the procedure's text
	function string
	at       lisp.Position
	tail     bool // entered by a tail call
}

type plainScope struct {
	parent *plainScope
	values map[string]any // a lisp.Value, *plainProc or plainBuiltin
}

type plainProc struct {
	name         string
	params, body lisp.Value
	scope        *plainScope
	at           lisp.Position
	library      bool
}

type plainBuiltin string

type plainMacro struct{ *plainProc }

// A plainCall is expanded once, when it is first reached.
type plainCall struct {
	form  lisp.Value
	macro plainMacro
}

// A plainTail is a call that is yet to be made.
type plainTail struct {
	f     any
	args  []any
	inOr  bool
	place lisp.Position
}

type plainFailure struct {
	message string
	frames  []lispy.Frame
}

func fromLibrary(v lisp.Value) bool { return v.Position().Source != nil && v.Position().Source.Library }

func keyOf(name lisp.Value) string { return fmt.Sprint(name.Name(), " ", fromLibrary(name)) }

func (s *plainScope) find(name lisp.Value) *plainScope {
	for ; s != nil; s = s.parent {
		if _, found := s.values[keyOf(name)]; found {
			return s
		}
	}
	return nil
}

func (s *plainScope) child() *plainScope { return &plainScope{s, map[string]any{}} }

func isTrue(v any) bool {
	data, isData := v.(lisp.Value)
	return !isData || data.IsTrue()
}

// expandOwn expands a call of the program's macro, out of the witness's sight.
func (p *Plain) expandOwn(call plainCall, at lisp.Position) lisp.Value {
	if _, isKnown := p.expansions[call]; !isKnown {
		witness, expansion := p.witness, &plainTail{f: call.macro.plainProc, place: at}
		for operand := range call.form.Cdr().Items() {
			expansion.args = append(expansion.args, operand)
		}
		p.witness = sha256.New()
		p.expansions[call] = p.finish(expansion, len(p.stack)).(lisp.Value)
		p.witness = witness
	}
	return p.expansions[call]
}

func (p *Plain) expand(form lisp.Value) lisp.Value {
	if slices.Contains([]string{"when", "unless", "while", "dotimes"}, form.Car().Name()) {
		return Must(p.library.Call(context.Background(), "macroexpand", form)).Value.Data()
	}
	return form
}

// size counts the expressions of a body, without those of the procedures inside it.
func (p *Plain) size(forms lisp.Value) (n int) {
	for form := range forms.Items() {
		form = p.expand(form)
		n++
		switch rest := form.Cdr(); form.Car().Name() {
		case "quote", "lambda":
		case "define", "set!":
			if !rest.Car().IsPair() {
				n += p.size(rest.Cdr())
			}
		case "if", "begin", "and", "or":
			n += p.size(rest)
		case "cond":
			for clause := range rest.Items() {
				if clause.Car().IsSymbol("else") {
					clause = clause.Cdr()
				}
				n += p.size(clause)
			}
		case "let", "let*":
			bindings, body := rest.Car(), rest.Cdr()
			if bindings.Kind() == lisp.KindSymbol {
				bindings, body = body.Car(), lisp.Nil()
			}
			for binding := range bindings.Items() {
				n += p.size(binding.Cdr())
			}
			n += p.size(body)
		case "try":
			clause := slices.Collect(rest.Cdr().Car().Items())
			n += 32 + p.size(lisp.List(rest.Car(), clause[len(clause)-1]))
		default:
			n += p.size(form)
		}
	}
	return n
}

func (p *Plain) value(form lisp.Value, s *plainScope, at lisp.Position) any {
	return p.finish(p.eval(form, s, at), len(p.stack))
}

// finish makes a call that is no tail call, and then the tail calls that follow from it.
func (p *Plain) finish(result any, height int) any {
	inOr := false
	for {
		call, isCall := result.(*plainTail)
		if !isCall {
			break
		}
		inOr = inOr || call.inOr
		p.stack[len(p.stack)-1].at = call.place
		result = p.apply(call.f, call.args, call.place, len(p.stack) > height)
	}
	if p.stack = p.stack[:height]; inOr && !isTrue(result) {
		return lisp.Bool(false)
	}
	return result
}

func (p *Plain) body(forms lisp.Value, s *plainScope, at lisp.Position) any {
	for ; forms.Len() > 1; forms = forms.Cdr() {
		p.value(forms.Car(), s, at)
	}
	return p.eval(forms.Car(), s, at)
}

// eval returns a value, or the call that stands in tail position.
func (p *Plain) eval(form lisp.Value, s *plainScope, at lisp.Position) any {
	if form.Position().Source != nil && !fromLibrary(form) {
		at = form.Position()
	}
	if home := s.find(form.Car()); home == nil {
		form = p.expand(form)
	} else if macro, isMacro := home.values[keyOf(form.Car())].(plainMacro); isMacro {
		return p.eval(p.expandOwn(plainCall{form, macro}, at), s, at)
	}
	if form.Kind() == lisp.KindSymbol {
		if home := s.find(form); home != nil {
			return home.values[keyOf(form)]
		}
		return plainBuiltin(form.Name())
	} else if !form.IsPair() {
		return form
	}
	first, rest := form.Cdr().Car(), form.Cdr().Cdr()
	switch form.Car().Name() {
	case "quote":
		return first
	case "begin":
		return p.body(form.Cdr(), s, at)
	case "if":
		if isTrue(p.value(first, s, at)) {
			return p.eval(rest.Car(), s, at)
		}
		return p.eval(rest.Cdr().Car(), s, at)
	case "cond":
		return p.cond(form.Cdr(), s, at)
	case "and", "or":
		return p.logic(form.Cdr(), form.Car().IsSymbol("or"), s, at)
	case "lambda":
		return &plainProc{"lambda", first, rest, s, at, false}
	case "defmacro":
		s.values[keyOf(first)] = p.assign(first, plainMacro{&plainProc{first.Name(), rest.Car(), rest.Cdr(), s, at, false}})
		return lisp.Nil() // never used
	case "define":
		if first.IsPair() {
			s.values[keyOf(first.Car())] = p.assign(first.Car(), &plainProc{first.Car().Name(), first.Cdr(), rest, s, at, false})
			return lisp.Nil() // never used
		}
		s.values[keyOf(first)] = p.assign(first, p.value(rest.Car(), s, at))
		return s.values[keyOf(first)]
	case "set!":
		home := s.find(first)
		for root := s; home == nil; root = root.parent {
			if root.parent == nil {
				home = root
			}
		}
		home.values[keyOf(first)] = p.assign(first, p.value(rest.Car(), s, at))
		return home.values[keyOf(first)]
	case "let", "let*":
		return p.let(form, s, at)
	case "try":
		return p.try(first, rest.Car(), s, at)
	}
	call := &plainTail{f: p.value(form.Car(), s, at), place: at}
	for arg := range form.Cdr().Items() {
		call.args = append(call.args, p.value(arg, s, at))
	}
	return call
}

func (p *Plain) cond(clauses lisp.Value, s *plainScope, at lisp.Position) any {
	for clause := range clauses.Items() {
		if clause.Car().IsSymbol("else") {
			return p.body(clause.Cdr(), s, at)
		} else if test := p.value(clause.Car(), s, at); isTrue(test) && clause.Len() == 1 {
			return test
		} else if isTrue(test) {
			return p.body(clause.Cdr(), s, at)
		}
	}
	return lisp.Nil()
}

func (p *Plain) logic(terms lisp.Value, isOr bool, s *plainScope, at lisp.Position) any {
	for ; terms.Len() > 1; terms = terms.Cdr() {
		if v := p.value(terms.Car(), s, at); isTrue(v) == isOr {
			return v
		}
	}
	last := p.eval(terms.Car(), s, at)
	if call, isCall := last.(*plainTail); isCall {
		call.inOr = call.inOr || isOr
	} else if isOr && !isTrue(last) {
		return lisp.Bool(false)
	}
	return last
}

func (p *Plain) let(form lisp.Value, s *plainScope, at lisp.Position) any {
	name, rest, inner := form.Cdr().Car(), form.Cdr(), s.child()
	if name.Kind() != lisp.KindSymbol {
		if form.Car().IsSymbol("let*") {
			s = inner
		}
		for binding := range rest.Car().Items() {
			inner.values[keyOf(binding.Car())] = p.assign(form.Car(), p.value(binding.Cdr().Car(), s, at))
		}
		return p.body(rest.Cdr(), inner, at)
	}
	call := &plainTail{place: at}
	var params []lisp.Value
	for binding := range rest.Cdr().Car().Items() {
		params, call.args = append(params, binding.Car()), append(call.args, p.value(binding.Cdr().Car(), s, at))
	}
	call.f = &plainProc{name.Name(), lisp.List(params...), rest.Cdr().Cdr(), inner, at, fromLibrary(name)}
	inner.values[keyOf(name)] = call.f
	return call
}

func (p *Plain) catch(work func()) (failure *plainFailure) {
	height := len(p.stack)
	defer func() {
		if thrown := recover(); thrown != nil {
			failure, p.stack = thrown.(*plainFailure), p.stack[:height]
		}
	}()
	work()
	return nil
}

func (p *Plain) try(body, clause lisp.Value, s *plainScope, at lisp.Position) (result any) {
	failure := p.catch(func() { result = p.value(body, s, at) })
	if clause.Car().IsSymbol("finally") {
		if p.value(clause.Cdr().Car(), s, at); failure != nil {
			p.steps += 64
			panic(failure)
		}
	} else if failure != nil {
		return p.value(clause.Cdr().Cdr().Car(), s.child(), at)
	}
	return result
}

func (p *Plain) apply(f any, args []any, from lisp.Position, tail bool) any {
	switch f := f.(type) {
	case plainBuiltin:
		return p.builtin(string(f), args, from)
	case *plainProc:
		caller := p.stack[len(p.stack)-1].function
		p.steps += 1 + p.size(f.body)/32
		if !f.library {
			p.enter(plainFrame{f.at, f.name, f.at, tail})
		}
		scope, params := f.scope.child(), f.params
		var witnessed []lisp.Value
		for ; params.IsPair(); params, args = params.Cdr(), args[1:] {
			scope.values[keyOf(params.Car())] = args[0]
			witnessed = append(witnessed, args[0].(lisp.Value))
		}
		if !params.IsNull() {
			p.steps += len(args)
			var rest []lisp.Value
			for _, arg := range args {
				rest = append(rest, arg.(lisp.Value))
			}
			witnessed = append(witnessed, lisp.List(rest...))
		}
		if !f.library {
			p.foldEntry(placeID(f.name, f.at), placeID(caller, from), witnessed)
		} else if p.version > 1 {
			p.witness.Write([]byte{'R'})
		}
		return p.body(f.body, scope, f.at)
	}
	panic(fmt.Sprint("cannot call ", f))
}

// enter drops the frames from an earlier entry of the procedure in this run of tail calls.
func (p *Plain) enter(frame plainFrame) {
	for i := len(p.stack) - 1; frame.tail; i-- {
		if p.stack[i].code == frame.code {
			frame.tail, p.stack = p.stack[i].tail, p.stack[:i]
			break
		} else if !p.stack[i].tail {
			break
		}
	}
	p.stack = append(p.stack, frame)
}

func (p *Plain) builtin(name string, args []any, from lisp.Position) any {
	switch name {
	case "apply":
		call := &plainTail{f: args[0], place: from}
		for item := range args[1].(lisp.Value).Items() {
			call.args = append(call.args, item)
		}
		p.steps += 1 + len(call.args)
		return call
	case "map":
		var results []lisp.Value
		p.steps++
		for item := range args[1].(lisp.Value).Items() {
			if results = append(results, p.finish(&plainTail{f: args[0], args: []any{item}, place: from}, len(p.stack)).(lisp.Value)); len(results) == 1 {
				p.steps += args[1].(lisp.Value).Len()
			}
		}
		return lisp.List(results...)
	}
	result, err := p.library.Call(context.Background(), name, args...)
	p.steps += result.Usage.Steps - len(args) // converting an argument costs a step
	if p.output += result.Output; result.Output != "" {
		p.fold('O', result.Output)
	}
	if c, failed := errors.AsType[*lispy.Condition](err); failed {
		failure := &plainFailure{message: c.Message()}
		for _, f := range slices.Backward(p.stack) {
			failure.frames = append(failure.frames, lispy.Frame{Function: f.function, File: f.at.Source.Name, Line: int(f.at.Line), Column: int(f.at.Column)})
		}
		p.steps += len(failure.frames) / 8
		panic(failure)
	}
	return result.Value.Data()
}

// NewPlain returns an evaluator whose witness has this version, and starts with these texts.
func NewPlain(version int, digest, nonce string) *Plain {
	p := &Plain{library: lispy.New().NewSession(), witness: sha256.New(), version: version, expansions: map[plainCall]lisp.Value{}}
	p.fold('T', fmt.Sprint("lispy-witness@", version), nonce, digest)
	return p
}

// An Outcome is all that a run shows.
type Outcome struct {
	Value, Output string
	Failed        bool
	Message       string
	Frames        []lispy.Frame
	Steps         int
}

// Run evaluates the forms of a program.
func (p *Plain) Run(forms []lisp.Value) Outcome {
	result, failure := p.run(forms)
	if failure != nil {
		return Outcome{Failed: true, Message: failure.message, Frames: failure.frames, Output: p.output, Steps: p.steps}
	}
	return Outcome{Value: result.(lisp.Value).String(), Output: p.output, Steps: p.steps}
}

func (p *Plain) run(forms []lisp.Value) (result any, failure *plainFailure) {
	globals := &plainScope{values: map[string]any{}}
	for i := 0; i < len(forms) && failure == nil; i++ {
		if form := forms[i]; form.Car().IsSymbol("begin") {
			forms = slices.Insert(forms, i+1, slices.Collect(form.Cdr().Items())...)
			continue
		}
		p.steps += 1 + p.size(lisp.List(forms[i]))/32
		p.stack = []plainFrame{{function: "toplevel"}}
		failure = p.catch(func() { result = p.value(forms[i], globals, forms[i].Position()) })
	}
	return result, failure
}
