package text

import (
	"iter"
	"strings"
)

const longestGuess = 64

// Nearest returns the candidate that name is most likely a misspelling of, or
// "". Ties go to the first in alphabetical order, whatever order they come in.
func Nearest(name string, candidates iter.Seq[string]) string {
	if len(name) > longestGuess {
		return ""
	}
	folded := fold(name)
	best, bestDistance := "", min(len(name)/3, 3)
	for candidate := range candidates {
		if candidate == name || max(len(candidate)-len(name), len(name)-len(candidate)) > bestDistance {
			continue
		}
		d := distance(folded, fold(candidate), bestDistance)
		if d > 1 && d > differingLength(folded, fold(candidate))/3 {
			continue
		}
		if d < bestDistance || d == bestDistance && (best == "" || candidate < best) {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// differingLength is the length of name without the first and last words that it shares with other.
// Names in one family, such as string-find and string-trim, are not alike for that alone.
func differingLength(name, other string) int {
	a, b := strings.SplitAfter(name, "-"), strings.SplitAfter(other, "-")
	for len(a) > 1 && len(b) > 1 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 1 && len(b) > 1 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(strings.Join(a, "")), len(strings.Join(b, "")))
}

func fold(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// distance counts insertions, deletions, changes and swaps of neighbours. Past
// most it returns most+1, which is what keeps it quick.
func distance(a, b string, most int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || most == 0 {
		return min(max(len(a), len(b)), most+1)
	}
	if max(len(a)-len(b), len(b)-len(a)) > most {
		return most + 1
	}
	rest := min(distance(a[1:], b[1:], most-1), distance(a[1:], b, most-1), distance(a, b[1:], most-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		rest = min(rest, distance(a[2:], b[2:], most-1))
	}
	return 1 + rest
}
