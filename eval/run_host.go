package eval

import (
	"fmt"

	"github.com/lispy/lispy/lisp"
)

// hostCalls counts a run's calls of the host's functions.
type hostCalls struct {
	total  int
	capped map[*primitive]int
}

// StartHostCall must come just before the running builtin calls the host. It ends
// the run at a limit, and otherwise tells the hook.
func (m *Machine) StartHostCall(args []lisp.Value) {
	b, calls := m.builtin, &m.hostCalls
	if calls.total >= m.limits.HostCalls {
		m.exceed(lisp.LimitHostCalls, "host call", fmt.Sprint(m.limits.HostCalls))
	}
	if b.maxCalls > 0 {
		if calls.capped[b] >= b.maxCalls {
			message := fmt.Sprintf("%s: the host's limit of %d for its calls in one run is exceeded", b.name, b.maxCalls)
			m.halt(lisp.ResourceLimit, message, &lisp.LimitError{Limit: lisp.LimitFuncCalls})
		}
		if calls.capped == nil {
			calls.capped = map[*primitive]int{}
		}
		calls.capped[b]++
	}
	if calls.total++; m.hook != nil {
		m.report(Event{Kind: EventCall, Function: b.name, IsBuiltin: true, Args: args})
	}
}
