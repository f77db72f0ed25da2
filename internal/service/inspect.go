package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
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
	for _, file := range req.Files {
		review, err := s.checkFile(ctx, req.Terms, file, required)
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

func (s *Service) checkFile(ctx context.Context, terms Terms, file string, required lispy.Requirements) (review lispy.Review, err error) {
	root, err := rootFor(terms.Root, file)
	if err != nil {
		return review, err
	}
	options, err := s.options(terms, root)
	if err != nil {
		return review, err
	}
	name, code, err := s.readProgram(root, file, terms.Limits)
	if err != nil {
		return review, err
	}
	review, err = lispy.New(options...).CheckProposal(ctx, name, code, required)
	if terms.Host == "" { // only a manifest says what a run will be granted
		review.Findings = slices.DeleteFunc(review.Findings, func(f lispy.Finding) bool {
			_, isAboutGrant := errors.AsType[*lispy.GrantError](f.Err)
			return isAboutGrant
		})
	}
	return review, err
}

// A DocResponse has one name's doc, or the whole library's.
type DocResponse struct {
	Status
	Doc  *lispy.Doc  `json:"doc,omitempty"`
	Docs []lispy.Doc `json:"docs,omitempty"`
}

// ErrUnknownName is wrapped by the error for a name that has no doc.
var ErrUnknownName = errors.New("nothing is called")

// Doc describes a name of the library's or of a host's, or all of them for "".
func (s *Service) Doc(name, host string) (DocResponse, error) {
	options, err := s.hostOptions(host)
	if err != nil {
		return DocResponse{}, err
	}
	in := lispy.New(options...)
	session := in.NewSession()
	if name == "" {
		return DocResponse{Status: succeeded, Docs: Docs(in, session)}, nil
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

// Docs describes each name of a session that has a topic, and then the inputs that its host declared.
func Docs(in *lispy.Interpreter, session *lispy.Session) (docs []lispy.Doc) {
	for _, name := range session.Names() {
		if doc, _ := session.Doc(name); doc.Topic != "" && doc.Topic != "inputs" {
			docs = append(docs, doc)
		}
	}
	for _, input := range in.Manifest().Inputs {
		doc, _ := session.Doc(input.Name)
		docs = append(docs, doc)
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
