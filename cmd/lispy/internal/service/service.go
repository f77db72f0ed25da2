// Package service is the work behind every front end: running, checking and
// describing programs, and keeping a gate. Each operation takes a request, and
// returns a response whose JSON is what the command prints. Nothing here prints.
package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/internal/files"
)

// A Service holds the settings that all operations share.
type Service struct {
	// GateDir is the gate's folder. If it is empty, gate operations use
	// DefaultGateDir, and a run has a throwaway gate.
	GateDir string
	// Python names the interpreter. AllowPython lets a program evaluate Python, and Sandbox confines it.
	Python               string
	AllowPython, Sandbox bool
	// NoSandbox runs Python that is fetched from a gate without the sandbox that it has by default.
	NoSandbox bool
	// Stdin is what the file name "-" reads.
	Stdin io.Reader
}

// Status starts every response.
type Status = api.Status

var succeeded = api.Succeeded

// Bounds are the limits of a run, and its time.
type Bounds struct {
	Limits  lispy.Limits
	Timeout time.Duration // none if zero
}

// WithTimeout returns a context that ends when the time is up.
func (b Bounds) WithTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if b.Timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, b.Timeout)
}

// A SettingError is a setting of a request that is wrong. A front end puts its own name for the setting first.
type SettingError struct {
	Setting string
	Err     error
}

func (e *SettingError) Error() string { return e.Err.Error() }

func (e *SettingError) Unwrap() error { return e.Err }

func badSetting(setting, format string, args ...any) error {
	return &SettingError{Setting: setting, Err: fmt.Errorf(format, args...)}
}

// ReadFile returns a file, or standard input for "-". It stops one byte past
// the limit, which is enough for the reader of the bytes to refuse them.
func (s *Service) ReadFile(name string, limit int) ([]byte, error) {
	from := s.Stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil && strings.HasPrefix(name, "eyJ") && strings.Count(name, ".") == 2 {
			return nil, errors.New("that is a token, and a file is wanted; save it in one, or give - and send it on standard input")
		} else if err != nil {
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

// rootFor returns the given folder, or else that of the file.
func rootFor(given, file string) (string, error) {
	if given != "" {
		return given, checkFolder("root", given)
	}
	return filepath.Dir(file), nil
}

func checkFolder(setting, dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return badSetting(setting, "cannot open %w", files.Explain(dir, err))
	}
	if !info.IsDir() {
		return badSetting(setting, "%s is not a folder", dir)
	}
	return nil
}

// below returns a path relative to root and with slashes, and whether it lies
// below root. The file itself may be a link, which keeps its own name.
func below(root, path string) (string, bool) {
	if root == filepath.Dir(path) {
		return filepath.Base(path), true
	}
	path = filepath.Clean(path)
	if dir, inside := files.Below(root, filepath.Dir(path)); inside {
		name := filepath.Join(dir, filepath.Base(path))
		return filepath.ToSlash(name), filepath.IsLocal(name)
	}
	if name, isRoot := files.Below(root, path); isRoot && name == "." {
		return name, true
	}
	return filepath.Base(path), false
}
