// Command bot is a small forum bot. It reads proposals as JSON lines,
//
//	{"id": "ada", "source": "(karma \"ada\")"}
//
// runs them concurrently, and answers each with a JSON line. A proposal that ran
// and failed earns its author a key; one that never ran, or ran away, does not.
//
//	go run ./examples/bot < examples/bot/proposals.jsonl
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
)

type proposal struct {
	ID     string         `json:"id"`
	Source string         `json:"source"`
	Inputs map[string]any `json:"inputs"`
}

type answer struct {
	ID        string          `json:"id"`
	Value     json.RawMessage `json:"value,omitempty"`
	Output    string          `json:"output,omitempty"`
	Effects   []lispy.Effect  `json:"effects,omitempty"`
	Error     string          `json:"error,omitempty"`
	Traceback []lispy.Frame   `json:"traceback,omitempty"`
	Key       string          `json:"key,omitempty"`
}

type bot struct {
	in   *lispy.Interpreter
	gate *gate.Gate
}

func newBot(karma map[string]int) (*bot, error) {
	g, err := gate.New(nil, gate.Policy{})
	if err != nil {
		return nil, err
	}
	karmaOf := func(member string) (int, error) {
		points, known := karma[member]
		if !known {
			return 0, fmt.Errorf("no member is called %q", member)
		}
		return points, nil
	}
	// The gate stays with the bot: with WithGate, a proposal could mint its own keys.
	limits := lispy.Limits{Steps: 5_000_000, Memory: 32 << 20, OutputBytes: 64 << 10}
	return &bot{lispy.New(lispy.WithFunc("karma", karmaOf), lispy.WithLimits(limits)), g}, nil
}

func (b *bot) answer(ctx context.Context, line string) answer {
	var p proposal
	decoder := json.NewDecoder(strings.NewReader(line))
	decoder.UseNumber() // so that integers stay integers
	if err := decoder.Decode(&p); err != nil {
		return answer{Error: "not a proposal: " + err.Error()}
	}
	a := answer{ID: p.ID}
	err := b.run(ctx, p, &a)
	if err != nil {
		a.Error = err.Error()
	}
	if failure, ok := errors.AsType[*lispy.Condition](err); ok {
		frames := failure.Traceback()
		a.Traceback = frames[:min(len(frames), 20)]
		if holder, err := b.gate.Grant(ctx, p.ID, failure); err == nil {
			a.Key = holder.Key
		}
	}
	return a
}

func (b *bot) run(ctx context.Context, p proposal, a *answer) error {
	program, err := b.in.Compile("proposal.lisp", p.Source)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	result, err := program.Run(ctx, p.Inputs)
	a.Output, a.Effects = result.Output, result.Effects
	if err == nil {
		a.Value, err = result.Value.MarshalJSON()
	}
	return err
}

// serve answers in the order of the proposals, with a few of them running ahead.
func (b *bot) serve(ctx context.Context, from io.Reader, to io.Writer) error {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, 8<<20)
	pending := make(chan chan answer, runtime.GOMAXPROCS(0))
	go func() {
		defer close(pending)
		for lines.Scan() {
			if line := strings.TrimPrefix(lines.Text(), "\ufeff"); strings.TrimSpace(line) != "" {
				done := make(chan answer, 1)
				pending <- done
				go func() { done <- b.answer(ctx, line) }()
			}
		}
	}()
	var err error
	encoder := json.NewEncoder(to)
	for done := range pending {
		if a := <-done; err == nil {
			err = encoder.Encode(a)
		}
	}
	return errors.Join(err, lines.Err())
}

func main() {
	b, err := newBot(map[string]int{"ada": 120, "bo": 7})
	if err == nil {
		err = b.serve(context.Background(), os.Stdin, os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}
