package service

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/python"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/internal/markdown"
	"github.com/lispy/lispy/internal/paste/lisptrace"
	"github.com/lispy/lispy/internal/source"
	"github.com/lispy/lispy/internal/tools/testrun"
	"github.com/lispy/lispy/lisp"
)

// A CheckRequest names programs to check. Of its inputs only the names count.
type CheckRequest struct {
	Terms
	Files []string
	// StdinName is what standard input is called, if not <stdin>.
	StdinName string
	// Defines are NAME/COUNT: procedures that a host will call, with so many arguments.
	Defines []string
}

// A CheckResponse is OK if all its findings are warnings.
type CheckResponse struct {
	Status
	Findings []lispy.Finding `json:"findings"`
	// HostFuncs has the host's functions that any of the programs can reach, if there is a manifest.
	HostFuncs []string `json:"host_functions,omitzero"`
}

// Check finds mistakes without running anything. With an error for the files
// that cannot be opened, it still returns what it found in the others.
func (s *Service) Check(ctx context.Context, req CheckRequest) (response CheckResponse, unopened error) {
	required, err := s.requirements(req)
	if err != nil {
		return response, err
	}
	if response.Findings = []lispy.Finding{}; req.Host != "" {
		response.HostFuncs = []string{}
	}
	sources, unopened := findSources(req.Files, isProgram)
	checker := &folderChecker{Service: s, req: req, required: required, loaders: loadersAmong(sources, req.Terms), programs: map[rootedName]*checkedProgram{}}
	for _, source := range sources {
		file := source.Path
		review, err := checker.check(ctx, source)
		if _, isAboutAll := errors.AsType[*SettingError](err); isAboutAll {
			return response, err
		}
		unopened, response.HostFuncs = errors.Join(unopened, err), append(response.HostFuncs, review.HostFuncs...)
		for _, finding := range review.Findings {
			if file != "-" {
				finding.File = file
			}
			response.Findings = append(response.Findings, finding)
		}
	}
	slices.Sort(response.HostFuncs)
	response.OK, response.HostFuncs = lispy.Review{Findings: response.Findings}.OK(), slices.Compact(response.HostFuncs)
	return response, unopened
}

func (s *Service) requirements(req CheckRequest) (lispy.Requirements, error) {
	inFiles, err := s.inputs(Terms{Bounds: req.Bounds, InputFiles: req.InputFiles})
	required := lispy.Requirements{Inputs: slices.Sorted(maps.Keys(inFiles)), Defines: map[string]int{}}
	for _, given := range req.Inputs {
		name, _, _ := strings.Cut(given, "=")
		required.Inputs = append(required.Inputs, name)
	}
	for _, given := range req.Defines {
		slash := strings.LastIndex(given, "/")
		count, notNumber := strconv.Atoi(given[slash+1:])
		if slash < 1 || notNumber != nil || count < 0 {
			return required, badSetting("defines", "expected NAME/COUNT, such as tick/1, got %q", given)
		}
		required.Defines[given[:slash]] = count
	}
	return required, err
}

// A folderChecker analyzes each program once, however many of its files are asked about.
type folderChecker struct {
	*Service
	req      CheckRequest
	required lispy.Requirements
	loaders  loaders
	programs map[rootedName]*checkedProgram // by entry
}

type checkedProgram struct {
	hostFuncs []string
	byFile    map[string][]lispy.Finding // for each file that was checked
}

func (c *folderChecker) check(ctx context.Context, source foundSource) (review lispy.Review, err error) {
	root, err := source.root(c.req.Root)
	if err != nil {
		return review, err
	}
	name, _ := below(root, source.Path)
	entry := c.loaders.entryOf(root, name)
	if source.Path != "-" && entry != name && (testrun.IsTestFile(entry) || !testrun.IsTestFile(name)) {
		program := c.program(ctx, root, entry)
		if findings, isChecked := program.byFile[name]; isChecked {
			return lispy.Review{Findings: slices.Clone(findings), HostFuncs: program.hostFuncs}, nil
		}
	}
	required := c.required
	if entry != name {
		required.PartOf, required.Defines = entry, nil
	}
	review, err = c.review(ctx, root, source.Path, required)
	review.Findings = slices.DeleteFunc(review.Findings, func(f lispy.Finding) bool { return source.Folder != "" && errors.Is(f.Err, markdown.ErrNoCode) })
	return review, err
}

