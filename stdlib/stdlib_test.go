package stdlib_test

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/reader"
	"github.com/lispy/lispy/lisp/syntax"
	"github.com/lispy/lispy/stdlib"
)

// sources returns the text of each embedded file by its name.
func sources(t *testing.T) map[string]string {
	texts := map[string]string{}
	for folder, fsys := range map[string]fs.FS{
		"core": stdlib.Files(), "default": stdlib.Files(), "rappterbook": stdlib.Rappterbook(),
	} {
		entries, err := fs.ReadDir(fsys, folder)
		if len(entries) == 0 {
			t.Fatalf("%s has no files: %v", folder, err)
		}
		for _, entry := range entries {
			name := folder + "/" + entry.Name()
			data, err := fs.ReadFile(fsys, name)
			if err != nil {
				t.Fatal(err)
			}
			texts[name] = string(data)
		}
	}
	return texts
}

// A file is parsed only when one of its names is needed, so a slip in it would otherwise show late.
func TestEveryFileParses(t *testing.T) {
	for name, text := range sources(t) {
		forms, err := reader.Read(&lisp.Source{Name: name, Text: text}, reader.Options{MaxDepth: 100})
		if len(forms) == 0 || err != nil {
			t.Errorf("%s: got %d forms, %v", name, len(forms), err)
		}
	}
}

func TestEachFormDefinesOneNewNameAtTheStartOfALine(t *testing.T) {
	definedIn := map[string]string{}
	for file, text := range sources(t) {
		root, _ := syntax.Parse(text)
		for _, form := range root.Forms() {
			name := form.Form(1).Head()
			switch {
			case form.Head() != "define" && form.Head() != "define-macro" || name == "":
				t.Errorf("%s: %.40q defines no procedure or macro", file, text[form.Start:])
			case form.Start > 0 && text[form.Start-1] != '\n':
				t.Errorf("%s: %s does not start a line", file, name)
			case definedIn[name] != "":
				t.Errorf("%s: %s is also defined in %s", file, name, definedIn[name])
			}
			definedIn[name] = file
		}
		if lines := strings.Count("\n"+text, "\n("); lines != len(root.Forms()) {
			t.Errorf("%s: %d lines start with a bracket, for %d definitions", file, lines, len(root.Forms()))
		}
	}
}
