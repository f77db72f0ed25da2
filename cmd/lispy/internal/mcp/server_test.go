package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/gate/api"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

// connect returns a client of a server that lasts as long as the test.
func connect(t *testing.T) *sdk.ClientSession {
	agent := Must(new(service.Service).OpenAgentSession(service.AgentRequest{}))
	explain := func(err error) api.Failure { return api.Failed("usage", err.Error()) }
	advise := func(error) string { return "" }
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	ended := make(chan error)
	go func() { ended <- Serve(t.Context(), agent, explain, advise, serverIn, serverOut) }()
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
	session := Must(client.Connect(t.Context(), &sdk.IOTransport{Reader: clientIn, Writer: clientOut}, nil))
	t.Cleanup(func() {
		if err := errors.Join(session.Close(), <-ended, agent.Close()); err != nil {
			t.Error(err)
		}
	})
	return session
}

func TestAToolAnswersInJSONAndMarksAFailure(t *testing.T) {
	session := connect(t)
	for _, c := range []struct {
		tool, arguments, want string
		isError               bool
	}{
		{tool: "run", arguments: `{"source":"(define n 41) n","session":"a"}`, want: `"value":41`},
		{tool: "run", arguments: `{"source":"(+ n 1)","session":"a"}`, want: `"value":42`},
		{tool: "run", arguments: `{"source":"n"}`, want: "unbound variable: n", isError: true},
		{tool: "check", arguments: `{"source":"(car 1 2)"}`, want: "expected 1 argument", isError: true},
		{tool: "format", arguments: `{"source":"(a   b)"}`, want: `"text":"(a b)\n"`},
		{tool: "doc", arguments: `{"name":"car"}`, want: `"name":"car"`},
		{tool: "test", arguments: `{"source":"(+ 1 1) ; => 3"}`, want: `"failed":1`, isError: true},
		{tool: "run", arguments: `{"source":null}`, want: "source is missing", isError: true},
	} {
		result := Must(session.CallTool(t.Context(), &sdk.CallToolParams{
			Name: c.tool, Arguments: json.RawMessage(c.arguments),
		}))
		got := result.Content[0].(*sdk.TextContent).Text
		if !json.Valid([]byte(got)) || !strings.Contains(got, c.want) || result.IsError != c.isError {
			t.Errorf("%s %s: got %s with isError %t, want %s in it", c.tool, c.arguments, got, result.IsError, c.want)
		}
	}
}

func TestAToolThatRunsCodeIsNotCalledReadOnly(t *testing.T) {
	var others []string
	for _, tool := range Must(connect(t).ListTools(t.Context(), nil)).Tools {
		if !tool.Annotations.ReadOnlyHint {
			others = append(others, tool.Name)
		}
	}
	if slices.Sort(others); !slices.Equal(others, []string{"earn", "run", "test"}) {
		t.Errorf("the tools that do more than read are %v", others)
	}
}

func TestACallIsRefusedIfItsIDIsInUseOrTooManyAreWaiting(t *testing.T) {
	var out strings.Builder
	transport := newLines(strings.NewReader(""), &out)
	<-transport.incoming // closed at the end of the input
	admits := func(id int) bool {
		return transport.admit(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":"ping"}`, id)) != nil
	}
	for id := range mostPending {
		if !admits(id) {
			t.Fatalf("call %d was refused: %s", id, &out)
		}
	}
	for id, want := range map[int]string{0: "a call with that id", mostPending: "too many calls"} {
		if out.Reset(); admits(id) || !strings.Contains(out.String(), want) {
			t.Errorf("call %d: got %q, want a refusal with %q", id, &out, want)
		}
	}
	Must(0, transport.Write(t.Context(), &jsonrpc.Response{ID: Must(jsonrpc.MakeID(0.0)), Result: []byte("{}")}))
	if !admits(0) {
		t.Errorf("an answer did not free its id and its place: %s", &out)
	}
}
