package service

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/internal/tools/testrun"
)

// A DocResponse has one name's doc, those that a search found, or the whole library's.
type DocResponse struct {
	Status
	Doc     *lispy.Doc  `json:"doc,omitempty"`
	Matches []lispy.Doc `json:"matches,omitempty"`
	Docs    []lispy.Doc `json:"docs,omitempty"`
}

// ErrUnknownName is wrapped by the error for a name that has no doc.
var ErrUnknownName = errors.New("nothing is called")

// Doc describes a name of the library's or of a host's, or all of them for "".
func (s *Service) Doc(name string, terms Terms) (DocResponse, error) {
	options, err := s.options(terms, ".")
	if err != nil {
		return DocResponse{}, err
	}
	if in := lispy.New(testrun.Names()...); slices.Contains(in.NewSession().Names(), name) {
		options = append(testrun.Names(), options...)
	}
	in := lispy.New(options...)
	session := in.NewSession()
	if name == "" {
		return DocResponse{Status: succeeded, Docs: Docs(in, session)}, nil
	}
	return LookUp(in, session, name)
}

// LookUp describes a name as a session has it. If nothing has that name, it searches.
func LookUp(in *lispy.Interpreter, session *lispy.Session, name string) (DocResponse, error) {
	if doc, known := session.Doc(name); known {
		return DocResponse{Status: succeeded, Doc: &doc}, nil
	}
	if matches := search(Docs(in, session), name); matches != nil {
		return DocResponse{Status: succeeded, Matches: matches}, nil
	}
	advice := cmp.Or(eval.HintFor(name), "lispy doc lists the library")
	if nearest := text.Nearest(name, slices.Values(session.Names())); nearest != "" && eval.HintFor(name) == "" {
		advice = "did you mean " + nearest + "?"
	}
	return DocResponse{}, fmt.Errorf("%w %s; %s", ErrUnknownName, name, advice)
}

// search returns the docs that have every word of a query: first those with all in a name, and one for each set of spellings.
func search(docs []lispy.Doc, query string) []lispy.Doc {
	words := strings.Fields(strings.ToLower(query))
	hasAll := func(text string) bool {
		return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool {
			if len(word) > 3 {
				word = strings.TrimSuffix(word, "s")
			}
			return !strings.Contains(text, word)
		})
	}
	var byName, byMeaning []lispy.Doc
	shown := map[string]bool{}
	for _, doc := range docs {
		switch {
		case slices.ContainsFunc(doc.Also, func(other string) bool { return shown[other] }):
		case hasAll(doc.Name):
			byName, shown[doc.Name] = append(byName, doc), true
		case hasAll(strings.ToLower(doc.Usage + " " + strings.Join(doc.Also, " ") + " " + doc.Text + " " + doc.Topic)):
			byMeaning, shown[doc.Name] = append(byMeaning, doc), true
		}
	}
	return append(byName, byMeaning...)
}

// DescribeMatches lists what a search found, each with the first sentence of its doc.
func DescribeMatches(query string, matches []lispy.Doc) string {
	lines := []string{"Nothing is called " + query + ". These mention it:"}
	if hint := eval.HintFor(query); hint != "" {
		lines[0] = "Nothing is called " + query + "; " + hint + ". These mention it:"
	}
	for _, doc := range matches {
		sentence, _, _ := strings.Cut(doc.Text, ". ")
		lines = append(lines, "  "+doc.Usage+"  "+strings.TrimSuffix(sentence, "."))
	}
	return strings.Join(lines, "\n")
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
