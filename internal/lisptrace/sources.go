// Package lisptrace reads LisPy programs and their tracebacks without running anything.
package lisptrace

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/reader"
)

// A Loader reads sources within limits.
type Loader struct {
	Root   fs.FS // may be nil
	Limits eval.Limits
	Core   bool
	Meter  lisp.Meter
	// Observe, if set, learns of each file that is read or looked for in vain.
	Observe func(files.Access)
}

func (l Loader) observe(name string, data []byte, err error) {
	if l.Observe != nil {
		l.Observe(files.AccessTo(name, data, err))
	}
}

// Decode returns saved bytes as a source. Its error is a *lisp.Error.
func (l Loader) Decode(name string, data []byte) (*lisp.Source, error) {
	source := &lisp.Source{Name: name}
	if len(data) > l.Limits.SourceBytes {
		return nil, l.tooLarge(name)
	}
	var err error
	source.Text, err = text.Decode(data)
	if bad, ok := errors.AsType[*text.DecodeError](err); ok {
		at := lisp.Position{Source: source, Line: int32(bad.Line), Column: int32(bad.Column)}
		return nil, &lisp.Error{Category: lisp.Syntax, Message: "this is not text: " + bad.Error(), At: at}
	}
	return source, nil
}

func (l Loader) tooLarge(name string) error {
	message := fmt.Sprintf("%s is over the source limit of %d bytes; raise it with --max-source-bytes", name, l.Limits.SourceBytes)
	return &lisp.Error{Category: lisp.ResourceLimit, Message: message}
}

// Parse sets the Form of a source to (begin form...).
func (l Loader) Parse(source *lisp.Source) error {
	forms, err := reader.Read(source, reader.Options{MaxDepth: l.Limits.ReaderDepth, Core: l.Core, Meter: l.Meter})
	SetForm(source, lisp.Cons(lisp.Symbol("begin"), lisp.List(forms...)))
	return err
}

// SetForm makes form stand for the whole of a source.
func SetForm(source *lisp.Source, form lisp.Value) {
	source.Form = form.At(lisp.Position{Source: source, Line: 1, Column: 1, End: int32(len(source.Text))})
}

// Open returns a file below the root, not yet parsed. A post gives its code alone.
func (l Loader) Open(name string) (*lisp.Source, error) {
	data, err := files.Read(l.Root, name, l.Limits.SourceBytes, func(size int) { l.Meter.Spend(512+size/8, 3*size) })
	l.observe(name, data, err)
	if errors.Is(err, files.ErrTooLarge) {
		return nil, l.tooLarge(name)
	} else if err != nil {
		return nil, files.Explain(name, err)
	}
	source, err := l.Decode(name, data)
	if posts, ok := l.Root.(files.PostReader); ok && err == nil && files.KindOf(name) == files.Post {
		var code string
		var noCode error
		l.Meter.Await(8*len(data), 64*len(data), func() { code, noCode = posts.CodeOfPost(source.Text) })
		if noCode != nil {
			return nil, &lisp.Error{Category: lisp.Syntax, Message: name + ": " + noCode.Error()}
		}
		source.Text = code
	}
	return source, err
}

// IsSource reports whether read-source may read a file of this name.
func (l Loader) IsSource(name string) bool {
	_, readsPosts := l.Root.(files.PostReader)
	kind := files.KindOf(name)
	return kind == files.LisPy || kind == files.Python || kind == files.Post && readsPosts
}

// Resolve returns the file that a path in the file from names: the one below the
// root, or failing that the one beside from.
func (l Loader) Resolve(name, from string) (string, error) {
	direct, err := files.Clean(name)
	if err == nil {
		if _, err := fs.Stat(l.Root, direct); !errors.Is(err, fs.ErrNotExist) {
			return direct, nil
		}
	}
	if beside, outside := files.Clean(path.Dir(from) + "/" + name); outside == nil && !path.IsAbs(name) {
		if _, missing := fs.Stat(l.Root, beside); missing == nil || err != nil {
			return beside, nil
		}
		l.observe(beside, nil, fs.ErrNotExist)
	}
	return direct, err
}

// Outline adds to sources the files that they name in strings, and so on. One
// that does not parse counts as empty, since it runs nothing.
func (l Loader) Outline(sources ...*lisp.Source) (eval.Outline, error) {
	program := eval.Outline{Sources: sources}
	seen := map[string]bool{}
	for _, source := range sources {
		seen[source.Name] = true
	}
	for i := 0; i < len(program.Sources); i++ {
		from := program.Sources[i]
		if !from.Form.IsPair() {
			_ = l.Parse(from)
		}
		for _, literal := range pathsIn(from.Form, &program.Open, nil) {
			if l.Root == nil {
				program.Open = true
				break
			}
			l.Meter.Spend(512, 0)
			name, err := l.Resolve(literal, from.Name)
			if err != nil || seen[name] {
				continue
			}
			seen[name] = true
			if source, err := l.Open(name); err == nil {
				program.Sources = append(program.Sources, source)
			} else if _, isText := errors.AsType[*lisp.Error](err); isText {
				return program, err
			}
		}
	}
	return program, nil
}

// pathsIn gathers the strings that look like LisPy files. It sets computed if a
// file may be named in any other way.
func pathsIn(form lisp.Value, computed *bool, paths []string) []string {
	isLoader := func(v lisp.Value) bool { return v.IsSymbol("load") || v.IsSymbol("read-source") }
	switch {
	case files.KindOf(form.Text()) == files.LisPy:
		return append(paths, form.Text())
	case isLoader(form):
		*computed = true
	case isLoader(form.Car()) && form.Len() == 2 && form.Cdr().Car().Kind() == lisp.KindString:
		form = form.Cdr()
	}
	for item := range form.Items() {
		paths = pathsIn(item, computed, paths)
	}
	return paths
}

// List returns the files of the program that starts at entry: those it names,
// or every source below the root if it computes a name.
func (l Loader) List(entry string) ([]string, error) {
	source, err := l.Open(entry)
	if err != nil {
		return nil, err
	}
	program, err := l.Outline(source)
	if err != nil {
		return nil, err
	}
	var names []string
	if program.Open {
		if names, err = files.Walk(l.Root, func(name string) bool { return files.KindOf(name) == files.LisPy }); err != nil {
			return nil, err
		}
	}
	for _, source := range program.Sources {
		names = append(names, source.Name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
