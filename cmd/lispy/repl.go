package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/release"
	"github.com/lispy/lispy/lisp"
)

const (
	lastValue     = "last-value"
	lastCondition = "last-condition"
)

const replHelp = `Type a form to evaluate it; it may take several lines. Each has a fresh budget.
  :help        this text
  :doc [NAME]  describe a name, or list the library
  :load FILE   run a file or a post in these globals
  :time FORM   evaluate, and show what that took
  :quit        leave; so does Ctrl-D
last-value and last-condition hold the latest of each. After a failure, try
  (car (traceback last-condition))
  (grant-key "me" last-condition)
Tab completes a name, Ctrl-R searches the history, Ctrl-C stops an evaluation.`

type repl struct {
	*app
	flags   programFlags
	root    string
	in      *lispy.Interpreter
	session *lispy.Session
	entries int
}

func runREPL(a *app, c *runCommand, in *lispy.Interpreter, root string, inputs lispy.Inputs) error {
	r := &repl{app: a, flags: c.programFlags, root: root, in: in, session: in.NewSession()}
	inputs[lastValue], inputs[lastCondition] = nil, nil
	for name, v := range inputs {
		if err := r.session.Set(name, v); err != nil {
			return err
		}
	}
	editor, err := newEditor(a, r.session.Names)
	if err != nil {
		return err
	}
	a.note("lispy " + release.Version + ". Type :help for help, and Ctrl-D to leave.")
	for err == nil {
		var entry string
		if entry, err = editor.readEntry(r.isUnfinished); err == nil {
			err = r.obey(entry)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return errors.Join(err, editor.close())
}

// splitCommand returns "" and the whole entry if it is no command.
func splitCommand(entry string) (command, rest string) {
	words := strings.Fields(entry)
	if len(words) == 0 || len(words[0]) < 2 || !strings.ContainsRune(":,", rune(words[0][0])) {
		return "", entry
	}
	_, rest, _ = strings.Cut(entry, words[0])
	return words[0][1:], strings.TrimSpace(rest)
}

func (r *repl) isUnfinished(entry string) bool {
	command, code := splitCommand(entry)
	if command != "" && command != "time" {
		return false
	}
	_, err := r.in.Compile("", code)
	unread, ok := errors.AsType[*lisp.Error](err)
	return ok && unread.Incomplete
}

// obey returns io.EOF to leave.
func (r *repl) obey(entry string) error {
	switch command, rest := splitCommand(entry); command {
	case "":
		r.evaluate(r.nextName(), entry)
	case "time":
		start := time.Now()
		usage := r.evaluate(r.nextName(), rest)
		r.note(fmt.Sprintf("; %v, %d steps, %d bytes", time.Since(start).Round(time.Microsecond), usage.Steps, usage.Bytes))
	case "load", "l":
		r.load(strings.Trim(rest, `"`))
	case "doc", "d":
		r.describe(rest)
	case "help", "h", "?":
		fmt.Fprintln(r.out, replHelp)
	case "quit", "q", "exit":
		return io.EOF
	default:
		r.note("there is no command :" + command + "; :help lists them")
	}
	return r.out.flush()
}

// nextName gives each entry a name of its own, so that a frame can show the line it was typed on.
func (r *repl) nextName() string {
	r.entries++
	return fmt.Sprintf("<entry-%d>", r.entries)
}

func (r *repl) load(file string) {
	if file == "" || file == "-" {
		r.note("name a file: :load FILE")
	} else if name, code, err := r.flags.source(r.app, r.root, file); err != nil {
		r.note(err.Error())
	} else {
		r.evaluate(name, code)
	}
}

func (r *repl) describe(name string) {
	if name == "" {
		fmt.Fprintln(r.out, index(libraryDocs(r.session), r.out.width()))
	} else if doc, err := lookUp(r.session, name); err != nil {
		r.note(err.Error())
	} else {
		fmt.Fprint(r.out, doc)
	}
}

func (r *repl) evaluate(name, code string) lispy.Usage {
	result := new(lispy.Result)
	program, err := r.in.Compile(name, code)
	if err == nil {
		ctx, stop := r.flags.runContext(r.app)
		result, err = r.session.Run(ctx, program, nil, lispy.StreamTo(r.out))
		stop()
	}
	r.out.endLine()
	if failure, failed := errors.AsType[*lispy.Condition](err); failed {
		r.showFailure(failure)
		err = r.session.Set(lastCondition, failure)
	} else if v := result.Value.Data(); err == nil && v != lisp.Nil() {
		r.out.writeOwn(r.out.paint(valued, layOut(v, r.out.width())) + "\n")
		r.showEffects(result.Effects)
		err = r.session.Set(lastValue, result.Value)
	} else if err == nil {
		r.showEffects(result.Effects)
		if r.out.flush() == nil && !r.out.written {
			r.out.writeOwn(r.out.paint(faint, "nil") + "\n")
		}
	}
	if r.out.written = false; err != nil {
		r.note(err.Error())
	}
	return result.Usage
}
