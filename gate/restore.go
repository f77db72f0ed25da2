package gate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/lispy/lispy/gate/internal/standing"
	"github.com/lispy/lispy/internal/files/durable"
	"github.com/lispy/lispy/internal/remedy"
)

// ErrBackup is wrapped by the error for a challenge, a key or a change that is asked of a backup.
var ErrBackup = errors.New("is a backup, which verifies and lists but mints nothing")

// CheckLive returns an error that wraps ErrBackup if the gate is a backup that has not been restored.
func (g *Gate) CheckLive() error {
	s, err := g.current()
	if err == nil && !s.settings.BackedUpAt.IsZero() {
		return fmt.Errorf("%s %w; put it to use with `lispy gate restore`", g.folder.dir, ErrBackup)
	}
	return err
}

// A Restoration says what to restore, and how to learn what was revoked or compromised since.
type Restoration struct {
	// Backup is the backup's folder, and Dir the gate's, which may be damaged or gone.
	Backup, Dir string
	// Revocations is a signed list, as it was saved. It is needed if the gate's ledger cannot be read.
	Revocations []byte
	// WithoutRevocations goes on without either.
	WithoutRevocations bool
}

// Restored says what Restore went by.
type Restored struct {
	// KeptLedger says that the gate's own ledger was whole, so that no record is lost.
	KeptLedger bool `json:"kept_ledger"`
	// ListedAt is the date of the signed list, if there was one.
	ListedAt time.Time `json:"listed_at,omitzero"`
	// Revoked counts the candidates who are revoked now.
	Revoked int `json:"revoked"`
	// SetAside is the folder that has the damaged files, if there were any.
	SetAside string `json:"set_aside,omitempty"`
}

// Restore gives a gate the policy and the target of a backup, and its ledger and secret where the gate's own are lost.
// It never undoes a revocation or a compromise that it can know of.
func Restore(ctx context.Context, r Restoration, storage Storage, languages ...Language) (restored Restored, err error) {
	backup, err := Open(r.Backup, storage, languages...)
	if err != nil {
		return restored, err
	}
	defer func() { err = errors.Join(err, backup.Close()) }()
	s, _, err := backup.needTarget()
	if err != nil {
		return restored, err
	}
	live, err := salvage(ctx, &folder{dir: r.Dir, storage: storage}, backup)
	if err != nil {
		return restored, err
	}
	defer func() { err = errors.Join(err, live.close()) }()
	plan := &restorer{backup: backup, stored: s, live: live}
	if r.Revocations != nil {
		if plan.list, err = plan.readList(r.Revocations); err != nil {
			return restored, err
		}
		restored.ListedAt = plan.list.issuedAt()
	}
	if restored.KeptLedger = live.ledger != nil; !restored.KeptLedger && plan.list == nil && !r.WithoutRevocations {
		return restored, remedy.Errorf(remedy.Revocations, "%s has no ledger that says who was revoked since the backup, "+
			"so restoring could make their keys valid again; give the latest signed list", r.Dir)
	}
	if isVacant(r.Dir) {
		err = publish(r.Dir, func(draft string) error { return plan.write(ctx, &folder{dir: draft, storage: storage}) })
	} else {
		restored.SetAside, err = plan.mend(ctx)
	}
	restored.Revoked = len(plan.revoked)
	return restored, err
}

// A restorer joins what a backup, the remains of its gate, and a signed list know.
type restorer struct {
	backup  *Gate
	stored  *state // the backup's
	live    *remains
	list    *revocationClaims // may be nil
	revoked standing.Revoked  // in the end
}

func (r *restorer) readList(saved []byte) (*revocationClaims, error) {
	list := new(revocationClaims)
	token, err := savedToken(saved, revocationsKind)
	if err == nil {
		err = verifyToken(token, revocationsKind, list, r.signer().successorVerifier)
	}
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return nil, errors.New(refusal.Message)
	}
	if r.live.ledger == nil && list.issuedAt().Add(clockSkew).Before(r.stored.settings.BackedUpAt) {
		return nil, remedy.Errorf(remedy.Revocations, "the list is older than the backup, and so says nothing of the time since; give a later one")
	}
	return list, nil
}

// signer returns the later of the backup's signing keys and the gate's own.
func (r *restorer) signer() *signer {
	if own := r.live.signer; own != nil && own.knows(r.stored.signer().active().id) {
		return own
	}
	return r.stored.signer()
}

