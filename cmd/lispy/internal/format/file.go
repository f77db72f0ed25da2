package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/markdown"
	"github.com/lispy/lispy/internal/source"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/syntax"
)

// File formats a source, or the fences of a post, and keeps its encoding and its line endings.
// If it does not read within the loader's limits, the error is a *lisp.Error.
func File(loader source.Loader, name string, saved []byte) ([]byte, error) {
	loader.Posts, loader.Limits.ReaderDepth = markdown.Code, min(loader.Limits.ReaderDepth, syntax.Deepest)
	before, err := loader.Read(name, saved)
	if errors.Is(err, markdown.ErrNoCode) {
		return saved, nil
	} else if err != nil {
		return nil, err
	}
	original, _ := text.Decode(saved) // as it has just been
	var formatted string
	if files.KindOf(name) == files.Post {
		formatted = layOutPost(original)
	} else if formatted, err = layOut(original); err != nil {
		return nil, &lisp.Error{Category: lisp.ResourceLimit, Message: name + ": " + err.Error()}
	}
	if formatted == original {
		return saved, nil
	}
	// Other readers than the default one cut some texts otherwise, and a post's margins can be uneven.
	loader.Limits.SourceBytes = len(formatted)
	if after, err := loader.Read(name, []byte(formatted)); err != nil || !lisp.Equal(lisp.Unmetered{}, before.Form, after.Form) {
		return nil, fmt.Errorf("%s: formatting would change what it means, so it stays as it is", name)
	}
	return text.EncodeLike(saved, formatted), nil
}

// layOutPost passes over a fence that is only part of a form, or whose margin ends inside a tab.
func layOutPost(post string) string {
	lines := strings.Split(post, "\n")
	fences, _ := markdown.Fences(post) // as they have just been found
	for _, fence := range fences {
		_, isWhole := syntax.Parse(fence.Text())
		if !fence.IsLisPy() || !isWhole || slices.ContainsFunc(fence.Lines, func(l markdown.Line) bool { return l.Padding > 0 }) {
			continue
		}
		formatted, err := layOut(fence.Text())
		if err != nil || formatted == fence.Text() {
			continue
		}
		margin := fullMargin(lines[fence.First-1])
		for i, code := range strings.Split(formatted, "\n") {
			switch {
			case i >= len(fence.Lines) || code == "" && fence.Lines[i].Code == "":
			case code == "":
				lines[fence.First+i] = strings.TrimRight(margin, " \t")
			default:
				lines[fence.First+i] = margin + code
			}
		}
	}
	return strings.Join(lines, "\n")
}

// fullMargin returns all that Markdown takes off the lines of a fence, given the line that opens it.
// After a shorter margin it would take the code's own indentation too.
func fullMargin(opening string) string {
	var margin strings.Builder
	previous := ' '
	for _, r := range opening {
		if previous == '>' && !unicode.IsSpace(r) {
			margin.WriteByte(' ')
		}
		switch previous = r; r {
		case '`', '~':
			return margin.String()
		case '>', '\t':
			margin.WriteRune(r)
		default: // a space, or the marker of a list's item
			margin.WriteByte(' ')
		}
	}
	return margin.String()
}
