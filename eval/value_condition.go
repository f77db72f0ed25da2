package eval

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/internal/show"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A Condition is a failure that running code sent up its stack. Only the
// evaluator can make one that counts as evidence.
type Condition struct {
	object   word.Object
	category lisp.Category
	message  string
	data     value
	cause    *Condition
	err      error
	sites    []*site
	locals   [][]lisp.Local // by frame, if the run kept them
	evidence *Evidence      // nil if nothing ran
	escape   *escape        // that it is leaving, if it is no failure
	// foreignBytes is what it keeps that a census cannot look into: a Go error, or another interpreter's frames.
	foreignBytes int
}

// Evidence is the record that a condition arose from evaluation.
type Evidence struct {
	// Origin is the file whose evaluation failed, if it was a file's.
	Origin *lisp.Source
	// Deliberate says that the program worded the message, with error or raise.
	Deliberate bool
	// Foreign is what Failure.Foreign was, for code that another interpreter ran.
	Foreign any
	// Reads has the files that evaluating Origin had read by then. It may be nil.
	Reads *files.Reads

	redemption *redemption
}

type redemption struct {
	sync.Mutex
	used bool
}

func newCondition(category lisp.Category, message string) *Condition {
	c := &Condition{category: category, message: message}
	c.object.Name = &c.message
	return c
}

// ConditionOf returns err as a condition that is no evidence. A *lisp.Error
// keeps its category, and its position becomes the only frame.
func ConditionOf(err error) *Condition {
	var unread *lisp.Error
	if !errors.As(err, &unread) {
		c := newCondition(lisp.Evaluation, err.Error())
		c.err = err
		return c
	}
	c := newCondition(unread.Category, unread.Message)
	c.err = err
	if unread.At.Source != nil {
		c.sites = []*site{{frames: 1, function: toplevelName, at: unread.At}}
	}
	return c
}

// AsCondition returns the condition that v is, or nil.
func AsCondition(v lisp.Value) *Condition {
	if word.Word(v).Is(word.Condition) {
		return word.Deref[Condition](word.Word(v))
	}
	return nil
}

// ConditionValue returns c as a value, or nil for no condition.
func ConditionValue(c *Condition) lisp.Value {
	if c == nil {
		return lisp.Nil()
	}
	if c.object.Name == nil {
		c = newCondition(lisp.Evaluation, "")
	}
	return value(word.Ref(word.Condition, 0, c))
}

func firstCondition(values []value) *Condition {
	if i := slices.IndexFunc(values, func(v value) bool { return AsCondition(v) != nil }); i >= 0 {
		return AsCondition(values[i])
	}
	return nil
}

// limitAdvice says how a Go host raises the limit that err is about, if it is about one.
func limitAdvice(err error) string {
	if met, isLimit := errors.AsType[*lisp.LimitError](err); isLimit {
		return met.Limit.Advice()
	}
	return ""
}

// Error returns the place and the message, with control characters spelt out. For a limit, it says how to raise that.
func (c *Condition) Error() string {
	message := text.Safe(text.Cut(c.message, 4096)) + limitAdvice(c.err)
	if i := slices.IndexFunc(c.sites, func(s *site) bool { return s.frames > 0 }); i >= 0 {
		return text.SafeLine(framesOf(c.sites[i : i+1])[0].Place()) + ": " + message
	}
	return message
}

// Unwrap returns the Go error behind c, such as a host function's, and its cause.
func (c *Condition) Unwrap() []error {
	// A program can chain causes deeper than errors.Is could recurse.
	var errs []error
	for ; c != nil; c = c.cause {
		if c.err != nil {
			errs = append(errs, c.err)
		}
	}
	return errs
}

// Category returns the kind of failure.
func (c *Condition) Category() lisp.Category { return c.category }

// Message returns what went wrong, as the program or the evaluator put it.
func (c *Condition) Message() string { return c.message }

// Err returns the Go error behind c alone, and not behind its causes; or nil.
func (c *Condition) Err() error { return c.err }

// Data returns the irritants of error, or the value given to raise.
func (c *Condition) Data() lisp.Value { return c.data }

// Backtrace returns the failure as the command shows it: the message, each frame
// with its line of source, and then the causes. It is safe to show on a terminal.
func (c *Condition) Backtrace() string { return show.Backtrace(c, show.Style{Advise: limitAdvice}) }

// MarshalJSON returns the category, the message, the traceback, the data and the
// first few causes. Data that is large or has no JSON form is null.
func (c *Condition) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	err := show.WriteCondition(&out, c, (*Condition).Data)
	return bytes.TrimSpace(out.Bytes()), err
}

// Cause returns the condition that led to this one, or nil.
func (c *Condition) Cause() *Condition { return c.cause }

// Traceback returns the frame that failed, then its callers.
func (c *Condition) Traceback() []lisp.Frame { return framesOf(c.sites) }

// Locals returns the variables of a frame of the traceback, outermost first. It returns nil unless the
// run was asked to keep them. At most 64 are kept, for each of the 64 innermost frames.
func (c *Condition) Locals(frame int) []lisp.Local {
	if frame < 0 || frame >= len(c.locals) {
		return nil
	}
	return slices.Clone(c.locals[frame])
}

// SourceLine returns the text of the line that one of c's frames names, or "".
func (c *Condition) SourceLine(f lisp.Frame) string {
	for _, s := range c.sites {
		for ; s != nil && s.frames > 0; s = s.outer {
			if int(s.at.Line) == f.Line && s.at.Source.Name == f.File {
				return lineOf(s.at.Source.Text, f.Line)
			}
		}
	}
	return ""
}

func lineOf(source string, number int) string {
	for line := range strings.Lines(source) {
		if number--; number == 0 {
			return strings.TrimSuffix(line, "\n")
		}
	}
	return ""
}

// The reasons why Redeem does not call its function.
var (
	ErrNoEvidence = errors.New("it did not arise from running a program")
	ErrRedeemed   = errors.New("it has earned a key already")
)

// EvidenceOf returns a copy of the evidence that c is, or nil.
func EvidenceOf(c *Condition) *Evidence {
	if c == nil || c.evidence == nil {
		return nil
	}
	return new(*c.evidence)
}

// Redeem calls use if c is evidence. Once use has returned nil, c cannot be redeemed again.
func Redeem(c *Condition, use func() error) error {
	if c == nil || c.evidence == nil {
		return ErrNoEvidence
	}
	t := c.evidence.redemption
	t.Lock()
	defer t.Unlock()
	if t.used {
		return ErrRedeemed
	}
	err := use()
	t.used = err == nil
	return err
}
