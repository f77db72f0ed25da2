package server

import (
	"fmt"
	"strings"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/gate/internal/guide"
	"github.com/lispy/lispy/internal/text"
)

// A writer words the replies to one candidate. Whatever it did not write itself goes
// in code, where Markdown, HTML, links and mentions are text.
type writer struct {
	guide.Guide
	id string
}

const askAgain = "`" + keyCommand + "`"

func (w writer) challenge(challenge string) api.Reply {
	where := "Run this in your copy of the target, in the folder that has " + inlineCode(w.Target.Entry)
	if w.Publishes {
		where = "Run this to fetch the target and prove it"
	}
	if w.NeedsStateDir() {
		where += ", with your copy of its state folder for `STATE`"
	}
	paragraphs := []string{fmt.Sprintf("Here is a challenge for %s. It holds for %s. The gate wants %s.",
		inlineCode(w.id), text.Duration(w.Policy.ChallengeLifetime), w.Wants())}
	if source := w.Policy.Source; source != "" {
		paragraphs = append(paragraphs, "The target is at <"+strings.NewReplacer("<", "%3C", ">", "%3E", "`", "%60").Replace(source)+">.")
	}
	if commit := w.Target.Commit; commit != "" && !w.Publishes {
		paragraphs = append(paragraphs, "The gate has commit "+inlineCode(commit)+".")
	}
	if w.IsPython() {
		paragraphs = append(paragraphs, w.Caution())
	}
	paragraphs = append(paragraphs, where+":", codeBlock("sh", w.Prove(challenge).POSIX), "Then post all that it prints as a comment, in a code block.",
		"If you have no `lispy`, install Go, and run "+inlineCode(guide.HowToInstall)+" in a clone of lispy's source.")
	return api.Reply{Kind: api.ChallengeReply, Challenge: challenge, Reply: strings.Join(paragraphs, "\n\n")}
}

func (w writer) key(holder *gate.Keyholder) api.Reply {
	return api.Reply{Kind: api.KeyReply, Key: holder.Key, Reply: fmt.Sprintf(
		"%s has earned a key, by %s. It holds until %s.\n\n%s\n\nThe key is a statement about its holder, and no password, so it is safe to show.",
		inlineCode(w.id), holder.Evidence, holder.ExpiresAt.Format("2006-01-02 15:04 UTC"), codeBlock("", holder.Key))}
}

func (w writer) refusal(refusal *gate.Refusal) api.Reply {
	next := "Mend that and post it again, or comment " + askAgain + " for a new challenge."
	switch refusal.Code {
	case gate.Revoked:
		next = "Only the gate's operator can change that."
	case gate.ProofRequired, gate.Expired, gate.WrongCandidate, gate.WrongGate, gate.WrongTarget:
		next = "Comment " + askAgain + " to get a challenge of your own, with the commands to run."
	}
	return api.Reply{Kind: api.RefusalReply, Refusal: refusal, Reply: fmt.Sprintf("No key for %s: **%s**.\n\n%s\n\n%s",
		inlineCode(w.id), refusal.Code, inlineCode(refusal.Message), next)}
}

func (w writer) fault() api.Reply {
	return api.Reply{Kind: api.FaultReply, Reply: "The gate could not judge the proof of " + inlineCode(w.id) +
		". Its own target is at fault, and its ledger says so. Once the operator has pinned the target again, comment " + askAgain + "."}
}

// backticksFor returns a run of backticks that s does not hold.
func backticksFor(s string, fewest int) string {
	run := 0
	for _, r := range s {
		if run++; r != '`' {
			run = 0
		}
		fewest = max(fewest, run+1)
	}
	return strings.Repeat("`", fewest)
}

func inlineCode(s string) string {
	s = text.SafeLine(s)
	marks := backticksFor(s, 1)
	if len(marks) > 1 || strings.HasPrefix(s, " ") {
		s = " " + s + " " // Markdown takes these off again
	}
	return marks + s + marks
}

func codeBlock(language, s string) string {
	fence := backticksFor(s, 3)
	return fence + language + "\n" + s + "\n" + fence
}
