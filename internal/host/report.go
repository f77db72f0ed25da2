package host

import (
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/show"
	"github.com/lispy/lispy/lisp"
)

// publicValue is lispy.Value.
type publicValue interface {
	~struct {
		data   lisp.Value
		limits *eval.Limits
	}
	show.Value
}

// An effect is a lispy.Effect.
type effect[V any] = struct {
	Type    string `json:"type"`
	Payload V      `json:"payload"`
}

// Report returns a run's values, ready to be written.
func Report[V publicValue, E ~effect[V]](value V, effects []E, outputs []show.Output) show.Run[*eval.Condition] {
	run := show.Run[*eval.Condition]{Value: value, Outputs: outputs}
	var all []lisp.Value
	for _, e := range effects {
		proposed := effect[V](e)
		run.Effects, all = append(run.Effects, show.Effect{Type: proposed.Type, Payload: proposed.Payload}), append(all, Value(proposed.Payload).data)
	}
	for _, output := range outputs {
		all = append(all, Value(output.Value.(V)).data)
	}
	run.All = V(Value{lisp.List(all...), Value(value).limits})
	return run
}
