package python

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/files"
)

//go:embed driver/*.py
var drivers embed.FS

// A scratch is a private folder for one Python process. It holds the drivers,
// their job and report, a home, and below root a copy of the target's files.
type scratch struct {
	python    interpreter
	dir, root string
	temporary string        // the target's TMPDIR
	top       string        // dir, or a folder above it that is to be removed too
	installed *installation // nil if Python sees all of its packages
}

// newScratch copies the named files of a target. The caller must call remove.
func (r Runtime) newScratch(ctx context.Context, target *gate.Target, names []string) (*scratch, error) {
	return r.newScratchAt(ctx, target, names, 0)
}

// newScratchAt puts the folder some levels deeper, as another machine's might be.
func (r Runtime) newScratchAt(ctx context.Context, target *gate.Target, names []string, depth int) (*scratch, error) {
	python, err := r.find(ctx, target)
	if err != nil {
		return nil, err
	}
	top, err := os.MkdirTemp("", "lispy-python-")
	if err != nil {
		return nil, fmt.Errorf("making a scratch folder for Python: %w", err)
	}
	// Python reports resolved paths, and they have to be recognised.
	if resolved, err := files.Resolve(top); err == nil {
		top = resolved
	}
	dir := filepath.Join(top, strings.Repeat("deeper/", depth))
	s := &scratch{python: python, top: top, dir: dir, root: filepath.Join(dir, "target"), temporary: filepath.Join(dir, "home")}
	s.shortenTemporary()
	if err := s.fill(target, names); err != nil {
		s.remove()
		return nil, fmt.Errorf("copying the target to a scratch folder: %w", err)
	}
	return s, nil
}

// shortenTemporary reaches a long TMPDIR through a short link, since multiprocessing
// makes sockets there, and the path of a socket has about 100 bytes at most.
func (s *scratch) shortenTemporary() {
	const longest = 64
	link := "/tmp/lispy-" + rand.Text()[:10]
	if len(s.temporary) > longest && runtime.GOOS != "windows" && os.Symlink(s.temporary, link) == nil {
		s.temporary = link
	}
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
	if s.temporary != s.path("home") {
		_ = os.Remove(s.temporary)
	}
	if os.RemoveAll(s.top) == nil {
		return
	}
	// The target may have made folders read-only.
	_ = filepath.WalkDir(s.dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(s.top)
}

func (s *scratch) environment(l *launch) []string {
	env := []string{
		fmt.Sprint("PYTHONHASHSEED=", l.hashSeed), "PYTHONUTF8=1", "PYTHONDONTWRITEBYTECODE=1", "PYTHONUNBUFFERED=1", "TZ=UTC",
		"HOME=" + s.path("home"), "USERPROFILE=" + s.path("home"), "TMPDIR=" + s.temporary, "TEMP=" + s.temporary, "TMP=" + s.temporary,
	}
	if s.installed != nil {
		env = append(env, "PYTHONPATH="+s.path("startup"))
	}
	// Without these some interpreters do not start, or cannot start other programs.
	passed := []string{"PATH", "SYSTEMROOT", "LD_LIBRARY_PATH"}
	if l.seesHome {
		passed = append(passed, "HOME", "USERPROFILE", "APPDATA", "PYTHONUSERBASE")
	}
	for _, name := range passed {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// A launch is the terms of one driver's process.
type launch struct {
	driver    string
	within    bounds
	hashSeed  int
	sandboxed bool
	seesHome  bool   // and so the user's own site-packages
	stdin     string // a file of the target, or ""
	output    io.Writer
	stderr    errorStream
}

// drive runs a driver on a job, and decodes the report that it leaves.
func (s *scratch) drive(ctx context.Context, l *launch, job, report any) error {
	encoded, err := json.Marshal(job)
	if err != nil {
		return err
	}
	if err := os.WriteFile(s.path("job.json"), encoded, 0o600); err != nil {
		return err
	}
	cmd := exec.Command(s.python.Executable, s.path("driver/"+l.driver), s.path("job.json"), s.path("report.json"))
	cmd.Dir, cmd.Env = s.root, s.environment(l)
	if s.installed != nil {
		cmd.Args = slices.Insert(cmd.Args, 1, "-S")
	}
	if l.sandboxed {
		if cmd, err = s.confine(cmd); err != nil {
			return err
		}
	}
	if l.stdin != "" {
		input, err := os.OpenInRoot(s.root, l.stdin)
		if err != nil {
			return files.Explain(l.stdin, err)
		}
		defer func() { _ = input.Close() }() // it was only read
		cmd.Stdin = input
	}
	if err := supervise(ctx, cmd, l.within, l.output, &l.stderr); err != nil {
		return err
	}
	// The target could have left a link or a pipe in the report's place.
	const largestReport = 256 << 20
	encoded, err = files.Read(files.Dir(s.dir), "report.json", largestReport, nil)
	switch lastWords := s.anonymous(l.stderr.lastLine()); {
	case err == nil && json.Unmarshal(encoded, report) == nil:
		return nil
	case l.sandboxed && strings.HasPrefix(lastWords, "bwrap: "):
		return fmt.Errorf("%w: this system does not let bubblewrap make one (%s); allow user namespaces", gate.ErrNoSandbox, lastWords)
	default:
		return &abruptEnd{state: cmd.ProcessState, lastWords: lastWords}
	}
}

// anonymous gives the scratch folder the same name in every run, and every path forward slashes.
func (s *scratch) anonymous(text string) string {
	text = strings.ReplaceAll(forwardSlashes(text), forwardSlashes(s.temporary), "/scratch/home")
	return strings.ReplaceAll(text, forwardSlashes(s.dir), "/scratch")
}

// forwardSlashes also undoes the doubling of backslashes by repr.
func forwardSlashes(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\\`, "/"), `\`, "/")
}
