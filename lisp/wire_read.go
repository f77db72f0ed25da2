package lisp

import (
	"fmt"
	"math"
	"strconv"
)

// ParseWire reads the lispy-value@1 JSON that [WireJSON] writes, of a value that
// nests at most maxDepth deep. Its error is an *Error.
func ParseWire(meter Meter, source string, maxDepth int) (Value, error) {
	const levelsPerValue = 3 // an object, its entries, and one entry
	tree, err := ParseJSON(meter, source, levelsPerValue*maxDepth+1)
	if err != nil {
		return Nil(), err
	}
	return fromWire(meter, tree)
}

func notWire(tree Value) error {
	return &Error{Category: InvalidData, Message: fmt.Sprintf("%s is no lispy-value@1 form", Brief(tree))}
}

func fromWire(meter Meter, tree Value) (Value, error) {
	member := func(name string) Value {
		v, _ := tree.Get(meter, String(name))
		return v
	}
	switch tag, v := member("tag").Text(), member("value"); {
	case tag == "nil":
		return Nil(), nil
	case tag == "boolean" && v.Kind() == KindBool, tag == "string" && v.Kind() == KindString:
		return v, nil
	case tag == "symbol" && v.Kind() == KindString:
		return Symbol(v.Text()), nil
	case tag == "integer":
		if n, _ := ParseNumber(meter, v.Text()); n.Kind() == KindInt {
			return n, nil
		}
	case tag == "float64":
		if bits, err := strconv.ParseUint(member("bits").Text(), 16, 64); err == nil && math.Abs(math.Float64frombits(bits)) <= math.MaxFloat64 {
			return Float(math.Float64frombits(bits)), nil
		}
	case tag == "pair":
		halves, err := listFromWire(meter, List(member("car"), member("cdr")))
		return Cons(halves.Car(), halves.Cdr().Car()), err
	case tag == "list" && member("items").IsList() && member("items").IsTrue():
		return listFromWire(meter, member("items"))
	case tag == "map" && member("entries").IsList() && member("entries").IsTrue():
		return dictFromWire(meter, member("entries"))
	}
	return Nil(), notWire(tree)
}

func listFromWire(meter Meter, trees Value) (Value, error) {
	list := NewListBuilder(meter, trees.Len())
	for tree := range trees.Items() {
		item, err := fromWire(meter, tree)
		if err != nil {
			return Nil(), err
		}
		list.Add(item)
	}
	return list.List(), nil
}

func dictFromWire(meter Meter, entries Value) (Value, error) {
	d := NewDictBuilder(meter)
	for tree := range entries.Items() {
		entry, err := listFromWire(meter, tree)
		if err != nil {
			return Nil(), err
		}
		if entry.Len() != 2 || !entry.Car().CanBeKey() || !d.Set(entry.Car(), entry.Cdr().Car()) {
			return Nil(), notWire(tree)
		}
	}
	return d.Dict(), nil
}
