// Package lsp serves an editor over the Language Server Protocol.
package lsp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/tliron/glsp"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/internal/text"
)

// ErrNoShutdown is the error for an editor that says exit without having said shutdown.
var ErrNoShutdown = errors.New("the editor left without a shutdown")

// The codes of JSON-RPC and of the protocol.
const (
	parseError     = -32700
	invalidRequest = -32600
	methodNotFound = -32601
	invalidParams  = -32602
	internalError  = -32603
	notInitialized = -32002
	requestFailed  = -32803
)

type request struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
}

// Serve answers until the editor leaves, or its process ends. That is 0 if the editor has not named it yet.
func Serve(ctx context.Context, editor *service.Editor, process int, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan error, 3)
	s := newServer(editor, out)
	s.watch = func(process int) { watch(ctx, process, func() { ended <- ErrNoShutdown }) }
	s.watch(process)
	go func() { ended <- s.serve(ctx, bufio.NewReaderSize(in, 64<<10)) }()
	return <-ended
}

// serve does its own framing, because glsp's ends the connection at a malformed message.
func (s *server) serve(ctx context.Context, from *bufio.Reader) error {
	for s.err == nil {
		// Diagnostics wait for a pause, so that a burst of changes is checked once.
		if from.Buffered() == 0 {
			s.publish(ctx)
		}
		var r request
		body, err := readMessage(from)
		switch {
		case errors.Is(err, errTooLarge):
			s.fail(nil, invalidRequest, err.Error())
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			s.publish(ctx)
			return nil
		case err != nil:
			return err
		case !json.Valid(body):
			s.fail(nil, parseError, "the message is not JSON")
		case json.Unmarshal(body, &r) != nil || r.Method == "":
			s.fail(r.ID, invalidRequest, "the message is no request")
		case r.Method == protocol.MethodExit && !s.isShutDown:
			return ErrNoShutdown
		case r.Method == protocol.MethodExit:
			return nil
		default:
			if r.Method == protocol.MethodShutdown {
				s.publish(ctx)
			}
			s.answer(r)
		}
	}
	return s.err
}

const largestMessage = 16 << 20

var (
	errTooLarge   = fmt.Errorf("the message is over %d MiB", largestMessage>>20)
	contentLength = text.Pattern(`(?i)content-length:[ \t]*(\d{1,12})\s*$`)
)

// readMessage passes over whatever comes before a header that it can use.
func readMessage(from *bufio.Reader) ([]byte, error) {
	length := -1
	for {
		line, err := from.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		if header := contentLength().FindSubmatch(line); header != nil {
			length, _ = strconv.Atoi(string(header[1]))
		} else if length >= 0 && len(bytes.TrimSpace(line)) == 0 {
			break
		}
	}
	if length > largestMessage {
		_, err := from.Discard(length)
		return nil, cmp.Or(err, errTooLarge)
	}
	body := make([]byte, length)
	_, err := io.ReadFull(from, body)
	return body, err
}

func (s *server) answer(r request) {
	defer func() {
		if thrown := recover(); thrown != nil && r.ID != nil {
			s.fail(r.ID, internalError, fmt.Sprint("internal error: ", thrown))
		}
	}()
	wasReady := s.handler.IsInitialized()
	result, isKnown, isValid, err := s.handler.Handle(&glsp.Context{Method: r.Method, Params: r.Params})
	switch {
	case r.ID == nil:
	case !wasReady && r.Method != protocol.MethodInitialize && s.isShutDown:
		s.fail(r.ID, invalidRequest, "the server has been shut down")
	case !wasReady && r.Method != protocol.MethodInitialize:
		s.fail(r.ID, notInitialized, "initialize comes first")
	case !isKnown:
		s.fail(r.ID, methodNotFound, "there is no method "+text.Cut(r.Method, 80))
	case !isValid:
		s.fail(r.ID, invalidParams, fmt.Sprint(err))
	case err != nil:
		s.fail(r.ID, requestFailed, err.Error())
	default:
		s.send(map[string]any{"id": r.ID, "result": result})
	}
}

func (s *server) fail(id json.RawMessage, code int, message string) {
	s.send(map[string]any{"id": id, "error": map[string]any{"code": code, "message": message}})
}

func (s *server) send(message map[string]any) {
	message["jsonrpc"] = "2.0"
	body, err := json.Marshal(message)
	if err == nil {
		_, err = fmt.Fprintf(s.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	s.err = errors.Join(s.err, err)
}
