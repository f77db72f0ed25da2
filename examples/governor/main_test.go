package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/lispy/lispy"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/lispytest"
)

func TestTheGovernor(t *testing.T) { lispytest.Run(t, ".", options...) }

func TestTheManifestIsCurrent(t *testing.T) {
	if kept := Must(lispy.ParseManifest(Must(os.ReadFile("host.json")))); !reflect.DeepEqual(kept, interpreter.Manifest()) {
		t.Error("run: go run . -manifest > host.json")
	}
}

func TestAKilledGovernorEndsTheSame(t *testing.T) {
	dir, ticks := t.TempDir(), 1_000_000
	if testing.Short() {
		ticks = 100_000
	}
	governor := filepath.Join(dir, "governor.exe")
	Must(exec.CommandContext(t.Context(), "go", "build", "-o", governor, ".").Output())
	command := func(file string) *exec.Cmd {
		return exec.CommandContext(t.Context(), governor, "-ticks", fmt.Sprint(ticks), filepath.Join(dir, file))
	}
	lines := func(file string) []string {
		return strings.Split(strings.TrimSpace(string(Must(command(file).Output()))), "\n")
	}

	killed := command("killed")
	progress := bufio.NewScanner(Must(killed.StdoutPipe()))
	if err := killed.Start(); err != nil {
		t.Fatal(err)
	}
	for progress.Scan() && progress.Text() != fmt.Sprint("saved at tick ", ticks/2) {
	}
	_, _ = killed.Process.Kill(), killed.Wait() // it ends in an error, as intended

	whole, resumed := lines("whole"), lines("killed")
	if resumed[0] == whole[0] || resumed[len(resumed)-1] != whole[len(whole)-1] || !strings.Contains(whole[len(whole)-1], fmt.Sprint("tick ", ticks-10)) {
		t.Errorf("in one go: %q\nkilled and restored: %q", whole, resumed)
	}
}
