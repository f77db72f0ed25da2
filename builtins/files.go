package builtins

import (
	"errors"
	"io/fs"
	"os"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

func fileAccess() eval.Topic {
	return eval.Topic{Name: "files", Builtins: []eval.Builtin{
		{
			Usage: "read-file path:string", Needs: lisp.GrantTrusted,
			Doc:     "The text of a file below the root. Needs --trusted.",
			Example: `(read-file "answer.lisp") => "(define answer 42)\n"`,
			Run:     readFile,
		},
		{
			Usage: "write-file path:string content", Needs: lisp.GrantTrusted,
			Doc:     "Writes a file below the root, and returns #t. Needs --trusted.",
			Example: `(write-file "note.txt" "hello") => #t`,
			Run:     writeFile,
		},
		{
			Usage: "file-exists? path:string", Needs: lisp.GrantTrusted,
			Doc:     "Whether there is such a file below the root. Needs --trusted.",
			Example: `(file-exists? "answer.lisp") => #t`,
			Run:     fileExists,
		},
	}}
}

func cleanPath(m machine, path string) string {
	checkPath(m, path)
	name, err := files.Clean(path)
	if err != nil {
		failWith(m, files.Explain(path, err))
	}
	return name
}

func trusted(m machine, path value) (files.Dir, string) {
	dir := worldOf(m).grants.Trusted
	if dir == "" {
		failUngranted(m, lisp.GrantTrusted)
	}
	return files.Dir(dir), cleanPath(m, path.Text())
}

// readText reads a file however it was saved. Only the memory limit bounds its size.
func readText(m machine, fsys fs.FS, name string, inState bool) (string, files.Access, error) {
	data, unread := files.Read(fsys, name, eval.NoLimit, func(size int) { m.Spend(size/bytesPerStep, size) })
	var access files.Access
	var decoded string
	var err error
	m.Await(len(data)/bytesPerStep, len(data), func() {
		access = files.AccessTo(name, data, unread)
		decoded, err = text.Decode(data)
	})
	access.InState = inState
	m.NoteRead(access)
	if unread != nil {
		return "", access, files.Explain(name, unread)
	}
	if err != nil {
		m.Fail(lisp.InvalidData, "%s is not text: %v", name, err)
	}
	return decoded, access, nil
}

func readFile(m machine, args []value) value {
	dir, name := trusted(m, args[0])
	content, _, err := readText(m, dir, name, false)
	if err != nil {
		failWith(m, err)
	}
	return newString(m, content)
}

func writeFile(m machine, args []value) value {
	dir, name := trusted(m, args[0])
	m.AbortIfSpeculating()
	content := display(m, args[1])
	m.Spend(4*fileSteps+len(content)/8, len(content))
	err := dir.Within(func(root *os.Root) error {
		if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() {
			return errors.New("is not a regular file")
		}
		return root.WriteFile(name, []byte(content), 0o666)
	})
	if err != nil {
		failWith(m, files.Explain(name, err))
	}
	return lisp.Bool(true)
}

func fileExists(m machine, args []value) value {
	dir, name := trusted(m, args[0])
	_, err := dir.Stat(name)
	if errors.Is(err, files.ErrOutside) {
		failWith(m, files.Explain(name, err))
	}
	return lisp.Bool(err == nil)
}