// secret has a new signing key if the one at hand has been replaced or compromised since.
func (r *restorer) secret(ctx context.Context) (secret, error) {
	keys := r.signer()
	var compromised []string
	if r.live.signer != nil {
		compromised = r.live.signer.compromised()
	}
	isReplaced := false
	if r.list != nil {
		compromised = append(compromised, r.list.Compromised...)
	}
	if r.live.ledger != nil {
		err := r.live.ledger.Find(ctx, Query{Events: []Event{EventRotate}}, func(_ int64, rotation Record) error {
			if id, isCompromise := readRotation(rotation); !keys.knows(id) {
				isReplaced = true
				for _, pair := range keys.pairs {
					if isCompromise {
						compromised = append(compromised, pair.id)
					}
				}
			}
			return nil
		})
		if err != nil {
			return secret{}, err
		}
	}
	isNews := slices.ContainsFunc(keys.pairs, func(pair publicPair) bool { return !pair.Compromised && slices.Contains(compromised, pair.id) })
	if !isReplaced && !isNews {
		return keys.secret, nil
	}
	next, rotation := keys.rotated(func(id string) bool { return slices.Contains(compromised, id) })
	next.Changes = []Record{rotation}
	return next, nil
}

// write makes the restored gate in an empty folder.
func (r *restorer) write(ctx context.Context, to *folder) (err error) {
	if err := r.backup.copyTo(ctx, to, time.Time{}); err != nil {
		return err
	}
	keys, err := r.secret(ctx)
	if err != nil {
		return err
	}
	settings := r.stored.settings
	settings.BackedUpAt, settings.Changes = time.Time{}, []Record{changeRecord(EventRestore, r.backup.folder.dir)}
	if err := errors.Join(to.writeSecret(keys), to.writeSettings(settings)); err != nil || r.live.ledger != nil {
		return err
	}
	ledger, err := to.storage(to.dir, false)
	if err != nil {
		return err
	}
	return errors.Join(r.carryOver(ctx, ledger), ledger.Close())
}

// carryOver gives a ledger the grants and the revocations of the backup that it lacks, and the revocations of the list.
func (r *restorer) carryOver(ctx context.Context, to Ledger) error {
	q := Query{Events: []Event{EventGrant, EventRevoke, EventLift}, Brief: true}
	has, lacks := map[Record]bool{}, []Record(nil)
	identify := func(record Record) Record {
		return Record{Event: record.Event, Candidate: record.Candidate, At: record.At, KeyID: record.KeyID}
	}
	r.revoked = standing.Revoked{}
	err := to.Find(ctx, q, func(_ int64, record Record) error {
		if has[identify(record)] = true; record.Event != EventGrant {
			r.revoked.Set(record.Candidate, record.Event == EventRevoke)
		}
		return nil
	})
	if err != nil {
		return err
	}
	q.Brief = false
	_, err = r.backup.FindRecords(ctx, q, func(record Record) error {
		if !has[identify(record)] && record.Event != EventLift {
			lacks = append(lacks, record)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, record := range lacks {
		if record.Event == EventRevoke {
			r.revoked.Set(record.Candidate, true)
		}
	}
	for _, id := range r.listed() {
		if !r.revoked.Has(id) {
			r.revoked.Set(id, true)
			lacks = append(lacks, Record{Event: EventRevoke, Candidate: id, At: now(), Reason: "carried over from a signed list"})
		}
	}
	return to.Import(ctx, lacks)
}

func (r *restorer) listed() []string {
	if r.list == nil {
		return nil
	}
	return r.list.Revoked
}

// mend restores in a folder that has a gate, or what is left of one. All is written aside first, and the settings move last.
func (r *restorer) mend(ctx context.Context) (setAside string, err error) {
	dir := r.live.dir
	draft, err := os.MkdirTemp(dir, draftPrefix)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(draft)) }()
	if err := r.write(ctx, &folder{dir: draft, storage: r.live.storage}); err != nil {
		return "", err
	}
	if r.live.ledger != nil {
		if err := r.carryOver(ctx, r.live.ledger); err != nil {
			return "", err
		}
	}
	if setAside, err = r.live.setAsideDamage(); err != nil {
		return setAside, err
	}
	names := []string{filepath.Join(targetsFolder, filepath.Base(r.stored.settings.Target.Pin))}
	if r.live.ledger == nil {
		names = append(names, ledgerFilesIn(draft)...)
	}
	install := func() (_ []Record, err error) {
		err = errors.Join(os.MkdirAll(filepath.Join(dir, targetsFolder), 0o700), os.RemoveAll(filepath.Join(dir, names[0])))
		for _, name := range append(names, ".gitignore", secretFile, settingsFile) {
			if err == nil {
				err = durable.Rename(filepath.Join(draft, name), filepath.Join(dir, name))
			}
		}
		durable.SyncFolder(dir)
		return nil, err
	}
	if r.live.ledger != nil {
		return setAside, r.live.ledger.Exclusively(ctx, install)
	}
	_, err = install()
	return setAside, err
}
