//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/client"
	"github.com/lispy/lispy/gate/ledger"
	"github.com/lispy/lispy/gate/lisplang"
	. "github.com/lispy/lispy/internal/testing/cmdtest"
	"github.com/lispy/lispy/internal/testing/gatetest"
)

func TestEarning(t *testing.T) {
	EachLanguage(t, func(t *testing.T, entry string) {
		dir, home := GateFor(t, entry, "--source", "https://example.org/target"), t.TempDir()
		open, closed := ServeIn(t, dir, "--publish-target"), ServeIn(t, dir)
		WantFailure(t, LispyIn(t, home, "earn", open), 2, "with --id")
		WantFailure(t, LispyIn(t, home, "earn", closed, "--id", "ada"), 2, "get it from https://example.org/target.*, and name your copy with --root")
		WantFailure(t, LispyIn(t, home, "earn", closed, "--id", "ada", "--root", "."), 1, "wrong-target")
		WantFailure(t, LispyIn(t, home, "earn", open, "--id", "ada", "--max-steps", "1000"), 1, "over-limit.*raise it with --max-steps")
		WantFailure(t, LispyIn(t, home, "earn", open, "--id", "ada", "--max-target", "1k"), 1, "over-limit.*with --max-target")
		fetching := []string{"earn", open, "--id", "ada"}
		if strings.HasSuffix(entry, ".py") {
			WantFailure(t, LispyIn(t, home, fetching...), 2, "run `python3 main.py` .*with --allow-python")
			fetching = append(fetching, "--allow-python")
			bare := LispyIn(t, home, append(fetching, "--python", Output(t, exec.Command("python3", "-c", "import sys; print(sys.executable)"), ""))...)
			bare.Env = append(os.Environ(), "PATH="+home)
			WantFailure(t, bare, 2, "no sandbox: .* with --no-sandbox")
			if HasSandbox() {
				WantFailure(t, LispyIn(t, home, fetching...), 0, "^running `python3 main.py`.* in a sandbox\neyJ")
			}
			fetching = append(fetching, "--no-sandbox")
		}
		WantValid(t, dir, Output(t, LispyIn(t, home, fetching...), ""), "^valid: ada, by proof, .*identity claimed$")
		WantValid(t, dir, Output(t, LispyIn(t, home, "earn", closed, "--id=-bo", "--root", filepath.Dir(entry), "--json"), ""), "^valid: -bo")

		// The operator's commands take effect at once.
		Output(t, LispyIn(t, dir, "gate", "revoke", "ada"), "")
		WantFailure(t, LispyIn(t, home, fetching...), 1, "^refused: revoked")
		Output(t, LispyIn(t, dir, "gate", "rotate", "--compromised"), "")
		Output(t, ShellIn(t, dir, "echo 1 > fixed.lisp; lispy gate retarget fixed.lisp --accept success"), "")
		WantValid(t, dir, Output(t, LispyIn(t, home, "earn", open, "--id", "cy"), ""), "^valid: cy")
		if left := must(os.ReadDir(home)); len(left) > 0 {
			t.Errorf("earn left %v", left)
		}
	})
}

func TestEarningByReply(t *testing.T) {
	NeedTools(t, "bash")
	EachLanguage(t, func(t *testing.T, entry string) {
		dir := GateFor(t, entry)
		reply := func(comment string) string {
			return Output(t, LispyIn(t, dir, "gate", "reply", "--", "ada", "-"), comment)
		}
		proof := Output(t, ShellIn(t, filepath.Dir(entry), CommandsIn(reply("/key\r\n"))), "")
		if refusal := reply(strings.Replace(proof, `(witness "`, `(witness "00`, 1)); !strings.Contains(refusal, "**witness-mismatch**") {
			t.Errorf("a wrong proof got\n%s", refusal)
		}
		WantValid(t, dir, reply("Here it is:\n\n```\n"+proof+"\n```\n"), "^valid: ada, by proof")
	})
}

func TestTheReadmesGate(t *testing.T) {
	NeedTools(t, "bash")
	lines := regexp.MustCompile(`(?m)^(lispy gate init .*?) +#.*\n(lispy gate serve .*?) +#.*\n(lispy earn .*?) +#`).FindStringSubmatch(string(must(os.ReadFile("../../README.md"))))
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}
	Output(t, ShellIn(t, dir, lines[1]), "")
	url := StartServer(t, LispyIn(t, dir, strings.Fields(lines[2])[1:]...))
	WantValid(t, dir, Output(t, ShellIn(t, dir, strings.Replace(lines[3], "http://127.0.0.1:8377", url, 1)), ""), "^valid")
}

func proveColony(t testing.TB, c *client.Client, id string) (string, error) {
	challenge, err := c.Challenge(t.Context(), id)
	if err != nil {
		return "", err
	}
	return must(gate.Prove(t.Context(), []byte(challenge), colonyFiles(), lisplang.Language())).String(), nil
}

var colonyFiles = sync.OnceValue(func() gate.Checkout {
	return must(gate.Pin(lisplang.Language(), gate.Checkout{Root: lispy.Dir(Colony)}, gate.Invocation{Entry: "main.lisp"})).Checkout()
})

