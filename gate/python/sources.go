package python

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/lisp"
)

// sources is what one judgement knows of a target's Python files.
type sources struct {
	target *gate.Target
	lines  map[string][]string
	outlineReport
}

// outlineJob and outlineReport are the two ends of driver/lispy_outline.py.
type outlineJob struct {
	Files []string `json:"files"`
	// Whole means that the target has no other Python, so a name that is not seen is not used.
	Whole bool `json:"whole"`
}

type outlineReport struct {
	// Statements has, in order, those of each file that parses. None overlap.
	Statements map[string][]statement
	// CalledByName has the functions that only a call that spells their name can reach.
	CalledByName []string `json:"called_by_name"`
}

// A statement is a simple one, or the head of a compound one. Those that share a line count as one.
type statement struct {
	First, Last int
	// Line stands for all its lines in a signature.
	Line int
	// With is the line of the outermost with statement around it in its function, or 0.
	With int
	// Scopes has the names that a frame on these lines can have.
	Scopes []string
	// Calls has the names that it calls, and Closed means that it can run nothing else.
	Calls  []string
	Closed bool
	// Relays means that it can pass on an exception that was raised elsewhere.
	Relays bool
}

func newSources(target *gate.Target) *sources {
	return &sources{target: target, lines: map[string][]string{}}
}

// holds reports whether a name is one of the target's own Python files.
func (s *sources) holds(name string) bool {
	_, pinned := s.target.File(name)
	return pinned && (files.KindOf(name) == files.Python || name == s.target.Entry)
}

// all returns the target's Python files, and their size together.
func (s *sources) all() (names []string, size int) {
	for _, name := range s.target.Names() {
		if data, _ := s.target.File(name); s.holds(name) {
			names, size = append(names, name), size+len(data)
		}
	}
	return names, size
}

// filesOf returns the target's files that a localized chain names.
func (s *sources) filesOf(failure *gate.Traceback) []string {
	return slices.DeleteFunc(pathsOf(failure), func(name string) bool { return !s.holds(name) })
}

// line returns the text of a line, empty if there is no such line, and how many the file has.
func (s *sources) line(name string, number int) (text string, count int) {
	lines, split := s.lines[name]
	if !split {
		data, _ := s.target.File(name)
		lines = slices.Collect(strings.Lines(string(data)))
		s.lines[name] = lines
	}
	if number < 1 || number > len(lines) {
		return "", len(lines)
	}
	return lines[number-1], len(lines)
}

func (s *sources) statementAt(f lisp.Frame) (statement, bool) {
	statements := s.Statements[f.File]
	i, _ := slices.BinarySearchFunc(statements, f.Line, func(s statement, line int) int { return s.Last - line })
	if i == len(statements) || statements[i].First > f.Line {
		return statement{}, false
	}
	return statements[i], true
}

// outline has Python's own parser describe some of the files. It runs none of them.
func (r Runtime) outline(ctx context.Context, s *sources, names []string) error {
	key := outlineKey{interpreter: cmp.Or(r.Interpreter, s.target.Interpreter), target: s.target.Digest(), names: strings.Join(names, "\x00")}
	if s.outlineReport, _ = outlines.Get(key); s.Statements != nil {
		return nil
	}
	folder, err := r.newScratch(ctx, s.target, names)
	if err != nil {
		return err
	}
	defer folder.remove()
	all, _ := s.all()
	job := outlineJob{Files: append([]string{}, names...), Whole: len(names) == len(all)}
	err = folder.drive(ctx, &launch{driver: "lispy_outline.py", within: bounds{time: defaultTimeout, outputBytes: eval.NoLimit}, output: io.Discard}, job, &s.outlineReport)
	if err == nil {
		outlines.Add(key, s.outlineReport)
	} else if ctx.Err() == nil {
		return fmt.Errorf("parsing the target's source: %w", err)
	}
	return err
}

// outlines has the latest few, so that a gate starts no process to refuse a traceback.
var outlines, _ = lru.New[outlineKey, outlineReport](16) // it fails only for a size below 1

type outlineKey struct{ interpreter, target, names string }
