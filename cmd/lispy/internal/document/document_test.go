package document_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/lispy/lispy/cmd/lispy/internal/document"
)

// randomText mixes line ends with characters of one to four bytes.
func randomText(random *rand.Rand, longest int) string {
	letters := []rune("ab ()é語😀\n")
	text := make([]rune, random.IntN(longest))
	for i := range text {
		text[i] = letters[random.IntN(len(letters))]
	}
	return string(text)
}

// withCursor returns a document, and the place of the ‸ in its text.
func withCursor(text string) (*document.Document, int) {
	return document.New("a.lisp", strings.Replace(text, "‸", "", 1)), strings.Index(text, "‸")
}

func TestPositionsCountLinesAndUTF16Units(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		text := randomText(random, 300)
		d, want := document.New("a.lisp", text), document.Position{}
		for offset, r := range text + "." { // the dot stands for the end
			if got, back := d.Position(offset), d.Offset(want); got != want || back != offset {
				t.Fatalf("%q: byte %d is at %v, but got %v and byte %d", text, offset, want, got, back)
			}
			if want.Unit += utf16.RuneLen(r); r == '\n' {
				want = document.Position{Line: want.Line + 1}
			}
		}
	}
}

func TestAPositionThatDoesNotExistMovesToTheNearestPlace(t *testing.T) {
	d := document.New("a.lisp", "a😀\r\nb")
	for position, want := range map[document.Position]string{
		{Unit: -1}: "", {Unit: 2}: "a", {Unit: 99}: "a😀", {Line: 99}: "a😀\nb",
	} {
		if got := d.Code[:d.Offset(position)]; got != want {
			t.Errorf("%v comes after %q, want %q", position, got, want)
		}
	}
}

func TestChangesTurnOneTextIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		before, after := randomText(random, 30), randomText(random, 30)
		got := before
		for _, change := range slices.Backward(document.Changes(before, after)) {
			got = document.Edit(got, change.Range, change.Text)
		}
		if got != after {
			t.Fatalf("%q became %q, want %q", before, got, after)
		}
		if needless := document.Changes(before, before); len(needless) > 0 {
			t.Fatalf("%q needs no change, but got %v", before, needless)
		}
	}
}

func TestADefinitionShowsHowToUseItsName(t *testing.T) {
	for source, want := range map[string]string{
		"(define (f a #!optional (b 1)) a)":          "(f a [b])",
		"(define (f a . more) a)":                    "(f a more...)",
		"(define f (lambda all all))":                "(f all...)",
		"(defmacro m (test &body forms) nil)":        "(m test forms...)",
		"(begin (define a 1)) (when a (define b 2))": "a b",
		"(define (outer) (define inner 1) inner)":    "(outer)",
		"(define) (define ()) (define (half a":       "(half a)",
	} {
		d := document.New("a.lisp", source)
		var usages []string
		for _, b := range d.Definitions(d.Root) {
			usages = append(usages, b.Usage())
		}
		if got := strings.Join(usages, " "); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestTheVariablesInSightComeInnermostFirst(t *testing.T) {
	for source, want := range map[string]string{
		"(define (f a . more) (lambda (b) ‸x))": "b more a",
		"(let ((a 1) (b ‸x)) a)":                "",
		"(let* ((a 1) (b ‸x) (c 3)) a)":         "a",
		"(letrec ((a ‸x) (b 2)) a)":             "b a",
		"(let loop ((i 0)) ‸x)":                 "i loop",
		"(match v ((a _) 1) ((b _) ‸x))":        "b",
		"(lambda (a) a) ‸x":                     "",
	} {
		d, cursor := withCursor(source)
		var names []string
		for _, b := range d.Locals(d.At(cursor)) {
			names = append(names, b.Name.Text)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestGlobalsMayStandInNestedFormsAndRecords(t *testing.T) {
	d := document.New("a.lisp", "(begin (when a (define b 2))) (define-record-type point (make x) point?)")
	var usages []string
	for _, binding := range d.Definitions(d.Root) {
		usages = append(usages, binding.Usage())
	}
	if want := []string{"b", "(make x)", "(point? record)"}; !slices.Equal(usages, want) {
		t.Errorf("got %q, want %q", usages, want)
	}
}
