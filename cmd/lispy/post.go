package main

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	markdown "github.com/yuin/goldmark/text"

	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
)

// A sourceFolder is a root in which read-source also reads posts.
type sourceFolder struct{ files.Dir }

// CodeOfPost implements files.PostReader.
func (sourceFolder) CodeOfPost(post string) (string, error) { return codeOfPost(post) }

var errNoCode = errors.New("the post has no code to run: no fence is marked lispy, lisp or scheme")

// codeOfPost blanks out all but the LisPy fences, so that their code keeps its lines and columns.
func codeOfPost(post string) (string, error) {
	// A no-break space in the indentation or after the backticks would hide a fence.
	plain := strings.ReplaceAll(post, "\u00a0", " ")
	// So would <details> with no blank line after it, although its author means it to be seen.
	source := []byte(strings.NewReplacer("<details", "-details", "</details", "-/details", "<summary", "-summary").Replace(plain))
	postLines := strings.Split(post, "\n")
	codeLines := make([]string, len(postLines))
	line, counted, found := 0, 0, false
	err := ast.Walk(goldmark.DefaultParser().Parse(markdown.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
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
		err = errNoCode
	}
	return strings.Join(codeLines, "\n"), err
}

func isLisPy(info string) bool {
	words := strings.FieldsFunc(strings.ToLower(info), func(r rune) bool { return !unicode.IsLetter(r) && r != '-' })
	return len(words) > 0 && slices.Contains([]string{"lispy", "lisp", "scheme"}, words[0])
}

// codeOf returns the program in a saved file. What is not text, or too long, goes
// on as it is, for the reader to refuse in its own words.
func codeOf(name string, saved []byte, limit int) (string, error) {
	if files.KindOf(name) == files.Python {
		return "", errors.New("it is Python; from its folder, run lispy --allow-python -e '(eval (read-source \"" + name + "\"))'")
	}
	if files.KindOf(name) == files.Post && len(saved) <= limit {
		if post, err := text.Decode(saved); err == nil {
			return codeOfPost(post)
		}
	}
	return string(saved), nil
}
