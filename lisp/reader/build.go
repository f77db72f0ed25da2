package reader

import (
	"slices"

	"github.com/alecthomas/participle/v2"

	"github.com/lispy/lispy/lisp"
)

// Tokens take several times the memory of forms, so they are parsed once there are this many.
const batchSize = 512

// reduce turns the finished items of the innermost list into forms, if they are a batch.
func (s *scanner) reduce() error {
	n := len(s.nesting.open)
	if n == 0 {
		return s.reduceToplevel()
	}
	list := &s.nesting.open[n-1]
	if len(s.tokens)-list.built < batchSize || !list.isBracket() {
		return nil
	}
	first := len(s.forms)
	err := s.parse(s.tokens[list.built:])
	s.tokens = s.tokens[:list.built]
	for _, form := range s.forms[first:] {
		s.tokens = append(s.tokens, token{kind: uint8(atomToken), built: true, value: form})
	}
	s.forms, list.built = s.forms[:first], len(s.tokens)
	return err
}

func (s *scanner) reduceToplevel() error {
	err := s.parse(s.tokens)
	s.tokens = s.tokens[:0]
	return err
}

// parse adds the forms that tokens spell to s.forms.
func (s *scanner) parse(tokens []token) (err error) {
	if len(tokens) == 0 {
		return nil
	}
	steps := 0
	for i := range tokens {
		if !tokens[i].built {
			steps += stepsPerToken
		}
	}
	s.Meter.Await(steps, 0, func() {
		for stream := s.window.over(tokens); !stream.Peek().EOF(); {
			first := tokens[stream.Peek().Pos.Offset]
			parsed, unparsed := grammar().ParseFromLexer(stream, participle.AllowTrailing(true))
			if unparsed != nil {
				err = &lisp.Error{Category: lisp.Syntax, Message: unparsed.Error(), At: first.in(s.here.Source)}
				return
			}
			s.build(tokens, parsed)
		}
	})
	return err
}

// build turns what the grammar matched into values.
func (s *scanner) build(tokens []token, d *data) {
	switch first := len(s.forms); {
	case d.Atoms:
		s.addAtoms(tokens[d.Pos.Offset:][:d.Pos.Column])
	case d.Quoted != nil:
		s.build(tokens, d.Quoted)
		s.quote(&s.forms[first], &tokens[d.Pos.Offset])
	default:
		for _, n := range d.Lists.nodes {
			switch t, start := &tokens[n.token], len(s.forms)-int(n.items); {
			case t.is(atomToken):
				s.addAtoms(tokens[n.token:][:n.items])
			case t.is(prefixToken):
				s.quote(&s.forms[start], t)
			default:
				s.forms = append(s.forms[:start], s.list(s.forms[start:], t.span))
			}
		}
	}
}

func (s *scanner) addAtoms(run []token) {
	s.forms = slices.Grow(s.forms, len(run))
	for i := range run {
		s.forms = append(s.forms, run[i].value)
	}
}

func (s *scanner) quote(form *lisp.Value, mark *token) {
	symbol := mark.value
	if source := s.here.Source; source.Library && !s.Unplaced { // which is how the evaluator tells a library's names
		symbol = symbol.At(mark.in(source))
	}
	*form = s.list([]lisp.Value{symbol, *form}, mark.span)
}

// list takes a dot before the last item as a dotted tail. Any other dot is a symbol, as it is for the reference.
func (s *scanner) list(items []lisp.Value, at span) lisp.Value {
	tail := lisp.Empty()
	if n := len(items); n >= 3 && items[n-2].IsSymbol(".") {
		items, tail = items[:n-2], items[n-1]
	} else if s.placer != nil {
		return s.placer.List(items, at.in(s.here.Source))
	}
	list := lisp.NewListBuilder(lisp.Unmetered{}, len(items))
	for _, item := range items {
		list.Add(item)
	}
	if s.Unplaced {
		return list.Onto(tail)
	}
	return list.Onto(tail).At(at.in(s.here.Source))
}
