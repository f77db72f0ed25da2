// Package post finds the LisPy in a Markdown post. It is apart from package lispy
// so that a bot which reads no posts links no Markdown parser.
package post

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	markdown "github.com/yuin/goldmark/text"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/text"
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
	if err := checkNesting(postLines); err != nil {
		return "", err
	}
	// Fences are blocks, and parsing what is inside a paragraph can take quadratic time.
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	err := ast.Walk(blocks.Parse(markdown.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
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

// The parser's time grows with the square of the nesting.
const deepestNesting = 32

var (
	tooDeep = text.Pattern(fmt.Sprintf(`^(?:[ \t\x{a0}]*(?:>|(?:[-+*]|\d{1,9}[.)])[ \t\x{a0}])){%d}`, deepestNesting+1))
	ruler   = text.Pattern(`^ {0,3}(?:(?:- *)+|(?:\* *)+)$`)
)

func checkNesting(lines []string) error {
	for i, line := range lines {
		if len(line) > deepestNesting && tooDeep().MatchString(line) && !ruler().MatchString(line) {
			return fmt.Errorf("line %d nests lists and quotes more than %d deep", i+1, deepestNesting)
		}
	}
	return nil
}

func isLisPy(info string) bool {
	words := strings.FieldsFunc(strings.ToLower(info), func(r rune) bool { return !unicode.IsLetter(r) && r != '-' })
	return len(words) > 0 && slices.Contains([]string{"lispy", "lisp", "scheme"}, words[0])
}
