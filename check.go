package lispy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A Finding is a mistake that shows without running the program.
type Finding struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	// Warning says that the program may mean it.
	Warning bool `json:"warning"`
	// Err is a *LimitError or a *GrantError if the finding is about one.
	Err error `json:"-"`
}

// String returns file:line:column: message, with control characters spelt out.
func (f Finding) String() string {
	if f.Warning {
		f.Message = "warning: " + f.Message
	}
	return text.SafeLine(fmt.Sprintf("%s:%d:%d: %s", f.File, f.Line, f.Column, f.Message))
}

// Check finds what must fail if it is reached, also in procedures that are never
// called, and runs none of the program. Inputs are the names that the host will
// bind, besides those that it has declared.
func (in *Interpreter) Check(ctx context.Context, name, source string, inputs ...string) ([]Finding, error) {
	return in.check(ctx, name, source, Requirements{Inputs: inputs}, (*eval.Machine).Check)
}

// Requirements are what a host asks of a proposal.
type Requirements struct {
	// Inputs are as for [Interpreter.Check].
	Inputs []string
	// Defines has the procedures that the host will call, and how many arguments it will pass to each.
	Defines map[string]int
	// PartOf names a file of the granted sources that loads this one. What that program defines counts as bound.
	PartOf string
	// Whole also checks the files that the program loads, in the same analysis.
	Whole bool
}

// A Review is what a host needs to accept or refuse a proposal.
type Review struct {
	Findings []Finding
	// HostFuncs has every host function that the proposal can reach, in sorted order, also
	// through the host's libraries. That is all of them if it has eval or macros of its own.
	HostFuncs []string
	// Files has those that were checked. A loaded file that does not read is not among them.
	Files []string
}

// OK reports whether all the findings are warnings.
func (r Review) OK() bool {
	return !slices.ContainsFunc(r.Findings, func(f Finding) bool { return !f.Warning })
}

// CheckProposal is [Interpreter.Check], and also finds the use of what this
// interpreter does not grant, and the required procedures that are not defined.
func (in *Interpreter) CheckProposal(ctx context.Context, name, source string, required Requirements) (review Review, err error) {
	review.Findings, err = in.check(ctx, name, source, required, func(m *eval.Machine, program eval.Outline) (found []eval.Finding) {
		for i, file := range program.Sources {
			if i == 0 || program.IsWhole && file.Form.Len() > 1 {
				review.Files = append(review.Files, file.Name)
			}
		}
		found, review.HostFuncs = m.Review(program, eval.Terms{Defines: required.Defines, IsGranted: in.isGranted})
		return found
	})
	return review, err
}

func (in *Interpreter) check(ctx context.Context, name, source string, required Requirements, find func(*eval.Machine, eval.Outline) []eval.Finding) ([]Finding, error) {
	if in.err != nil {
		return nil, in.err
	}
	parsed, err := in.read(name, source)
	if bad, ok := errors.AsType[*lisp.Error](err); ok {
		return []Finding{{File: name, Line: max(int(bad.At.Line), 1), Column: max(int(bad.At.Column), 1), Message: strings.TrimPrefix(bad.Message, name+": "), Err: bad.Err}}, nil
	} else if err != nil {
		return nil, err
	}
	var findings []Finding
	err = host.Analyze(ctx, in.library, in.limits, func(m *eval.Machine) error {
		sources := []*lisp.Source{parsed}
		if required.PartOf != "" && in.grants().Sources != nil {
			entry, err := in.loader(m).Open(required.PartOf)
			if err != nil {
				return err
			}
			sources = append(sources, entry)
		}
		program, err := in.loader(m).Outline(sources...)
		program.Inputs, program.Open = slices.Clone(required.Inputs), program.Open || err != nil
		program.IsWhole = required.Whole
		for _, declared := range in.host.inputs {
			program.Inputs = append(program.Inputs, declared.Name)
		}
		findings = findingsOf(find(m, program))
		return nil
	})
	return findings, err
}

func findingsOf(found []eval.Finding) (findings []Finding) {
	for _, f := range found {
		findings = append(findings, Finding{File: f.At.Source.Name, Line: int(f.At.Line), Column: int(f.At.Column), Message: f.Message, Warning: f.Warning, Err: f.Err})
	}
	return findings
}
