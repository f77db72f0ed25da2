package server

import (
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

// An allowance is a kind of request with a rate of its own. They are kept apart
// so that junk from an address, which many may share, costs its candidates nothing.
type allowance string

const (
	asCandidate allowance = "requests by this candidate"
	// The rest are for an address.
	unproven allowance = "requests from this address under claimed ids"
	reading  allowance = "requests from this address"
	watching allowance = "health checks from this address"
	junk     allowance = "bad requests from this address"
)

const (
	candidatesPerAddress = 20
	mostBuckets          = 1 << 15
)

type bucket struct {
	allowance allowance
	owner     string
}

// rates has a token bucket for each of the latest callers. One that is forgotten starts full.
type rates struct {
	perMinute int
	mu        sync.Mutex
	buckets   *simplelru.LRU[bucket, *rate.Limiter]
}

func newRates(perMinute int) *rates {
	buckets, _ := simplelru.NewLRU[bucket, *rate.Limiter](mostBuckets, nil) // it fails only for a size below 1
	return &rates{perMinute: perMinute, buckets: buckets}
}

// spend takes tokens from a bucket, or says how long to wait for them.
func (rs *rates) spend(a allowance, owner string, tokens int) error {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	limiter, now := rs.limiter(bucket{a, owner}), time.Now()
	if tokens = min(tokens, limiter.Burst()); limiter.AllowN(now, tokens) {
		return nil
	}
	return shortOf(tokens, a, limiter, now)
}

// check fails as spend would, and takes nothing.
func (rs *rates) check(a allowance, owner string) error {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if limiter, now := rs.limiter(bucket{a, owner}), time.Now(); limiter.TokensAt(now) < 1 {
		return shortOf(1, a, limiter, now)
	}
	return nil
}

func (rs *rates) limiter(b bucket) *rate.Limiter {
	limiter, known := rs.buckets.Get(b)
	if !known {
		perMinute := rs.perMinute
		if b.allowance != asCandidate {
			perMinute *= candidatesPerAddress
		}
		limiter = rate.NewLimiter(rate.Limit(perMinute)/60, perMinute)
		rs.buckets.Add(b, limiter)
	}
	return limiter
}

func shortOf(tokens int, a allowance, limiter *rate.Limiter, now time.Time) error {
	seconds := (float64(tokens) - limiter.TokensAt(now)) / float64(limiter.Limit())
	return tooManyRequests(fmt.Sprintf("too many %s: the limit is %d a minute", a, limiter.Burst()), max(time.Duration(seconds*float64(time.Second)), time.Second))
}
