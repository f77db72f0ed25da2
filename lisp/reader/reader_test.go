package reader_test

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/reader"
)

func read(text string) ([]lisp.Value, error) {
	return reader.Read(&lisp.Source{Name: "a", Text: text}, reader.Options{MaxDepth: 50})
}

func TestPositionsCountCodePoints(t *testing.T) {
	forms, err := read("#!/usr/bin/env lispy\n(f \"é\n🌱\" #;gone 'x\u00a0[y])")
	if err != nil {
		t.Fatal(err)
	}
	quoted := forms[0].Cdr().Cdr().Car()
	for want, form := range map[string]lisp.Value{
		"a:2:1": forms[0], "a:2:2": forms[0].Car(), "a:3:11": quoted, "a:3:12": quoted.Cdr().Car(), "a:3:14": forms[0].Cdr().Cdr().Cdr().Car(),
	} {
		if got := form.Position().String(); got != want {
			t.Errorf("%v is at %s, want %s", form, got, want)
		}
	}
}

func TestErrorsSayWhetherMoreInputCouldHelp(t *testing.T) {
	for text, incomplete := range map[string]bool{"(a": true, `"a\`: true, "'": true, "#| a": true, "#;": true, ")": false, "(a]": false, "(')": false, `#\what`: false} {
		_, err := read(text)
		if bad, ok := errors.AsType[*lisp.Error](err); !ok || bad.Incomplete != incomplete || bad.Category != lisp.Syntax {
			t.Errorf("%s: got %#v", text, err)
		}
	}
}

// Text is refused with a place, or else each list and symbol is what its own span of the text reads as.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{"(a . b) [c 'd `(,e ,@f)] #;(g) #| h |# \"i\\n\\u00e9\" #\\a 1_0 -2.5e3 #t nil", "(a\n  (b\n c", "“a”", "'#;a b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		forms, err := read(text)
		if bad, ok := errors.AsType[*lisp.Error](err); err != nil && (!ok || bad.At.Line < 1 || strings.Contains(bad.Message, "unexpected token")) {
			t.Fatalf("got %#v", err)
		}
		for _, form := range forms {
			at := form.Position()
			if at.Source == nil || !utf8.ValidString(text) {
				continue
			}
			if alone, err := read(" " + text[at.Start:at.End]); err != nil || len(alone) != 1 || !lisp.Equal(lisp.Unmetered{}, alone[0], form) {
				t.Fatalf("%v spans %q, which reads as %v, %v", form, text[at.Start:at.End], alone, err)
			}
		}
	})
}

// Its B/op, over the 15,000 tokens, is what bytesPerToken must cover. No two atoms are neighbours, which is the worst case.
func BenchmarkRead(b *testing.B) {
	text := strings.Repeat("(f (x) ('y (1.5)) 'z)\n", 1000)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := read(text); err != nil {
			b.Fatal(err)
		}
	}
}
