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
	printHeader(w, "program", append(titles, "C Lua / lispy", "fastest Go peer / lispy")...)
	var overC, overGo ratios
	for _, p := range programs {
		costs, err := race(o.runs, versionsOf(ctx, p, chosen))
		if err != nil {
			return fmt.Errorf("%s on %w", p.name, err)
		}
		own, inC := costs[lispyName].seconds, costs[cLuaName].seconds
		printRow(w, p.name, append(timeCells(chosen, costs), overC.add(inC/own, own > 0 && inC > 0), overGo.add(lead(costs)))...)
	}
	if len(overC)+len(overGo) > 0 {
		printRow(w, "geometric mean", append(make([]string, len(chosen)), overC.geometricMean(), overGo.geometricMean())...)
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

// ratios are those of one column.
type ratios []float64

// add returns the cell for a ratio.
func (r *ratios) add(times float64, known bool) string {
	if !known {
		return absent
	}
	*r = append(*r, times)
	return ratio(times)
}

func (r *ratios) geometricMean() string {
	if len(*r) == 0 {
		return absent
	}
	var logs float64
	for _, times := range *r {
		logs += math.Log(times)
	}
	return ratio(math.Exp(logs / float64(len(*r))))
}
