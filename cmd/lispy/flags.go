package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/cmd/lispy/internal/service"
	"github.com/lispy/lispy/internal/text"
)

// An amount is a positive count or size: 5000, 1e9, 100_000, 64MiB, 2GB.
type amount int

func (n *amount) UnmarshalText(given []byte) error {
	digits := strings.TrimRight(strings.ToLower(string(given)), "kmgib ")
	unit, known := map[string]float64{
		"": 1, "b": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30,
		"kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30,
	}[strings.TrimSpace(strings.ToLower(string(given))[len(digits):])]
	count, err := strconv.ParseFloat(strings.NewReplacer(",", "", "_", "").Replace(digits), 64)
	if err != nil || !known || math.IsNaN(count) || count*unit < 1 {
		return fmt.Errorf("expected a number above zero, such as 5000 or 64MiB, got %q", given)
	}
	*n = amount(min(count*unit, lispy.NoLimit))
	return nil
}

// A decimal is an integer whose leading zeros do not make it octal.
type decimal int64

func (n *decimal) UnmarshalText(given []byte) error {
	written, base := string(given), 0
	if digits := strings.TrimLeft(written, "+-"); len(digits) < 2 || digits[1] <= '9' || digits[1] == '_' {
		written, base = strings.ReplaceAll(written, "_", ""), 10
	}
	parsed, err := strconv.ParseInt(written, base, 64)
	if *n = decimal(parsed); err != nil {
		return fmt.Errorf("expected an integer of at most 64 bits, got %q", given)
	}
	return nil
}

// A span is a length of time as Go writes it, or with days or weeks first: 90s, 1h30m, 7d, 1d12h, 2w.
type span time.Duration

var daysFirst = text.Pattern(`^([\d.]+)([dw])(.*)$`)

func (s *span) UnmarshalText(given []byte) error {
	written := string(given)
	if parts := daysFirst().FindStringSubmatch(written); parts != nil {
		if count, err := strconv.ParseFloat(parts[1], 64); err == nil {
			written = fmt.Sprintf("%fh%s", count*map[string]float64{"d": 24, "w": 7 * 24}[parts[2]], parts[3])
		}
	}
	d, err := time.ParseDuration(written)
	if err != nil {
		return fmt.Errorf("expected a time such as 30s, 2h or 7d, got %q", given)
	}
	*s = span(d)
	return nil
}

// A lifetime is a span that is not zero, which a policy would take for none given.
type lifetime span

func (l *lifetime) UnmarshalText(given []byte) error {
	if err := (*span)(l).UnmarshalText(given); err != nil || *l != 0 {
		return err
	}
	return fmt.Errorf("expected a time above zero, such as 2h or 7d, got %q", given)
}

// A moment is a date in UTC, a time as RFC 3339 writes it, or a span before now.
type moment struct{ time.Time }

var timestamp = text.Pattern(`^([\d-]{10})[T ](\d\d:\d\d:)(\d\d)((?:\.\d+)?(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d))$`)

func (m *moment) UnmarshalText(given []byte) (err error) {
	var ago span
	if ago.UnmarshalText(given) == nil && ago >= 0 {
		m.Time = time.Now().Add(-time.Duration(ago))
		return nil
	}
	// Package time has no leap second, and takes offsets that RFC 3339 does not.
	written, layout, leap := strings.ToUpper(string(given)), time.DateOnly, time.Duration(0)
	if parts := timestamp().FindStringSubmatch(written); parts != nil {
		if parts[3] == "60" {
			parts[3], leap = "59", time.Second
		}
		written, layout = parts[1]+"T"+parts[2]+parts[3]+parts[4], time.RFC3339
	}
	if m.Time, err = time.Parse(layout, written); err == nil {
		m.Time = m.Add(leap)
		return nil
	}
	return fmt.Errorf("expected a date such as 2026-12-01, a time such as 2026-12-01T09:00:00Z, or an age such as 30d, got %q", given)
}

type limitFlags struct {
	MaxSteps       amount `group:"Limits" placeholder:"N" help:"Calls, and work inside builtins (default 100,000,000)."`
	MaxMemory      amount `group:"Limits" placeholder:"SIZE" help:"Bytes a run may keep alive (default 512MiB)."`
	MaxCallDepth   amount `group:"Limits" placeholder:"N" help:"Calls in progress (default 100,000)."`
	MaxReaderDepth amount `group:"Limits" placeholder:"N" help:"Nesting of source and JSON (default 1,000; at most 50,000)."`
	MaxSourceBytes amount `group:"Limits" placeholder:"SIZE" help:"One source file (default 1MiB)."`
	MaxOutputBytes amount `group:"Limits" placeholder:"SIZE" help:"Printed text (default 16MiB)."`
	MaxHostCalls   amount `group:"Limits" placeholder:"N" help:"Calls of the host's functions (default 100,000)."`
	Timeout        span   `group:"Limits" placeholder:"TIME" help:"Wall time, such as 5s."`
	Unlimited      bool   `group:"Limits" help:"Lift the limits on steps, memory, output and host calls. Grants nothing."`
}

func (f limitFlags) bounds() service.Bounds {
	liftable := func(given amount) int {
		if f.Unlimited && given == 0 {
			return lispy.NoLimit
		}
		return int(given)
	}
	return service.Bounds{Timeout: time.Duration(f.Timeout), Limits: lispy.Limits{
		Steps: liftable(f.MaxSteps), Memory: liftable(f.MaxMemory), OutputBytes: liftable(f.MaxOutputBytes),
		HostCalls: liftable(f.MaxHostCalls),
		CallDepth: int(f.MaxCallDepth), ReaderDepth: int(f.MaxReaderDepth), SourceBytes: int(f.MaxSourceBytes),
	}}
}

// programFlags say how a program is read, for running and for checking.
type programFlags struct {
	Profile    string   `enum:"core,default,rappterbook" default:"default" placeholder:"NAME" help:"default; core for the portable core alone; or rappterbook for that forum's dialect."`
	Input      []string `sep:"none" placeholder:"NAME=JSON" help:"Bind a global before the run. NAME=@FILE reads the JSON from a file."`
	Inputs     []string `sep:"none" placeholder:"FILE.json" help:"Bind a global for each member of a JSON object."`
	Host       string   `placeholder:"FILE" help:"Know the functions, inputs and libraries in a host's manifest."`
	Root       string   `placeholder:"DIR" help:"The folder that read-source and load may read (default: the program's)."`
	limitFlags `embed:""`
}

func (f programFlags) terms() service.Terms {
	return service.Terms{Bounds: f.bounds(), Profile: f.Profile, Inputs: f.Input, InputFiles: f.Inputs, Host: f.Host, Root: f.Root}
}

// grantFlags are for every command that runs a program.
type grantFlags struct {
	Seed     decimal `placeholder:"N" help:"Where random starts."`
	StateDir string  `placeholder:"DIR" help:"Grant rb-state and the other rb- readers this folder."`
	Trusted  bool    `help:"Grant read-file, write-file and file-exists? below the root."`
}

func (f grantFlags) request(terms service.Terms) service.RunRequest {
	return service.RunRequest{Terms: terms, Seed: int64(f.Seed), StateDir: f.StateDir, Trusted: f.Trusted}
}
