package main

import (
	"fmt"
	"runtime"
	"time"
)

// A cost is what one run took.
type cost struct {
	seconds float64
	bytes   float64
}

// An entrant is a piece of work that is timed beside others.
type entrant struct {
	name string
	work func() error
}

// race returns the cost of each entrant's fastest run, by name. The entrants
// take turns, so that a busy spell on the machine falls on all of them.
func race(runs int, entrants []entrant) (map[string]cost, error) {
	best := map[string]cost{}
	for range runs {
		for _, e := range entrants {
			spent, err := costOf(e.work)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", e.name, err)
			}
			if earlier, ran := best[e.name]; !ran || spent.seconds < earlier.seconds {
				best[e.name] = spent
			}
		}
	}
	return best, nil
}

func costOf(work func() error) (cost, error) {
	// Nobody pays for another's garbage.
	runtime.GC()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	err := work()
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)
	return cost{seconds: elapsed.Seconds(), bytes: float64(after.TotalAlloc - before.TotalAlloc)}, err
}
