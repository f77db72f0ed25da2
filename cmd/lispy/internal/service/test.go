package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/tools/probe"
	"github.com/lispy/lispy/internal/tools/testrun"
)

// A TestRequest names test files, posts, and folders of test files. Its RunRequest has their grants, and may have a Source.
type TestRequest struct {
	RunRequest
	Paths  []string
	Filter string
	Cover  bool
}

// A TestResponse is OK if something was checked, and nothing failed.
type TestResponse struct {
	Status
	Passed   int              `json:"passed"`
	Failed   int              `json:"failed"`
	Skipped  int              `json:"skipped"`
	Results  []testrun.Result `json:"results"`
	Warnings []lispy.Finding  `json:"warnings,omitempty"`
	Coverage []FileCoverage   `json:"coverage,omitempty"`
}

// A FileCoverage counts the lists and names of a file that are code.
type FileCoverage struct {
	File        string `json:"file"`
	Reached     int    `json:"reached"`
	Expressions int    `json:"expressions"`
	// Missed has the lines on which one of the others starts.
	Missed []int `json:"missed_lines"`
}

// Test runs tests and checks claims. With an error for the files that cannot be opened, it still returns the results of the others.
func (s *Service) Test(ctx context.Context, req TestRequest) (response TestResponse, unopened error) {
	filter, err := regexp.Compile(req.Filter)
	if err != nil {
		return response, badSetting("run", "%w", err)
	}
	sources := []foundSource{{Path: req.Name}}
	if req.Source == nil {
		sources, unopened = findSources(req.Paths, testrun.IsTestFile)
	}
	response.Results = []testrun.Result{}
	reached := map[probe.Span]probe.Mark{}
	for _, found := range sources {
		err := s.testFile(ctx, req, found, filter, &response, reached)
		if _, isAboutAll := errors.AsType[*SettingError](err); isAboutAll || ctx.Err() != nil {
			return response, err
		}
		unopened = errors.Join(unopened, err)
	}
	for _, result := range response.Results {
		switch {
		case !result.OK:
			response.Failed++
		case result.IsSkipped:
			response.Skipped++
		default:
			response.Passed++
		}
	}
	response.OK, response.Coverage = response.Failed == 0, summarize(reached)
	return response, unopened
}

func (s *Service) testFile(ctx context.Context, req TestRequest, found foundSource, filter *regexp.Regexp, response *TestResponse, reached map[probe.Span]probe.Mark) (err error) {
	run := req.RunRequest
	if run.Source == nil {
		run.File, run.Root = found.Path, cmp.Or(run.Root, found.Folder)
	}
	w, err := s.Open(run)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	name, code, err := w.source(run)
	if err != nil {
		return err
	}
	config := testrun.Config{Options: w.options, Inputs: w.Inputs, Filter: filter, Locals: req.Locals, WithTimeout: w.WithTimeout}
	if req.Cover {
		config.Coverage = probe.Coverage{}
	}
	results, warnings, err := testrun.File(ctx, config, name, []byte(code))
	asGiven := func(file string) string {
		if run.Source != nil || found.Path == "-" {
			return file
		}
		return filepath.Join(w.root, filepath.FromSlash(file))
	}
	for _, result := range results {
		result.File = asGiven(result.File)
		response.Results = append(response.Results, result)
	}
	for _, warning := range warnings {
		if warning.File = asGiven(warning.File); !slices.Contains(response.Warnings, warning) {
			response.Warnings = append(response.Warnings, warning)
		}
	}
	for span, mark := range config.Coverage {
		span.File = asGiven(span.File)
		reached[span] = probe.Mark{Line: mark.Line, IsReached: mark.IsReached || reached[span].IsReached}
	}
	return err
}

// summarize leaves out the test files themselves, unless they are all there is.
func summarize(marks map[probe.Span]probe.Mark) (files []FileCoverage) {
	byName := map[string]*FileCoverage{}
	for span, mark := range marks {
		file := cmp.Or(byName[span.File], &FileCoverage{File: span.File, Missed: []int{}})
		byName[span.File] = file
		if file.Expressions++; mark.IsReached {
			file.Reached++
		} else {
			file.Missed = append(file.Missed, mark.Line)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		slices.Sort(byName[name].Missed)
		byName[name].Missed = slices.Compact(byName[name].Missed)
		files = append(files, *byName[name])
	}
	if tested := slices.DeleteFunc(slices.Clone(files), func(f FileCoverage) bool { return testrun.IsTestFile(f.File) }); len(tested) > 0 {
		return tested
	}
	return files
}

// String gives the share that was reached, and the lines that were missed as ranges.
func (f FileCoverage) String() string {
	described, separator := fmt.Sprintf("%s: %.1f%% of %d expressions", f.File, 100*float64(f.Reached)/float64(f.Expressions), f.Expressions), "; missed on lines "
	for i, line := range f.Missed {
		continues, isContinued := i > 0 && f.Missed[i-1] == line-1, i+1 < len(f.Missed) && f.Missed[i+1] == line+1
		if !continues {
			described, separator = described+separator+fmt.Sprint(line), ", "
		} else if !isContinued {
			described += fmt.Sprint("-", line)
		}
	}
	return described
}
