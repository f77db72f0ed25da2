package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

type checkCommand struct {
	Files        []string `arg:"" name:"file" help:"Source files or posts; - for standard input."`
	programFlags `embed:""`
}

func (*checkCommand) Help() string {
	return `Prints file:line:column: message for each finding, and exits 1 unless all are warnings.

Examples:

	lispy check proposal.lisp post.md
	lispy check --input post=null rule.lisp`
}

func (c *checkCommand) Run(a *app) error {
	var inputs []string
	for _, given := range c.Input {
		name, _, _ := strings.Cut(given, "=")
		inputs = append(inputs, name)
	}
	findings, unopened := []lispy.Finding{}, error(nil)
	for _, file := range c.Files {
		found, err := c.check(a, file, inputs)
		unopened = errors.Join(unopened, err)
		for _, finding := range found {
			if file != "-" {
				finding.File = file
			}
			findings = append(findings, finding)
		}
	}
	sound := !slices.ContainsFunc(findings, func(f lispy.Finding) bool { return !f.Warning })
	if !a.JSON {
		for _, finding := range findings {
			fmt.Fprintln(a.out, finding)
		}
	} else if unopened == nil {
		unopened = a.printJSON(fields{"ok": sound, "findings": findings})
	}
	if unopened == nil && !sound {
		return exitStatus(exitFailed)
	}
	return unopened
}

func (c *checkCommand) check(a *app, file string, inputs []string) ([]lispy.Finding, error) {
	root, err := rootFor(c.Root, file)
	if err != nil {
		return nil, err
	}
	name, code, err := c.source(a, root, file)
	if _, noCode := errors.AsType[*lispy.Condition](err); noCode {
		return []lispy.Finding{{File: name, Line: 1, Column: 1, Message: errNoCode.Error()}}, nil
	} else if err != nil {
		return nil, err
	}
	return lispy.New(c.options(root)...).Check(a.ctx, name, code, inputs...)
}

type docCommand struct {
	Name string `arg:"" optional:"" help:"A procedure, macro or special form."`
}

func (*docCommand) Help() string { return "Examples:\n\n\tlispy doc\n\tlispy doc sort-by" }

func (c *docCommand) Run(a *app) error {
	session := lispy.New().NewSession()
	if c.Name == "" {
		docs := libraryDocs(session)
		return a.result(index(docs, a.out.width()), fields{"docs": docs})
	}
	doc, err := lookUp(session, c.Name)
	if err != nil {
		a.complain("lispy: "+err.Error(), fields{"error": errorReport{string(lisp.Evaluation), err.Error(), []lispy.Frame{}}})
		return exitStatus(exitFailed)
	}
	return a.result(doc.String(), fields{"doc": doc})
}

func lookUp(session *lispy.Session, name string) (lispy.Doc, error) {
	doc, known := session.Doc(name)
	if known {
		return doc, nil
	}
	if nearest := text.Nearest(name, slices.Values(session.Names())); nearest != "" {
		return doc, fmt.Errorf("nothing is called %s; did you mean %s?", name, nearest)
	}
	return doc, fmt.Errorf("nothing is called %s; lispy doc lists the library", name)
}

func libraryDocs(session *lispy.Session) (docs []lispy.Doc) {
	for _, name := range session.Names() {
		if doc, _ := session.Doc(name); doc.Topic != "" {
			docs = append(docs, doc)
		}
	}
	return docs
}

// index lists names under their topics.
func index(docs []lispy.Doc, width int) string {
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

type tracebackCommand struct {
	File string `arg:"" help:"Text that holds a LisPy or Python traceback; - for standard input."`
	Root string `placeholder:"DIR" help:"Also check it against the sources in this folder. Nothing runs."`
}

func (*tracebackCommand) Help() string {
	return "Examples:\n\n\tlispy traceback pasted.txt\n\tpython3 main.py 2>&1 | lispy traceback --root . -"
}

func (c *tracebackCommand) Run(a *app) error {
	pasted, err := a.read(c.File, gate.MaxEvidence)
	if err != nil {
		return err
	}
	t, err := lispy.ParseTraceback(pasted)
	if err == nil && c.Root != "" {
		if err = checkFolder("--root", c.Root); err == nil {
			t, err = lispy.New(lispy.WithSources(sourceFolder{files.Dir(c.Root)}), lispy.WithPython(a.Python)).CheckTraceback(a.ctx, t)
		}
	}
	if err != nil {
		return err
	}
	if c.Root != "" && !a.JSON {
		a.note("consistent with the sources in " + c.Root)
	}
	return a.result(describeFailure(t), fields{"type": t.Type, "message": t.Message, "traceback": t.Frames, "cause": t.Cause, "checked": c.Root != ""})
}

// describeFailure writes the frames as data, after a comment with the rest.
func describeFailure(t *gate.Traceback) string {
	var frames []string
	for frame := range lisp.Traceback(lisp.Unmetered{}, t.Frames).Items() {
		frames = append(frames, text.SafeLine(frame.String()))
	}
	data := "(" + strings.Join(frames, "\n ") + ")"
	if heading := strings.TrimSuffix(t.Type+": "+t.Message, ": "); heading != "" {
		return "; " + strings.ReplaceAll(text.Cut(heading, 1000), "\n", "\n; ") + "\n" + data
	}
	return data
}
