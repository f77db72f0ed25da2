package lisp

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// JSONStyle chooses among the ways of writing JSON.
type JSONStyle int

const (
	// CompactJSON has no spaces.
	CompactJSON JSONStyle = iota
	// IndentedJSON indents by two spaces.
	IndentedJSON
	// WireJSON is the lispy-value@1 form, which also has symbols and pairs.
	WireJSON
	// SpacedJSON is one line, with a space after each comma and colon.
	SpacedJSON
	// OrderedWireJSON is WireJSON with each dict's entries in its own order.
	OrderedWireJSON
)

// AppendJSON adds v to out as JSON in ASCII. Keys of other kinds become
// strings. Its error is an *Error.
func AppendJSON(meter Meter, out []byte, v Value, style JSONStyle, maxDepth int) ([]byte, error) {
	w := jsonWriter{buffer: buffer{meter, out}, style: style, maxDepth: maxDepth}
	err := w.value(v, 0)
	return w.out, err
}

type jsonWriter struct {
	buffer
	style    JSONStyle
	maxDepth int
}

func notJSON(format string, v Value) error {
	return &Error{Category: InvalidData, Message: fmt.Sprintf(format, Brief(v))}
}

func (w *jsonWriter) value(v Value, depth int) error {
	if depth >= w.maxDepth && (v.IsPair() || v.Kind() == KindDict || v.Kind() == KindEmpty) {
		return tooDeep(fmt.Sprintf("the value nests more than %d deep", w.maxDepth))
	}
	if w.style == WireJSON || w.style == OrderedWireJSON {
		return w.wire(v, depth)
	}
	switch v.Kind() {
	case KindNil:
		w.write("null")
	case KindBool:
		w.write(fmt.Sprint(v.IsTrue()))
	case KindInt, KindFloat:
		w.writeNumber(v)
	case KindString:
		w.quote(v.Text())
	case KindEmpty, KindPair:
		if !v.IsList() {
			return notJSON("the pair %s has no JSON form", v)
		}
		return w.array(v, depth)
	case KindDict:
		return w.object(v, depth)
	case KindSymbol:
		return notJSON("the symbol %s has no JSON form; symbol->string makes it text", v)
	default:
		return notJSON("%s has no JSON form", v)
	}
	return nil
}

// separate writes what stands before an item; first is cleared.
func (w *jsonWriter) separate(first *bool, depth int) {
	if !*first {
		if w.write(","); w.style == SpacedJSON {
			w.write(" ")
		}
	}
	*first = false
	w.newline(depth + 1)
}

func (w *jsonWriter) newline(depth int) {
	if w.style == IndentedJSON {
		w.write("\n")
		w.write(strings.Repeat("  ", depth))
	}
}

func (w *jsonWriter) close(bracket string, empty bool, depth int) {
	if !empty {
		w.newline(depth)
	}
	w.write(bracket)
}

func (w *jsonWriter) array(list Value, depth int) error {
	w.write("[")
	first := true
	for item := range list.Items() {
		w.separate(&first, depth)
		if err := w.value(item, depth+1); err != nil {
			return err
		}
	}
	w.close("]", first, depth)
	return nil
}

func (w *jsonWriter) object(d Value, depth int) error {
	w.write("{")
	first := true
	var respelt Value // the keys that are not strings, as strings
	for key, value := range d.Entries() {
		if key.Kind() != KindString {
			key = KeyText(w.meter, key)
			_, inDict := d.Get(w.meter, key)
			if _, seen := respelt.Get(w.meter, key); seen || inDict && !areTwins(d.spelling(key), key) {
				return notJSON("two keys would both be %s in JSON", key)
			}
			respelt = respelt.Set(w.meter, key, Nil())
		}
		w.separate(&first, depth)
		w.quote(key.Text())
		w.write(":")
		if w.style == IndentedJSON || w.style == SpacedJSON {
			w.write(" ")
		}
		if err := w.value(value, depth+1); err != nil {
			return err
		}
	}
	w.close("}", first, depth)
	return nil
}

// KeyText returns the string that JSON has for a key that is none: true, false, or the key as it prints.
func KeyText(meter Meter, key Value) Value {
	if key.Kind() == KindBool {
		return String(fmt.Sprint(key.IsTrue()))
	}
	spelling, _ := Append(meter, nil, key, math.MaxInt)
	return String(string(spelling))
}

