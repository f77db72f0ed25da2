package builtins_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"testing"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

var forum = lispy.New(lispy.WithRappterbookProfile())

// wantAsPython holds a LisPy procedure against a Python function, both called answer, on each list of arguments.
func wantAsPython(t *testing.T, inLisPy, inPython string, cases [][]any) {
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	python := exec.CommandContext(t.Context(), "python3", "-c", "import json, random, re, sys\n"+inPython+"\njson.dump([answer(*c) for c in json.load(sys.stdin.buffer)], sys.stdout)")
	python.Stdin, python.Stderr = bytes.NewReader(Must(json.Marshal(cases))), t.Output()
	var wanted []any
	Must(0, json.Unmarshal(Must(python.Output()), &wanted))
	session := Must(Run(t, forum, inLisPy, nil)).Session
	for i, args := range cases {
		var got any
		result, err := session.Call(t.Context(), "answer", args...)
		if Must(0, json.Unmarshal(Must(result.Value.MarshalJSON()), &got)); err != nil || !reflect.DeepEqual(got, wanted[i]) {
			t.Errorf("%q: got %#v, %v\nwant %#v", args, got, err, wanted[i])
		}
	}
}

func TestTheForumsGeneratorIsPythons(t *testing.T) {
	random, cases := rand.New(rand.NewPCG(1, 1)), [][]any{}
	for range 200 {
		cases = append(cases, []any{random.Int64()>>random.IntN(64) - 2, 1 + random.IntN(3), 1 + random.Int64()>>(1+random.IntN(63)), 1 + random.IntN(700)})
	}
	wantAsPython(t, `(define (answer seed power bound n)
		(set-random-seed! (expt seed power))
		(list (->string (random bound)) (random) (random-shuffle (range n)) (random-choice (range n)) (random -5 n) (json-encode (dict "é" (list n (random) nil)))))`, `
def answer(seed, power, bound, n):
    random.seed(seed ** power)
    first, items = [str(random.randrange(bound)), random.random()], list(range(n))
    random.shuffle(items)
    return first + [items, random.choice(range(n)), random.randrange(-5, n), json.dumps({"é": [n, random.random(), None]})]`, cases)
}

func TestTheForumsGeneratorIsPartOfASession(t *testing.T) {
	session := Must(Run(t, forum, "(set-random-seed! 512) (define draw random) (define first (draw 10))", nil)).Session
	restored := Must(forum.Restore(t.Context(), Must(session.Snapshot(t.Context()))))
	for _, s := range []*lispy.Session{Must(session.Fork(t.Context())), restored, session} {
		if got := Must(s.Run(t.Context(), Must(forum.Compile("", "(list first (draw 10) (draw 10) (draw 10))")), nil)).Value.String(); got != "(0 7 2 5)" {
			t.Errorf("got %s", got)
		}
	}
	if got := Must(Must(forum.Compile("", "(list (random 10) (random 10))")).Run(t.Context(), nil, lispy.Seeded(512))).Value.String(); got != "(0 7)" {
		t.Errorf("a seeded run gave %s", got)
	}
}

type patternWriter struct {
	*rand.Rand
	atoms, anchors, counts []string
}

func (w patternWriter) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

// pattern repeats only what cannot be empty, since engines differ in how often an empty loop goes round.
func (w patternWriter) pattern(depth int) (written string) {
	for range 1 + w.IntN(3) {
		switch roll := w.IntN(8); {
		case roll == 0:
			written += w.pick(w.anchors...)
		case roll == 1 && depth > 0:
			written += w.pick("(", "(?:") + w.pattern(depth-1) + w.pick("", "|", "|"+w.pattern(depth-1)) + ")"
		case roll == 2 && depth > 0:
			written += "(" + w.pick(w.atoms...) + w.pattern(0) + ")" + w.pick(w.counts...)
		default:
			written += w.pick(w.atoms...) + w.pick(w.counts...)
		}
	}
	return written
}

func (w patternWriter) text() (written string) {
	for range 1 + w.IntN(12) {
		written += w.pick("a", "a", "b", "B", "é", "1", "٣", " ", "\u00a0", "\n", "_", "-", "$", "😀")
	}
	return written
}

func newPatternWriter() patternWriter {
	return patternWriter{
		Rand:    rand.New(rand.NewPCG(2, 2)),
		atoms:   []string{"a", "b", "é", ".", `\w`, `\W`, `\d`, `\D`, `\s`, `\S`, `[ab]`, `[^a\s]`, `[\W_]`, `[\w-]`, `[^\S\n]`, `[]a]`, `\$`},
		anchors: []string{"^", "$", `\b`, `\B`, `\A`},
		counts:  []string{"", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}"},
	}
}

func TestTheForumsPatternsArePythons(t *testing.T) {
	w, cases := newPatternWriter(), [][]any{}
	w.atoms, w.anchors, w.counts = append(w.atoms, `\u00e9`, `\é`), append(w.anchors, `\Z`), append(w.counts, "{,2}")
	for range 2500 {
		pattern := w.pick("", "", "(?m)", "(?s)", "(?i)", "(?a)") + w.pattern(2) + w.pick("", "", "(?P<n>b)?")
		cases = append(cases, []any{pattern, w.text(), w.pick("$1", `<\1>`, `\g<0>\g<0>`, `\g<n>`, `\n\\`, `\-\101`, `\q`, `\2`, `x\`)})
	}
	wantAsPython(t, `(define (answer pattern s replacement)
		(list (regex-match pattern s) (regex-match-all pattern s) (try (regex-replace pattern replacement s) (catch c #f))))`, `
def answer(pattern, s, replacement):
    match = re.search(pattern, s)
    try:
        replaced = re.sub(pattern, replacement, s)
    except (re.error, IndexError):
        replaced = False
    return [match and match.group(), re.findall(pattern, s), replaced]`, cases)
}

func TestPatternsMatchAsInPackageRegexp(t *testing.T) {
	w, session := newPatternWriter(), lispy.New().NewSession()
	w.atoms = append(w.atoms, `\pL`, `[[:alpha:]]`, `\Q.\E`, `(a*)`)
	for range 3000 {
		pattern, text := w.pick("", "(?m)", "(?i)", "(?U)")+w.pattern(2), w.text()
		var groups []string
		for group := range Must(session.Call(t.Context(), "regex-groups", "("+pattern+")", text)).Value.Data().Items() {
			groups = append(groups, group.Text())
		}
		if want := regexp.MustCompile(pattern).FindStringSubmatch(text); fmt.Sprintf("%q", groups) != fmt.Sprintf("%q", want) {
			t.Errorf("%s in %q: got %q, want %q", pattern, text, groups, want)
		}
	}
}
