package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/time/rate"

	"github.com/lispy/lispy/internal/text"
)

var publicKeyAlgorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.ES256, jose.ES384, jose.ES512, jose.PS256, jose.PS384, jose.PS512, jose.EdDSA,
}

// longestTrust bounds how long a key is trusted after its issuer has withdrawn it.
const longestTrust = 5 * time.Minute

// issuerKeys is an issuer's key set. That of go-oidc is never fetched again while it has a key that fits.
type issuerKeys struct {
	url     string
	client  *http.Client
	limiter *rate.Limiter // spares the issuer, since each token of an unknown key asks it again

	fetching sync.Mutex
	latest   atomic.Pointer[fetchedKeys]
}

type fetchedKeys struct {
	keys    []jose.JSONWebKey
	staleAt time.Time
	outage  error // why the latest fetch failed, if it did
}

// A signatureCheck is an oidc.KeySet for one token.
type signatureCheck struct {
	keys   *issuerKeys
	outage error // set if the token could not be judged
}

func (c *signatureCheck) VerifySignature(ctx context.Context, token string) ([]byte, error) {
	signed, err := jose.ParseSignedCompact(token, publicKeyAlgorithms)
	if err != nil {
		return nil, err
	}
	known := c.keys.latest.Load()
	if payload := known.verify(signed); payload != nil {
		return payload, nil
	}
	latest := c.keys.refresh(context.WithoutCancel(ctx), known)
	if payload := latest.verify(signed); payload != nil {
		return payload, nil
	}
	if c.outage = latest.outage; c.outage == nil && time.Now().After(latest.staleAt) {
		c.outage = errors.New("the issuer was asked a moment ago")
	}
	return nil, errors.New("no key of the issuer signed it")
}

// verify returns nil unless a key that is not stale signed a token.
func (f *fetchedKeys) verify(signed *jose.JSONWebSignature) []byte {
	if f == nil || time.Now().After(f.staleAt) {
		return nil
	}
	for _, key := range f.keys {
		if id := signed.Signatures[0].Header.KeyID; id == "" || id == key.KeyID {
			if payload, err := signed.Verify(key); err == nil {
				return payload
			}
		}
	}
	return nil
}

// refresh fetches the keys, unless another request has done so since they were known.
func (k *issuerKeys) refresh(ctx context.Context, known *fetchedKeys) *fetchedKeys {
	k.fetching.Lock()
	defer k.fetching.Unlock()
	if latest := k.latest.Load(); latest != known || !k.limiter.Allow() {
		return latest
	}
	fetched, err := k.fetch(ctx)
	if err != nil {
		fetched = &fetchedKeys{outage: err}
		if known != nil {
			fetched.keys, fetched.staleAt = known.keys, known.staleAt
		}
	}
	k.latest.Store(fetched)
	return fetched
}

func (k *issuerKeys) fetch(ctx context.Context) (*fetchedKeys, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, k.url, nil)
	if err != nil {
		return nil, err
	}
	response, err := k.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	var set struct{ Keys []json.RawMessage }
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&set) != nil || set.Keys == nil || response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s with no key set", k.url, response.Status)
	}
	fetched := &fetchedKeys{staleAt: time.Now().Add(freshFor(response.Header.Get("Cache-Control")))}
	for _, encoded := range set.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(encoded) == nil && key.IsPublic() { // a set may have kinds of key that are unknown here
			fetched.keys = append(fetched.keys, key)
		}
	}
	return fetched, nil
}

var maxAge = text.Pattern(`\bmax-age=(\d{1,9})\b`)

func freshFor(cacheControl string) time.Duration {
	seconds := int(longestTrust.Seconds())
	if strings.Contains(cacheControl, "no-cache") || strings.Contains(cacheControl, "no-store") {
		seconds = 0
	} else if age := maxAge().FindStringSubmatch(cacheControl); age != nil {
		seconds, _ = strconv.Atoi(age[1]) // the pattern allows only nine digits
	}
	return min(max(time.Duration(seconds), 1)*time.Second, longestTrust)
}
