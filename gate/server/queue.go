package server

import (
	"context"
	"sync"
	"time"
)

const (
	replaysOfOneCaller   = 4
	longestWaitForReplay = 30 * time.Second
)

// A queue lets a few work at once, and a bounded number wait, first come first served. No one caller can fill it.
type queue struct {
	working             chan struct{}
	capacity, perCaller int
	patience            time.Duration

	mu       sync.Mutex
	present  int // working or waiting
	byCaller map[string]int
}

func newQueue(atOnce, waiting, perCaller int, patience time.Duration) *queue {
	return &queue{working: make(chan struct{}, atOnce), capacity: atOnce + waiting, perCaller: perCaller, patience: patience, byCaller: map[string]int{}}
}

// enter waits for a turn. The caller must leave when it is done.
func (q *queue) enter(ctx context.Context, caller string) (leave func(), err error) {
	if err := q.join(caller); err != nil {
		return nil, err
	}
	select {
	case q.working <- struct{}{}:
		return func() {
			<-q.working
			q.quit(caller)
		}, nil
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(q.patience):
		err = unavailable("the gate's queue is slow; nothing was lost, so try again", 5*time.Second)
	}
	q.quit(caller)
	return nil, err
}

func (q *queue) join(caller string) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.byCaller[caller] >= q.perCaller:
		return tooManyRequests("too many of your requests are in progress; wait for their answers", time.Second)
	case q.present >= q.capacity:
		return unavailable("the gate's queue is full; nothing was lost, so try again", time.Second)
	}
	q.present++
	q.byCaller[caller]++
	return nil
}

func (q *queue) quit(caller string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.present--
	if q.byCaller[caller]--; q.byCaller[caller] == 0 {
		delete(q.byCaller, caller)
	}
}

func (q *queue) lengths() (working, waiting int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	working = len(q.working)
	return working, q.present - working
}