func (w *jsonWriter) quote(s string) {
	w.write(`"`)
	start := 0
	for i, r := range s {
		plain := ' ' <= r && r <= '~' && r != '"' && r != '\\'
		if !plain || i-start >= 4096 {
			w.write(s[start:i])
			start = i
		}
		if !plain {
			w.escape(r)
			start += utf8.RuneLen(r)
		}
	}
	w.write(s[start:])
	w.write(`"`)
}

func (w *jsonWriter) escape(r rune) {
	const hex = "0123456789abcdef"
	if i := strings.IndexRune("\"\\\b\f\n\r\t", r); i >= 0 {
		w.write(`\` + `"\bfnrt`[i:i+1])
		return
	}
	var units [2]uint16
	for _, u := range utf16.AppendRune(units[:0], r) {
		w.write(string([]byte{'\\', 'u', hex[u>>12], hex[u>>8&15], hex[u>>4&15], hex[u&15]}))
	}
}

func (w *jsonWriter) wire(v Value, depth int) (err error) {
	switch v.Kind() {
	case KindNil:
		w.write(`{"tag":"nil"`)
	case KindBool:
		w.write(`{"tag":"boolean","value":` + fmt.Sprint(v.IsTrue()))
	case KindInt:
		w.write(`{"tag":"integer","value":"`)
		w.writeNumber(v)
		w.write(`"`)
	case KindFloat:
		w.meter.Spend(4, 0)
		w.write(fmt.Sprintf(`{"tag":"float64","bits":"%016x"`, v.word().Bits()))
	case KindString:
		w.write(`{"tag":"string","value":`)
		w.quote(v.Text())
	case KindSymbol:
		w.write(`{"tag":"symbol","value":`)
		w.quote(v.Name())
	case KindDict:
		err = w.wireEntries(v, depth)
	case KindEmpty, KindPair:
		err = w.wirePair(v, depth)
	default:
		return notJSON("%s has no wire form", v)
	}
	w.write("}")
	return err
}

func (w *jsonWriter) wirePair(v Value, depth int) error {
	if v.IsList() {
		w.write(`{"tag":"list","items":`)
		return w.array(v, depth)
	}
	w.write(`{"tag":"pair","car":`)
	return w.wireBoth(v.Car(), `,"cdr":`, v.Cdr(), depth)
}

func (w *jsonWriter) wireBoth(a Value, between string, b Value, depth int) error {
	if err := w.value(a, depth+1); err != nil {
		return err
	}
	w.write(between)
	return w.value(b, depth+1)
}

// wireEntries sorts by the compact JSON of each key's wire form. The reference
// leaves characters beyond ASCII as they are there, so they sort by code point.
func (w *jsonWriter) wireEntries(d Value, depth int) error {
	type sortable struct {
		entry
		order string
	}
	w.meter.Spend(0, 2*entryBytes*d.Len())
	entries := make([]sortable, 0, d.Len())
	for key, value := range d.Entries() {
		entries = append(entries, sortable{entry{key, value}, w.wireOrder(key)})
	}
	if w.style == WireJSON {
		slices.SortFunc(entries, func(a, b sortable) int {
			w.meter.Spend(1+min(len(a.order), len(b.order))/bytesPerStep, 0)
			return strings.Compare(a.order, b.order)
		})
	}
	w.write(`{"tag":"map","entries":[`)
	first := true
	for _, e := range entries {
		w.separate(&first, depth)
		w.write("[")
		if err := w.wireBoth(e.key, ",", e.value, depth); err != nil {
			return err
		}
		w.write("]")
	}
	w.write("]")
	return nil
}

func (w *jsonWriter) wireOrder(key Value) string {
	order := jsonWriter{buffer: buffer{meter: w.meter}}
	order.write(string(rune(key.Kind()))) // integer, string, symbol: as their tags sort
	if key.Kind() == KindInt {
		order.writeNumber(key)
	} else if !key.IsKey() {
		key = KeyText(w.meter, key)
	}
	for _, r := range key.Text() + key.Name() {
		if r < ' ' || r == '"' || r == '\\' {
			order.escape(r)
		} else {
			order.write(string(r))
		}
	}
	order.write(`"`)
	return string(order.out)
}
