package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/internal/release"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
)

// call makes a request, a POST unless that is nil, and decodes the yes.
func call[Answer any](ctx context.Context, c *Client, path string, request *api.Request) (answer Answer, err error) {
	err = c.do(ctx, path, request, func(response *http.Response) error {
		body, err := readAnswer(response)
		if err != nil {
			return err
		}
		var status api.Status
		if json.Unmarshal(body, &status) != nil || !status.OK || json.Unmarshal(body, &answer) != nil {
			return fmt.Errorf("%s does not answer as a lispy gate does; check the URL", response.Request.URL.Redacted())
		}
		return nil
	})
	return answer, err
}

func readAnswer(response *http.Response) ([]byte, error) {
	const largest = 32 << 20 // a key comes with its traceback
	body, err := io.ReadAll(io.LimitReader(response.Body, largest+1))
	if len(body) > largest {
		return nil, fmt.Errorf("the gate's answer is over %d MiB", largest>>20)
	} else if err != nil {
		return nil, fmt.Errorf("the gate's answer is cut off: %w", err)
	}
	return body, nil
}

// do tries until read has been given a response with the status 200, or there is no point in waiting.
func (c *Client) do(ctx context.Context, path string, request *api.Request, read func(*http.Response) error) error {
	giveUp := time.Now().Add(cmp.Or(c.Patience, 5*time.Minute))
	for tries := 1; ; tries++ {
		err := c.try(ctx, path, request, read)
		wait := waitAfter(err, path, tries)
		if wait == 0 || ctx.Err() != nil {
			return err
		}
		if wait > time.Until(giveUp) {
			return remedy.Errorf(remedy.Patience, "%w; try again in %s, or wait longer", err, text.Duration(wait))
		}
		c.notify("%v; trying again in %s", err, text.Duration(wait))
		select {
		case <-time.After(wait + rand.N(wait/4)): // so that a crowd does not come back as one
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// waitAfter returns 0 if trying again would not help.
func waitAfter(err error, path string, tries int) time.Duration {
	answer, isAnswer := errors.AsType[*Error](err)
	switch {
	case isAnswer && (answer.Status == http.StatusTooManyRequests || answer.Status == http.StatusServiceUnavailable):
		return cmp.Or(answer.RetryAfter, time.Second<<min(tries-1, 5))
	// A proof may have taken long, and sending it twice gets one key, so it waits out a restart.
	case path == api.KeysPath && tries <= 3 && (isDropped(err) || isAnswer && answer.Status == http.StatusBadGateway):
		return time.Second << (tries - 1)
	}
	return 0
}

func isDropped(err error) bool {
	// Winsock has numbers of its own: WSAECONNABORTED, WSAECONNRESET and WSAECONNREFUSED.
	causes := []error{io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.ECONNREFUSED, syscall.Errno(10053), syscall.Errno(10054), syscall.Errno(10061)}
	return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}

func (c *Client) try(ctx context.Context, path string, request *api.Request, read func(*http.Response) error) error {
	timeout := 30 * time.Second
	if path == api.KeysPath || path == api.RepliesPath || path == api.TargetPath {
		timeout = 10 * time.Minute
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer within %s", text.Duration(timeout)))
	defer cancel()
	r, err := c.newRequest(ctx, path, request)
	if err != nil {
		return err
	}
	sender := http.Client{Transport: c.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := sender.Do(r)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach the gate at %s: %w", r.URL.Host, failed.Err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return failureOf(response)
	}
	return read(response)
}

func (c *Client) base() (*url.URL, error) {
	base, err := url.Parse(c.URL)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, fmt.Errorf("a gate's URL is like https://example.org/gate, and not %q", text.Cut(c.URL, 200))
	}
	return base, nil
}

func (c *Client) newRequest(ctx context.Context, path string, request *api.Request) (*http.Request, error) {
	base, err := c.base()
	if err != nil {
		return nil, err
	}
	method, body := http.MethodGet, new(bytes.Buffer)
	if request != nil {
		encoder := json.NewEncoder(body)
		encoder.SetEscapeHTML(false)
		method, _ = http.MethodPost, encoder.Encode(request) // strings cannot fail
	}
	r, err := http.NewRequestWithContext(ctx, method, base.JoinPath(path).String(), body)
	if err != nil {
		return nil, err
	}
	r.Header.Set("User-Agent", "lispy/"+release.Version)
	if request != nil {
		r.Header.Set("Content-Type", "application/json")
	}
	if !c.hasToken() || request == nil {
		return r, nil
	}
	token := c.Token
	if c.FreshToken != nil {
		if token, err = c.FreshToken(ctx); err != nil {
			return nil, err
		}
	}
	if !api.IsBearerToken(token) {
		return nil, errors.New("a token is one word of printable ASCII, and this one is not")
	}
	r.Header.Set("Authorization", "Bearer "+token)
	return r, nil
}

func failureOf(response *http.Response) error {
	var failure api.Failure
	_ = json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&failure) // a proxy's answer is no JSON
	shown := func(s string, limit int) string { return text.SafeLine(text.Cut(s, limit)) }
	if r := failure.Refusal; r != nil && response.StatusCode == http.StatusUnprocessableEntity {
		return gate.Refuse(gate.Code(shown(string(r.Code), 40)), "%s", r.Message)
	}
	e := &Error{Status: response.StatusCode, Category: "gate", Message: "that is not how a lispy gate answers; check the URL", RetryAfter: retryAfter(response.Header)}
	switch location := response.Header.Get("Location"); {
	case failure.Error != nil:
		e.Category, e.Message = shown(failure.Error.Category, 40), shown(failure.Error.Message, 2000)
	case location != "":
		e.Message = "it redirects to " + shown(location, 200) + "; if you trust that, name the gate there"
	case e.Status == http.StatusTooManyRequests || e.Status >= http.StatusInternalServerError:
		e.Message = "it gave no reason"
	}
	return e
}

// retryAfter reads seconds or a date. It returns at least a second, or 0 if there is neither.
func retryAfter(header http.Header) time.Duration {
	given := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(given, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return max(time.Duration(seconds), 1) * time.Second
	}
	if date, err := http.ParseTime(given); err == nil {
		return max(time.Until(date).Round(time.Second), time.Second)
	}
	return 0
}
