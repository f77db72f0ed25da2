//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"go.yaml.in/yaml/v3"

	. "github.com/lispy/lispy/internal/testing/cmdtest"
	"github.com/lispy/lispy/internal/testing/gatetest"
)

// runWorkflow runs an example's scripts as a runner would, but for the one that installs lispy. Expressions has the value of each.
func runWorkflow(t *testing.T, name, dir string, expressions map[string]string, environment ...string) (failure string) {
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	if err := yaml.Unmarshal(must(os.ReadFile("../examples/github/"+name+".yml")), &workflow); err != nil {
		t.Fatal(err)
	}
	for _, step := range workflow.Jobs[name].Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("an expression is pasted into the script\n%s", step.Run)
		}
		if step.Run == "" || strings.HasPrefix(step.Run, "go install") {
			continue
		}
		script := ShellIn(t, dir, step.Run)
		script.Env = append(os.Environ(), environment...)
		for variable, expression := range step.Env {
			script.Env = append(script.Env, variable+"="+expressions[strings.Trim(expression, "${} ")])
		}
		if said, err := script.CombinedOutput(); err != nil {
			return fmt.Sprint(err, ": ", string(said))
		}
	}
	return ""
}

// standIn is as much of GitHub's API as posts comments. It reports each as its place and its body.
func standIn(t *testing.T) (url string, posted chan [2]string) {
	posted = make(chan [2]string, 1)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Body, Query string
			Variables   struct {
				ID    string
				Input struct{ DiscussionID, ReplyToID, Body string }
			}
		}
		switch err := json.NewDecoder(r.Body).Decode(&request); {
		case err != nil || r.Header.Get("Authorization") != "Bearer the-workflows-token":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path != "/graphql":
			posted <- [2]string{r.URL.Path, request.Body}
		case strings.HasPrefix(request.Query, "mutation"):
			posted <- [2]string{request.Variables.Input.DiscussionID + " " + request.Variables.Input.ReplyToID, request.Variables.Input.Body}
			fmt.Fprint(w, `{"data":{}}`)
		case request.Variables.ID == "nested":
			fmt.Fprint(w, `{"data":{"node":{"id":"nested","replyTo":{"id":"top"}}}}`)
		default:
			fmt.Fprint(w, `{"data":{"node":{"id":"top","replyTo":null}}}`)
		}
	}))
	t.Cleanup(api.Close)
	return api.URL, posted
}

func TestTheWorkflowThatReplies(t *testing.T) {
	NeedTools(t, "bash", "curl", "jq", "tar")
	const relayToken = "the-relays-own-long-token"
	dir, runner := GateFor(t, filepath.Join(Colony, "main.lisp")), t.TempDir()
	Output(t, ShellIn(t, dir, "cat > token.txt"), relayToken+"\r\n")
	url := ServeIn(t, dir, "--identity", "relay", "--relay-token-file", "token.txt", "--publish-target")
	api, posted := standIn(t)
	comment := func(event, node, body, wantPlace string) (reply string) {
		body += "\n\n$(touch pwned) `touch pwned` '\"; touch pwned #"
		Output(t, ShellIn(t, runner, "cat > event.json"), string(must(json.Marshal(map[string]any{
			"comment": map[string]any{"body": body, "node_id": node, "user": map[string]string{"login": "ada[bot]"}},
			"issue":   map[string]int{"number": 7}, "discussion": map[string]string{"node_id": "talk"},
		}))))
		failure := runWorkflow(t, "reply", runner, map[string]string{"vars.GATE_URL": url + "/", "secrets.GATE_RELAY_TOKEN": relayToken, "github.token": "the-workflows-token"},
			"GITHUB_EVENT_NAME="+event, "GITHUB_EVENT_PATH=event.json", "GITHUB_REPOSITORY=our/colony", "GITHUB_API_URL="+api, "GITHUB_GRAPHQL_URL="+api+"/graphql")
		var post [2]string
		if len(posted) > 0 {
			post = <-posted
		}
		if _, err := os.Stat(filepath.Join(runner, "pwned")); err == nil || post[0] != wantPlace || failure != "" {
			t.Fatalf("the comment reached a shell, or its reply went to %q: %s", post[0], failure)
		}
		return post[1]
	}
	for event, place := range map[string]string{"issue_comment": "/repos/our/colony/issues/7/comments", "discussion_comment": "talk top"} {
		comment(event, "top", "Lovely day.", "")
		proof := Output(t, ShellIn(t, t.TempDir(), CommandsIn(comment(event, "top", "/key", place))), "")
		WantValid(t, dir, comment(event, "nested", "```\n"+proof+"\n```", place), `^valid: ada\[bot\], .*identity relay`)
	}
	moved := httptest.NewServer(http.RedirectHandler(url, http.StatusPermanentRedirect))
	defer moved.Close()
	if failure := runWorkflow(t, "reply", runner, map[string]string{"vars.GATE_URL": moved.URL}, "GITHUB_EVENT_PATH=event.json"); !strings.Contains(failure, "redirects (308 "+url) {
		t.Errorf("a redirect gave %q", failure)
	}
	WantFailure(t, LispyIn(t, dir, "earn", url, "--id", "bo"), 2, "comment /key")
	WantValid(t, dir, Output(t, LispyIn(t, dir, "earn", url, "--id", "bo", "--token-file", "token.txt"), ""), "^valid: bo")
}

func TestTheWorkflowThatEarns(t *testing.T) {
	NeedTools(t, "bash", "curl", "jq")
	dir, runner, issuer := GateFor(t, filepath.Join(Colony, "main.lisp")), t.TempDir(), gatetest.NewIssuer(t)
	// The audience is the gate's URL, so that has to be known before the gate starts.
	proxy := httptest.NewUnstartedServer(nil)
	public := "http://" + proxy.Listener.Addr().String()
	behind := ServeIn(t, dir, "--publish-target", "--identity", "oidc", "--claim", "repository_owner_id", "--issuer", issuer.URL, "--audience", public)
	proxy.Config.Handler = httputil.NewSingleHostReverseProxy(must(url.Parse(behind)))
	proxy.Start()
	defer proxy.Close()
	var issued atomic.Int32
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer the-jobs-token" && r.FormValue("api-version") != "" {
			issued.Add(1)
			fmt.Fprintf(w, `{"value":%q}`, issuer.Token(map[string]any{"aud": r.FormValue("audience"), "repository_owner_id": "65", "actor": "eve"}))
		}
	}))
	defer tokens.Close()
	failure := runWorkflow(t, "earn", runner, map[string]string{"inputs.gate": public, "inputs.python": "false"},
		"ACTIONS_ID_TOKEN_REQUEST_URL="+tokens.URL+"/?api-version=2.0", "ACTIONS_ID_TOKEN_REQUEST_TOKEN=the-jobs-token", "GITHUB_STEP_SUMMARY=summary.md")
	if failure != "" {
		t.Fatal(failure)
	}
	WantValid(t, dir, string(must(os.ReadFile(filepath.Join(runner, "key.txt")))), "^valid: 65, .*identity oidc")
	if issued.Load() != 2 {
		t.Errorf("the challenge and the proof went with %d tokens", issued.Load())
	}
}
