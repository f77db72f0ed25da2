// Package guide words what a gate wants, and the commands that a candidate types. The page and the forum's replies share it.
package guide

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
)

// A Site says where a gate is served. It is zero for one that is not.
type Site struct {
	URL       string // without a final slash
	Publishes bool   // the target
}

// Archive returns the URL of the target, or "" if it is not published.
func (s Site) Archive() string {
	if !s.Publishes {
		return ""
	}
	return s.URL + api.TargetPath
}

// A Guide is for one gate, as it is now.
type Guide struct {
	gate.Description
	Site
}

// IsPython reports whether proving runs Python, which can do whatever the candidate can.
func (g Guide) IsPython() bool { return g.Target.Language() == "python" }

// TakesTraceback reports whether a bare traceback may earn a key.
func (g Guide) TakesTraceback() bool {
	return g.Policy.Require == gate.ByTraceback && g.Policy.Accept != gate.Success
}

// NeedsStateDir reports whether a candidate with their own copy has to name its state.
func (g Guide) NeedsStateDir() bool {
	return !g.Publishes && g.Target.StateDir == "" && g.Target.Checkout().State != nil
}

// Wants completes the sentence "The gate wants".
func (g Guide) Wants() string {
	run := map[gate.Outcome]string{gate.Failure: "a run that fails", gate.Success: "a run that ends cleanly", gate.Any: "a run, however it ends"}[g.Policy.Accept]
	if g.TakesTraceback() {
		return "a proof of " + run + ", or its traceback"
	}
	return "a proof of " + run
}

// HowToInstall is for a candidate who has no lispy.
const HowToInstall = "go install ./cmd/lispy"

// Commands are some lines to type, for each kind of shell. They are most often the same.
type Commands struct{ POSIX, PowerShell string }

// A shell writes commands.
type shell struct{ isPowerShell bool }

func forEachShell(write func(shell) string) Commands {
	return Commands{POSIX: write(shell{}), PowerShell: write(shell{isPowerShell: true})}
}

func (sh shell) line(words ...string) string {
	if sh.isPowerShell {
		return text.CommandWith(text.PowerShellWord, words...)
	}
	return text.Command(words...)
}

// fetching returns the flags with which a command gets the target, if it is not in the current folder.
func (g Guide) fetching() []string {
	switch {
	case g.NeedsStateDir():
		return []string{"--state-dir", "STATE"}
	case g.Publishes && g.IsPython():
		return []string{"--allow-python"}
	}
	return nil
}

// Prove returns the command that prints a proof. Unless the target is published, it runs in the candidate's copy.
func (g Guide) Prove(challenge string) Commands {
	words := []string{"lispy", "prove", "--challenge", "-"}
	if g.Publishes {
		words = append(words, "--from", g.URL)
	}
	return forEachShell(func(sh shell) string { return "echo " + challenge + " | " + sh.line(append(words, g.fetching()...)...) })
}

// Earn returns the one command that earns a key at a served gate. The id may be empty.
func (g Guide) Earn(identity gate.Identity, id string) Commands {
	words := []string{"lispy", "earn", g.URL}
	switch {
	case identity == gate.OIDC:
		words = append(words, "--token-file", "id-token.txt")
	case strings.HasPrefix(id, "-"):
		words = append(words, "--id="+id)
	default:
		words = append(words, "--id", cmp.Or(id, gate.PlaceholderID))
	}
	if !g.Publishes {
		words = append(words, "--root", ".")
	}
	return forEachShell(func(sh shell) string { return sh.line(append(words, g.fetching()...)...) })
}

// Run returns the commands that print a traceback.
func (g Guide) Run() Commands {
	return forEachShell(func(sh shell) string {
		switch {
		case g.Publishes:
			return sh.fetch(g.Archive()) + sh.run(g.Target, g.Target.BundledState())
		case g.NeedsStateDir():
			return sh.run(g.Target, "STATE")
		}
		return sh.run(g.Target, g.Target.StateDir)
	})
}

func (sh shell) fetch(archive string) string {
	const folder = "gate-target"
	if sh.isPowerShell { // whose pipes carry text
		return "New-Item -ItemType Directory -Force " + folder + " | Set-Location\n" +
			sh.line("Invoke-WebRequest", archive, "-OutFile", "../target.tar.gz") + "\ntar -xzf ../target.tar.gz\n"
	}
	return "mkdir -p " + folder + "\n" + sh.line("curl", "-fsS", archive) + " | tar -xzf - -C " + folder + "\ncd " + folder + "\n"
}

// RunCommand returns the command that runs a target in its root.
func RunCommand(t *gate.Target) string { return shell{}.run(t, "") }

func (sh shell) run(t *gate.Target, stateDir string) string {
	entry := t.Entry
	if strings.HasPrefix(entry, "-") {
		entry = "./" + entry
	}
	if t.Language() == "python" {
		return sh.runPython(t, entry)
	}
	words := []string{"lispy", entry, "--root", "."}
	if t.Profile != "" {
		words = append(words, "--profile="+t.Profile)
	}
	if stateDir != "" {
		words = append(words, "--state-dir="+stateDir)
	}
	if len(t.Args) > 0 {
		words = append(append(words, "--"), t.Args...)
	}
	return sh.line(words...)
}

func (sh shell) runPython(t *gate.Target, entry string) string {
	words := []string{"python3", entry}
	if module, function, isCall := strings.Cut(t.Call, ":"); isCall {
		words = []string{"python3", "-c", fmt.Sprintf("import sys, %s; sys.exit(%[1]s.%s())", module, function)}
	} else if t.Module != "" {
		words = []string{"python3", "-m", t.Module}
	}
	if sh.isPowerShell {
		words[0] = "python"
	}
	command, launched := sh.line(append(words, t.Args...)...), t.Module+t.Call
	isInSources := launched != "" && strings.HasPrefix(entry, "src/") && !strings.HasPrefix(launched, "src.")
	switch {
	case t.Stdin != "" && sh.isPowerShell:
		command = sh.line("Get-Content", "-LiteralPath", t.Stdin) + " | " + command
	case t.Stdin != "":
		command += " < " + sh.line(t.Stdin)
	}
	switch {
	case isInSources && sh.isPowerShell:
		return "$env:PYTHONPATH = 'src'; " + command
	case isInSources:
		return "PYTHONPATH=src " + command
	}
	return command
}

// Caution tells a candidate what proving a Python target runs. Code is between backticks.
func (g Guide) Caution() string {
	if g.Publishes {
		return "The target is Python. lispy runs it in a sandbox, which takes Linux and bubblewrap. " +
			"Elsewhere, read it first, and add `--no-sandbox`: it can then do on your machine whatever you can."
	}
	return "The target is Python, and can do on your machine whatever you can. Read it first, or add `--sandbox` on Linux."
}

// Advised returns a refusal with the advice that the command would add for its candidate.
func Advised(refusal *gate.Refusal) *gate.Refusal {
	advised := *refusal
	if errors.Is(refusal, remedy.WholeFrames) {
		advised.Message += remedy.ForWholeFrames
	}
	return &advised
}
