package repl

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/show"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A debugger is what the REPL knows of the last failure, and which procedures it traces.
type debugger struct {
	failure *lispy.Condition
	frame   *chosenFrame
	traced  map[string]bool
}

type chosenFrame struct {
	number int
	locals []lispy.Local
}

func (r *repl) prompt() string {
	if r.frame != nil {
		return fmt.Sprintf("frame %d> ", r.frame.number)
	}
	return "lispy> "
}

func (r *repl) showFrames() {
	const mostShown = 64
	if r.failure == nil {
		r.Note("nothing has failed yet")
		return
	}
	frames := r.failure.Traceback()
	for i := range frames[:min(len(frames), mostShown)] {
		r.showFrame(frames, i)
	}
	if len(frames) > mostShown {
		r.Note(fmt.Sprintf("and %d more frames", len(frames)-mostShown))
	}
}

func (r *repl) showFrame(frames []lispy.Frame, i int) {
	heading := text.SafeLine(fmt.Sprintf("%3d %s at %s", i, frames[i].Function, frames[i].Place()))
	r.Out.WriteRaw(strings.Join(append([]string{heading}, show.LocalLines(r.failure.Locals(i), r.Style(r.Out))...), "\n") + "\n")
}

func (r *repl) chooseFrame(operands string) {
	given, _, _ := strings.Cut(strings.ReplaceAll(operands, "\n", " "), " ")
	number, notNumber := strconv.Atoi(given)
	switch {
	case operands == "":
		r.frame = nil
		return
	case r.failure == nil:
		r.Note("nothing has failed yet")
		return
	case notNumber != nil || number < 0 || number >= len(r.failure.Traceback()):
		r.Note("there is no frame " + given + "; :frames lists them")
		return
	}
	earlier := r.frame
	r.frame = &chosenFrame{number: number, locals: r.failure.Locals(number)}
	if form := strings.TrimSpace(operands[len(given):]); form != "" {
		r.evaluateIn(r.frame, form)
		r.frame = earlier
	} else {
		r.showFrame(r.failure.Traceback(), number)
	}
}

// An entry gets its frame's variables through globals whose names start like this.
const frameValues = "%frame"

// evaluateIn evaluates an entry among copies of a frame's variables, or at top level if there is no frame.
func (r *repl) evaluateIn(frame *chosenFrame, entry string) {
	name := r.nextName()
	if _, err := r.workspace.Compile(name, entry); frame == nil || err != nil {
		r.evaluate(name, entry, nil, lispy.KeepLocals())
		return
	}
	bindings, inputs := "", lispy.Inputs{}
	for i, local := range frame.locals {
		global := frameValues + strconv.Itoa(i)
		bindings, inputs[global] = bindings+"("+local.Name+" "+global+")", local.Value
	}
	r.evaluate(name, "(let ("+bindings+")\n"+entry+"\n)", inputs, lispy.KeepLocals())
	for global := range inputs {
		_ = r.session.Set(global, nil) // which cannot fail
	}
}

func (r *repl) toggleTrace(name string, mayStart bool) {
	switch v, isBound := r.session.Get(name); {
	case name == "" && !mayStart:
		clear(r.traced)
	case name == "":
		r.Note("traced: " + strings.Join(slices.Sorted(maps.Keys(r.traced)), ", "))
	case r.traced[name] || !mayStart:
		delete(r.traced, name)
		r.Note(name + " is no longer traced")
	case !isBound || v.Data().Kind() != lisp.KindProcedure:
		r.Note(name + " is not a procedure")
	case !slices.Contains(r.session.OwnNames(), name):
		r.Note(name + " is the library's; only your own procedures can be traced")
	default:
		if r.traced == nil {
			r.traced = map[string]bool{}
		}
		r.traced[name] = true
		r.Note("tracing " + name + "; the same command stops that")
	}
}

// tracing returns the option that shows the traced calls of one entry.
func (r *repl) tracing() lispy.RunOption {
	const mostLines, mostIndented = 1000, 30
	names := map[string]bool{}
	for name := range r.traced {
		v, _ := r.session.Get(name)
		names[v.Data().Name()] = true
	}
	if len(names) == 0 {
		return lispy.RunOption{}
	}
	var open []int // the depths of the calls that have been shown, and have not returned
	lines := 0
	printLine := func(line string) {
		if lines++; lines <= mostLines {
			r.Out.EndLine()
			fmt.Fprintln(r.Out, strings.Repeat("  ", min(len(open), mostIndented))+line)
		} else if lines == mostLines+1 {
			fmt.Fprintln(r.Out, "… and more calls")
		}
	}
	return lispy.Observed(func(e lispy.Event) {
		isOpen := func() bool { return len(open) > 0 && open[len(open)-1] == e.Depth }
		for len(open) > 0 && open[len(open)-1] > e.Depth { // left by a failure
			open = open[:len(open)-1]
		}
		switch {
		case e.Kind == lispy.EventReturn && !e.IsBuiltin && isOpen():
			open = open[:len(open)-1]
			printLine("=> " + show.Brief(e.Result.Data()))
		case (e.Kind == lispy.EventCall || e.Kind == lispy.EventTailCall) && !e.IsBuiltin && names[e.Function]:
			if isOpen() {
				open = open[:len(open)-1]
			}
			words := []string{e.Function}
			for _, arg := range e.Args {
				words = append(words, show.Brief(arg.Data()))
			}
			printLine("(" + strings.Join(words, " ") + ")")
			open = append(open, e.Depth)
		}
	})
}
