package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/lisplang"
)

func measureWitness(ctx context.Context, w io.Writer, o options) error {
	folder, err := openFolder(o.folder)
	if err != nil {
		return err
	}
	programs, err := loadPrograms(folder, o.only)
	if err != nil {
		return err
	}
	printHeader(w, "program", "plain ms", "witnessed ms", "witnessed / plain")
	for _, p := range programs {
		plain, witnessed, err := raceWitness(ctx, o.runs, folder, p)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		printRow(w, p.name, milliseconds(plain.seconds), milliseconds(witnessed.seconds), ratio(witnessed.seconds/plain.seconds))
	}
	return nil
}

func raceWitness(ctx context.Context, runs int, folder fs.FS, p program) (plain, witnessed cost, err error) {
	entry := p.name + lispyExtension
	target, err := gate.Pin(lisplang.Language(), gate.Checkout{Root: folder}, gate.Invocation{Entry: entry})
	if err != nil {
		return cost{}, cost{}, err
	}
	plainRun := entrant{"plain run", func() error {
		_, err := runLispy(ctx, entry, p.sources[lispyExtension])
		return err
	}}
	witnessedRun := entrant{"witnessed run", func() error {
		outcome, err := lisplang.Language().Run(ctx, target, "nonce")
		// To a gate, a failure is a result like any other.
		if err == nil && outcome.Failure != nil {
			return fmt.Errorf("failed: %s", outcome.Failure.Message)
		}
		return err
	}}
	costs, err := race(runs, []entrant{plainRun, witnessedRun})
	return costs[plainRun.name], costs[witnessedRun.name], err
}
