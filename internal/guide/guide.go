// Package guide words what a gate wants, and the commands that a candidate types. The page and the forum's replies share it.
package guide

import (
	"errors"
	"strings"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/api"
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

// fetched is the folder that the commands unpack a published target in.
const fetched = "gate-target"

func (g Guide) fetch() string {
	return "mkdir -p " + fetched + "\n" + Command("curl", "-fsS", g.Archive()) + " | tar -xzf - -C " + fetched + "\n"
}

// Prove returns the commands that print a proof. Unless the target is published, they run in the candidate's copy.
func (g Guide) Prove(challenge string) string {
	prove := "echo " + challenge + " | lispy prove --challenge -"
	switch {
	case g.Publishes:
		return g.fetch() + prove + " --root " + fetched
	case g.NeedsStateDir():
		return prove + " --state-dir STATE"
	}
	return prove
}

// Run returns the commands that print a traceback.
func (g Guide) Run() string {
	if g.Publishes {
		return g.fetch() + "cd " + fetched + "\n" + RunCommand(g.Target, g.Target.BundledState())
	}
	if g.NeedsStateDir() {
		return RunCommand(g.Target, "STATE")
	}
	return RunCommand(g.Target, g.Target.StateDir)
}

// RunCommand returns the command that runs a target in its root.
func RunCommand(t *gate.Target, stateDir string) string {
	entry := t.Entry
	if strings.HasPrefix(entry, "-") {
		entry = "./" + entry
	}
	switch {
	case t.Module != "":
		return Command(append([]string{"python3", "-m", t.Module}, t.Args...)...)
	case t.Language() == "python":
		return Command(append([]string{"python3", entry}, t.Args...)...)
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
	return Command(words...)
}

// Earn returns the one command that earns a key at a served gate.
func (g Guide) Earn(identity gate.Identity, id string) string {
	words := []string{"lispy", "earn", g.URL}
	switch {
	case identity == gate.OIDC:
		words = append(words, "--token-file", "id-token.txt")
	case id == "":
		words = append(words, "--id", "YOUR-NAME")
	default:
		words = append(words, "--id="+id)
	}
	switch {
	case g.NeedsStateDir():
		words = append(words, "--root", ".", "--state-dir", "STATE")
	case !g.Publishes:
		words = append(words, "--root", ".")
	case g.IsPython():
		words = append(words, "--allow-python")
	}
	return Command(words...)
}

// Command writes words as one line for a POSIX shell.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = text.ShellWord(text.SafeLine(word))
	}
	return strings.Join(quoted, " ")
}

// WholeFrames is the advice for a traceback whose middle is left out.
const WholeFrames = "; run with --json, and send that"

// Advised returns a refusal with the advice that the command would add for its candidate.
func Advised(refusal *gate.Refusal) *gate.Refusal {
	advised := *refusal
	if errors.Is(refusal, remedy.WholeFrames) {
		advised.Message += WholeFrames
	}
	return &advised
}
