//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/lispy/lispy/internal/testing/cmdtest"
)

func wantAnswer(t *testing.T, url string, status int, says string) {
	t.Helper()
	response := must(http.Get(url))
	defer func() { _ = response.Body.Close() }()
	if body := string(must(io.ReadAll(response.Body))); response.StatusCode != status || !strings.Contains(body, says) {
		t.Errorf("%s gave %d %.300s", url, response.StatusCode, body)
	}
}

func TestAnOlderPinWithASecretIsNotPublished(t *testing.T) {
	NeedTools(t, "python3")
	t.Parallel()
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS("../../testdata/format-3/python")))
	WantFailure(t, LispyIn(t, dir, "gate", "status", "--gate", "gate"), 0, `(?s)not published, because its pin holds \.env.*retarget would gain:\n  witness 3`)
	url := ServeIn(t, dir, "--gate", "gate", "--publish-target")
	wantAnswer(t, url+"/v1/target.tar.gz", 404, "should retarget")
	Output(t, LispyIn(t, dir, "gate", "grant", "bo", "unsent-proof.txt", "--gate", "gate"), "")
	root := must(filepath.Glob(filepath.Join(dir, "gate/targets/*/files")))[0]
	Output(t, LispyIn(t, dir, "gate", "retarget", filepath.Join(root, "main.py"), "--gate", "gate"), "")
	if listed := Output(t, ShellIn(t, dir, "curl -fsS "+url+"/v1/target.tar.gz | tar -tzf -"), ""); listed != "main.py" {
		t.Errorf("the archive has %s", listed)
	}
}

func TestTheGateRemembersItsPython(t *testing.T) {
	NeedTools(t, "python3")
	t.Parallel()
	home := t.TempDir()
	Output(t, ShellIn(t, home, `python3 -m venv --without-pip env; mkdir app; echo 'import helper; raise OSError' > app/main.py
		touch "$(echo env/lib/*/site-packages)/helper.py"; lispy gate init app/main.py --python env/bin/python --package helper`), "")
	server := LispyIn(t, t.TempDir(), "gate", "serve", "--gate", filepath.Join(home, ".lispy-gate"), "--json", "--metrics-listen", "127.0.0.1:0")
	printed := must(server.StdoutPipe())
	url := StartServer(t, server)
	var served struct{ Metrics string }
	must(0, json.NewDecoder(bufio.NewReader(printed)).Decode(&served))
	Output(t, LispyIn(t, home, "earn", url, "--id", "ada", "--root", "app", "--python", "env/bin/python"), "")
	wantAnswer(t, served.Metrics, 200, "lispy_gate_grants_total 1")
	wantAnswer(t, url+"/healthz", 200, "")
	Output(t, ShellIn(t, home, "rm env/lib/*/site-packages/helper.py"), "")
	wantAnswer(t, url+"/healthz", 503, "cannot run its target")
	WantFailure(t, LispyIn(t, home, "gate", "serve"), 2, "pip install helper")
	must(0, os.RemoveAll(filepath.Join(home, "env")))
	WantFailure(t, LispyIn(t, home, "gate", "serve"), 2, "env/bin/python was not found.* with --python")
}
