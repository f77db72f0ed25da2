// Package post runs the LisPy in Markdown posts. It is apart from package lispy
// so that a bot which reads no posts links no Markdown parser.
package post

import (
	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/internal/markdown"
)

// Option has an interpreter read every source whose name ends in .md as a post:
// its fences marked lispy, lisp or scheme are one program.
func Option() lispy.Option {
	return func(in *lispy.Interpreter) { host.PrivateOf(in).Posts = markdown.Code }
}
