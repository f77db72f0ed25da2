package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/show"
	"github.com/lispy/lispy/internal/text"
)

type listCommand struct {
	All   bool   `help:"List the whole ledger: refusals, revocations and changes too, and with --json the evidence."`
	ID    string `placeholder:"ID" help:"Only this candidate's."`
	Since moment `placeholder:"WHEN" help:"Only from a date (2026-12-01), a time, or an age (7d) on."`
	Limit amount `placeholder:"N" help:"Only the oldest N."`
	After int64  `placeholder:"POSITION" help:"Go on where an earlier list reached its limit."`
}

func (c *listCommand) Run(a *app) error {
	q := gate.Query{Candidate: c.ID, Since: c.Since.Time, Limit: int(c.Limit), After: c.After, Brief: !a.JSON}
	if c.All {
		l := &listing[gate.Record]{app: a, member: "records", heading: "AT\tEVENT\tID\tDETAIL", cells: recordCells}
		return l.end(a.service.ListRecords(a.ctx, q, l.add))
	}
	l := &listing[gate.Standing]{app: a, member: "keys", heading: "ID\tSTATUS\tEVIDENCE\tGRANTED\tEXPIRES\tIDENTITY", cells: keyCells}
	return l.end(a.service.ListKeys(a.ctx, q, l.add))
}

func keyCells(k gate.Standing) []string {
	return []string{k.ID, k.Status, string(k.Evidence), k.GrantedAt.Format(time.RFC3339), k.ExpiresAt.Format(time.RFC3339), cmp.Or(string(k.Identity), "-")}
}

func recordCells(r gate.Record) []string {
	return []string{r.At.Format(time.RFC3339), string(r.Event), cmp.Or(r.Candidate, "-"), cmp.Or(string(r.Code), r.Reason, r.KeyID)}
}

// A listing prints a table, or one JSON object, a page at a time.
type listing[Item any] struct {
	*app
	member, heading string
	cells           func(Item) []string

	page    []Item
	printed int
}

func (l *listing[Item]) add(item Item) error {
	const pageSize = 500
	if len(l.page) == pageSize {
		// Whether a long list is whole is known only at its end, so there "ok" comes last.
		if err := l.printPage("{"); err != nil {
			return err
		}
	}
	l.page = append(l.page, item)
	return nil
}

func (l *listing[Item]) printPage(opening string) error {
	var out bytes.Buffer
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	if l.printed == 0 && l.JSON {
		fmt.Fprintf(&out, "%s%q:[", opening, l.member)
	} else if l.printed == 0 {
		fmt.Fprintln(table, l.heading)
	}
	for _, item := range l.page {
		if l.printed++; !l.JSON {
			fmt.Fprintln(table, row(l.cells(item)))
		} else if l.printed == 1 {
			out.WriteString(inlineJSON(item))
		} else {
			out.WriteString("," + inlineJSON(item))
		}
	}
	l.page = l.page[:0]
	_ = table.Flush() // a Buffer cannot fail
	_, err := out.WriteTo(l.Out)
	return err
}

func (l *listing[Item]) end(next int64, err error) error {
	isLong := l.printed > 0
	if err == nil {
		err = l.printPage(`{"ok":true,`)
	}
	switch {
	case err != nil && (!isLong || !l.JSON):
		return err
	case err != nil:
		failure, status := failureOf(err)
		fmt.Fprintln(l.Out, "],"+strings.TrimPrefix(inlineJSON(failure), "{"))
		return exitStatus(status)
	case l.JSON:
		closing := "]"
		if next > 0 {
			closing += fmt.Sprint(`,"next":`, next)
		}
		if isLong {
			closing += `,"ok":true`
		}
		fmt.Fprintln(l.Out, closing+"}")
	case next > 0:
		l.Note(fmt.Sprint("note: there are more; go on with --after ", next))
	}
	return nil
}

func inlineJSON(v any) string {
	var out strings.Builder
	_ = show.WriteJSON(&out, v) // nothing that is listed has a value that can fail
	return strings.TrimSuffix(out.String(), "\n")
}

func row(cells []string) string {
	for i, cell := range cells {
		cells[i] = text.SafeLine(cell)
	}
	return strings.Join(cells, "\t")
}
