package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/lispy/lispy/gate/internal/ignore"
	"github.com/lispy/lispy/gate/internal/secrets"
	"github.com/lispy/lispy/internal/files"
)

// strays are the files that lie in the operator's checkout, and that were neither pinned nor excluded.
// A target that needs one would be pinned with a failure that is not its own.
type strays struct {
	from  *pinner
	names []string
}

func (p *pinner) findStrays() *strays {
	list := p.language.List
	if external := p.language.External(); external != nil {
		list = external.ListAll
	}
	names, _ := list(p.checkout.Root, p.Entry) // of too many files, those that were listed will do
	gates := map[string]bool{}
	return &strays{from: p, names: slices.DeleteFunc(names, func(name string) bool {
		_, isPinned := p.files[name]
		return isPinned || p.excluded.Match(name, false) || ignore.IsClutter(path.Base(name)) || inGateFolder(p.checkout.Root, path.Dir(name), gates)
	})}
}

// checkStrays refuses a target that fails for want of a stray file, or that ends at another place once it has them.
// The run and the error are those of the target as it is pinned.
func (t *Target) checkStrays(ctx context.Context, run *Run, err error) error {
	ending, known := endingOf(run, err)
	if t.strays == nil || len(t.strays.names) == 0 || !known {
		return nil
	}
	for _, name := range t.strays.names {
		if run != nil && slices.Contains(run.Missed, name) {
			return t.strays.from.refuseToRunWithout(name)
		}
	}
	names, contents := t.strays.read()
	endsOtherwiseWith := func(count int) bool {
		fuller := *t
		fuller.files = maps.Clone(t.files)
		for _, name := range names[:count] {
			fuller.files[name] = contents[name]
		}
		fuller.digest = fuller.computeDigest()
		other, known := endingOf(t.language.Run(ctx, &fuller, ""))
		return known && other != ending
	}
	if len(names) == 0 || !endsOtherwiseWith(len(names)) {
		return ctx.Err()
	}
	if count := sort.Search(len(names), endsOtherwiseWith); count > 0 && ctx.Err() == nil { // at 0, it varies by itself
		return t.strays.from.refuseToRunWithout(names[count-1])
	}
	return ctx.Err()
}

// endingOf says where a run ended. It is not known if the run could not be made, or varies.
func endingOf(run *Run, err error) (ending string, known bool) {
	refusal, isRefused := errors.AsType[*Refusal](err)
	switch {
	case err != nil:
		return "no end", isRefused && refusal.Code == OutcomeNotAccepted
	case run.Failure == nil:
		return string(Success), true
	}
	return fmt.Sprint(run.Failure.Type, run.Failure.Frames), true
}

// read returns as many strays as a trial can have, the smallest first. No run is given a secret.
func (s *strays) read() (names []string, contents map[string][]byte) {
	const mostFiles, mostBytes = 2000, 64 << 20
	root, sizes := s.from.checkout.Root, map[string]int64{}
	byDepth := slices.SortedStableFunc(slices.Values(s.names), func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	for _, name := range byDepth[:min(len(byDepth), mostFiles)] {
		if info, err := fs.Stat(root, name); err == nil {
			sizes[name] = info.Size()
		}
	}
	contents, room := map[string][]byte{}, mostBytes
	for _, name := range slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(cmp.Compare(sizes[a], sizes[b]), cmp.Compare(a, b)) }) {
		if data, err := files.Read(root, name, room, nil); err == nil && !secrets.IsSecret(name, data) {
			names, contents[name], room = append(names, name), data, room-len(data)
		}
	}
	return names, contents
}
