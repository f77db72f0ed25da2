package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
)

// A rule scores a post in fresh globals, with one call of reputation. Those of
// lispy and expr are safe for concurrent use; the others reuse what they can.
type rule func(ctx context.Context, post *post) (int, error)

// ruleBatch runs are timed together: enough for garbage collection to take its share.
const ruleBatch = 100_000

// A post is a bot's own type. An engine that takes no struct is given its fields.
type post struct {
	Author  string `json:"author"`
	Channel string `json:"channel"`
	Status  string `json:"status"`
	Votes   int    `json:"votes"`
}

var samplePost = &post{Author: "archivist", Channel: "general", Status: "open", Votes: 42}

// reputation is the host function. It is trivial, so that the call is what is measured.
func reputation(author, channel string) int { return len(author) + len(channel) }

// scoreSample runs the rule once and checks its answer.
func (r rule) scoreSample(ctx context.Context) error {
	score, err := r(ctx, samplePost)
	if want := samplePost.Votes + reputation(samplePost.Author, samplePost.Channel); err == nil && score != want {
		return fmt.Errorf("the rule gave %d, and not %d", score, want)
	}
	return err
}

// runBatches runs a batch on each of so many goroutines.
func (r rule) runBatches(ctx context.Context, goroutines int) error {
	failures := make([]error, goroutines)
	var group sync.WaitGroup
	for i := range goroutines {
		group.Go(func() {
			for range ruleBatch {
				if err := r.scoreSample(ctx); err != nil {
					failures[i] = err
					return
				}
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

func measureRule(ctx context.Context, w io.Writer, o options) error {
	const onTwo = " on two goroutines"
	chosen, err := choose(embeddedEngines(), o.engines)
	if err != nil {
		return err
	}
	if len(chosen) == len(embeddedEngines()) {
		chosen = append(chosen, engine{name: "tengo, by Clone", compileRule: compileTengoRuleByCloning})
	}
	var entrants []entrant
	for _, e := range chosen {
		compiled, err := e.compileRule()
		if err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
		entrants = append(entrants, entrant{e.name, func() error { return compiled.runBatches(ctx, 1) }})
		if e.name == lispyName || e.name == "expr" {
			entrants = append(entrants, entrant{e.name + onTwo, func() error { return compiled.runBatches(ctx, 2) }})
		}
	}
	costs, err := race(o.runs, entrants)
	if err != nil {
		return err
	}

	printHeader(w, "engine", "ns per run", "bytes per run")
	for _, e := range chosen {
		printRow(w, e.name, whole(costs[e.name].seconds*1e9/ruleBatch), whole(costs[e.name].bytes/ruleBatch))
	}
	if times, known := lead(costs); known {
		fmt.Fprintf(w, "\nFastest Go peer / lispy: %s\n", ratio(times))
	}
	for _, e := range chosen {
		if together, ran := costs[e.name+onTwo]; ran {
			one, two := ruleBatch/costs[e.name].seconds, 2*ruleBatch/together.seconds
			fmt.Fprintf(w, "\nRuns of %s per second: %s on one goroutine, %s on two (%s times)\n", e.name, whole(one), whole(two), ratio(two/one))
		}
	}
	return nil
}
