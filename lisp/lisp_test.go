package lisp_test

import (
	"encoding/json"
	"flag"
	"math"
	"math/big"
	"os"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/reader"
)

var free lisp.Unmetered

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil { // the command line can give another
		panic(err)
	}
	os.Exit(m.Run())
}

func anyValue(t *rapid.T, depth int, forJSON bool) lisp.Value {
	switch rapid.IntRange(0, 5+2*min(depth, 1)).Draw(t, "kind") {
	case 0:
		return lisp.Int(rapid.Int64().Draw(t, "int"))
	case 1:
		return lisp.BigInt(new(big.Int).Lsh(big.NewInt(rapid.Int64().Draw(t, "big")), rapid.UintRange(0, 200).Draw(t, "shift")))
	case 2:
		return lisp.Float(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64).Draw(t, "float"))
	case 3:
		return lisp.String(rapid.String().Draw(t, "string"))
	case 4:
		return lisp.Bool(rapid.Bool().Draw(t, "bool"))
	case 5:
		if forJSON {
			return lisp.Nil()
		}
		return lisp.Symbol(rapid.StringMatching(`[a-hé*<][a-z0-9?!.#-]{0,5}`).Draw(t, "symbol"))
	case 6:
		items := make([]lisp.Value, rapid.IntRange(0, 4).Draw(t, "length"))
		for i := range items {
			items[i] = anyValue(t, depth-1, forJSON)
		}
		return lisp.List(items...)
	}
	if !forJSON {
		return lisp.Cons(anyValue(t, depth-1, false), anyValue(t, depth-1, false))
	}
	d := lisp.NewDictBuilder(free)
	for _, key := range rapid.SliceOfN(rapid.String(), 0, 12).Draw(t, "keys") {
		d.Set(lisp.String(key), anyValue(t, depth-1, true))
	}
	return d.Dict()
}

func TestPrintThenRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := anyValue(t, 3, false)
		forms, err := reader.Read(&lisp.Source{Text: v.String()}, reader.Options{MaxDepth: 10})
		if err != nil || len(forms) != 1 || !lisp.Equal(free, forms[0], v) || forms[0].String() != v.String() {
			t.Fatalf("%v read back as %v, %v", v, forms, err)
		}
	})
}

func TestJSONRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := anyValue(t, 3, true)
		for _, style := range []lisp.JSONStyle{lisp.CompactJSON, lisp.IndentedJSON, lisp.WireJSON} {
			text, err := lisp.AppendJSON(free, nil, v, style, 10)
			if err != nil || !json.Valid(text) {
				t.Fatalf("%v gave %s, %v", v, text, err)
			}
			if back, err := lisp.ParseJSON(free, string(text), 20); err != nil || style != lisp.WireJSON && back.String() != v.String() {
				t.Fatalf("%v came back as %v, %v", v, back, err)
			}
		}
	})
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
