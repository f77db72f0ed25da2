// Package source loads LisPy programs within limits: their text, their forms, and the files that they name.
package source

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
	// Posts, if set, finds the code in a Markdown post.
	Posts func(markdown string) (string, error)
	// Observe, if set, learns of each file that is read or looked for in vain.
	Observe func(files.Access)
}

func (l Loader) observe(name string, data []byte, err error) {
	if l.Observe != nil {
		l.Observe(files.AccessTo(name, data, err))
	}
}

// Decode returns saved bytes as a source. A post gives its code alone. Its error is a *lisp.Error.
func (l Loader) Decode(name string, data []byte) (*lisp.Source, error) {
	file := &lisp.Source{Name: name}
	if len(data) > l.Limits.SourceBytes {
		return nil, l.tooLarge(name)
	}
	var err error
	file.Text, err = text.Decode(data)
	if bad, ok := errors.AsType[*text.DecodeError](err); ok {
		at := lisp.Position{Source: file, Line: int32(bad.Line), Column: int32(bad.Column)}
		return nil, &lisp.Error{Category: lisp.Syntax, Message: "this is not text: " + bad.Error(), At: at}
	}
	if l.Posts == nil || files.KindOf(name) != files.Post {
		return file, nil
	}
	var code string
	l.Meter.Await(8*len(data), 64*len(data), func() { code, err = l.Posts(file.Text) })
	if err != nil {
		return nil, &lisp.Error{Category: lisp.Syntax, Message: name + ": " + err.Error(), Err: err}
	}
	file.Text = code
	return file, nil
}

func (l Loader) tooLarge(name string) error {
	message := fmt.Sprintf("%s is over the source limit of %d bytes", name, l.Limits.SourceBytes)
	return &lisp.Error{Category: lisp.ResourceLimit, Message: message, Err: &lisp.LimitError{Limit: lisp.LimitSourceBytes}}
}

// SpareMemory is what the forms of a source may take beyond Limits.Memory, since that may be tiny.
const SpareMemory = 16 << 20

// Parse sets the Form of a source to (begin form...).
func (l Loader) Parse(file *lisp.Source) error {
	options := reader.Options{MaxDepth: l.Limits.ReaderDepth, MaxBytes: l.Limits.Resolved().Memory + SpareMemory, Core: l.Core, Meter: l.Meter}
	forms, err := reader.Read(file, options)
	SetForm(file, lisp.Cons(lisp.Symbol("begin"), lisp.List(forms...)))
	return err
}

// Read is Decode and then Parse.
func (l Loader) Read(name string, data []byte) (*lisp.Source, error) {
	file, err := l.Decode(name, data)
	if err != nil {
		return nil, err
	}
	return file, l.Parse(file)
}

// Reparse sets the Form of a source that read-source once returned. It charges
// what the forms keep, which is a small part of what a program is charged for reading.
func (l Loader) Reparse(file *lisp.Source, meter lisp.Meter) error {
	if len(file.Text) > l.Limits.SourceBytes {
		return l.tooLarge(file.Name)
	}
	meter.Spend(16*len(file.Text), 32*len(file.Text))
	if files.KindOf(file.Name) == files.Python {
		SetPythonForm(file, lisp.String(file.Text))
		return nil
	}
	l.Core = false // as for read-source
	return l.Parse(file)
}

// SetPythonForm sets the Form of a Python source, given its text as a string.
func SetPythonForm(file *lisp.Source, text lisp.Value) {
	SetForm(file, lisp.List(lisp.Symbol("python-source"), lisp.String(file.Name), text))
}

// SetForm makes form stand for the whole of a source.
func SetForm(file *lisp.Source, form lisp.Value) {
	file.Form = form.At(lisp.Position{Source: file, Line: 1, Column: 1, End: int32(len(file.Text))})
}

// Open returns a file below the root, not yet parsed.
func (l Loader) Open(name string) (*lisp.Source, error) {
	data, err := files.Read(l.Root, name, l.Limits.SourceBytes, func(size int) { l.Meter.Spend(512+size/8, 3*size) })
	l.observe(name, data, err)
	if errors.Is(err, files.ErrTooLarge) {
		return nil, l.tooLarge(name)
	} else if err != nil {
		return nil, files.Explain(name, err)
	}
	return l.Decode(name, data)
}

// IsSource reports whether read-source may read a file of this name.
func (l Loader) IsSource(name string) bool {
	kind := files.KindOf(name)
	return kind == files.LisPy || kind == files.Python || kind == files.Post && l.Posts != nil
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
	for _, file := range sources {
		seen[file.Name] = true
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
			if file, err := l.Open(name); err == nil {
				program.Sources = append(program.Sources, file)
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
	// A program may have a require of its own, which then seldom takes one operand.
	if operand := form.Cdr().Car(); form.Car().IsSymbol("require") && form.Len() == 2 && (operand.IsPair() || operand.Kind() == lisp.KindSymbol) {
		*computed = true
	}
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

// Loads returns the files that one names in a load or a require, as far as it can be read.
func (l Loader) Loads(name string) (loaded []string) {
	file, err := l.Open(name)
	if err != nil || l.Parse(file) != nil {
		return nil
	}
	for pending := []lisp.Value{file.Form}; len(pending) > 0; pending = pending[1:] {
		form := pending[0]
		if path := form.Cdr().Car().Text(); path != "" && (form.Car().IsSymbol("load") || form.Car().IsSymbol("require")) {
			if resolved, err := l.Resolve(path, name); err == nil {
				loaded = append(loaded, resolved)
			}
		}
		pending = slices.AppendSeq(pending, form.Items())
	}
	return loaded
}

// List returns the files of the program that starts at entry: those it names,
// or every source below the root if it computes a name.
func (l Loader) List(entry string) ([]string, error) {
	file, err := l.Open(entry)
	if err != nil {
		return nil, err
	}
	program, err := l.Outline(file)
	if err != nil {
		return nil, err
	}
	var names []string
	if program.Open {
		if names, err = files.Walk(l.Root, func(name string) bool { return files.KindOf(name) == files.LisPy }); err != nil {
			return nil, err
		}
	}
	for _, file := range program.Sources {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
