// Command lispy runs LisPy programs, and is the gate's command line.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/release"
	"github.com/lispy/lispy/internal/text"
)

const (
	exitDone   = 0
	exitFailed = 1 // the program failed, or evidence or a key was refused
	exitUsage  = 2 // wrong usage, or an input that cannot be opened
)

const description = `Runs LisPy programs within limits, and gives a key to whoever really ran one.

Examples:

	lispy                      start the REPL
	lispy proposal.lisp        run a file, or the fences of a .md post
	lispy -e '(+ 1 2)'         evaluate an expression
	lispy check proposal.lisp  find mistakes without running it
	lispy gate init main.lisp  make a gate

"lispy run --help" lists the limits and grants.`

// common holds the flags that every command takes.
type common struct {
	JSON    bool   `help:"Print one JSON object, also on failure."`
	GateDir string `name:"gate" placeholder:"DIR" help:"The gate's folder. Gate commands use .lispy-gate by default; a run has a throwaway gate."`
	Python  string `placeholder:"PROGRAM" help:"The CPython for .py sources (default: python3)."`
	// The gate's commands run what they are told to, so they take this flag without needing it.
	AllowPython bool `help:"Let a program evaluate .py sources. Without --sandbox, they can do what you can."`
	Sandbox     bool `help:"Run Python with no network, no home and a memory limit (Linux, with bubblewrap)."`
	Version     bool `help:"Print the version."`
}

type commandLine struct {
	common    `embed:""`
	Run       runCommand       `cmd:"" default:"withargs" help:"Run a program; the word may be left out."`
	Check     checkCommand     `cmd:"" help:"Find mistakes without running."`
	Doc       docCommand       `cmd:"" help:"Describe a name of the library, or list them."`
	Traceback tracebackCommand `cmd:"" help:"Turn a pasted traceback into data."`
	Prove     proveCommand     `cmd:"" help:"Run a challenge's target, and print the proof."`
	Gate      gateCommands     `cmd:"" help:"Make and keep a gate."`
}

// runLine is the part of commandLine that running needs. Building the model of
// every command takes longer than a small program does.
type runLine struct {
	common `embed:""`
	Run    runCommand `cmd:"" default:"withargs"`
}

// An app is what a command works with.
type app struct {
	common
	ctx context.Context
	in  io.Reader
	out *outlet
	err *outlet

	hasSeparator bool // the arguments include --
}

// exitStatus is the error of a command that has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	a := &app{ctx: context.Background(), in: os.Stdin, out: newOutlet(os.Stdout), err: newOutlet(os.Stderr)}
	status := a.report(a.dispatch(args))
	if err := errors.Join(a.out.flush(), a.err.flush()); err != nil && !errors.Is(err, syscall.EPIPE) {
		fmt.Fprintln(os.Stderr, "lispy:", err)
		return max(status, exitFailed)
	}
	return status
}

func (a *app) dispatch(args []string) error {
	if len(args) > 0 && args[0] == "help" {
		args = append(args[1:], "--help")
	}
	flags := args
	if end := slices.Index(args, "--"); end >= 0 {
		flags, a.hasSeparator = args[:end], true
	}
	a.JSON = slices.Contains(flags, "--json") // known before parsing, which may fail
	var model any
	var given *common
	if needsWholeModel(flags) {
		line := new(commandLine)
		model, given = line, &line.common
	} else {
		line := new(runLine)
		model, given = line, &line.common
	}
	helped := false
	parser, err := kong.New(model, kong.Name("lispy"), kong.Description(description), kong.Writers(a.out, a.err),
		kong.Exit(func(int) { helped = true }), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	if err != nil {
		return err
	}
	command, err := parser.Parse(args)
	switch {
	case helped && answersByStatus(flags):
		return errors.New("--help was given among the operands, so nothing was done; put -- before an id that starts with a dash")
	case helped:
		return nil
	case err != nil:
		return fmt.Errorf("%w; see lispy --help", err)
	case given.Version && answersByStatus(flags):
		return errors.New("--version was given among the operands, so nothing was done; put -- before an id that starts with a dash")
	case given.Version:
		return a.result("lispy "+release.Version, fields{"version": release.Version})
	}
	a.common = *given
	return command.Run(a)
}

// answersByStatus reports whether the arguments are a gate command with operands, whose exit status a bot takes for the answer.
func answersByStatus(args []string) bool {
	at := slices.IndexFunc(args, func(arg string) bool {
		return arg == "grant" || arg == "verify" || arg == "challenge" || arg == "revoke"
	})
	return at >= 0 && slices.ContainsFunc(args[at+1:], func(arg string) bool { return arg == "-" || !strings.HasPrefix(arg, "-") })
}

func needsWholeModel(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return slices.Contains([]string{"check", "doc", "traceback", "prove", "gate", "--help", "-h"}, arg)
	})
}

// interruptible returns a context that Ctrl-C cancels, so that a run can say where it was.
func (a *app) interruptible() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(a.ctx, os.Interrupt, syscall.SIGTERM)
}

// report shows a command's error, and returns the exit status.
func (a *app) report(err error) int {
	if err == nil {
		return exitDone
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
		a.complain("refused: "+refusal.Error(), fields{"refusal": refusal})
		return exitFailed
	}
	status, category := exitUsage, "usage"
	if c, ok := errors.AsType[*lispy.Condition](err); ok {
		status, category = exitFailed, string(c.Category())
	} else if _, ok := errors.AsType[*gate.TargetError](err); ok {
		category = "target"
	} else if errors.Is(err, gate.ErrBusy) {
		category = "busy"
	} else if errors.Is(err, context.Canceled) {
		status, category = exitFailed, "cancelled"
	}
	a.complain("lispy: "+err.Error(), fields{"error": errorReport{category, err.Error(), []lispy.Frame{}}})
	return status
}

// fields are those of a command's JSON object, besides "ok".
type fields map[string]any

// result prints what a command found, for a person or as JSON.
func (a *app) result(forPeople string, object fields) error {
	if a.JSON {
		object["ok"] = true
		return a.printJSON(object)
	}
	_, err := fmt.Fprintln(a.out, text.Safe(strings.TrimSuffix(forPeople, "\n")))
	return err
}

func (a *app) complain(forPeople string, object fields) {
	if a.JSON {
		object["ok"] = false
		_ = a.printJSON(object) // a failed write shows again at the flush
		return
	}
	a.note(forPeople)
}

// note tells a person something that is no result.
func (a *app) note(message string) { a.show(text.Safe(message)) }

// show writes a line of our own to standard error, after whatever the program has printed.
func (a *app) show(line string) {
	_ = a.out.flush() // a failed write shows again at the last flush
	a.err.writeOwn(line + "\n")
}

func (a *app) printJSON(object any) error {
	encoded, err := encodeJSON(object)
	if err == nil {
		_, err = io.WriteString(a.out, encoded)
	}
	return err
}

// encodeJSON returns one line.
func encodeJSON(object any) (string, error) {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(object)
	// JSON lets some control characters stand raw, and the way Safe spells them is JSON's too.
	return text.Safe(encoded.String()), err
}
