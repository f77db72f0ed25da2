// Package reader turns text into forms that remember where they stand.
package reader

import (
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/lispy/lispy/lisp"
)

// datum is the grammar. It matches the types of tokens, never their text, which
// a string could imitate. The lexer has paired the brackets and bounded the depth.
type datum struct {
	Pos    lexer.Position
	Atoms  bool     `parser:"  @Atoms"`
	Items  []*datum `parser:"| Open @@* Close"`
	Quoted *datum   `parser:"| Prefix @@"`
}

var grammar = sync.OnceValue(func() *participle.Parser[datum] {
	return participle.MustBuild[datum](participle.Lexer(definition{}))
})

// What participle and the forms take for each token at worst, as BenchmarkRead measures it.
const (
	stepsPerToken       = 64
	bytesPerToken       = 1792
	bytesPerFurtherAtom = 384 // of a run
)

// Options bound the reader and choose its dialect.
type Options struct {
	// MaxDepth bounds the nesting of brackets and quote marks.
	MaxDepth int
	// Core leaves out what the default profile adds to the reader.
	Core bool
	// Unplaced returns plain data, without positions.
	Unplaced bool
	// FirstOnly stops after one form, so that any text may follow it.
	FirstOnly bool
	// Meter, if set, is charged for the work.
	Meter lisp.Meter
}

// Read returns the forms of a source. Its error is a *lisp.Error.
func Read(source *lisp.Source, options Options) ([]lisp.Value, error) {
	if options.Meter == nil {
		options.Meter = lisp.Unmetered{}
	}
	tokens, err := scan(source, options)
	if err != nil {
		return nil, err
	}
	var forms []lisp.Value
	var parseErr error
	options.Meter.Await(stepsPerToken*len(tokens), 0, func() {
		forms, parseErr = builder{tokens, options.Unplaced}.parse()
	})
	return forms, parseErr
}

// A builder turns what the grammar matched into values.
type builder struct {
	tokens   []token
	unplaced bool
}

func (b builder) parse() ([]lisp.Value, error) {
	stream, err := lexer.Upgrade(&tokenStream{tokens: b.tokens})
	if err != nil {
		return nil, err
	}
	var forms []lisp.Value
	for !stream.Peek().EOF() {
		first := b.tokens[stream.Peek().Pos.Offset]
		parsed, err := grammar().ParseFromLexer(stream, participle.AllowTrailing(true))
		if err != nil {
			return nil, &lisp.Error{Category: lisp.Syntax, Message: err.Error(), At: first.at}
		}
		forms = b.appendForms(forms, parsed)
	}
	return forms, nil
}

// appendForms adds one form, or each of a run of atoms.
func (b builder) appendForms(forms []lisp.Value, d *datum) []lisp.Value {
	first := b.tokens[d.Pos.Offset]
	switch {
	case d.Atoms:
		for _, atom := range b.tokens[d.Pos.Offset:endOfRun(b.tokens, d.Pos.Offset)] {
			forms = append(forms, b.place(atom.value, atom.at))
		}
		return forms
	case d.Quoted != nil:
		return append(forms, b.place(lisp.List(b.appendForms([]lisp.Value{b.place(first.value, first.at)}, d.Quoted)...), first.at))
	}
	// The items wait past the end of forms, which saves a slice for each list.
	start := len(forms)
	for _, item := range d.Items {
		forms = b.appendForms(forms, item)
	}
	return append(forms[:start], b.place(listOf(forms[start:]), first.at))
}

func (b builder) place(form lisp.Value, at lisp.Position) lisp.Value {
	if b.unplaced {
		return form
	}
	return form.At(at)
}

// listOf takes a dot before the last item as a dotted tail. Any other dot is a
// symbol, as it is for the reference.
func listOf(items []lisp.Value) lisp.Value {
	tail := lisp.Empty()
	if n := len(items); n >= 3 && items[n-2].IsSymbol(".") {
		items, tail = items[:n-2], items[n-1]
	}
	list := lisp.NewListBuilder(lisp.Unmetered{}, len(items))
	for _, item := range items {
		list.Add(item)
	}
	return list.Onto(tail)
}
