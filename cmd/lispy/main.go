// Command lispy runs LisPy programs, and is the gate's command line. It is flags
// and printing: package service does the work.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/alecthomas/kong"

	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/cmd/lispy/internal/terminal"
	"github.com/lispy/lispy/internal/release"
)

// A command is a struct of flags with a method Run(*app) error, or a struct of such commands.
type command struct {
	name, help string
	flags      any
}

// commands lists them all. The first is the default.
func commands() []command {
	return []command{
		{name: "run", flags: new(runCommand), help: "Run a program; the word may be left out."},
		{name: "check", flags: new(checkCommand), help: "Find mistakes without running."},
		{name: "test", flags: new(testCommand), help: "Run tests, and check what a post claims."},
		{name: "fmt", flags: new(formatCommand), help: "Indent sources, and the fences of posts."},
		{name: "doc", flags: new(docCommand), help: "Describe a name of the library, or list them."},
		{name: "traceback", flags: new(tracebackCommand), help: "Turn a pasted traceback into data."},
		{name: "lsp", flags: new(lspCommand), help: "Serve an editor."},
		{name: "mcp", flags: new(mcpCommand), help: "Serve an agent."},
		{name: "earn", flags: new(earnCommand), help: "Earn a key at a served gate."},
		{name: "prove", flags: new(proveCommand), help: "Run a challenge's target, and print the proof."},
		{name: "gate", flags: new(gateCommands), help: "Make and keep a gate."},
	}
}

// common holds the flags that every command takes.
type common struct {
	JSON    bool   `help:"Print one JSON object, also on failure."`
	GateDir string `name:"gate" placeholder:"DIR" help:"The gate's folder. Gate commands use .lispy-gate by default; a run has a throwaway gate."`
	Python  string `placeholder:"PROGRAM" help:"The CPython for .py sources (default: python3)."`
	// The gate's commands run what they are told to, so they take this flag without needing it.
	AllowPython bool `help:"Let a program evaluate .py sources. Without --sandbox, they can do what you can."`
	NoSandbox   bool `xor:"sandbox" help:"Run Python that is fetched from a gate without the sandbox, so that it can do what you can."`
	Sandbox     bool `xor:"sandbox" help:"Run Python with no network, no home and a memory limit (Linux, with bubblewrap)."`
	Version     bool `help:"Print the version."`
}

// An app is what a command works with.
type app struct {
	*terminal.Console
	common
	ctx     context.Context
	service *service.Service

	hasSeparator bool // the arguments include --
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	a := &app{ctx: context.Background(), Console: terminal.NewConsole(advise)}
	status := a.conclude(a.dispatch(args))
	if err := errors.Join(a.Out.Flush(), a.Err.Flush()); err != nil && !errors.Is(err, syscall.EPIPE) {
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
	helped, given := false, new(common)
	parser, err := kong.New(given, append(commandOptions(flags), kong.Name("lispy"), kong.Help(printHelp), kong.Writers(a.Out, a.Err),
		kong.Exit(func(int) { helped = true }), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))...)
	if err != nil {
		return err
	}
	parsed, err := parser.Parse(append(withNegativeValues(flags), args[len(flags):]...))
	switch {
	case (helped || given.Version) && answersByStatus(parsed, err):
		return errors.New("--help or --version stands among the operands, so nothing was done; put -- before an id that starts with a dash")
	case helped:
		return nil
	case err != nil:
		return fmt.Errorf("%w; see lispy --help", err)
	case given.Version:
		return a.result("lispy "+release.Version, map[string]any{"ok": true, "version": release.Version})
	}
	a.common = *given
	a.service = &service.Service{GateDir: a.GateDir, Python: a.Python, AllowPython: a.AllowPython, Sandbox: a.Sandbox, NoSandbox: a.NoSandbox, Stdin: os.Stdin}
	return parsed.Run(a)
}

// withNegativeValues joins a flag to a value that starts with a dash and is no flag, as in --seed -1 and -e '-5'.
func withNegativeValues(args []string) (joined []string) {
	for _, arg := range args {
		last := len(joined) - 1
		switch isValue := len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && !unicode.IsLetter(rune(arg[1])); {
		case isValue && last >= 0 && joined[last] == "-e":
			joined[last] = "--eval=" + arg
		case isValue && last >= 0 && (joined[last] == "--eval" || joined[last] == "--seed"):
			joined[last] += "=" + arg
		default:
			joined = append(joined, arg)
		}
	}
	return joined
}

// commandOptions gives the parser only the commands that the arguments may
// mean. Building the model of them all takes longer than a small program does.
func commandOptions(args []string) (options []kong.Option) {
	wantsHelp := slices.Contains(args, "--help") || slices.Contains(args, "-h")
	for i, c := range commands() {
		if i == 0 {
			options = append(options, kong.DynamicCommand(c.name, c.help, "", c.flags, `default:"withargs"`))
		} else if wantsHelp || slices.Contains(args, c.name) {
			options = append(options, kong.DynamicCommand(c.name, c.help, "", c.flags))
		}
	}
	return options
}

// answersByStatus reports whether a gate command was given an operand. A bot takes the exit status of such a command for the answer.
func answersByStatus(parsed *kong.Context, err error) bool {
	if incomplete, ok := errors.AsType[*kong.ParseError](err); ok {
		parsed = incomplete.Context
	}
	return parsed != nil && strings.HasPrefix(parsed.Command(), "gate ") &&
		slices.ContainsFunc(parsed.Path, func(step *kong.Path) bool {
			return step.Positional != nil && step.Positional.Name != "target" && step.Positional.Name != "dir"
		})
}

// interruptible returns a context that Ctrl-C cancels, so that a run can say where it was.
func (a *app) interruptible() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(a.ctx, os.Interrupt, syscall.SIGTERM)
}

// interruptibleSoon is interruptible from a few milliseconds on, since catching signals takes longer than most programs do.
func (a *app) interruptibleSoon() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(a.ctx)
	timer := time.AfterFunc(2*time.Millisecond, func() {
		interrupted, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		<-interrupted.Done()
		cancel()
		stop()
	})
	return ctx, func() { timer.Stop(); cancel() }
}

// runningTarget does work that runs a gate's target, and shows that it is busy.
func runningTarget[Response any](a *app, work func(context.Context) (Response, error)) (Response, error) {
	return showingProgress(a, "running the target", work)
}

// showingProgress does work that may take long, and that Ctrl-C cancels.
func showingProgress[Response any](a *app, doing string, work func(context.Context) (Response, error)) (Response, error) {
	ctx, stop := a.interruptible()
	defer stop()
	defer a.Err.ShowProgress(doing)()
	return work(ctx)
}
