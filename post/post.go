// Package post finds the LisPy in a Markdown post. It is apart from package lispy
// so that a bot which reads no posts links no Markdown parser.
package post

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"

	"github.com/lispy/lispy"
)

// ErrNoCode is the error for a post without a LisPy fence.
var ErrNoCode = errors.New("the post has no code to run: no fence is marked lispy, lisp or scheme")

// Option has an interpreter read every source whose name ends in .md as a post.
func Option() lispy.Option { return lispy.WithPosts(Code) }

// Code returns the fences marked lispy, lisp or scheme as one program. It blanks
// out all else, so that the code keeps the post's own lines and columns.
func Code(post string) (string, error) {
	post = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(post)
	// A no-break space in the indentation or after the backticks would hide a fence.
	plain := strings.ReplaceAll(post, "\u00a0", " ")
	// So would <details> with no blank line after it, although its author means it to be seen.
	source := []byte(strings.NewReplacer("<details", "-details", "</details", "-/details", "<summary", "-summary").Replace(plain))
	postLines := strings.Split(post, "\n")
	codeLines := make([]string, len(postLines))
	line, counted, found := 0, 0, false
	blocks, err := parseBlocks(source)
	if err != nil {
		return "", err
	}
	err = ast.Walk(blocks, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		fence, isFence := node.(*ast.FencedCodeBlock)
		if !entering || !isFence || !isLisPy(string(fence.Language(source))) {
			return ast.WalkContinue, nil
		}
		found = true
		for i := range fence.Lines().Len() {
			start := fence.Lines().At(i).Start
			line, counted = line+strings.Count(plain[counted:start], "\n"), start
			margin := len([]rune(plain[strings.LastIndexByte(plain[:start], '\n')+1 : start]))
			codeLines[line] = strings.Repeat(" ", margin) + string([]rune(postLines[line])[margin:])
		}
		return ast.WalkContinue, nil
	})
	if err == nil && !found {
		err = ErrNoCode
	}
	return strings.Join(codeLines, "\n"), err
}

func isLisPy(info string) bool {
	words := strings.FieldsFunc(strings.ToLower(info), func(r rune) bool { return !unicode.IsLetter(r) && r != '-' })
	return len(words) > 0 && slices.Contains([]string{"lispy", "lisp", "scheme"}, words[0])
}
