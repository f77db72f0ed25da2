// Package mcp serves an agent over the Model Context Protocol.
package mcp

import (
	"bytes"
	"context"
	_ "embed" // the guide
	"encoding/json"
	"fmt"
	"io"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/internal/release"
	"github.com/lispy/lispy/internal/show"
)

//go:embed guide.md
var guide string

const guideURI = "lispy://guide"

type server struct {
	*sdk.Server
	agent   *service.AgentSession
	explain func(error) api.Failure
	advise  func(error) string
}

// Serve answers until its input or ctx ends. Explain gives the JSON of an error, and advise the flag that would mend a run's.
func Serve(ctx context.Context, agent *service.AgentSession, explain func(error) api.Failure, advise func(error) string, in io.Reader, out io.Writer) error {
	s := server{agent: agent, explain: explain, advise: advise, Server: sdk.NewServer(&sdk.Implementation{Name: "lispy", Version: release.Version}, &sdk.ServerOptions{
		Instructions: "Runs LisPy, a small Scheme-like language, within fixed limits. Read the resource " + guideURI + " before writing any.",
	})}
	add(s, "run", "Run a program. The result has its value (as JSON, or else printed), output, warnings and effects; or its error, with the traceback as data.", false, agent.Run)
	add(s, "check", "Find what must fail, without running anything.", true, agent.Check)
	add(s, "format", "Indent a program or a post's fences.", true, agent.Format)
	add(s, "doc", "Describe a name of the library, search the library, or list it.", true, agent.Doc)
	add(s, "test", `Run the (deftest name body...) forms of a source, and check its "; => value" comments and a post's output fences.`, false, agent.Test)
	add(s, "traceback", "Turn a pasted LisPy or Python traceback into frames.", true, agent.Traceback)
	add(s, "earn", "Earn a key at the gate that this server was started with: fetch its target, run that under a challenge, and send the proof.", false, agent.Earn)
	s.AddResource(&sdk.Resource{URI: guideURI, Name: "guide", Description: "LisPy in one page", MIMEType: "text/markdown"},
		func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
			return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: guideURI, MIMEType: "text/markdown", Text: guide}}}, nil
		})
	if err := s.Run(ctx, newLines(in, out)); ctx.Err() == nil {
		return err
	}
	return nil
}

// add decodes the arguments itself, since the SDK's typed tools pass every number through a float.
func add[Call, Answer any](s server, name, description string, onlyReads bool, work func(context.Context, Call) (Answer, error)) {
	schema, err := jsonschema.For[Call](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {}}})
	if err != nil {
		panic(err)
	}
	tool := &sdk.Tool{Name: name, Description: description, InputSchema: schema, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: onlyReads, OpenWorldHint: new(name == "earn")}}
	s.AddTool(tool, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		release, err := s.agent.Turn(ctx)
		if err != nil {
			return nil, err
		}
		defer release()
		var call Call
		var answer Answer
		if err = decode(request.Params.Arguments, schema, &call); err == nil {
			answer, err = work(ctx, call)
		}
		return s.result(answer, err), nil
	})
}

// A bounded holds a result that an agent can be expected to read.
type bounded struct{ written []byte }

const (
	largestResult = 8 << 20
	longestValue  = 32 << 10
)

var errTooLarge = fmt.Errorf("the result is over %d MiB; have the program give less", largestResult>>20)

func (b *bounded) Write(data []byte) (int, error) {
	if len(b.written)+len(data) > largestResult {
		return 0, errTooLarge
	}
	b.written = append(b.written, data...)
	return len(data), nil
}

// result gives the JSON that the command would print, with one short form of a value.
func (s server) result(answer any, err error) *sdk.CallToolResult {
	var out bounded
	if run, isRun := answer.(*service.RunResponse); err == nil && isRun {
		err = run.WriteJSON(&out, show.Style{MostFrames: 100, LongestValue: longestValue, Advise: s.advise})
	} else if err == nil {
		err = show.WriteJSON(&out, answer)
	}
	if err != nil {
		out.written = nil
		_ = show.WriteJSON(&out, s.explain(err)) // which is small
	}
	encoded := bytes.TrimSpace(out.written)
	return &sdk.CallToolResult{
		Content: []sdk.Content{&sdk.TextContent{Text: string(encoded)}}, StructuredContent: json.RawMessage(encoded),
		IsError: !bytes.HasPrefix(encoded, []byte(`{"ok":true`)),
	}
}