func TestSIGTERMLetsAGrantFinish(t *testing.T) {
	NeedTools(t, "python3")
	// The replay says that it has begun, and waits for the test's word.
	target, signals := t.TempDir(), t.TempDir()
	source := fmt.Sprintf("import os, time\nif os.path.exists(%[1]q + '/hold'):\n    open(%[1]q + '/begun', 'w').close()\n"+
		"    while os.path.exists(%[1]q + '/hold'):\n        time.sleep(0.01)\nraise ValueError('no')\n", signals)
	Output(t, ShellIn(t, target, "cat > main.py"), source)
	dir := GateFor(t, filepath.Join(target, "main.py"))
	server := LispyIn(t, dir, "gate", "serve")
	c := &client.Client{URL: StartServer(t, server), Patience: -1}
	proof := Output(t, LispyIn(t, target, "prove", "--challenge", "-"), must(c.Challenge(t.Context(), "ada")))
	Output(t, ShellIn(t, signals, "touch hold"), "")
	granted := make(chan error)
	go func() {
		_, err := c.Submit(t.Context(), "ada", []byte(proof))
		granted <- err
	}()
	Output(t, ShellIn(t, signals, "until [ -e begun ]; do sleep 0.01; done"), "")
	err := server.Process.Signal(syscall.SIGTERM)
	for refused := error(nil); refused == nil; {
		_, refused = c.JWKS(t.Context())
	}
	if err := errors.Join(err, os.Remove(filepath.Join(signals, "hold")), <-granted, server.Wait()); err != nil {
		t.Error(err)
	}
}

// wantKeys checks that a gate opens, that it has the keys that were shown, and that all its keys verify.
func wantKeys(t *testing.T, dir string, shown []string) {
	t.Helper()
	g := must(gate.Open(dir, ledger.SQLite, lisplang.Language()))
	defer func() { _ = g.Close() }()
	held, rotations := map[string]bool{}, 0
	for _, key := range gatetest.Keys(t, g) {
		held[must(gate.VerifyOffline(must(g.JWKS()), []byte(key.Key))).Key] = true
	}
	for _, key := range shown {
		if !held[key] {
			t.Fatalf("%s has lost a key", dir)
		}
	}
	must(g.FindRecords(t.Context(), gate.Query{Events: []gate.Event{gate.EventRotate}}, func(gate.Record) error { rotations++; return nil }))
	if must(g.Describe()); rotations != len(must(g.SigningKeys()))-1 {
		t.Errorf("%s records %d rotations, and has the signing keys %v", dir, rotations, must(g.SigningKeys()))
	}
}

func TestKillsLoseNoKeyThatWasShown(t *testing.T) {
	dir := GateFor(t, filepath.Join(Colony, "main.lisp"))
	var mu sync.Mutex
	var shown []string
	// Each round lives a little longer than the last, until three have seen both commands through.
	for finished, delay := 0, 4*time.Millisecond; finished < 3; delay += delay / 4 {
		server := PlainLispyIn(t, dir, "gate", "serve")
		c := &client.Client{URL: StartServer(t, server), Patience: -1}
		var candidates sync.WaitGroup
		for i := range 4 {
			candidates.Go(func() {
				for round := 0; ; round++ {
					id := fmt.Sprint(i, "-", round, "-", delay.Microseconds())
					proof, unasked := proveColony(t, c, id)
					holder, err := c.Submit(t.Context(), id, []byte(proof))
					if unasked != nil || err != nil {
						return
					}
					mu.Lock()
					shown = append(shown, holder.Key)
					mu.Unlock()
					time.Sleep(5 * time.Millisecond)
				}
			})
		}
		mu.Lock()
		before, backup := shown, filepath.Join(t.TempDir(), "backup")
		mu.Unlock()
		rotating, copying := PlainLispyIn(t, dir, "gate", "rotate"), PlainLispyIn(t, dir, "gate", "backup", backup)
		if err := errors.Join(rotating.Start(), copying.Start()); err != nil || delay > time.Minute {
			t.Fatal(delay, err)
		}
		time.Sleep(delay)
		_ = errors.Join(server.Process.Kill(), rotating.Process.Kill(), copying.Process.Kill()) // two may have ended by themselves
		rotated, copied := rotating.Wait(), copying.Wait()
		candidates.Wait()
		wantKeys(t, filepath.Join(dir, ".lispy-gate"), shown)
		if _, err := os.Stat(backup); err == nil || copied == nil {
			wantKeys(t, backup, before)
		}
		if rotated == nil && copied == nil {
			finished++
		}
	}
	var listed struct{ Keys []gate.Standing }
	if err := json.Unmarshal([]byte(Output(t, LispyIn(t, dir, "gate", "list", "--json"), "")), &listed); err != nil || len(listed.Keys) < len(shown) || shown == nil {
		t.Errorf("%d keys were shown, and %d are listed: %v", len(shown), len(listed.Keys), err)
	}
}

func TestALongListIsOneObject(t *testing.T) {
	const keys = 1100
	dir := GateFor(t, filepath.Join(Colony, "main.lisp"))
	g := must(gate.Open(filepath.Join(dir, ".lispy-gate"), ledger.SQLite, lisplang.Language()))
	var grants sync.WaitGroup
	for range keys {
		grants.Go(func() { must(g.GrantByRunning(t.Context(), "ada")) })
	}
	grants.Wait()
	var listed struct {
		OK   bool
		Keys []gate.Standing
		Next int
	}
	err := errors.Join(g.Close(), json.Unmarshal([]byte(Output(t, PlainLispyIn(t, dir, "gate", "list", "--json", "--limit", "1000"), "")), &listed))
	rest := Output(t, PlainLispyIn(t, dir, "gate", "list", "--after", fmt.Sprint(listed.Next)), "")
	if err != nil || !listed.OK || len(listed.Keys) != 1000 || strings.Count(rest, "\nada") != keys-1000 {
		t.Errorf("got %d keys, and then %d: %v", len(listed.Keys), strings.Count(rest, "\nada"), err)
	}
}
