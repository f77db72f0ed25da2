package service

import (
	"cmp"
	"context"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/gate/ledger"
	"github.com/lispy/lispy/gate/lisplang"
)

// A PolicyChange has the parts of a policy that were given. A zero part stays as it is.
type PolicyChange struct {
	Require                        gate.Evidence
	Accept                         gate.Outcome
	KeyLifetime, ChallengeLifetime time.Duration
	Source                         *string // "" removes it
}

func (c PolicyChange) apply(p *gate.Policy) {
	p.Require, p.Accept = cmp.Or(c.Require, p.Require), cmp.Or(c.Accept, p.Accept)
	p.KeyLifetime, p.ChallengeLifetime = cmp.Or(c.KeyLifetime, p.KeyLifetime), cmp.Or(c.ChallengeLifetime, p.ChallengeLifetime)
	if c.Source != nil {
		p.Source = *c.Source
	}
}

// A PolicyResponse has the policy as it now is.
type PolicyResponse struct {
	Status
	Policy  gate.Policy `json:"policy"`
	Changed bool        `json:"changed"`
}

// ChangePolicy changes the gate's policy, and keeps every key.
func (s *Service) ChangePolicy(ctx context.Context, change PolicyChange) (PolicyResponse, error) {
	return withGate(s, func(g *gate.Gate) (PolicyResponse, error) {
		old := g.Policy()
		err := g.ChangePolicy(ctx, change.apply)
		policy := g.Policy()
		return PolicyResponse{Status: succeeded, Policy: policy, Changed: policy != old}, err
	})
}

// A StatusResponse describes a gate to its operator.
type StatusResponse struct {
	Status
	Gate        string            `json:"gate"`
	Issuer      string            `json:"issuer"`
	Target      api.Target        `json:"target"`
	Policy      gate.Policy       `json:"policy"`
	SigningKeys []gate.SigningKey `json:"signing_keys"`
	// Fault says why no one can earn a key until the operator acts.
	Fault string `json:"fault,omitempty"`
	Cause error  `json:"-"`
	// Withheld says why the target is not published, if it must not be.
	Withheld string `json:"withheld,omitempty"`
	Witness  int    `json:"witness"`
	Python   string `json:"python,omitempty"`
	// Gains says what a retarget would improve.
	Gains []string `json:"retarget_gains,omitempty"`
	gate.Tally
}

// GateStatus describes the gate, and counts what its ledger holds.
func (s *Service) GateStatus(ctx context.Context) (StatusResponse, error) {
	return withGate(s, func(g *gate.Gate) (StatusResponse, error) {
		d, err := g.Describe()
		if err != nil {
			return StatusResponse{}, err
		}
		response := StatusResponse{Status: succeeded, Gate: s.gateDir(), Issuer: d.Issuer, Target: api.TargetOf(d), Policy: d.Policy}
		if d.Target.Language() == lisplang.Language().Name() {
			_ = g.CheckTarget(ctx) // Health reports it; another language's run may take long
		}
		if response.Cause = g.Health(ctx); response.Cause != nil {
			response.Fault = response.Cause.Error()
		}
		if withheld := d.Target.CheckPublishing(); withheld != nil {
			response.Withheld = withheld.Error()
		}
		assessment, err := g.Assess(ctx)
		if err != nil {
			return StatusResponse{}, err
		}
		response.Witness, response.Python, response.Gains = assessment.Witness, d.Target.Interpreter, assessment.Gains
		if response.SigningKeys, err = g.SigningKeys(); err == nil {
			response.Tally, err = g.Tally(ctx)
		}
		return response, err
	})
}

// ListKeys visits the keys that a query selects, and returns where the rest start.
func (s *Service) ListKeys(ctx context.Context, q gate.Query, visit func(gate.Standing) error) (next int64, err error) {
	return withGate(s, func(g *gate.Gate) (int64, error) { return g.FindKeys(ctx, q, visit) })
}

// ListRecords is ListKeys for the whole ledger.
func (s *Service) ListRecords(ctx context.Context, q gate.Query, visit func(gate.Record) error) (next int64, err error) {
	return withGate(s, func(g *gate.Gate) (int64, error) { return g.FindRecords(ctx, q, visit) })
}

// A RotateResponse has the signing keys, the new one first.
type RotateResponse struct {
	Status
	SigningKeys []gate.SigningKey `json:"signing_keys"`
}

// Rotate gives the gate a new signing key.
func (s *Service) Rotate(ctx context.Context, compromised bool) (RotateResponse, error) {
	return withGate(s, func(g *gate.Gate) (RotateResponse, error) {
		if err := g.Rotate(ctx, compromised); err != nil {
			return RotateResponse{}, err
		}
		keys, err := g.SigningKeys()
		return RotateResponse{Status: succeeded, SigningKeys: keys}, err
	})
}

// A BackupResponse says where the copy is.
type BackupResponse struct {
	Status
	Backup string `json:"backup"`
}

// Backup copies the gate to a new or empty folder.
func (s *Service) Backup(ctx context.Context, dir string) (BackupResponse, error) {
	return withGate(s, func(g *gate.Gate) (BackupResponse, error) {
		return BackupResponse{Status: succeeded, Backup: dir}, g.Backup(ctx, dir)
	})
}

// A RestoreResponse says what a gate was restored from.
type RestoreResponse struct {
	Status
	Gate string `json:"gate"`
	gate.Restored
}

// Restore puts a backup to use in the gate's folder, whatever r names as that.
func (s *Service) Restore(ctx context.Context, r gate.Restoration) (RestoreResponse, error) {
	r.Dir = s.gateDir()
	restored, err := gate.Restore(ctx, r, ledger.SQLite, s.languages()...)
	return RestoreResponse{Status: succeeded, Gate: r.Dir, Restored: restored}, err
}

// A PruneResponse counts what was dropped.
type PruneResponse struct {
	Status
	gate.Pruned
}

// Prune drops the refusals before a time, and the targets that are no longer pinned.
func (s *Service) Prune(ctx context.Context, before time.Time) (PruneResponse, error) {
	return withGate(s, func(g *gate.Gate) (PruneResponse, error) {
		pruned, err := g.Prune(ctx, before)
		return PruneResponse{Status: succeeded, Pruned: pruned}, err
	})
}
