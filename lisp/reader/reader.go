// Package reader turns text into forms that remember where they stand.
package reader

import (
	"cmp"
	"slices"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/lispy/lispy/lisp"
)

// What participle and the forms take for each token at worst, as BenchmarkRead measures it.
const (
	stepsPerToken       = 64
	bytesPerToken       = 1792
	bytesPerFurtherAtom = 384 // of a run
)

// Options bound the reader and choose its dialect.
type Options struct {
	// MaxDepth bounds the nesting of brackets and quote marks. Default 1,000.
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
	options.MaxDepth = cmp.Or(options.MaxDepth, 1000)
	tokens, err := scan(source, options)
	if err != nil {
		return nil, err
	}
	return build(tokens, options)
}

func build(tokens []token, options Options) (forms []lisp.Value, err error) {
	steps := 0
	for _, t := range tokens {
		if !t.built {
			steps += stepsPerToken
		}
	}
	options.Meter.Await(steps, 0, func() { forms, err = builder{tokens, options.Unplaced}.parse() })
	return forms, err
}

// reduce turns the finished items of the innermost list into forms once they are
// many, since tokens take several times the memory.
func (s *scanner) reduce() error {
	const batch = 512
	built := &s.built
	if n := len(s.nesting.open); n > 0 {
		if built = &s.nesting.open[n-1].built; !s.nesting.open[n-1].isBracket() {
			return nil
		}
	}
	if len(s.tokens)-*built < batch {
		return nil
	}
	forms, err := build(s.tokens[*built:], s.Options)
	s.tokens = s.tokens[:*built]
	for _, form := range forms {
		s.tokens = append(s.tokens, token{kind: atomToken, built: true, value: form})
	}
	*built = len(s.tokens)
	return err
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
	switch {
	case d.Atoms:
		return b.appendAtoms(forms, d.Pos.Offset)
	case d.Quoted != nil:
		return b.quoteLast(b.appendForms(forms, d.Quoted), d.Pos.Offset)
	}
	for _, n := range d.List.nodes {
		switch first := &b.tokens[n.token]; first.kind {
		case atomToken:
			forms = b.appendAtoms(forms, int(n.token))
		case prefixToken:
			forms = b.quoteLast(forms, int(n.token))
		default:
			start := len(forms) - int(n.items)
			forms = append(forms[:start], b.place(listOf(forms[start:]), first.at))
		}
	}
	return forms
}

func (b builder) appendAtoms(forms []lisp.Value, start int) []lisp.Value {
	run := b.tokens[start:endOfRun(b.tokens, start)]
	forms = slices.Grow(forms, len(run))
	for _, atom := range run {
		if !atom.built {
			atom.value = b.place(atom.value, atom.at)
		}
		forms = append(forms, atom.value)
	}
	return forms
}

// quoteLast applies the quote mark at an index to the last form.
func (b builder) quoteLast(forms []lisp.Value, index int) []lisp.Value {
	mark, last := b.tokens[index], &forms[len(forms)-1]
	if mark.at.Source.Library { // which is how the evaluator tells a library's names
		mark.value = b.place(mark.value, mark.at)
	}
	*last = b.place(lisp.Cons(mark.value, lisp.Cons(*last, lisp.Nil())), mark.at)
	return forms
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
