package testrun

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/markdown"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/internal/tools/probe"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/reader"
	"github.com/lispy/lispy/lisp/syntax"
)

// claims is what one section says of itself: comments that give a form's value or error, and fences of output.
type claims struct {
	file     string
	output   *strings.Builder
	watchers map[probe.Span]probe.Watcher
	claimed  []*watchedForm
	toplevel []*watchedForm // of a post
	fences   []markdown.Fence
	byFence  []Result
}

// A watchedForm is a form that has a claim, or whose output counts toward a fence.
type watchedForm struct {
	output *strings.Builder
	line   int
	claim  *claim

	isLiteral   bool // which has no position, so that no run tells of it
	evaluations int
	start, end  int // in the output
	value       lisp.Value
}

var claimMark = text.Pattern(`^;+\s*(?:(?:=>|⇒)\s*(\S.*)|(error:.*))`)

func newClaims(s section, file string, output *strings.Builder) *claims {
	c := &claims{file: file, output: output, watchers: map[probe.Span]probe.Watcher{}, fences: s.fences}
	root, _ := syntax.Parse(s.code)
	line, counted := 1, 0
	for n := range root.All() {
		line, counted = line+strings.Count(s.code[counted:n.Start], "\n"), n.Start
		if n.Parent == root && n.IsForm() && s.fences != nil {
			c.toplevel = append(c.toplevel, c.watch(n, line))
		} else if n.Kind != syntax.Comment {
			continue
		}
		if mark := claimMark().FindStringSubmatch(n.Text); n.Kind == syntax.Comment && mark != nil {
			c.addClaim(n, &claim{line: line, text: strings.TrimSpace(mark[1] + mark[2])})
		}
	}
	return c
}

// addClaim gives a comment to the form that ends on its line, or on the one before if it stands alone.
func (c *claims) addClaim(comment *syntax.Node, claimed *claim) {
	siblings := comment.Parent.Children
	i, _ := slices.BinarySearchFunc(siblings, comment.Start, func(n *syntax.Node, start int) int { return n.Start - start })
	if i--; i >= 0 && siblings[i].Kind == syntax.Space && strings.Count(siblings[i].Text, "\n") <= 1 {
		i--
	}
	w := &watchedForm{} // which is never evaluated
	if i >= 0 && siblings[i].IsForm() {
		w = c.watch(siblings[i], claimed.line)
	}
	if w.claim, c.claimed = claimed, append(c.claimed, w); w.isLiteral {
		w.evaluations = 1
		claimed.judge(w.value, nil, "")
	}
}

func (c *claims) watch(form *syntax.Node, line int) *watchedForm {
	// The forms of a top-level begin are compiled one by one, and it is never evaluated as a whole.
	for form.Head() == "begin" && form.Form(1) != nil && isToplevel(form) {
		form = form.Forms()[len(form.Forms())-1]
	}
	span := probe.Span{File: c.file, Start: int32(form.Start), End: int32(form.End())}
	if known, isWatched := c.watchers[span].(*watchedForm); isWatched && known.claim == nil {
		return known
	}
	w := &watchedForm{output: c.output, line: line}
	c.watchers[span] = w
	if form.Children == nil {
		forms, _ := reader.Read(&lisp.Source{Text: " " + form.Text}, reader.Options{})
		if w.isLiteral = len(forms) == 1 && forms[0].Kind() != lisp.KindSymbol; w.isLiteral {
			w.value = forms[0]
		}
	} else if form.IsList() && form.Form(0) == nil {
		w.isLiteral = true
	}
	return w
}

func isToplevel(form *syntax.Node) bool {
	return form.Parent.Parent == nil || form.Parent.Head() == "begin" && isToplevel(form.Parent)
}

func (w *watchedForm) Catches() bool { return w.claim != nil && w.claim.isOfError() }

func (w *watchedForm) Begin() { w.start = w.output.Len() }

func (w *watchedForm) End(v lisp.Value, failure error) {
	const mostJudged = 100 // since no limit of the run bounds this work
	w.value, w.end = v, w.output.Len()
	if w.evaluations++; w.claim != nil && w.evaluations <= mostJudged {
		caught, _ := errors.AsType[*lispy.Condition](failure)
		w.claim.judge(v, caught, w.output.String()[min(w.start, w.end):])
	}
}

// settle follows the section's run. It returns its failure, unless a claim or a fence shows that.
func (c *claims) settle(err error) *lispy.Condition {
	failure, _ := errors.AsType[*lispy.Condition](err)
	if slices.ContainsFunc(c.claimed, func(w *watchedForm) bool { return failure != nil && eval.AsCondition(w.value) == failure }) {
		failure = nil // it is only the last value
	}
	if c.judgeFences(failure) {
		return nil
	}
	return failure
}

func (c *claims) results() (results []Result) {
	for _, w := range c.claimed {
		result := Result{OK: true, IsSkipped: w.evaluations == 0}
		if w.claim.difference != nil {
			result = *w.claim.difference
		}
		result.Name, result.Kind, result.File, result.Line = fmt.Sprint("line ", w.claim.line), "claim", c.file, w.claim.line
		results = append(results, result)
	}
	return append(results, c.byFence...)
}
