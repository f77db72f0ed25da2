package service

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/cmd/lispy/internal/format"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/files/durable"
	"github.com/lispy/lispy/internal/source"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A FormatRequest names sources, posts and folders of them.
type FormatRequest struct {
	Limits lispy.Limits
	Paths  []string
	// StdinName says by its ending whether standard input is a post.
	StdinName string
	// Write replaces each file that changes. Check fails if any would.
	Write, Check bool
}

// A FormatResponse is OK if every file could be read and, for a check, none would change.
type FormatResponse struct {
	Status
	Files []FormattedFile `json:"files"`
}

// A FormattedFile has its text unless it was written or only checked, or has an error.
type FormattedFile struct {
	File      string `json:"file"`
	IsChanged bool   `json:"changed"`
	Text      string `json:"text,omitempty"`
	Error     string `json:"error,omitempty"`
	// Saved is the text in the file's own encoding.
	Saved []byte `json:"-"`
}

// FormatText formats one source or post.
func FormatText(limits lispy.Limits, name string, saved []byte) ([]byte, error) {
	formatted, err := format.File(source.Loader{Limits: eval.Limits(limits).Resolved(), Meter: lisp.Unmetered{}}, name, saved)
	if _, isUnread := errors.AsType[*lisp.Error](err); isUnread {
		err = eval.ConditionOf(err)
	}
	return formatted, err
}

// Format goes on past a file that does not read. Its error is for those that cannot be opened or written.
func (s *Service) Format(req FormatRequest) (FormatResponse, error) {
	response := FormatResponse{Status: succeeded, Files: []FormattedFile{}}
	sources, unopened := findSources(req.Paths, isProgram)
	for _, found := range sources {
		file := FormattedFile{File: found.Path}
		if found.Path == "-" {
			file.File = cmp.Or(req.StdinName, "<stdin>")
		}
		saved, err := s.ReadFile(found.Path, req.Limits.Resolved().SourceBytes)
		if err == nil && files.KindOf(file.File) == files.Python {
			err = fmt.Errorf("%s is Python", file.File)
		}
		if err != nil {
			unopened = errors.Join(unopened, err)
			continue
		}
		formatted, err := FormatText(req.Limits, file.File, saved)
		switch file.IsChanged = err == nil && !bytes.Equal(formatted, saved); {
		case err != nil:
			file.Error, response.OK = err.Error(), false
		case req.Check:
			response.OK = response.OK && !file.IsChanged
		case !req.Write || found.Path == "-":
			file.Text, _ = text.Decode(formatted) // as the original was
			file.Saved = formatted
		case file.IsChanged:
			unopened = errors.Join(unopened, replaceFile(found.Path, formatted))
		}
		response.Files = append(response.Files, file)
	}
	return response, unopened
}

func replaceFile(name string, content []byte) error {
	if err := durable.Rewrite(name, content); err != nil {
		return fmt.Errorf("cannot write %w", files.Explain(name, err))
	}
	return nil
}
