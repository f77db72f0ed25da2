package server

import (
	"context"
	"errors"
	"strings"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/gate/internal/guide"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/paste"
)

// A comment is meant for the gate if it has a line that starts with /key, a proof, or a traceback that
// names a file of the target. What it quotes from others does not count, and nor does any reply of the gate's.

const keyCommand = "/key"

// replyAt replies to the comment that a submission has as its evidence. A refusal is a reply, and no error.
func replyAt(ctx context.Context, g *gate.Gate, site guide.Site, submission gate.Submission) (api.Reply, error) {
	if err := gate.CheckID(submission.ID); err != nil {
		return api.Reply{}, err
	}
	whole, err := evidence.Read(submission.Evidence)
	if err != nil && len(submission.Evidence) > evidence.MaxSize {
		return api.Reply{}, err
	} else if err != nil { // anyone may write anything on a forum
		whole = strings.ToValidUTF8(strings.ReplaceAll(string(submission.Evidence), "\x00", ""), "\ufffd")
	}
	description, err := g.Describe()
	if err != nil {
		return api.Reply{}, err
	}
	w, c := writer{Guide: guide.Guide{Description: description, Site: site}, id: submission.ID}, readComment(whole)
	reply := api.Reply{Kind: api.NoReply}
	if evidence := c.evidence(description.Target, submission.ID); evidence != "" {
		submission.Evidence, submission.Asking = []byte(evidence), "comment "+keyCommand
		var holder *gate.Keyholder
		if holder, err = g.Judge(ctx, submission); err == nil {
			reply = w.key(holder)
		}
	}
	if _, isRefused := errors.AsType[*gate.Refusal](err); c.asks && reply.Kind == api.NoReply && (err == nil || isRefused) {
		var challenge string
		if challenge, err = g.Challenge(ctx, submission.ID); err == nil {
			reply = w.challenge(challenge)
		}
	}
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
		reply, err = w.refusal(guide.Advised(refusal)), nil
	} else if _, ok := errors.AsType[*gate.TargetError](err); ok {
		reply, err = w.fault(), nil
	}
	reply.OK = err == nil
	return reply, err
}

// A comment is parted into its author's own lines and those that it quotes.
type comment struct {
	whole, own, quoted string
	asks               bool // for a challenge
}

func readComment(whole string) comment {
	c := comment{whole: whole}
	var own, quoted strings.Builder
	inCode := false
	for line := range strings.Lines(whole) {
		trimmed := strings.TrimSpace(line)
		if !inCode && (strings.HasPrefix(trimmed, ">") || strings.HasPrefix(trimmed, "&gt;")) {
			quoted.WriteString(line)
			continue
		}
		own.WriteString(line)
		inCode = inCode != paste.IsFence(line)
		c.asks = c.asks || !inCode && isKeyCommand(trimmed)
	}
	c.own, c.quoted = own.String(), quoted.String()
	c.asks = c.asks || isKeyCommand(strings.Trim(c.own, "` \n")) // it may be all there is in a code block
	return c
}

// isKeyCommand allows for mentions before the command, and for code marks and punctuation around it.
func isKeyCommand(line string) bool {
	for word := range strings.FieldsSeq(line) {
		if !strings.HasPrefix(word, "@") {
			return strings.EqualFold(strings.Trim(word, "`.,:!"), keyCommand)
		}
	}
	return false
}

// evidence returns the text to judge, or "".
func (c comment) evidence(target *gate.Target, id string) string {
	quoted := target.Sight(c.quoted)
	switch own := target.Sight(c.own); {
	case own.Evidence != "" && quoted.Evidence != "":
		return c.own
	case own.Evidence != "":
		return c.whole // pytest marks a line with > too
	case quoted.Candidate == id && !c.asks:
		return c.whole // a proof of one's own counts even as a quotation
	}
	return ""
}

// Reply answers a forum comment for a gate that is not served. The comment is the submission's evidence.
func Reply(ctx context.Context, g *gate.Gate, comment gate.Submission) (api.Reply, error) {
	return replyAt(ctx, g, guide.Site{}, comment)
}
