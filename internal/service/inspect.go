package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/post"
)

// A CheckRequest names programs to check. Of its inputs only the names count.
type CheckRequest struct {
	Terms
	Files []string
}

// A CheckResponse is OK if all its findings are warnings.
type CheckResponse struct {
	Status
	Findings []lispy.Finding `json:"findings"`
}

// Check finds mistakes without running anything. With an error for the files
// that cannot be opened, it still returns what it found in the others.
func (s *Service) Check(ctx context.Context, req CheckRequest) (response CheckResponse, unopened error) {
	var inputs []string
	for _, given := range req.Inputs {
		name, _, _ := strings.Cut(given, "=")
		inputs = append(inputs, name)
	}
	response.Findings = []lispy.Finding{}
	for _, file := range req.Files {
		found, err := s.checkFile(ctx, req.Terms, file, inputs)
		unopened = errors.Join(unopened, err)
		for _, finding := range found {
			if file != "-" {
				finding.File = file
			}
			response.Findings = append(response.Findings, finding)
		}
	}
	response.OK = !slices.ContainsFunc(response.Findings, func(f lispy.Finding) bool { return !f.Warning })
	return response, unopened
}

func (s *Service) checkFile(ctx context.Context, terms Terms, file string, inputs []string) ([]lispy.Finding, error) {
	root, err := rootFor(terms.Root, file)
	if err != nil {
		return nil, err
	}
	name, code, err := s.readProgram(root, file, terms.Limits)
	if err != nil {
		return nil, err
	}
	return lispy.New(terms.options(root)...).Check(ctx, name, code, inputs...)
}

// A DocResponse has one name's doc, or the whole library's.
type DocResponse struct {
	Status
	Doc  *lispy.Doc  `json:"doc,omitempty"`
	Docs []lispy.Doc `json:"docs,omitempty"`
}

// ErrUnknownName is wrapped by the error for a name that has no doc.
var ErrUnknownName = errors.New("nothing is called")

// Doc describes a name of the library, or all of them for "".
func (*Service) Doc(name string) (DocResponse, error) {
	session := lispy.New().NewSession()
	if name == "" {
		return DocResponse{Status: succeeded, Docs: Docs(session)}, nil
	}
	doc, err := LookUp(session, name)
	return DocResponse{Status: succeeded, Doc: &doc}, err
}

// LookUp describes a name as a session has it.
func LookUp(session *lispy.Session, name string) (lispy.Doc, error) {
	doc, known := session.Doc(name)
	if known {
		return doc, nil
	}
	if nearest := text.Nearest(name, slices.Values(session.Names())); nearest != "" {
		return doc, fmt.Errorf("%w %s; did you mean %s?", ErrUnknownName, name, nearest)
	}
	return doc, fmt.Errorf("%w %s; lispy doc lists the library", ErrUnknownName, name)
}

// Docs describes each name of a session that has a topic.
func Docs(session *lispy.Session) (docs []lispy.Doc) {
	for _, name := range session.Names() {
		if doc, _ := session.Doc(name); doc.Topic != "" {
			docs = append(docs, doc)
		}
	}
	return docs
}

// Index lists names under their topics, in lines of a width.
func Index(docs []lispy.Doc, width int) string {
	var lines []string
	for i, doc := range docs {
		if i == 0 || doc.Topic != docs[i-1].Topic {
			lines = append(lines, doc.Topic+":", " ")
		} else if len(lines[len(lines)-1])+len(doc.Name) >= width-1 {
			lines = append(lines, " ")
		}
		lines[len(lines)-1] += " " + doc.Name
	}
	return strings.Join(lines, "\n")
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
	t, err := lispy.ParseTraceback(pasted)
	if err == nil && root != "" {
		if err = checkFolder("root", root); err == nil {
			t, err = lispy.New(lispy.WithSources(lispy.Dir(root)), post.Option(), lispy.WithPython(s.Python)).CheckTraceback(ctx, t)
		}
	}
	if err != nil {
		return TracebackResponse{}, err
	}
	return TracebackResponse{Status: succeeded, Type: t.Type, Message: t.Message, Traceback: t.Frames, Cause: t.Cause, Checked: root != ""}, nil
}
