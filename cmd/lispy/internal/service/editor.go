package service

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/cmd/lispy/internal/document"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/source"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/internal/tools/testrun"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/syntax"
)

// An Editor has the files that are open in one, by path, and answers questions about them. It belongs to one goroutine.
type Editor struct {
	// Folders are those of the editor's workspace.
	Folders []string

	terms    Terms
	options  []lispy.Option
	required lispy.Requirements
	open     map[string]*document.Document
	entries  map[string]string // the file that each one's program starts from, if that is another
}

// OpenEditor returns an editor with no files.
func (s *Service) OpenEditor(terms Terms) (e *Editor, err error) {
	e = &Editor{terms: terms, open: map[string]*document.Document{}, entries: map[string]string{}}
	if e.required, err = s.requirements(CheckRequest{Terms: terms}); err == nil {
		e.options, err = s.options(terms, ".")
	}
	if err == nil && terms.Root != "" {
		if err = checkFolder("root", terms.Root); err == nil {
			e.terms.Root, err = filepath.Abs(terms.Root)
		}
	}
	return e, err
}

// Put sets what a file holds in the editor.
func (e *Editor) Put(path, content string) {
	_, wasOpen := e.open[path]
	if e.open[path] = document.New(path, content); !wasOpen {
		e.FindEntry(path)
	}
}

// Close forgets a file, so that the saved one counts again.
func (e *Editor) Close(path string) {
	delete(e.open, path)
	delete(e.entries, path)
}

// Document returns an open file, or nil.
func (e *Editor) Document(path string) *document.Document { return e.open[path] }

// FindEntry looks for a saved program that loads a file, in its folder and the one above.
func (e *Editor) FindEntry(path string) {
	const mostLookedAt = 200
	root, name := e.locate(path)
	var near []foundSource
	for _, dir := range []string{filepath.Dir(path), filepath.Dir(filepath.Dir(path))} {
		entries, _ := os.ReadDir(dir) // a file that is not saved has no folder
		for _, entry := range entries {
			file := filepath.Join(dir, entry.Name())
			if _, isInside := below(root, file); isInside && files.KindOf(file) == files.LisPy && len(near) < mostLookedAt {
				near = append(near, foundSource{Path: file, Folder: root})
			}
		}
	}
	if e.entries[path] = loadersAmong(near, e.terms).entryOf(root, name); e.entries[path] == name {
		delete(e.entries, path)
	}
}

// locate returns the root that a file loads from, and its name there.
func (e *Editor) locate(path string) (root, name string) {
	for _, root := range append([]string{e.terms.Root}, e.Folders...) {
		if name, isInside := below(root, path); root != "" && isInside {
			return root, name
		}
	}
	return filepath.Dir(path), filepath.Base(path)
}

// An overlay is a folder as the editor has it.
type overlay struct {
	root string
	open map[string]*document.Document
}

func (o overlay) Open(name string) (fs.File, error) {
	if d := o.open[filepath.Join(o.root, filepath.FromSlash(name))]; d != nil {
		return files.Memory{name: []byte(d.Text)}.Open(name)
	}
	return files.Dir(o.root).Open(name)
}

// Stat keeps a named pipe from being opened.
func (o overlay) Stat(name string) (fs.FileInfo, error) {
	if d := o.open[filepath.Join(o.root, filepath.FromSlash(name))]; d != nil {
		return fs.Stat(files.Memory{name: []byte(d.Text)}, name)
	}
	return files.Dir(o.root).Stat(name)
}

func (e *Editor) interpreterFor(path string) *lispy.Interpreter {
	root, name := e.locate(path)
	options := append(slices.Clone(e.options), lispy.WithSources(overlay{root, e.open}))
	if testrun.IsTestFile(name) {
		options = append(testrun.Names(), options...)
	}
	return lispy.New(options...)
}

// Diagnose is Check for an open file.
func (e *Editor) Diagnose(ctx context.Context, d *document.Document) []document.Diagnostic {
	if len(d.Text) > e.terms.Limits.Resolved().SourceBytes {
		return []document.Diagnostic{{Message: "the file is over the source limit; raise that with --max-source-bytes"}}
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(e.terms.Timeout, 10*time.Second))
	defer cancel()
	in, required := e.interpreterFor(d.Path), e.required
	_, name := e.locate(d.Path)
	if required.PartOf = e.entries[d.Path]; files.KindOf(name) == files.Post {
		name += ".lisp" // since it is given the code alone
	}
	return d.Diagnose(func(code string) []lispy.Finding {
		review, err := in.CheckProposal(ctx, name, code, required)
		if err != nil {
			return []lispy.Finding{{Line: 1, Column: 1, Message: "the check stopped: " + err.Error(), Warning: true}}
		}
		return e.terms.relevant(review.Findings)
	})
}

