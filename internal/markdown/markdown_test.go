package markdown_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy/internal/markdown"
)

func TestCodeKeepsThePostsLinesAndColumns(t *testing.T) {
	for name, c := range map[string]struct{ post, want string }{
		"among prose":      {"Hello\n```lispy\n(a)\n```\nBye", "\n\n(a)\n\n"},
		"two fences":       {"```lisp\na\n```\n```python\nb\n```\n~~~Scheme title\nc\n~~~", "\na\n\n\n\n\n\nc\n"},
		"Windows lines":    {"```lisp\r\na\r\n```\r\n", "\na\n\n"},
		"never closed":     {"```lisp\na", "\na"},
		"in a quote":       {"> ```lisp\n> (a)\n> ```", "\n  (a)\n"},
		"in a list":        {"1. ```lisp\n   (a)\n   ```", "\n   (a)\n"},
		"in details":       {"<details>\n```lisp\na\n```\n</details>", "\n\na\n\n"},
		"after a comment":  {"<!-- note -->\n```lisp\na\n```", "\n\na\n"},
		"a no-break space": {"```\u00a0lisp\n\"\u00a0\"\n```", "\n\"\u00a0\"\n"},
		// The blanks for the margin go after the string, so that they do not change it.
		"a long string": {"> ```lisp\n> (f \"a\n> b\n> c\" d)\n> ```", "\n  (f \"a\nb\nc\"   d)\n"},
	} {
		if got, err := markdown.Code(c.post); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestOnlyALisPyFenceThatReadersSeeIsCode(t *testing.T) {
	for name, post := range map[string]string{
		"empty":                "",
		"unmarked":             "```\na\n```",
		"another dialect":      "```emacs-lisp\na\n```",
		"indented":             "    ```lisp\n    a\n    ```",
		"inside a fence":       "````text\n```lisp\na\n```\n````",
		"in a comment":         "<!--\n```lisp\na\n```\n-->",
		"in a comment in HTML": "<div><!--\n\n```lisp\na\n```\n\n--></div>",
	} {
		if got, err := markdown.Code(post); !errors.Is(err, markdown.ErrNoCode) {
			t.Errorf("%s: got %q, %v; want no code", name, got, err)
		}
	}
}

func TestAFenceKnowsItsLanguagePlaceAndMargins(t *testing.T) {
	fences, err := markdown.Fences("Look:\n> ```Python,linenos\n> a\n>\tb\n> ```\n")
	if len(fences) != 1 || err != nil {
		t.Fatalf("got %v, %v", fences, err)
	}
	lines := []markdown.Line{{Margin: "> ", Code: "a"}, {Margin: ">\t", Code: "b", Padding: 2}}
	f := fences[0]
	if f.Language != "python" || f.First != 2 || !slices.Equal(f.Lines, lines) || f.Text() != "a\n  b\n" {
		t.Errorf("got %+v, with the text %q", f, f.Text())
	}
}

func TestNestingThatWouldSlowTheParserIsRefused(t *testing.T) {
	_, err := markdown.Code("Hello\n\n" + strings.Repeat("> ", 500) + "a\n")
	if !strings.Contains(fmt.Sprint(err), "nest too deep at line 3") {
		t.Errorf("got %v", err)
	}
}
