package testrun

import (
	"strings"

	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/markdown"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp/syntax"
)

// A section is code that runs in globals of its own, on the lines that it has in its file.
type section struct {
	code   string
	saved  string           // what to compile for it: the code, or the whole post
	fences []markdown.Fence // of a post
}

// A comment like this, at top level, starts a new section.
const sectionMark = "---"

// sectionsOf takes a file that reads.
func sectionsOf(name string, saved []byte) (sections []section) {
	code, _ := text.Decode(saved)
	if files.KindOf(name) == files.Post {
		fences, _ := markdown.Fences(code)
		code, _ = markdown.Code(code)
		return []section{{code: code, saved: string(saved), fences: fences}}
	}
	const mostSections = 256 // since each starts with as many empty lines as come before it
	root, _ := syntax.Parse(code)
	start := 0
	cut := func(end int) {
		part := strings.Repeat("\n", strings.Count(code[:start], "\n")) + code[start:end]
		sections, start = append(sections, section{code: part, saved: part}), end
	}
	for _, n := range root.Children {
		if n.Kind == syntax.Comment && strings.Trim(n.Text, "; ") == sectionMark && n.Start > 0 && code[n.Start-1] == '\n' && len(sections) < mostSections {
			cut(n.Start)
		}
	}
	cut(len(code))
	return sections
}
