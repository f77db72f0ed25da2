package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/lisp"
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
	MaxMemory      amount        `group:"Limits" placeholder:"SIZE" help:"Bytes a run may allocate in all (default 512MiB)."`
	MaxCallDepth   amount        `group:"Limits" placeholder:"N" help:"Calls in progress (default 100,000)."`
	MaxReaderDepth amount        `group:"Limits" placeholder:"N" help:"Nesting of source and JSON (default 1,000; at most 50,000)."`
	MaxSourceBytes amount        `group:"Limits" placeholder:"SIZE" help:"One source file (default 1MiB)."`
	MaxOutputBytes amount        `group:"Limits" placeholder:"SIZE" help:"Printed text (default 16MiB)."`
	Timeout        time.Duration `group:"Limits" placeholder:"TIME" help:"Wall time, such as 5s."`
	Unlimited      bool          `group:"Limits" help:"Lift the limits on steps, memory and output. Grants nothing."`
}

func (f limitFlags) limits() lispy.Limits {
	liftable := func(given amount) int {
		if f.Unlimited && given == 0 {
			return lispy.NoLimit
		}
		return int(given)
	}
	return lispy.Limits{
		Steps: liftable(f.MaxSteps), Memory: liftable(f.MaxMemory), OutputBytes: liftable(f.MaxOutputBytes),
		CallDepth: int(f.MaxCallDepth), ReaderDepth: int(f.MaxReaderDepth), SourceBytes: int(f.MaxSourceBytes),
	}
}

// programFlags say how a program is read, for running and for checking.
type programFlags struct {
	Profile    string   `enum:"core,default" default:"default" placeholder:"NAME" help:"default, or core for the portable core alone."`
	Input      []string `sep:"none" placeholder:"NAME=JSON" help:"Bind a global before the run."`
	Root       string   `placeholder:"DIR" help:"The folder that read-source and load may read (default: the program's)."`
	limitFlags `embed:""`
}

func (f programFlags) options(root string) []lispy.Option {
	options := []lispy.Option{lispy.WithLimits(f.limits()), lispy.WithSources(sourceFolder{files.Dir(root)})}
	if f.Profile == "core" {
		options = append(options, lispy.WithCoreProfile())
	}
	return options
}

func (f programFlags) inputs() (lispy.Inputs, error) {
	inputs := lispy.Inputs{}
	for _, given := range f.Input {
		name, value, found := strings.Cut(given, "=")
		if !found || name == "" {
			return nil, fmt.Errorf("--input: expected NAME=JSON, got %q", given)
		}
		if _, err := lisp.ParseJSON(lisp.Unmetered{}, value, f.limits().Resolved().ReaderDepth); err != nil {
			return nil, fmt.Errorf(`--input %s: %w; a string needs its quotes, as in --input '%[1]s="text"'`, name, err)
		}
		inputs[name] = json.RawMessage(value)
	}
	return inputs, nil
}

// rootFor returns the given folder, or else that of the file.
func rootFor(given, file string) (string, error) {
	if given != "" {
		return given, checkFolder("--root", given)
	}
	return filepath.Dir(file), nil
}

func checkFolder(flag, dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return fmt.Errorf("%s: cannot open %w", flag, files.Explain(dir, err))
	}
	if !info.IsDir() {
		return fmt.Errorf("%s: %s is not a folder", flag, dir)
	}
	return nil
}

// below returns a path relative to root and with slashes, and whether it lies below root.
func below(root, path string) (string, bool) {
	resolve := func(dir string) string {
		if absolute, err := filepath.Abs(dir); err == nil {
			dir = absolute
		}
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
		}
		return dir
	}
	if root == filepath.Dir(path) {
		return filepath.Base(path), true
	}
	path = filepath.Clean(path)
	relative, err := filepath.Rel(resolve(root), filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path)))
	if err != nil || !filepath.IsLocal(relative) {
		return filepath.Base(path), false
	}
	return filepath.ToSlash(relative), true
}

// read returns a file, or standard input for "-". It stops one byte past the
// limit, which is enough for the reader of the bytes to refuse them.
func (a *app) read(name string, limit int) ([]byte, error) {
	from := a.in
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, fmt.Errorf("cannot open %w", files.Explain(name, err))
		}
		defer func() { _ = file.Close() }() // it was only read
		from = file
	}
	data, err := io.ReadAll(io.LimitReader(from, int64(limit)+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read %w", files.Explain(name, err))
	}
	return data, nil
}
