package pattern_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy/builtins/internal/pattern"
	"github.com/lispy/lispy/lisp"
)

func compile(t *testing.T, source string, dialect pattern.Dialect) *pattern.Pattern {
	t.Helper()
	p, err := pattern.Compile(lisp.Unmetered{}, source, dialect)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return p
}

// The spans are those of re.finditer in CPython 3.11, as byte offsets.
func TestThePythonDialectMatchesWherePythonDoes(t *testing.T) {
	for _, c := range []struct{ source, text, want string }{
		{`a|ab`, "ab", "[[0 1]]"},
		{`a*`, "baac", "[[0 0] [1 3] [3 3] [4 4]]"},
		{`|a`, "a", "[[0 0] [0 1] [1 1]]"},
		{`(a)|(b)`, "ab", "[[0 1 0 1 -1 -1] [1 2 -1 -1 1 2]]"},
		{`x$`, "x\nx\n", "[[2 3]]"},
		{`x\Z`, "x\n", "[]"},
		{`(?m)^x$`, "x\nx", "[[0 1] [2 3]]"},
		{`\b\w+\b`, "café, ñu", "[[0 5] [7 10]]"},
		{`(?a)\w+`, "café", "[[0 3]]"},
		{`(?i)[^\W\d_]+`, "και\u0301", "[[0 6]]"},
		{`\d+`, "1٢x", "[[0 3]]"},
		{`[\w-]+`, "a-b c", "[[0 3] [4 5]]"},
		{`\S+`, "a\u00a0b", "[[0 1] [3 4]]"},
		{`a{,2}b`, "aaab", "[[1 4]]"},
		{`a{02}`, "aaa", "[[0 2]]"},
		{`[]a]+`, "a]b", "[[0 2]]"},
		{`\u00e9`, "é", "[[0 2]]"},
	} {
		matches := compile(t, c.source, pattern.Python).Matches(lisp.Unmetered{}, c.text)
		if got := fmt.Sprint(slices.Collect(matches)); got != c.want {
			t.Errorf("%s in %q: got %s, want %s", c.source, c.text, got, c.want)
		}
	}
}

func TestTheRE2DialectFindsTheFirstMatchThatPackageRegexpDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(pieces ...string) (s string) {
		for range random.IntN(7) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 2000 {
		source := join("a", "b*", "é?", ".", "|", "(a|ab)", "(b+?)", "(a*)+", "[^a]{1,2}", "^", "$", `\b`, `\w`)
		text := join("a", "ab", "b", "é", " ", "\n")
		var got []int
		for got = range compile(t, source, pattern.RE2).Matches(lisp.Unmetered{}, text) {
			break
		}
		if want := regexp.MustCompile(source).FindStringSubmatchIndex(text); !slices.Equal(got, want) {
			t.Fatalf("%s in %q: got %v, want %v", source, text, got, want)
		}
	}
}

type stepCounter struct {
	lisp.Unmetered
	steps int
}

func (c *stepCounter) Spend(steps, _ int) { c.steps += steps }

func TestASearchIsChargedInProportionToTheText(t *testing.T) {
	cost := func(size int) int {
		var meter stepCounter
		for match := range compile(t, `(a+)+b`, pattern.RE2).Matches(&meter, strings.Repeat("a", size)) {
			t.Errorf("matched at %v", match)
		}
		return meter.steps
	}
	if short, long := cost(100), cost(1000); long < 9*short || long > 11*short || short == 0 {
		t.Errorf("100 characters cost %d steps, and 1000 cost %d", short, long)
	}
}

func TestABadPatternIsRefusedWithItsCause(t *testing.T) {
	for source, want := range map[string]string{
		`a(?=b)`: "no lookaround", `(?<!a)b`: "no lookaround", `(a)\1`: "no backreferences",
		`(?P<x>a)(?P=x)`: "no backreferences", `a{1001}`: "at most 1000", `(a`: "missing closing )",
	} {
		_, err := pattern.Compile(lisp.Unmetered{}, source, pattern.Python)
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestAReplacementNamesGroupsAsItsDialectDoes(t *testing.T) {
	for _, c := range []struct {
		dialect                  pattern.Dialect
		replacement, want, fault string
	}{
		{dialect: pattern.Python, replacement: `\2\1`, want: "ba"},
		{dialect: pattern.Python, replacement: `\g<first>0\g<0>`, want: "a0ab"},
		{dialect: pattern.Python, replacement: `\101\n\\`, want: "A\n\\"},
		{dialect: pattern.Python, replacement: `$1\-`, want: `$1\-`},
		{dialect: pattern.Python, replacement: `\3`, fault: "no such group"},
		{dialect: pattern.Python, replacement: `\q`, fault: "unknown escape"},
		{dialect: pattern.RE2, replacement: `$2\1`, want: "ba"},
		{dialect: pattern.RE2, replacement: `\$1 $3 $`, want: "$1 $3 $"},
		{dialect: pattern.RE2, replacement: `$10`, fault: "a price or a group"},
	} {
		pieces, err := compile(t, `(?P<first>a)(b)`, c.dialect).Template(lisp.Unmetered{}, c.replacement)
		got := ""
		for _, piece := range pieces {
			if got += piece.Text; piece.IsGroup {
				got += []string{"ab", "a", "b"}[piece.Group]
			}
		}
		if got != c.want || (err == nil) != (c.fault == "") || !strings.Contains(fmt.Sprint(err), c.fault) {
			t.Errorf("%s: got %q, %v; want %q, %q", c.replacement, got, err, c.want, c.fault)
		}
	}
}
