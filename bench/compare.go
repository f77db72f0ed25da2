package main

import (
	"context"
	"fmt"
	"io"
	"math"
)

func comparePrograms(ctx context.Context, w io.Writer, o options) error {
	chosen, err := choose(installedEngines(), o.engines)
	if err != nil {
		return err
	}
	folder, err := openFolder(o.folder)
	if err != nil {
		return err
	}
	programs, err := loadPrograms(folder, o.only)
	if err != nil {
		return err
	}

	var titles []string
	for _, e := range chosen {
		titles = append(titles, e.name+" ms")
	}
	printHeader(w, "program", append(titles, "fastest Go peer / lispy")...)
	var leads []float64
	for _, p := range programs {
		costs, err := race(o.runs, versionsOf(ctx, p, chosen))
		if err != nil {
			return fmt.Errorf("%s on %w", p.name, err)
		}
		leadCell := absent
		if times, known := lead(costs); known {
			leads, leadCell = append(leads, times), ratio(times)
		}
		printRow(w, p.name, append(timeCells(chosen, costs), leadCell)...)
	}
	if len(leads) > 0 {
		printRow(w, "geometric mean", append(make([]string, len(chosen)), ratio(geometricMean(leads)))...)
	}
	return nil
}

// versionsOf returns an entrant for each engine that has a version of the program.
func versionsOf(ctx context.Context, p program, chosen []engine) []entrant {
	var answers agreement
	var entrants []entrant
	for _, e := range chosen {
		source, written := p.sources[e.extension]
		if !written {
			continue
		}
		entrants = append(entrants, entrant{e.name, func() error {
			printed, err := e.run(ctx, p.name+e.extension, source)
			if err != nil {
				return err
			}
			return answers.check(e.name, printed)
		}})
	}
	return entrants
}

func timeCells(chosen []engine, costs map[string]cost) []string {
	cells := make([]string, len(chosen))
	for i, e := range chosen {
		cells[i] = absent
		if spent, ran := costs[e.name]; ran {
			cells[i] = milliseconds(spent.seconds)
		}
	}
	return cells
}

func geometricMean(figures []float64) float64 {
	var logs float64
	for _, figure := range figures {
		logs += math.Log(figure)
	}
	return math.Exp(logs / float64(len(figures)))
}
