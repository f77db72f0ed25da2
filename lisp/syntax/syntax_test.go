package syntax_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy/lisp/syntax"
)

// scraps returns texts that are mostly half written, and not always UTF-8.
func scraps() []string {
	pieces := []string{
		"(", ")", "[", "]", "\n(", `"`, `\`, "'", "`", ",", "@", ";", "#;", "#|", "|#", `#\`, "#!",
		" ", "\n", "\r", "\u00a0", "a", "12", "é", "\xff", "\x00",
	}
	random, texts := rand.New(rand.NewPCG(1, 2)), make([]string, 5000)
	for i := range texts {
		for range random.IntN(16) {
			texts[i] += pieces[random.IntN(len(pieces))]
		}
	}
	return texts
}

func TestTokensLoseNoByte(t *testing.T) {
	for _, text := range scraps() {
		joined := ""
		for token := range syntax.Tokens(text) {
			if token.Text == "" || token.Start != len(joined) {
				t.Fatalf("%q has the token %+v after %q", text, token, joined)
			}
			joined += token.Text
		}
		if joined != text {
			t.Fatalf("the tokens of %q spell %q", text, joined)
		}
	}
}

func spell(n *syntax.Node) string {
	var text strings.Builder
	for below := range n.All() {
		text.WriteString(below.Text)
	}
	return text.String()
}

func TestATreeLosesNoByteAndEachNodeSpansItsOwnText(t *testing.T) {
	for _, text := range scraps() {
		root, _ := syntax.Parse(text)
		if got := spell(root); got != text {
			t.Fatalf("the tree of %q spells %q", text, got)
		}
		for n := range root.All() {
			if spell(n) != text[n.Start:n.End()] || n != root && !slices.Contains(n.Parent.Children, n) {
				t.Fatalf("in %q, the node %q is misplaced at %d to %d", text, spell(n), n.Start, n.End())
			}
		}
	}
}

func TestATokenEndsWhereItsProfileSays(t *testing.T) {
	core := syntax.Lexer{Core: true}
	for _, c := range []struct {
		lexer       syntax.Lexer
		token, rest string
		kind        syntax.Kind
	}{
		{token: "né", rest: "\u00a0b", kind: syntax.Atom},
		{token: `#\(`, rest: ")", kind: syntax.Atom},
		{token: `"a\";"`, rest: "b", kind: syntax.String},
		{token: "#| a #| b |# |#", rest: "c", kind: syntax.BlockComment},
		{token: "#!/bin/lispy", rest: "\na", kind: syntax.Comment},
		{token: "; a", rest: "\rb", kind: syntax.Comment},
		{token: ",@", rest: "a", kind: syntax.Prefix},
		{lexer: core, token: ",", rest: "@a", kind: syntax.Prefix},
		{lexer: core, token: "#|", rest: " a |#", kind: syntax.Atom},
		{lexer: syntax.Lexer{OnlyLF: true}, token: "; a\rb", rest: "\n", kind: syntax.Comment},
	} {
		if kind, size := c.lexer.Next(c.token+c.rest, true); kind != c.kind || size != len(c.token) {
			t.Errorf("%q: got kind %d and size %d, want %d and %d", c.token+c.rest, kind, size, c.kind, len(c.token))
		}
	}
}

func TestHalfWrittenTextStillHasItsTopLevelForms(t *testing.T) {
	for _, c := range []struct {
		text    string
		forms   []string
		isWhole bool
	}{
		{"(a\n(b)) ; c", []string{"(a\n(b))"}, true},
		{"#;(a) #;#;b c '#;d e", []string{"'#;d e"}, true},
		{"(a (b\n(c)", []string{"(a (b\n", "(c)"}, false},
		{"(a \"b\n(c)", []string{"(a \"b\n", "(c)"}, false},
		{"(a)) b", []string{"(a)", "b"}, false},
		{"(a ') b", []string{"(a ')", "b"}, false},
		{`"a\"`, []string{`"a\"`}, false},
	} {
		root, isWhole := syntax.Parse(c.text)
		var forms []string
		for _, form := range root.Forms() {
			forms = append(forms, spell(form))
		}
		if !slices.Equal(forms, c.forms) || isWhole != c.isWhole {
			t.Errorf("%q: got %q, %t; want %q, %t", c.text, forms, isWhole, c.forms, c.isWhole)
		}
	}
}

func TestATreeNestsNoDeeperThanItsLimit(t *testing.T) {
	root, _ := syntax.Parse(strings.Repeat("(", 2*syntax.Deepest))
	depth := 0
	for n := root.Form(0); n.IsList(); n = n.Form(0) {
		depth++
	}
	if depth != syntax.Deepest {
		t.Errorf("got depth %d, want %d", depth, syntax.Deepest)
	}
}