// Format returns an open file's text, formatted.
func (e *Editor) Format(d *document.Document) (string, error) {
	formatted, err := FormatText(e.terms.Limits, d.Path, []byte(d.Text))
	return string(formatted), err
}

// Loaded returns the file that a path in d names, or nil.
func (e *Editor) Loaded(d *document.Document, given string) *document.Document {
	root, from := e.locate(d.Path)
	loader := source.Loader{Root: overlay{root, e.open}, Meter: lisp.Unmetered{}}
	name, err := loader.Resolve(given, from)
	path := filepath.Join(root, filepath.FromSlash(name))
	if err != nil || e.open[path] != nil {
		return e.open[path]
	}
	saved, err := files.Read(loader.Root, name, e.terms.Limits.Resolved().SourceBytes, nil)
	decoded, notText := text.Decode(saved)
	if errors.Join(err, notText) != nil {
		return nil
	}
	return document.New(path, decoded)
}

// Bindings returns those in sight at a node: its variables, its file's globals, and those of the rest of its program.
func (e *Editor) Bindings(d *document.Document, at *syntax.Node) []document.Binding {
	const mostFiles = 100
	found, program, seen := d.Locals(at), []*document.Document{d}, map[string]bool{d.Path: true}
	add := func(loaded *document.Document) {
		if loaded != nil && !seen[loaded.Path] && len(program) < mostFiles {
			program, seen[loaded.Path] = append(program, loaded), true
		}
	}
	if entry := e.entries[d.Path]; entry != "" {
		add(e.Loaded(d, entry))
	}
	for i := 0; i < len(program); i++ {
		found = append(found, program[i].Definitions(program[i].Root)...)
		named := map[string]bool{"": true}
		for n := range program[i].Root.All() {
			if path := document.LoadedPath(n); !named[path] && n.Parent.Head() != "read-source" && len(named) <= mostFiles {
				named[path] = true
				add(e.Loaded(program[i], path))
			}
		}
	}
	return slices.DeleteFunc(found, func(b document.Binding) bool { return b.Kind == document.Test })
}

// Binding returns the one that a name refers to, if the program has it.
func (e *Editor) Binding(d *document.Document, name *syntax.Node) (b document.Binding, found bool) {
	bindings := e.Bindings(d, name)
	if i := slices.IndexFunc(bindings, func(b document.Binding) bool { return b.Name.Text == name.Name() }); i >= 0 {
		return bindings[i], true
	}
	return b, false
}

// Describe returns the doc of a name, whether it is the program's, the host's or the library's.
func (e *Editor) Describe(d *document.Document, name *syntax.Node) (lispy.Doc, bool) {
	if b, isOwn := e.Binding(d, name); isOwn {
		return docOf(b), true
	}
	return e.interpreterFor(d.Path).NewSession().Doc(name.Name())
}

func docOf(b document.Binding) lispy.Doc {
	return lispy.Doc{Name: b.Name.Text, Usage: b.Usage(), Text: b.Doc()}
}

// Complete returns the docs of the names that start with what has been typed before a cursor, nearest first, and where that starts.
func (e *Editor) Complete(d *document.Document, offset int) (docs []lispy.Doc, start int) {
	at, start := d.At(offset), offset
	switch {
	case at.Kind == syntax.Atom:
		start = at.Start
	case at.Start < offset && (at.Kind == syntax.String || at.Kind == syntax.Comment || at.Kind == syntax.BlockComment):
		return nil, start
	case files.KindOf(d.Path) == files.Post && at.Parent == d.Root && at.Kind == syntax.Space:
		return nil, start
	}
	seen := map[string]bool{}
	offer := func(doc lispy.Doc) {
		if !seen[doc.Name] && strings.HasPrefix(doc.Name, d.Code[start:offset]) {
			docs, seen[doc.Name] = append(docs, doc), true
		}
	}
	for _, b := range e.Bindings(d, at) {
		if b.Name != at {
			offer(docOf(b))
		}
	}
	in := e.interpreterFor(d.Path)
	for _, doc := range Docs(in, in.NewSession()) {
		offer(doc)
	}
	return docs, start
}
