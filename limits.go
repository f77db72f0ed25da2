package lispy

import "github.com/lispy/lispy/eval"

// Limits bound each run. A field that is zero has its default. The same program
// and inputs stop at the same point on every run.
type Limits struct {
	// Steps bounds calls, and work inside builtins in proportion to its size.
	// It does not bound the time that a host function takes. Default 100,000,000.
	Steps int `json:"steps,omitempty"`
	// Memory bounds the bytes that a run keeps alive. It does not bound what a
	// host function allocates. Default 512 MiB.
	Memory int `json:"memory,omitempty"`
	// CallDepth bounds the calls in progress; tail calls do not add to them. Default 100,000.
	CallDepth int `json:"call_depth,omitempty"`
	// ReaderDepth bounds the nesting of source, JSON and values converted for
	// the host. Default 1,000; more than 50,000 counts as 50,000.
	ReaderDepth int `json:"reader_depth,omitempty"`
	// SourceBytes bounds one source file, and not state files. Default 1 MiB.
	SourceBytes int `json:"source_bytes,omitempty"`
	// OutputBytes bounds printed text. Default 16 MiB.
	OutputBytes int `json:"output_bytes,omitempty"`
	// HostCalls bounds the calls of the host's functions. It does not bound what
	// each does. Default 100,000.
	HostCalls int `json:"host_calls,omitempty"`
	// SessionMemory bounds the bytes that a session keeps from one run or call to
	// the next. One that would pass it fails, and is undone. Default: Memory.
	SessionMemory int `json:"session_memory,omitempty"`
}

// NoLimit lifts one of the [Limits], as does any negative number.
const NoLimit = eval.NoLimit

// Resolved returns l with the defaults in place of zeros.
func (l Limits) Resolved() Limits { return Limits(eval.Limits(l).Resolved()) }

// WithLimits sets the limits of each run.
func WithLimits(limits Limits) Option {
	return func(in *Interpreter) { in.limits = eval.Limits(limits) }
}
