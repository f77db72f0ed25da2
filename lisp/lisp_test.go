package lisp_test

import (
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/reader"
)

var free lisp.Unmetered

// anyText draws from every plane, and often from what needs an escape.
func anyText(r *rand.Rand) string {
	runes := make([]rune, r.IntN(8))
	for i := range runes {
		runes[i] = r.Int32N([]rune{' ', '~', 0x2100, unicode.MaxRune}[r.IntN(4)] + 1)
	}
	return string(runes)
}

func anyValue(r *rand.Rand, depth int, forJSON bool) lisp.Value {
	integer := int64(r.Uint64()) >> r.IntN(64)
	switch r.IntN(6 + 2*min(depth, 1)) {
	case 0:
		return lisp.Int(integer)
	case 1:
		return lisp.BigInt(new(big.Int).Lsh(big.NewInt(integer), r.UintN(200)))
	case 2:
		return lisp.Float(math.Ldexp(float64(integer), []int{0, -r.IntN(60), r.IntN(2100) - 1140}[r.IntN(3)]))
	case 3:
		return lisp.String(anyText(r))
	case 4:
		return lisp.Bool(integer < 0)
	case 5:
		if forJSON {
			return lisp.Nil()
		}
		return lisp.Symbol([]string{"a", "é", "*", "<"}[r.IntN(4)] + "z9?!.#-"[r.IntN(7):])
	case 6:
		items := make([]lisp.Value, r.IntN(5))
		for i := range items {
			items[i] = anyValue(r, depth-1, forJSON)
		}
		return lisp.List(items...)
	}
	if !forJSON {
		return lisp.Cons(anyValue(r, depth-1, false), anyValue(r, depth-1, false))
	}
	d := lisp.NewDictBuilder(free)
	for range r.IntN(13) {
		d.Set(lisp.String(anyText(r)), anyValue(r, depth-1, true))
	}
	return d.Dict()
}

func TestPrintThenRead(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		v := anyValue(r, 3, false)
		forms, err := reader.Read(&lisp.Source{Text: v.String()}, reader.Options{MaxDepth: 10})
		if err != nil || len(forms) != 1 || !lisp.Equal(free, forms[0], v) || forms[0].String() != v.String() {
			t.Fatalf("%v read back as %v, %v", v, forms, err)
		}
	}
}

func TestJSONRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		v := anyValue(r, 3, true)
		for _, style := range []lisp.JSONStyle{lisp.CompactJSON, lisp.IndentedJSON, lisp.WireJSON} {
			text, err := lisp.AppendJSON(free, nil, v, style, 10)
			if err != nil || !json.Valid(text) {
				t.Fatalf("%v gave %s, %v", v, text, err)
			}
			if back, err := lisp.ParseJSON(free, string(text), 20); err != nil || style != lisp.WireJSON && back.String() != v.String() {
				t.Fatalf("%v came back as %v, %v", v, back, err)
			}
		}
	}
}

// The versions of a growing dict share an index, to which each goroutine tries to add.
func TestBranchesOfADictDoNotSeeEachOthersKeys(t *testing.T) {
	grown := func(d lisp.Value, from, to int) lisp.Value {
		for n := from; n < to; n++ {
			d = d.Set(free, lisp.Int(int64(n)), lisp.Int(int64(-n)))
		}
		return d
	}
	for _, size := range []int{0, 15, 16, 17, 24, 700} {
		trunk := grown(lisp.NewDictBuilder(free).Dict(), 0, size)
		var branches [4]lisp.Value
		var group sync.WaitGroup
		for i := range branches {
			group.Go(func() { branches[i] = grown(trunk, 1000*(i+1), 1000*(i+2)) })
		}
		group.Wait()
		for i, d := range append(branches[:], trunk) {
			for n := range 5000 {
				got, found := d.Get(free, lisp.Int(int64(n)))
				if want := n < size || n/1000 == i+1; found != want || found && got != lisp.Int(int64(-n)) {
					t.Fatalf("from %d keys, branch %d has %v, %t at %d", size, i, got, found, n)
				}
			}
		}
	}
}

// We accept what encoding/json does, but for duplicate keys and floats that overflow.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5e3,null,true,"\u00e9\ud83c\n"]}`, `{"a":1,"a":2}`, "[01]", "1e999", `"\x"`, " ", "[[[[[[[]]]]]]]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if !utf8.ValidString(source) {
			return
		}
		v, err := lisp.ParseJSON(free, source, 5000)
		stricter := err != nil && (strings.Contains(err.Error(), "duplicate") || strings.Contains(err.Error(), "too large") || strings.Contains(err.Error(), "nests"))
		if !stricter && (err == nil) != json.Valid([]byte(source)) {
			t.Fatalf("got %v, %v", v, err)
		}
		if err == nil {
			text, _ := lisp.AppendJSON(free, nil, v, lisp.IndentedJSON, 5001)
			if back, err := lisp.ParseJSON(free, string(text), 5000); err != nil || !lisp.Equal(free, v, back) {
				t.Fatalf("%v came back as %v, %v", v, back, err)
			}
		}
	})
}
