// Package markdown finds the fences of a post that its readers can see, and where they lie.
package markdown

import (
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
)

// A Fence is a block of code.
type Fence struct {
	// Language is the first word of its info string, in lower case.
	Language string
	// First is the index of the post's line that follows the opening one.
	First int
	Lines []Line
}

// A Line of a fence is what a quote or a list has put before the code, and the code.
type Line struct {
	Margin, Code string
	// Padding counts the spaces that the code starts with because the margin ends inside a tab.
	Padding int
}

// IsLisPy reports whether a fence is part of the post's program.
func (f Fence) IsLisPy() bool {
	return slices.Contains([]string{"lispy", "lisp", "scheme"}, f.Language)
}

// Text returns the code as CommonMark has it.
func (f Fence) Text() string {
	var text strings.Builder
	for _, line := range f.Lines {
		text.WriteString(strings.Repeat(" ", line.Padding) + line.Code + "\n")
	}
	return text.String()
}

// A <details> with no blank line after it would hide a fence, although its author means it to be seen.
var maskDetails = strings.NewReplacer("<details", "\x01details", "</details", "\x01/details", "<summary", "\x01summary")

// Fences returns those of a post whose lines end in \n.
func Fences(post string) (fences []Fence, err error) {
	// A no-break space in the indentation or after the backticks would hide a fence too.
	plain := maskDetails.Replace(strings.ReplaceAll(post, "\u00a0", " "))
	source, postLines := []byte(plain), strings.Split(post, "\n")
	blocks, err := parseBlocks(source)
	if err != nil {
		return nil, err
	}
	line, counted, hiddenUntil := 0, 0, 0
	lineAt := func(offset int) int {
		line, counted = line+strings.Count(plain[counted:offset], "\n"), offset
		return line
	}
	err = ast.Walk(blocks, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch block, isFence := node.(*ast.FencedCodeBlock); {
		case !entering:
		case !isFence:
			hiddenUntil = endOfComment(node, plain, hiddenUntil)
		case block.Info != nil && block.Info.Segment.Start >= hiddenUntil:
			fence := Fence{Language: firstWord(string(block.Language(source))), First: lineAt(block.Info.Segment.Start) + 1}
			for i := range block.Lines().Len() {
				code := block.Lines().At(i)
				margin := len([]rune(plain[strings.LastIndexByte(plain[:code.Start], '\n')+1 : code.Start]))
				whole := []rune(postLines[fence.First+i])
				fence.Lines = append(fence.Lines, Line{Margin: string(whole[:margin]), Code: string(whole[margin:]), Padding: code.Padding})
			}
			fences = append(fences, fence)
		}
		return ast.WalkContinue, nil
	})
	return fences, err
}

// endOfComment returns how far a browser takes an HTML comment that opens in a block of raw HTML.
func endOfComment(block ast.Node, plain string, hiddenUntil int) int {
	_, isHTML := block.(*ast.HTMLBlock)
	if _, isParagraph := block.(*ast.Paragraph); !isHTML && !isParagraph && block.Kind() != ast.KindTextBlock {
		return hiddenUntil
	}
	for i := range block.Lines().Len() {
		line := block.Lines().At(i)
		isHTML = isHTML || strings.HasPrefix(strings.TrimSpace(plain[line.Start:line.Stop]), "\x01")
		for from := max(line.Start, hiddenUntil); isHTML && from < line.Stop; from = hiddenUntil {
			opens := strings.Index(plain[from:line.Stop], "<!--")
			if opens < 0 {
				break
			}
			inside, _, _ := strings.Cut(plain[from+opens+len("<!"):], "-->")
			hiddenUntil = from + opens + len("<!") + len(inside) + len("-->")
		}
	}
	return hiddenUntil
}

func firstWord(info string) string {
	for word := range strings.FieldsFuncSeq(strings.ToLower(info), func(r rune) bool { return !unicode.IsLetter(r) && r != '-' }) {
		return word
	}
	return ""
}
