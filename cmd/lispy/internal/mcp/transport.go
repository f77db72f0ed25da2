package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	largestMessage = 16 << 20
	mostPending    = 64

	methodCancelled = "notifications/cancelled"
	methodListen    = "subscriptions/listen"
)

// lines is the transport of one message to a line. Unlike the SDK's own, it answers a malformed
// message and goes on, and at the end of its input it lets the calls in progress answer.
type lines struct {
	incoming chan jsonrpc.Message
	closed   chan struct{}
	close    func()
	aliases  aliases

	mu      sync.Mutex
	out     io.Writer
	pending map[jsonrpc.ID]*pendingCall
	settled *sync.Cond
}

type pendingCall struct {
	isEndless, isCancelled bool
}

func newLines(in io.Reader, out io.Writer) *lines {
	l := &lines{
		incoming: make(chan jsonrpc.Message), closed: make(chan struct{}), aliases: newAliases(),
		out: out, pending: map[jsonrpc.ID]*pendingCall{},
	}
	l.close, l.settled = sync.OnceFunc(func() { close(l.closed) }), sync.NewCond(&l.mu)
	go l.receive(bufio.NewReader(in))
	return l
}

func (l *lines) receive(from *bufio.Reader) {
	defer close(l.incoming)
	for hasMore := true; hasMore; {
		line, err := readLine(from)
		if hasMore = err == nil; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if message := l.admit(line); message != nil && !l.deliver(message) {
			return
		}
	}
	for _, cancellation := range l.cancelEndless() {
		if !l.deliver(cancellation) {
			return
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.pending) > 0 {
		l.settled.Wait()
	}
}

func (l *lines) deliver(message jsonrpc.Message) bool {
	select {
	case l.incoming <- message:
		return true
	case <-l.closed:
		return false
	}
}

// cancelEndless returns the notifications that end the calls which would never answer.
func (l *lines) cancelEndless() (cancellations []jsonrpc.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, call := range l.pending {
		if call.isEndless {
			call.isCancelled = true
			params, _ := json.Marshal(map[string]any{"requestId": id.Raw()}) // a string or an integer
			cancellations = append(cancellations, &jsonrpc.Request{Method: methodCancelled, Params: params})
		}
	}
	return cancellations
}

// noteCancellation keeps the call that a notification names from being answered.
func (l *lines) noteCancellation(notification *jsonrpc.Request) {
	var params struct{ RequestID any }
	notification.Params = l.aliases.hide(notification.Params, "requestId")
	if json.Unmarshal(notification.Params, &params) == nil {
		if id, err := jsonrpc.MakeID(params.RequestID); err == nil && l.pending[id] != nil {
			l.pending[id].isCancelled = true
		}
	}
}

// readLine keeps no more of a line than shows that it is too long.
func readLine(from *bufio.Reader) (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = from.ReadSlice('\n'); len(line) <= largestMessage {
			line = append(line, part...)
		}
	}
	return bytes.TrimPrefix(line, []byte("\ufeff")), err
}

// admit returns nil for a message that it has refused.
func (l *lines) admit(line []byte) jsonrpc.Message {
	l.mu.Lock()
	defer l.mu.Unlock()
	refuse := func(id any, code int, message string) jsonrpc.Message {
		answer, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": map[string]any{"code": code, "message": message}})
		_, _ = l.out.Write(append(l.aliases.reveal(answer), '\n')) // a failed write shows again at the next answer
		return nil
	}
	if len(line) > largestMessage {
		return refuse(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is over %d MiB", largestMessage>>20))
	} else if !json.Valid(line) {
		return refuse(nil, jsonrpc.CodeParseError, "the line is not JSON")
	}
	message, err := jsonrpc.DecodeMessage(l.aliases.hide(line, "id"))
	switch request, isRequest := message.(*jsonrpc.Request); {
	case err != nil:
		return refuse(nil, jsonrpc.CodeInvalidRequest, "the line is not one message of JSON-RPC 2.0")
	case isRequest && !request.ID.IsValid() && request.Method == methodCancelled:
		l.noteCancellation(request)
	case !isRequest || !request.ID.IsValid():
	case l.pending[request.ID] != nil:
		return refuse(nil, jsonrpc.CodeInvalidRequest, "a call with that id is in progress")
	case len(l.pending) >= mostPending:
		return refuse(request.ID.Raw(), jsonrpc.CodeInternalError, "too many calls are in progress; wait for their answers")
	default:
		l.pending[request.ID] = &pendingCall{isEndless: request.Method == methodListen}
	}
	return message
}

func (l *lines) Connect(context.Context) (sdk.Connection, error) { return l, nil }

func (l *lines) SessionID() string { return "" }

func (l *lines) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, isOpen := <-l.incoming:
		if isOpen {
			return message, nil
		}
	case <-l.closed:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return nil, io.EOF
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	encoded, err := jsonrpc.EncodeMessage(message)
	l.mu.Lock()
	defer l.mu.Unlock()
	if response, isResponse := message.(*jsonrpc.Response); isResponse {
		call := l.pending[response.ID]
		delete(l.pending, response.ID)
		if l.settled.Broadcast(); call != nil && call.isCancelled {
			return nil
		}
	}
	if err == nil {
		_, err = l.out.Write(append(l.aliases.reveal(encoded), '\n'))
	}
	return err
}

func (l *lines) Close() error {
	l.close()
	return nil
}
