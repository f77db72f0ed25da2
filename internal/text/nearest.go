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
		d := distance(folded, fold(candidate))
		if d < bestDistance || d == bestDistance && (best == "" || candidate < best) {
			best, bestDistance = candidate, d
		}
	}
	return best
}

func fold(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// distance counts insertions, deletions, changes and swaps of neighbours.
func distance(a, b string) int {
	rows := make([]int, 3*(len(b)+1))
	older, old, row := rows[:len(b)+1], rows[len(b)+1:2*len(b)+2], rows[2*len(b)+2:]
	for j := range old {
		old[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			change := old[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, old, row = old, row, older
	}
	return old[len(b)]
}
