package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/service"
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

type limitFlags struct {
	MaxSteps       amount        `group:"Limits" placeholder:"N" help:"Calls, and work inside builtins (default 100,000,000)."`
	MaxMemory      amount        `group:"Limits" placeholder:"SIZE" help:"Bytes a run may keep alive (default 512MiB)."`
	MaxCallDepth   amount        `group:"Limits" placeholder:"N" help:"Calls in progress (default 100,000)."`
	MaxReaderDepth amount        `group:"Limits" placeholder:"N" help:"Nesting of source and JSON (default 1,000; at most 50,000)."`
	MaxSourceBytes amount        `group:"Limits" placeholder:"SIZE" help:"One source file (default 1MiB)."`
	MaxOutputBytes amount        `group:"Limits" placeholder:"SIZE" help:"Printed text (default 16MiB)."`
	Timeout        time.Duration `group:"Limits" placeholder:"TIME" help:"Wall time, such as 5s."`
	Unlimited      bool          `group:"Limits" help:"Lift the limits on steps, memory and output. Grants nothing."`
}

func (f limitFlags) bounds() service.Bounds {
	liftable := func(given amount) int {
		if f.Unlimited && given == 0 {
			return lispy.NoLimit
		}
		return int(given)
	}
	return service.Bounds{Timeout: f.Timeout, Limits: lispy.Limits{
		Steps: liftable(f.MaxSteps), Memory: liftable(f.MaxMemory), OutputBytes: liftable(f.MaxOutputBytes),
		CallDepth: int(f.MaxCallDepth), ReaderDepth: int(f.MaxReaderDepth), SourceBytes: int(f.MaxSourceBytes),
	}}
}

// programFlags say how a program is read, for running and for checking.
type programFlags struct {
	Profile    string   `enum:"core,default" default:"default" placeholder:"NAME" help:"default, or core for the portable core alone."`
	Input      []string `sep:"none" placeholder:"NAME=JSON" help:"Bind a global before the run. NAME=@FILE reads the JSON from a file."`
	Inputs     []string `sep:"none" placeholder:"FILE.json" help:"Bind a global for each member of a JSON object."`
	Host       string   `placeholder:"FILE" help:"Know the functions, inputs and libraries in a host's manifest."`
	Root       string   `placeholder:"DIR" help:"The folder that read-source and load may read (default: the program's)."`
	limitFlags `embed:""`
}

func (f programFlags) terms() service.Terms {
	return service.Terms{Bounds: f.bounds(), Core: f.Profile == "core", Inputs: f.Input, InputFiles: f.Inputs, Host: f.Host, Root: f.Root}
}
