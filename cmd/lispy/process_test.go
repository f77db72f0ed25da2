//go:build unix

package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/lispy/lispy/internal/testing/cmdtest"
)

func newGate(t *testing.T) (dir string, prove func(id string) []byte) {
	dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.lisp"), []byte("(car 5)"), 0o600); err != nil {
		t.Fatal(err)
	}
	must(LispyIn(t, dir, "gate", "init", "main.lisp").Output())
	return dir, func(id string) []byte {
		prover := LispyIn(t, dir, "prove", "--challenge", "-")
		prover.Stdin = bytes.NewReader(must(LispyIn(t, dir, "gate", "challenge", id).Output()))
		return must(prover.Output())
	}
}

func TestAGateIsPrivate(t *testing.T) {
	dir, _ := newGate(t)
	err := filepath.Walk(filepath.Join(dir, ".lispy-gate"), func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestSixteenProcessesGetOneKey(t *testing.T) {
	dir, prove := newGate(t)
	proof, keys := prove("ada"), make([]string, 16)
	var group sync.WaitGroup
	for i := range keys {
		group.Go(func() {
			grant := LispyIn(t, dir, "gate", "grant", "ada", "-")
			grant.Stdin = bytes.NewReader(proof)
			out, _ := grant.CombinedOutput()
			keys[i] = string(out)
		})
	}
	group.Wait()
	if !strings.HasPrefix(keys[0], "eyJ") || strings.Join(keys, "") != strings.Repeat(keys[0], 16) {
		t.Errorf("got %q", keys)
	}
}

func TestKillingAGrantLosesNoKeyThatWasShown(t *testing.T) {
	dir, prove := newGate(t)
	// Each try lives a little longer than the last, until three have lived long enough.
	for shown, delay := 0, time.Millisecond; shown < 3; delay += delay / 12 {
		var out bytes.Buffer
		grant := PlainLispyIn(t, dir, "gate", "grant", "ada", "-")
		grant.Stdin, grant.Stdout = bytes.NewReader(prove("ada")), &out
		if err := grant.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(delay)
		_ = errors.Join(grant.Process.Kill(), grant.Wait()) // it may have ended by itself
		ledger, err := LispyIn(t, dir, "gate", "list", "--json").CombinedOutput()
		if err != nil || !bytes.Contains(ledger, bytes.TrimSpace(out.Bytes())) || delay > time.Minute {
			t.Fatalf("after a kill at %v, with %q shown: %v\n%s", delay, &out, err, ledger)
		}
		if out.Len() > 0 {
			shown++
		}
	}
}

func TestKillingAMigrationLosesNothing(t *testing.T) {
	// Each try lives a little longer than the last, until three have lived long enough.
	for finished, delay := 0, time.Millisecond; finished < 3; delay += delay / 16 {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS("../../testdata/format-1/lispy")); err != nil {
			t.Fatal(err)
		}
		first := PlainLispyIn(t, dir, "gate", "list", "--gate", "gate")
		if err := first.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(delay)
		if _ = first.Process.Kill(); first.Wait() == nil {
			finished++
		}
		ledger, err := LispyIn(t, dir, "gate", "list", "--all", "--gate", "gate").CombinedOutput()
		_, invalid := LispyIn(t, dir, "gate", "verify", "key.txt", "--gate", "gate").Output()
		settings := must(os.ReadFile(filepath.Join(dir, "gate/gate.json")))
		if err != nil || invalid != nil || bytes.Count(ledger, []byte("\n")) != 4 || !bytes.Contains(settings, []byte(`"format": 4`)) || delay > time.Minute {
			t.Fatalf("after a kill at %v: %v, %v\n%s", delay, err, invalid, ledger)
		}
	}
}

func TestAFullDiskSaysSo(t *testing.T) {
	dir, prove := newGate(t)
	grant := exec.Command("sh", "-c", `trap '' XFSZ; ulimit -f 1; exec lispy gate grant ada -`)
	grant.Dir, grant.Stdin = dir, bytes.NewReader(prove("ada"))
	if said, err := grant.CombinedOutput(); err == nil || !bytes.Contains(said, []byte("the disk is full")) || bytes.Contains(said, []byte("eyJ")) {
		t.Errorf("got %v: %s", err, said)
	}
	must(LispyIn(t, dir, "gate", "list").Output())
}

func TestAClosedPipeEndsQuietly(t *testing.T) {
	var complaints bytes.Buffer
	chatter := LispyIn(t, ".", "--unlimited", "-e", `(while #t (println "more"))`)
	chatter.Stderr = &complaints
	pipe := must(chatter.StdoutPipe())
	if err := errors.Join(chatter.Start(), pipe.Close()); err != nil {
		t.Fatal(err)
	}
	if _ = chatter.Wait(); complaints.Len() > 0 {
		t.Errorf("it said %q", &complaints)
	}
}
