package post_test

import (
	"strings"
	"testing"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/post"
)

func TestCodeIsWhatAReaderSees(t *testing.T) {
	const shown, hidden = "\n~~~lisp\n'shown\n~~~\n", "~~~lisp\n(car 'hidden)\n~~~\n"
	for text, want := range map[string]string{
		"> ~~~lisp\n> (list \"a\n>  b\n>\n> c\" (frame-column (car (current-traceback))))\n> ~~~": `("a\n b\n\nc" 25)`,
		"1. x\n\n   ~~~lisp\n   #\\\" ; \"\n   \"a\n   b\"\n   ~~~":                               `"a\nb"`,
		"- ~~~lisp\n  \"a\n\tb\"\n  ~~~":                                                          `"a\n  b"`,
		"<details><summary>x</summary><!--\n" + hidden + "-->\n</details>\n" + shown:              "shown",
		"<details>\n<!--\n\n" + hidden + "\n-->\n</details>\n" + shown:                            "shown",
		"<div><!-- a --> <!--\n\n" + hidden + "\n<p>--></p>\n" + shown:                            "shown",
		"<details><!-- a -->" + shown + "</details>":                                              "shown",
		"Write `<!--` to open a comment.\n" + shown:                                               "shown",
	} {
		program, err := lispy.New(post.Option()).Compile("post.md", strings.ReplaceAll(text, "~~~", "```"))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got := Must(program.Run(t.Context(), nil)).Value.String(); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
