package text

import (
	"regexp"
	"sync"
)

// Pattern returns a regular expression that is compiled on first use, to keep start-up fast.
//
//go:noinline
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
