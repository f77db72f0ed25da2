// Package repl is the read-eval-print loop on a terminal.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/cmd/lispy/internal/terminal"
	"github.com/lispy/lispy/internal/release"
	"github.com/lispy/lispy/internal/show"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

const (
	lastValue     = "last-value"
	lastCondition = "last-condition"
)

const replHelp = `Type a form to evaluate it; it may take several lines. Each has a fresh budget.
  :help            this text
  :doc [NAME]      describe a name, search for a word, or list the library
  :defs            list your own definitions
  :load FILE       run a file or a post in these globals
  :time FORM       evaluate, and show what that took
  :trace [NAME]    show the calls of a procedure, or stop; or list those traced
  :frames          the last failure's frames, with their variables
  :frame N [FORM]  evaluate among the variables of frame N; :frame alone stops
  :quit            leave; so does Ctrl-D
last-value and last-condition hold the latest of each. After a failure, try
  (car (traceback last-condition))
  (grant-key "me" last-condition)
Tab completes a name, Ctrl-R searches the history, Ctrl-C stops an evaluation.`

type repl struct {
	*terminal.Console
	workspace *service.Workspace
	session   *lispy.Session
	entries   int
	debugger
	// interruptible returns a context that Ctrl-C cancels.
	interruptible func() (context.Context, context.CancelFunc)
}

// Run reads entries from the terminal and evaluates them in one session, until the user leaves.
func Run(console *terminal.Console, workspace *service.Workspace, showsLocals bool, interruptible func() (context.Context, context.CancelFunc)) error {
	r := &repl{Console: console, workspace: workspace, session: workspace.NewSession(), interruptible: interruptible}
	console.HidesLocals = !showsLocals
	inputs := workspace.Inputs
	inputs[lastValue], inputs[lastCondition] = nil, nil
	for name, v := range inputs {
		if err := r.session.Set(name, v); err != nil {
			return err
		}
	}
	editor, err := newEditor(console, r.session.Names)
	if err != nil {
		return err
	}
	r.Note("lispy " + release.Version + ". Type :help for help, and Ctrl-D to leave.")
	for err == nil {
		var entry string
		if entry, err = editor.readEntry(r.prompt(), r.isUnfinished); err == nil {
			err = r.execute(entry)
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
	if command != "" && command != "time" && command != "frame" {
		return false
	}
	_, err := r.workspace.Compile("", code)
	unread, ok := errors.AsType[*lisp.Error](err)
	return ok && unread.Incomplete
}

// execute returns io.EOF to leave.
func (r *repl) execute(entry string) error {
	switch command, rest := splitCommand(entry); command {
	case "":
		r.evaluateIn(r.frame, entry)
	case "frames", "bt":
		r.showFrames()
	case "frame", "f":
		r.chooseFrame(rest)
	case "trace", "untrace":
		r.toggleTrace(rest, command == "trace")
	case "defs":
		r.listDefinitions()
	case "time":
		start := time.Now()
		usage := r.evaluate(r.nextName(), rest, nil) // without locals, which take time
		r.Note(fmt.Sprintf("; %v, %d steps, %d bytes", time.Since(start).Round(time.Microsecond), usage.Steps, usage.Bytes))
	case "load", "l":
		r.load(strings.Trim(rest, `"`))
	case "doc", "d":
		r.describe(rest)
	case "help", "h", "?":
		fmt.Fprintln(r.Out, replHelp)
	case "quit", "q", "exit":
		return io.EOF
	default:
		r.Note("there is no command :" + command + "; :help lists them")
	}
	return r.Out.Flush()
}

// nextName gives each entry a name of its own, so that a frame can show the line it was typed on.
func (r *repl) nextName() string {
	r.entries++
	return fmt.Sprintf("<entry-%d>", r.entries)
}

func (r *repl) load(file string) {
	if file == "" || file == "-" {
		r.Note("name a file: :load FILE")
	} else if name, code, err := r.workspace.Read(file); err != nil {
		r.NoteError(err)
	} else {
		r.evaluate(name, code, nil, lispy.KeepLocals())
	}
}

func (r *repl) describe(name string) {
	if name == "" {
		fmt.Fprintln(r.Out, service.Index(service.Docs(r.workspace.Interpreter, r.session), r.Out.Width()))
	} else if found, err := service.LookUp(r.workspace.Interpreter, r.session, name); err != nil {
		r.NoteError(err)
	} else if found.Doc == nil {
		fmt.Fprintln(r.Out, service.DescribeMatches(name, found.Matches))
	} else {
		fmt.Fprint(r.Out, found.Doc)
	}
}

func (r *repl) listDefinitions() {
	for _, name := range r.session.OwnNames() {
		v, _ := r.session.Get(name)
		switch doc, _ := r.session.Doc(name); {
		case name == lastValue || name == lastCondition || strings.HasPrefix(name, frameValues):
		case doc.Usage != name:
			fmt.Fprintln(r.Out, strings.TrimSpace(doc.Usage+"  "+text.Cut(doc.Text, 60)))
		default:
			fmt.Fprintln(r.Out, name, "=", show.Brief(v.Data()))
		}
	}
}

func (r *repl) evaluate(name, code string, inputs lispy.Inputs, options ...lispy.RunOption) lispy.Usage {
	result, written := new(lispy.Result), r.Out.Written()
	program, err := r.workspace.Compile(name, code)
	if err == nil {
		ctx, stop := r.interruptible()
		ctx, cancel := r.workspace.WithTimeout(ctx)
		result, err = r.session.Run(ctx, program, inputs, append(options, lispy.StreamTo(r.Out), r.tracing())...)
		cancel()
		stop()
	}
	r.Out.EndLine()
	r.ShowWarnings(result.Warnings)
	style := r.Style(r.Out)
	if failure, failed := errors.AsType[*lispy.Condition](err); failed {
		if r.ShowFailure(failure); r.frame == nil {
			r.failure = failure
		}
		err = r.session.Set(lastCondition, failure)
	} else if v := result.Value.Data(); err == nil && v != lisp.Nil() {
		r.Out.WriteRaw(style.Paint(show.Valued, show.LayOut(v, r.Out.Width())) + "\n")
		r.ShowEffects(result.Effects)
		err = r.session.Set(lastValue, result.Value)
	} else if err == nil {
		r.ShowEffects(result.Effects)
		if r.Out.Flush() == nil && r.Out.Written() == written {
			r.Out.WriteRaw(style.Paint(show.Faint, "nil") + "\n")
		}
	}
	if err != nil {
		r.NoteError(err)
	}
	return result.Usage
}
