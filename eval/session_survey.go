package eval

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// A survey is a snapshot's first pass. It finds the dicts and strings that share storage.
type survey struct {
	deltas map[value]lisp.Delta
	slices map[value]slice
}

// A slice is a string as code points of a longer one.
type slice struct {
	of       value
	from, to int
}

// shortestSlice is the length in bytes from which strings may share their text.
const shortestSlice = 65

func (m *Machine) surveySession(env *Env) survey {
	var dicts []lisp.Nested
	var texts []value
	w := walk[int]{m: m, family: env, made: map[value]int{}}
	w.make = func(v value) (depth int) {
		w.eachPart(v, func(part value) {
			if !isAtom(part) {
				depth = max(depth, w.made[part])
			}
		})
		if v.IsTree() && v.Kind() == lisp.KindDict {
			depth++
			dicts = append(dicts, lisp.Nested{Dict: v, Depth: depth})
		} else if len(v.Text()) >= shortestSlice {
			texts = append(texts, v)
		}
		return depth
	}
	skips := func(v value) bool { return isAtom(v) && len(v.Text()) < shortestSlice }
	w.visit(env.value(), skips)
	for v, more := w.nextUnfilled(); more; v, more = w.nextUnfilled() {
		if isBox(v) {
			w.visit(asBox(v).value, skips)
			continue
		}
		for _, name := range asEnv(v).changedNames() {
			global, _ := asEnv(v).Lookup(name)
			w.visit(global, skips)
		}
	}
	return survey{deltas: lisp.Deltas(m, dicts), slices: m.slicesOf(texts)}
}

func startOf(v value) uintptr { return word.TextAddress(v.Text()) }

func endOf(v value) uintptr { return startOf(v) + uintptr(len(v.Text())) }

// slicesOf joins each run of strings whose bytes overlap into one. That has no byte that
// none of them has, since the rest of a buffer may be text that the session has dropped.
func (m *Machine) slicesOf(texts []value) map[value]slice {
	slices.SortStableFunc(texts, func(a, b value) int { return cmp.Compare(startOf(a), startOf(b)) })
	found := map[value]slice{}
	for len(texts) > 0 {
		count, end := 1, endOf(texts[0])
		for ; count < len(texts) && startOf(texts[count]) < end; count++ {
			end = max(end, endOf(texts[count]))
		}
		if count > 1 {
			m.join(texts[:count], int(end-startOf(texts[0])), found)
		}
		texts = texts[count:]
	}
	return found
}

func (m *Machine) join(run []value, size int, found map[value]slice) {
	m.Spend(len(run)+size/32, size)
	var joined strings.Builder
	joined.Grow(size)
	offsetOf := func(v value) int { return int(startOf(v) - startOf(run[0])) }
	for _, v := range run {
		joined.WriteString(v.Text()[min(joined.Len()-offsetOf(v), len(v.Text())):])
	}
	whole, offset, from := lisp.String(joined.String()), 0, 0
	for _, v := range run {
		from += utf8.RuneCountInString(whole.Text()[offset:offsetOf(v)])
		offset, found[v] = offsetOf(v), slice{of: whole, from: from, to: from + v.Len()}
	}
}
