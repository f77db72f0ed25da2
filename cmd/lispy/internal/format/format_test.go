package format_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/internal/files"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/reader"
	"github.com/lispy/lispy/lisp/syntax"
)

func formatted(name, text string) (string, error) {
	out, err := service.FormatText(lispy.Limits{}, name, []byte(text))
	return string(out), err
}

func TestTheStyle(t *testing.T) {
	const want = `;; A comment.
(define (tally ballots
               quorum)
  (let loop ((rest ballots)
             (n 0))
    (cond ((null? rest) n)   ; aligned
          (else
           (loop (cdr rest)
                 (+ n 1))))))
(do ((i 0))
    (#t)
  (println
   '(when a
     b) "日本" (list 1
                     2)
  ))
`
	var flat []string
	for line := range strings.Lines(want) {
		flat = append(flat, strings.ReplaceAll(strings.TrimSpace(line), "(list ", "(  list\t"))
	}
	if got := Must(formatted("a.lisp", strings.Join(flat, " \n")+"\n\n")); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestAFileKeepsItsEncodingAndAPostItsProse(t *testing.T) {
	for given, want := range map[[2]string]string{
		{"a.lisp", "\ufeff(a\r\nb)"}:                                           "\ufeff(a\r\n b)\r\n",
		{"a.lisp", "\xff\xfe(\x00 \x00a\x00)\x00\r\x00\n\x00"}:                 "\xff\xfe(\x00a\x00)\x00\r\x00\n\x00",
		{"a.md", "(  x )\n> ```lisp\n>(a \"b\n>  c\"\n> d)\n>\n> ```\n"}:       "(  x )\n> ```lisp\n> (a \"b\n>  c\"\n>    d)\n>\n> ```\n",
		{"a.md", "```lisp\n(a   b\n```\n```js\n(  x)\n```\n```lisp\n c)\n```"}: "```lisp\n(a   b\n```\n```js\n(  x)\n```\n```lisp\n c)\n```",
	} {
		if got := Must(formatted(given[0], given[1])); got != want {
			t.Errorf("%q: got %q, want %q", given[1], got, want)
		}
	}
}

// tokensOf returns all but the spaces, with the line of each.
func tokensOf(text string) (tokens []string) {
	for token := range syntax.Tokens(text) {
		if token.Kind == syntax.Comment {
			token.Text = strings.TrimRightFunc(token.Text, syntax.IsSpace)
		}
		if token.Kind != syntax.Space {
			tokens = append(tokens, strings.Repeat("\n", strings.Count(text[:token.Start], "\n"))+token.Text)
		}
	}
	return tokens
}

func wantFaithful(t interface{ Fatalf(string, ...any) }, text string) {
	root, isWhole := syntax.Parse(text)
	var whole strings.Builder
	for n := range root.All() {
		whole.WriteString(n.Text)
	}
	forms, unread := reader.Read(&lisp.Source{Text: strings.ReplaceAll(text, "\r", "\n")}, reader.Options{}) // as a loader would
	if whole.String() != text || unread == nil && (!isWhole || len(root.Forms()) != len(forms)) {
		t.Fatalf("the tree of %q has the text %q and %d forms", text, &whole, len(root.Forms()))
	}
	if _, err := lispy.New().Compile("a.lisp", text); err != nil || strings.ContainsAny(text, "\r\ufeff") {
		return
	}
	once, err := formatted("a.lisp", text)
	twice, _ := formatted("a.lisp", once)
	again, _ := reader.Read(&lisp.Source{Text: once}, reader.Options{})
	if err != nil || twice != once || !slices.Equal(tokensOf(once), tokensOf(text)) || !lisp.Equal(lisp.Unmetered{}, lisp.List(forms...), lisp.List(again...)) {
		t.Fatalf("%q became %q and then %q, %v", text, once, twice, err)
	}
}

func TestFormattingIsIdempotentAndKeepsEveryFormAndComment(t *testing.T) {
	gaps := []string{"", " ", "   ", "\n", "\t\n\n  ", "\u00a0", " ; why (\n", "; \"\n", " #| a\n #|b|# |# ", " #;(x\n) "}
	atoms := []string{"define", "let", "cond", "do", "f", "1.5", ".", "@x", "#!optional", `#\( `, `#\  `, `"a;\"` + "\n b\"", "😀"}
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	var forms func(count int) string
	forms = func(count int) (written string) {
		for range count {
			switch written += pick(gaps...); r.IntN(7) {
			case 0:
				written += " " + pick("'", "`", ",", ",@") + forms(1)
			case 1, 2:
				written += "(" + forms(r.IntN(5)) + pick(gaps...) + ")"
			default:
				written += " " + pick(atoms...)
			}
		}
		return written
	}
	for range 300 {
		wantFaithful(t, forms(1+r.IntN(20)))
	}
}

func FuzzFormat(f *testing.F) {
	for _, seed := range []string{"(a 'b , @c #;d\n [e] \"f\\\"\")", " #!x #\\a #| |# ;", "(a\n(b \"c\n(d))", "')"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		wantFaithful(t, text)
		_, _ = formatted("a.md", "> ```lisp\n> "+text) // which must not panic
	})
}

// The samples of stored formats, and the files of other tests, keep the positions that they have.
func TestOurOwnFilesAreFormatted(t *testing.T) {
	checked := 0
	for _, dir := range []string{"stdlib", "examples", "bench/programs", "internal", "testdata/scripts"} {
		for _, name := range Must(files.Walk(lispy.Dir(Path(dir)), func(name string) bool { return files.KindOf(name) == files.LisPy })) {
			text := string(Must(os.ReadFile(filepath.Join(Path(dir), name))))
			if checked++; Must(formatted(name, text)) != text {
				t.Errorf("run lispy fmt -w %s/%s", dir, name)
			}
		}
	}
	if checked < 40 {
		t.Errorf("found only %d files", checked)
	}
}

func TestFormattingAPostIsStableWhateverItsMargins(t *testing.T) {
	for _, margins := range [][2]string{
		{">", ">"}, {">>", ">>"}, {"> ", ">"}, {">", "> "}, {"  ", ""}, {">  ", ">"}, {"- ", "  "}, {">- ", ">   "}, {"1. >", "   >"}, {"> > ", ">>"},
	} {
		opening, inner := margins[0], margins[1]
		post := opening + "```lisp\n" + inner + "(define (f x)\n" + inner + "(list x \"a\n" + inner + "b\"\n" + inner + "1))\n" + inner + "```\n"
		once := Must(formatted("a.md", post))
		if twice := Must(formatted("a.md", once)); once == post || twice != once {
			t.Errorf("%q became %q, and then %q", post, once, twice)
		}
	}
}
