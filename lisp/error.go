package lisp

// Category sorts failures by who can mend them.
type Category string

// The categories of failure.
const (
	Syntax        Category = "syntax"
	Evaluation    Category = "evaluation"
	InvalidData   Category = "invalid-data"
	Unsupported   Category = "unsupported"
	Capability    Category = "capability"
	ResourceLimit Category = "resource-limit"
	Cancelled     Category = "cancelled"
)

// Error is a failure to read or encode data.
type Error struct {
	Category Category
	Message  string
	At       Position
	// Incomplete says that more input could mend the error.
	Incomplete bool
	// Err is the error behind it, such as a *LimitError, or nil.
	Err error
}

// Unwrap returns Err.
func (e *Error) Unwrap() error { return e.Err }

func (e *Error) Error() string {
	if e.At.Source == nil {
		return e.Message
	}
	return e.At.String() + ": " + e.Message
}
