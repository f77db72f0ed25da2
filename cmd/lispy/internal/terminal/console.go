package terminal

import (
	"fmt"
	"os"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/show"
	"github.com/lispy/lispy/internal/text"
)

// A Console is standard output, for results, and standard error, for all else.
type Console struct {
	Out, Err *Stream
	// Advise returns what to append to an error's message: the flag that would mend it.
	Advise func(error) string
	// HidesLocals leaves the variables out of a backtrace that has them.
	HidesLocals bool
}

// NewConsole returns the process's own console.
func NewConsole(advise func(error) string) *Console {
	return &Console{Out: NewStream(os.Stdout), Err: NewStream(os.Stderr), Advise: advise}
}

// Style returns how to write a report for one of the streams.
func (c *Console) Style(s *Stream) show.Style {
	return show.Style{Coloured: s.IsCapable() && os.Getenv("NO_COLOR") == "", Advise: c.Advise, HidesLocals: c.HidesLocals}
}

// Note tells a person something that is no result.
func (c *Console) Note(message string) { c.show(text.Safe(message)) }

// NoteError is Note for an error, with its advice.
func (c *Console) NoteError(err error) { c.Note(show.Advised(err.Error(), err, c.Advise)) }

// show writes a line to standard error, after whatever the program has printed.
func (c *Console) show(line string) {
	_ = c.Out.Flush() // a failed write shows again at the last flush
	c.Err.WriteRaw(line + "\n")
}

// ShowFailure writes a condition's backtrace.
func (c *Console) ShowFailure(failure *lispy.Condition) {
	c.show(show.Backtrace(failure, c.Style(c.Err)))
}

// ShowWarnings lists a run's warnings.
func (c *Console) ShowWarnings(warnings []lispy.Finding) {
	for _, warning := range warnings {
		c.Note(warning.String())
	}
}

// ShowEffects lists the first few effects of a run.
func (c *Console) ShowEffects(effects []lispy.Effect) {
	const mostShown = 20
	for _, effect := range effects[:min(len(effects), mostShown)] {
		c.Note(fmt.Sprintf("proposed %s %s", effect.Type, text.Cut(effect.Payload.String(), 400)))
	}
	if len(effects) > mostShown {
		c.Note(fmt.Sprintf("and %d more effects; --json lists them all", len(effects)-mostShown))
	}
}
