package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/internal/text"
)

// Nearly every honest body is small. Large ones take turns, which bounds the memory and the time that they cost.
const (
	smallBody              = 64 << 10
	largeBodiesAtOnce      = 8
	largeBodiesWaiting     = 128
	largeBodiesOfOneCaller = 2
)

func (s *Server) readBody(x *exchange) ([]byte, error) {
	limit := int64(s.config.Limits.BodyBytes)
	if x.r.ContentLength > limit {
		return nil, s.bodyProblem(&http.MaxBytesError{Limit: limit})
	}
	from := http.MaxBytesReader(x.w, x.r.Body, limit)
	body, err := io.ReadAll(io.LimitReader(from, smallBody))
	if err != nil || len(body) < smallBody {
		return body, s.bodyProblem(err)
	}
	if err := s.rates.check(junk, x.address); err != nil {
		return nil, err
	}
	leave, err := s.largeBodies.enter(x.r.Context(), x.address)
	if err != nil {
		return nil, err
	}
	x.cleanUp = leave
	if x.r.ContentLength != smallBody {
		x.allowForReading(s.config.Limits.ReadTimeout) // the wait was not the caller's doing
	}
	rest, err := io.ReadAll(from)
	return append(body, rest...), s.bodyProblem(err)
}

func (s *Server) bodyProblem(err error) error {
	switch tooLarge, isTooLarge := errors.AsType[*http.MaxBytesError](err); {
	case err == nil:
		return nil
	case isTooLarge:
		return newProblem(http.StatusRequestEntityTooLarge, "usage", fmt.Sprintf("the request is over %d bytes; send the proof or the traceback alone", tooLarge.Limit))
	case errors.Is(err, os.ErrDeadlineExceeded):
		return newProblem(http.StatusRequestTimeout, "usage", "the request did not arrive within "+text.Duration(s.config.Limits.ReadTimeout))
	}
	return newProblem(http.StatusBadRequest, "usage", "the request is cut off; send it again")
}

// readRequest goes by the body and not by its Content-Type, which curl gets wrong by default.
func (s *Server) readRequest(x *exchange) (request api.Request, err error) {
	body, err := s.readBody(x)
	if err != nil {
		return request, err
	}
	decoded, err := text.Decode(body)
	if err == nil && !strings.HasPrefix(strings.TrimSpace(decoded), "{") {
		err = errors.New("it does not start with {")
	}
	if err == nil {
		err = json.Unmarshal([]byte(decoded), &request)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%q is a string, and this one is a JSON %s", wrong.Field, wrong.Value)
	} else if wrong, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("%w, at byte %d", wrong, wrong.Offset)
	}
	if err != nil {
		return request, newProblem(http.StatusBadRequest, "usage", "the body is not the JSON object that this route takes: "+err.Error())
	}
	return request, nil
}
