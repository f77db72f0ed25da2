package builtins

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/source"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/reader"
)

func code() eval.Topic {
	return eval.Topic{Name: "code as data", Builtins: []eval.Builtin{
		{
			Usage: "eval form", Privileged: true,
			Doc:     "The value of a form, or the condition if it fails. A whole file from read-source runs in fresh globals, without the gate.",
			Example: "(eval '(+ 1 2)) => 3",
			Run:     evaluate,
		},
		{
			Usage:   "read-string text:string",
			Doc:     "The form that the text spells; several are wrapped in begin.",
			Example: `(read-string "(a 1)") => (a 1)`,
			Run:     readString,
		},
		{
			Usage: "read-source path:string", Needs: lisp.GrantSources,
			Doc:     "A source file below the root, as one form that remembers where it came from.",
			Example: `(read-source "answer.lisp") => (begin (define answer 42))`,
			Run:     func(m machine, args []value) value { return readSource(m, args[0].Text()).Form },
		},
		{
			Usage: "load path:string", Privileged: true, Needs: lisp.GrantSources,
			Doc:     "Runs a source file below the root in the current globals, and returns its last value.",
			Example: `(begin (load "answer.lisp") answer) => 42`,
			Run:     load,
		},
		{
			Usage: "require path:string", Privileged: true, Needs: lisp.GrantSources,
			Doc:     "Loads a file, unless these globals have required it already or are loading it. It returns nil.",
			Example: `(begin (require "answer.lisp") (require "answer.lisp") answer) => 42`,
			Run:     require,
		},
		{
			Usage:   "macroexpand form",
			Doc:     "The form, expanded until it is no macro call.",
			Example: "(macroexpand '(when a b)) => (if a (begin b))",
			Run:     func(m machine, args []value) value { return m.Expand(args[0]) },
		},
		{
			Usage:   "gensym [prefix:text]",
			Doc:     "A new symbol, for a macro's own variables.",
			Example: "(eq? (gensym) (gensym)) => #f",
			Run:     func(m machine, args []value) value { return m.Gensym(textOr(args, 0, "g")) },
		},
	}}
}

func evaluate(m machine, args []value) value {
	form, run := args[0], runOf(m)
	proposed := len(run.effects)
	var result value
	var failure *eval.Condition
	switch file := form.Position().Source; {
	case file == nil || file.Form != form:
		result, failure = m.Eval(form)
	case files.KindOf(file.Name) == files.Python:
		failure = evaluatePython(m, file)
	default:
		if result, failure = m.EvalSource(file, form, run.ForSource()); failure != nil || eval.AsCondition(result) != nil {
			run.effects = slices.Delete(run.effects, proposed, len(run.effects))
		}
	}
	if failure != nil {
		return eval.ConditionValue(failure)
	}
	return result
}

func readForms(m machine, text value) []value {
	options := reader.Options{MaxDepth: m.Limits().ReaderDepth, Unplaced: true, Meter: m}
	forms, err := reader.Read(&lisp.Source{Name: "<string>", Text: text.Text()}, options)
	if bad, ok := errors.AsType[*lisp.Error](err); ok {
		failToRead(m, fmt.Sprintf("at %d:%d, ", bad.At.Line, bad.At.Column), bad)
	}
	return forms
}

func readString(m machine, args []value) value {
	forms := readForms(m, args[0])
	switch len(forms) {
	case 0:
		m.Fail(lisp.Syntax, "the text has no form")
	case 1:
		return forms[0]
	}
	return cons(m, lisp.Symbol("begin"), listOf(m, forms))
}

func loaderOf(m machine) source.Loader {
	root := worldOf(m).grants.Sources
	if root == nil {
		failUngranted(m, lisp.GrantSources)
	}
	return source.Loader{Root: root, Limits: m.Limits(), Meter: m, Posts: worldOf(m).grants.Posts, Observe: m.NoteRead}
}

// checkPath refuses a path that no file system would take, before anything copies it.
func checkPath(m machine, path string) {
	const longest = 4096
	if m.Spend(fileSteps, 0); len(path) > longest {
		m.Fail(lisp.Evaluation, "a path of %d bytes is too long", len(path))
	}
}

// fileSteps is the price of asking the system about a file.
const fileSteps = 1024

func readSource(m machine, path string) *lisp.Source { return openSource(m, resolveSource(m, path)) }

func resolveSource(m machine, path string) (name string) {
	loader := loaderOf(m)
	checkPath(m, path)
	name, err := loader.Resolve(path, m.Here().Source.Name)
	if err != nil {
		failWith(m, files.Explain(path, err))
	}
	if !loader.IsSource(name) {
		m.Fail(lisp.Capability, "%w", remedy.Errorf(&lisp.GrantError{Grant: lisp.GrantTrusted}, "%s is no source file (.lisp, .lispy, .scm, .py); read-file reads others, if files are granted", name))
	}
	return name
}

func openSource(m machine, name string) *lisp.Source {
	loader := loaderOf(m)
	file, err := loader.Open(name)
	switch {
	case err == nil && files.KindOf(name) == files.Python:
		source.SetPythonForm(file, newString(m, file.Text))
	case err == nil:
		err = loader.Parse(file)
	case errors.Is(err, files.ErrOutside):
		failWith(m, err)
	}
	if err != nil {
		f := eval.Failure{Category: lisp.Evaluation, Message: "cannot read " + err.Error(), Err: err, Unread: true}
		if bad, ok := errors.AsType[*lisp.Error](err); ok {
			f.Category, f.Message, f.At = bad.Category, bad.Message, bad.At
		}
		m.Raise(m.NewCondition(f))
	}
	return file
}

// resolveLoaded is resolveSource for a file that runs in the current globals.
func resolveLoaded(m machine, path value) string {
	if files.KindOf(path.Text()) == files.Python {
		m.Fail(lisp.Unsupported, "a Python file has no globals to share; run it with (eval (read-source %s))", lisp.Brief(path))
	}
	return resolveSource(m, path.Text())
}

func load(m machine, args []value) value {
	return m.Load(openSource(m, resolveLoaded(m, args[0])).Form, true)
}

func require(m machine, args []value) value {
	name := resolveLoaded(m, args[0])
	m.Require(name, func() *lisp.Source { return openSource(m, name) })
	return lisp.Nil()
}
