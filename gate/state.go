package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/remedy"
)

// A state is a gate's policy, signing keys and target at one moment. It never
// changes: the operator's commands replace it, in this process or in another.
type state struct {
	policy Policy
	signer func() *signer
	pinned func() (*pinned, error) // gives nil without a target

	// These are zero for a gate in memory.
	settings                 settings
	settingsText, secretText []byte
}

func alreadyLoaded(p *pinned) func() (*pinned, error) {
	return func() (*pinned, error) { return p, nil }
}

// current looks at the folder each time. It returns the same state for as long as nothing there changes.
func (g *Gate) current() (*state, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.folder != nil {
		latest, err := g.folder.load(g.last)
		if err != nil {
			return nil, err
		}
		g.last = latest
	}
	return g.last, nil
}

func (g *Gate) needTarget() (*state, *pinned, error) {
	s, err := g.current()
	if err != nil {
		return nil, nil, err
	}
	p, err := s.pinned()
	if err == nil && p == nil {
		err = evidence.RefuseFor(remedy.Target, WrongTarget, "this gate has no target; give it one")
	}
	return s, p, err
}

// An amendment is a change of state. It sets the secret, or else the policy and perhaps the target.
type amendment struct {
	secret  *secret
	policy  Policy
	pinned  *pinned
	records []Record // none if there is nothing to change
}

func changeRecord(event Event, description string) Record {
	return Record{Event: event, At: now(), KeyID: rand.Text(), Reason: description}
}

// lastChanges returns the records of the latest change to each file. A file and the ledger cannot be written
// as one, so the file has the record too, and whoever next opens the gate appends what a kill kept from the ledger.
func (s *state) lastChanges() []Record {
	return slices.Concat(s.settings.Changes, s.signer().secret.Changes)
}

var errOvertaken = errors.New("the gate has changed meanwhile")

// amend applies and records what plan makes of the current state. Planning may run
// the target, so it holds no lock, and is done again if another change overtakes it.
func (g *Gate) amend(ctx context.Context, plan func(*state) (amendment, error)) error {
	for {
		old, err := g.current()
		if err == nil {
			err = g.CheckLive()
		}
		if err != nil {
			return err
		}
		a, err := plan(old)
		if err != nil || len(a.records) == 0 {
			return err
		}
		err = g.exclusively(ctx, func(latest *state) ([]Record, error) {
			if latest != old {
				return nil, errOvertaken
			}
			return a.records, g.apply(old, a)
		})
		if !errors.Is(err, errOvertaken) {
			return err
		}
	}
}

// exclusively keeps others from changing the gate while work does, and appends the records that it returns.
func (g *Gate) exclusively(ctx context.Context, work func(*state) ([]Record, error)) error {
	g.amending.Lock()
	defer g.amending.Unlock()
	return g.ledger.Exclusively(ctx, func() ([]Record, error) {
		s, err := g.current()
		if err != nil {
			return nil, err
		}
		var unrecorded []Record
		if g.folder != nil {
			g.folder.removeDrafts()
			unrecorded = s.lastChanges()
		}
		records, err := work(s)
		return append(unrecorded, records...), err
	})
}

func (g *Gate) apply(old *state, a amendment) error {
	if g.folder != nil {
		return g.folder.apply(old.settings, a)
	}
	next := *old
	next.policy = cmp.Or(a.policy, old.policy)
	if a.secret != nil {
		keys := newSigner(*a.secret)
		next.signer = func() *signer { return keys }
	}
	if a.pinned != nil {
		next.pinned = alreadyLoaded(a.pinned)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.last = &next
	return nil
}

// apply makes a change by replacing one file.
func (f *folder) apply(s settings, a amendment) error {
	if a.secret != nil {
		a.secret.Changes = a.records
		return f.writeSecret(*a.secret)
	}
	if a.pinned != nil {
		if a.pinned.id != s.Target.Pin {
			if err := f.writeTarget(a.pinned); err != nil {
				return err
			}
		}
		s.Target = settingsOf(a.pinned)
	}
	s.Policy, s.Changes = a.policy, a.records
	return f.writeSettings(s)
}
