package markdown

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lispy/lispy/lisp/syntax"
)

// ErrNoCode is the error for a post without a LisPy fence.
var ErrNoCode = errors.New("the post has no code to run: no fence is marked lispy, lisp or scheme")

// Code returns the fences marked lispy, lisp or scheme as one program. It blanks
// out all else, so that the code keeps the post's own lines and columns.
func Code(post string) (string, error) {
	post = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(post)
	fences, err := Fences(post)
	if err != nil {
		return "", err
	}
	fences = slices.DeleteFunc(fences, func(f Fence) bool { return !f.IsLisPy() })
	lines := make([]string, strings.Count(post, "\n")+1)
	for _, fence := range fences {
		copy(lines[fence.First:], withColumns(fence))
	}
	if len(fences) == 0 {
		err = ErrNoCode
	}
	return strings.Join(lines, "\n"), err
}

// withColumns returns a fence's lines with blanks for their margins. Where a line
// starts inside a string, the blanks go after that, and so are no part of it.
func withColumns(fence Fence) (lines []string) {
	code := fence.Text()
	var strs []syntax.Token
	for token := range syntax.Tokens(code) {
		if token.Kind == syntax.String {
			strs = append(strs, token)
		}
	}
	start := 0
	for _, line := range fence.Lines {
		end, blanks := start+line.Padding+len(line.Code), strings.Repeat(" ", utf8.RuneCountInString(line.Margin))
		for len(strs) > 0 && strs[0].End() <= start {
			strs = strs[1:]
		}
		switch {
		case len(strs) == 0 || strs[0].Start >= start:
			lines = append(lines, blanks+line.Code)
		case strs[0].End() > end:
			lines = append(lines, code[start:end])
		default:
			lines = append(lines, code[start:strs[0].End()]+blanks[min(line.Padding, len(blanks)):]+code[strs[0].End():end])
		}
		start = end + 1
	}
	return lines
}
