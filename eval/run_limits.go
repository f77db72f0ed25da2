package eval

import "cmp"

// Limits bound each run. lispy.Limits, which converts to this type, describes the fields.
type Limits struct {
	Steps         int
	Memory        int
	CallDepth     int
	ReaderDepth   int
	SourceBytes   int
	OutputBytes   int
	HostCalls     int
	SessionMemory int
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
