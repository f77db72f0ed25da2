package python

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/lispy/lispy/gate"
)

//go:embed driver/*.py
var drivers embed.FS

// A scratch is a private folder for one Python process. It holds the drivers,
// their job and report, a home, and below root a copy of the target's files.
type scratch struct {
	python    interpreter
	dir, root string
}

// newScratch copies the named files of a target. The caller must call remove.
func (r Runtime) newScratch(ctx context.Context, target *gate.Target, names []string) (*scratch, error) {
	python, err := r.find(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "lispy-python-")
	if err != nil {
		return nil, fmt.Errorf("making a scratch folder for Python: %w", err)
	}
	// Python reports resolved paths, and they have to be recognised.
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	s := &scratch{python, dir, filepath.Join(dir, "target")}
	if err := s.fill(target, names); err != nil {
		s.remove()
		return nil, fmt.Errorf("copying the target to a scratch folder: %w", err)
	}
	return s, nil
}

func (s *scratch) path(name string) string { return filepath.Join(s.dir, name) }

func (s *scratch) fill(target *gate.Target, names []string) error {
	err := errors.Join(os.CopyFS(s.dir, drivers), os.Mkdir(s.root, 0o700), os.Mkdir(s.path("home"), 0o700))
	if err != nil {
		return err
	}
	for _, name := range names {
		local, err := filepath.Localize(name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		copied := filepath.Join(s.root, local)
		data, _ := target.File(name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(copied), 0o700), os.WriteFile(copied, data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// remove does its best: what is left in the temporary folder harms no later run.
func (s *scratch) remove() {
	if os.RemoveAll(s.dir) == nil {
		return
	}
	// The target may have made folders read-only.
	_ = filepath.WalkDir(s.dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(s.dir)
}

func (s *scratch) environment() []string {
	env := []string{"PYTHONHASHSEED=0", "PYTHONUTF8=1", "PYTHONDONTWRITEBYTECODE=1", "PYTHONUNBUFFERED=1", "TZ=UTC"}
	for _, name := range []string{"HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"} {
		env = append(env, name+"="+s.path("home"))
	}
	// Without these some interpreters do not start, or cannot start other programs.
	for _, name := range []string{"PATH", "SYSTEMROOT", "LD_LIBRARY_PATH"} {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// drive runs a driver on a job, and decodes the report that it leaves.
func (s *scratch) drive(ctx context.Context, driver string, job, report any, within bounds, output io.Writer) error {
	encoded, err := json.Marshal(job)
	if err != nil {
		return err
	}
	if err := os.WriteFile(s.path("job.json"), encoded, 0o600); err != nil {
		return err
	}
	cmd := exec.Command(s.python.Executable, s.path("driver/"+driver), s.path("job.json"), s.path("report.json"))
	cmd.Dir, cmd.Env = s.root, s.environment()
	lastWords, err := supervise(ctx, cmd, within, output)
	if err != nil {
		return err
	}
	if encoded, err = os.ReadFile(s.path("report.json")); err != nil || json.Unmarshal(encoded, report) != nil {
		return &abruptEnd{cmd.ProcessState, s.anonymous(lastWords)}
	}
	return nil
}

// anonymous gives the scratch folder the same name in every run, and every path forward slashes.
func (s *scratch) anonymous(text string) string {
	return strings.ReplaceAll(forwardSlashes(text), forwardSlashes(s.dir), "/scratch")
}

// forwardSlashes also undoes the doubling of backslashes by repr.
func forwardSlashes(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\\`, "/"), `\`, "/")
}
