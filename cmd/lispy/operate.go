package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/text"
)

// policyFlags that are left out keep the policy as it is, or for a new gate at its defaults.
type policyFlags struct {
	Require           *string  `group:"Policy" enum:"proof,traceback" placeholder:"KIND" help:"proof, as at first; or traceback to take a bare traceback too, which can be copied."`
	Accept            *string  `group:"Policy" enum:"failure,success,any" placeholder:"OUTCOME" help:"failure, as at first; success or any. A clean run counts by proof only."`
	KeyLifetime       lifetime `group:"Policy" placeholder:"TIME" help:"How long a new key is valid (at first 30d)."`
	ChallengeLifetime lifetime `group:"Policy" placeholder:"TIME" help:"How long a new challenge is valid (at first 1h)."`
	Source            *string  `group:"Policy" placeholder:"URL" help:"Where candidates get the target; '' for nowhere."`
}

func (f policyFlags) change() service.PolicyChange {
	change := service.PolicyChange{KeyLifetime: time.Duration(f.KeyLifetime), ChallengeLifetime: time.Duration(f.ChallengeLifetime), Source: f.Source}
	if f.Require != nil {
		change.Require = gate.Evidence(*f.Require)
	}
	if f.Accept != nil {
		change.Accept = gate.Outcome(*f.Accept)
	}
	return change
}

type policyCommand struct {
	policyFlags `embed:""`
}

func (c *policyCommand) Run(a *app) error {
	changed, err := runningTarget(a, func(ctx context.Context) (service.PolicyResponse, error) {
		return a.service.ChangePolicy(ctx, c.change())
	})
	return a.resultUnless(err, describeWholePolicy(changed.Policy), changed)
}

func describeWholePolicy(p gate.Policy) string {
	return fmt.Sprintf("%s\nA key holds for %s, and a challenge for %s.%s",
		describePolicy(p.Require, p.Accept), text.Duration(p.KeyLifetime), text.Duration(p.ChallengeLifetime), describeSource(p.Source))
}

type statusCommand struct{}

func (*statusCommand) Run(a *app) error {
	s, err := a.service.GateStatus(a.ctx)
	if err != nil {
		return err
	}
	lines := []string{
		"Gate: " + s.Gate,
		"Issuer: " + s.Issuer,
		fmt.Sprintf("Target: %s (%s) %s", text.SafeLine(s.Target.Entry), s.Target.Language, s.Target.Digest),
	}
	if s.Target.Commit != "" {
		lines = append(lines, "Commit: "+s.Target.Commit)
	}
	if s.Python != "" {
		lines = append(lines, "Python: "+text.SafeLine(s.Python))
	}
	lines = append(lines, describeWholePolicy(s.Policy), "Signing keys:")
	for _, key := range s.SigningKeys {
		line := "  " + key.ID + " " + key.Status
		if !key.RetiredAt.IsZero() {
			line += ", in use until " + key.RetiredAt.Format(time.RFC3339)
		}
		lines = append(lines, line)
	}
	lines = append(lines, "Keys: "+describeCounts(s.Keys), "Refusals: "+describeCounts(s.Refusals), fmt.Sprint("Revoked candidates: ", s.RevokedCandidates))
	if s.Faults > 0 {
		lines = append(lines, fmt.Sprintf("Faults of the target: %d; see lispy gate list --all", s.Faults))
	}
	if s.Fault != "" {
		lines = append(lines, "No key can be earned: "+text.SafeLine(s.Fault)+advise(s.Cause))
	}
	if s.Withheld != "" {
		lines = append(lines, "Publishing: "+s.Withheld)
	}
	if len(s.Gains) > 0 {
		lines = append(lines, fmt.Sprintf("The target has witness %d. lispy gate retarget would gain:\n  %s", s.Witness, strings.Join(s.Gains, "\n  ")))
	}
	return a.result(strings.Join(lines, "\n"), s)
}

func describeCounts[Kind ~string](counts map[Kind]int) string {
	total, parts := 0, []string(nil)
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		if total += counts[kind]; counts[kind] > 0 {
			parts = append(parts, fmt.Sprint(counts[kind], " ", kind))
		}
	}
	if total == 0 {
		return "0"
	}
	return fmt.Sprintf("%d (%s)", total, strings.Join(parts, ", "))
}

type rotateCommand struct {
	Compromised bool `help:"Someone else may have the secret: every earlier key and challenge stops verifying. This cannot be undone."`
}

func (c *rotateCommand) Run(a *app) error {
	rotated, err := a.service.Rotate(a.ctx, c.Compromised)
	if err != nil {
		return err
	}
	earlier := "Earlier keys verify until they expire."
	if c.Compromised {
		earlier = "Earlier keys no longer verify, and their holders must earn new ones."
	}
	return a.result(fmt.Sprintf("The gate now signs with %s.\n%s\nWhoever checks keys offline needs the new key set. Take a backup.", rotated.SigningKeys[0].ID, earlier), rotated)
}

type backupCommand struct {
	Dir string `arg:"" help:"A new or empty folder."`
}

func (c *backupCommand) Run(a *app) error {
	made, err := showingProgress(a, "copying", func(ctx context.Context) (service.BackupResponse, error) { return a.service.Backup(ctx, c.Dir) })
	return a.resultUnless(err, "Copied the gate to "+made.Backup+". The copy has the secret, so keep it private.", made)
}

type restoreCommand struct {
	Backup             string `arg:"" name:"dir" help:"The backup's folder."`
	Revocations        string `placeholder:"FILE" help:"The latest output of gate revocations, for when the gate's own ledger is lost."`
	WithoutRevocations bool   `help:"Go on with neither. Whoever was revoked, and any key that was compromised, since the backup is valid again."`
}

func (c *restoreCommand) Run(a *app) (err error) {
	r := gate.Restoration{Backup: c.Backup, WithoutRevocations: c.WithoutRevocations}
	if c.Revocations != "" {
		if r.Revocations, err = a.service.ReadFile(c.Revocations, evidence.MaxSize); err != nil {
			return err
		}
	}
	done, err := showingProgress(a, "restoring", func(ctx context.Context) (service.RestoreResponse, error) { return a.service.Restore(ctx, r) })
	if err != nil {
		return err
	}
	known := "Revocations and compromises since the backup are lost, so repeat them."
	if done.KeptLedger {
		known = "It kept its own ledger, with every key and revocation."
	} else if !done.ListedAt.IsZero() {
		known = "Revocations and compromises are as of " + done.ListedAt.Format(time.RFC3339) + ", so repeat any later ones."
	}
	summary := fmt.Sprintf("Restored %s from %s.\n%s\nRevoked candidates: %d", done.Gate, c.Backup, known, done.Revoked)
	if done.SetAside != "" {
		summary += "\nThe files that it replaced are in " + done.SetAside
	}
	return a.result(summary, done)
}

type pruneCommand struct {
	Before moment `required:"" placeholder:"WHEN" help:"Drop the refusals before a date (2026-12-01), a time, or an age (30d)."`
}

func (c *pruneCommand) Run(a *app) error {
	pruned, err := showingProgress(a, "pruning", func(ctx context.Context) (service.PruneResponse, error) { return a.service.Prune(ctx, c.Before.Time) })
	return a.resultUnless(err, fmt.Sprintf("Dropped %s and %s.", text.Count(pruned.Refusals, "refusal"), text.Count(pruned.Targets, "unused target")), pruned)
}