// program has no files if the analysis fails. Each is then checked alone, which reports why.
func (c *folderChecker) program(ctx context.Context, root, entry string) *checkedProgram {
	if known := c.programs[rootedName{root, entry}]; known != nil {
		return known
	}
	review, _ := c.review(ctx, root, filepath.Join(root, filepath.FromSlash(entry)), lispy.Requirements{Inputs: c.required.Inputs, Whole: true})
	program := &checkedProgram{hostFuncs: review.HostFuncs, byFile: map[string][]lispy.Finding{}}
	for _, name := range review.Files {
		program.byFile[name] = nil
	}
	for _, f := range review.Findings {
		if _, isChecked := program.byFile[f.File]; isChecked {
			program.byFile[f.File] = append(program.byFile[f.File], f)
		}
	}
	c.programs[rootedName{root, entry}] = program
	return program
}

func (c *folderChecker) review(ctx context.Context, root, file string, required lispy.Requirements) (review lispy.Review, err error) {
	options, err := c.options(c.req.Terms, root)
	if err != nil {
		return review, err
	}
	name, code, err := c.readProgram(root, file, c.req.Limits)
	if err != nil {
		return review, err
	}
	if file == "-" {
		name = cmp.Or(c.req.StdinName, name)
	}
	if testrun.IsTestFile(name) {
		options = append(testrun.Names(), options...)
	}
	review, err = lispy.New(options...).CheckProposal(ctx, name, code, required)
	review.Findings = c.req.relevant(review.Findings)
	return review, err
}

// relevant drops the findings about grants, unless a manifest says what a run will be granted.
func (t Terms) relevant(findings []lispy.Finding) []lispy.Finding {
	return slices.DeleteFunc(findings, func(f lispy.Finding) bool {
		_, isAboutGrant := errors.AsType[*lispy.GrantError](f.Err)
		return isAboutGrant && t.Host == ""
	})
}

// A TracebackResponse is a pasted traceback as data.
type TracebackResponse struct {
	Status
	Type      string          `json:"type"`
	Message   string          `json:"message"`
	Traceback []lispy.Frame   `json:"traceback"`
	Cause     *gate.Traceback `json:"cause"`
	Checked   bool            `json:"checked"`
}

// Traceback parses a paste. Given a root, it also checks the traceback against the sources there.
func (s *Service) Traceback(ctx context.Context, pasted []byte, root string) (TracebackResponse, error) {
	var t *gate.Traceback
	decoded, err := evidence.Read(pasted)
	if err == nil {
		t, err = lisptrace.ParseAny(lisp.Unmetered{}, decoded)
	}
	if err == nil && root != "" {
		t, err = s.checkTraceback(ctx, t, root)
	}
	if err != nil {
		return TracebackResponse{}, err
	}
	return TracebackResponse{Status: succeeded, Type: t.Type, Message: t.Message, Traceback: t.Frames, Cause: t.Cause, Checked: root != ""}, nil
}

// checkTraceback returns the traceback with its files named relative to the root.
func (s *Service) checkTraceback(ctx context.Context, t *gate.Traceback, root string) (*gate.Traceback, error) {
	if err := checkFolder("root", root); err != nil {
		return nil, err
	}
	if lisptrace.IsPython(t) {
		return python.Runtime{Interpreter: s.Python}.CheckFolder(ctx, lispy.Dir(root), t)
	}
	limits := eval.Limits{}.Resolved()
	return t, host.Analyze(ctx, host.DefaultLibrary(), limits, func(m *eval.Machine) error {
		return lisptrace.Check(m, source.Loader{Root: lispy.Dir(root), Limits: limits, Meter: m, Posts: markdown.Code}, t.Frames, nil)
	})
}
