package eval

import "cmp"

// Limits bound a run. A field that is zero has its default. The same program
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

// NoLimit lifts a limit, as does any negative number.
const NoLimit = 1 << 60

// The grammar recurses, and Go's stack must hold this many levels of it.
const deepestReading = 50_000

// Resolved returns l with defaults in place of zeros.
func (l Limits) Resolved() Limits {
	resolve := func(given, byDefault int) int {
		if given < 0 {
			return NoLimit
		}
		return min(cmp.Or(given, byDefault), NoLimit)
	}
	memory := resolve(l.Memory, 512<<20)
	return Limits{
		Steps:         resolve(l.Steps, 100_000_000),
		Memory:        memory,
		CallDepth:     resolve(l.CallDepth, 100_000),
		ReaderDepth:   min(resolve(l.ReaderDepth, 1000), deepestReading),
		SourceBytes:   resolve(l.SourceBytes, 1<<20),
		OutputBytes:   resolve(l.OutputBytes, 16<<20),
		HostCalls:     resolve(l.HostCalls, 100_000),
		SessionMemory: resolve(l.SessionMemory, memory),
	}
}
