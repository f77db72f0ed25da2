package python

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/files"
)

// systemPaths is all that a sandbox sees of the machine, besides Python's own installation.
var systemPaths = []string{
	"/bin", "/sbin", "/lib", "/lib32", "/lib64", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/libexec", "/usr/share",
	"/usr/local/bin", "/usr/local/lib", "/usr/local/lib64", "/usr/local/share", "/nix/store",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/passwd", "/etc/group", "/etc/mime.types", "/etc/os-release",
}

func findSandbox() (bwrap string, err error) {
	if runtime.GOOS != "linux" {
		return "", fmt.Errorf("%w: it takes bubblewrap, which is for Linux only; use a Linux machine", gate.ErrNoSandbox)
	}
	if bwrap, err = exec.LookPath("bwrap"); err != nil {
		return "", fmt.Errorf("%w: bwrap was not found; install the package bubblewrap", gate.ErrNoSandbox)
	}
	return bwrap, nil
}

// visiblePaths returns what a sandbox may read: the system, Python, and the target's packages.
func (s *scratch) visiblePaths() (visible []string) {
	visible = slices.Clone(systemPaths)
	for _, prefix := range s.python.Prefixes {
		// A prefix may be the home folder or a project's, so it is never shown whole.
		parts := []string{"bin", "lib", "lib64", "pyvenv.cfg"}
		if stampOf(filepath.Join(prefix, "conda-meta"), filepath.Join(prefix, "pyvenv.cfg")) != "" {
			parts = append(parts, "share", "include", "libexec", "ssl")
			settings, _ := os.ReadDir(filepath.Join(prefix, "etc"))
			for _, entry := range settings {
				if entry.Name() != "conda" { // whose scripts often set credentials
					parts = append(parts, filepath.Join("etc", entry.Name()))
				}
			}
		}
		for _, part := range parts {
			visible = append(visible, filepath.Join(prefix, part))
		}
	}
	if s.installed != nil {
		for _, path := range slices.Concat(slices.Collect(maps.Values(s.installed.Links)), s.installed.Folders) {
			if !isBelowAny(visible, path) {
				visible = append(visible, path)
			}
		}
	}
	slices.Sort(visible)
	return slices.Compact(visible)
}

func isBelowAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(path, dir+"/") })
}

// confine returns a command that runs another under bubblewrap: in namespaces
// of its own, so with no network, and with nothing writable but the scratch folder.
func (s *scratch) confine(inner *exec.Cmd) (*exec.Cmd, error) {
	bwrap, err := findSandbox()
	if err != nil {
		return nil, err
	}
	hosts := []byte("127.0.0.1 localhost\n::1 localhost\n")
	if err := errors.Join(os.Mkdir(s.path("shm"), 0o700), os.Mkdir(s.path("tmp"), 0o700), os.WriteFile(s.path("hosts"), hosts, 0o600)); err != nil {
		return nil, err
	}
	args := []string{"--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--bind", s.path("tmp"), "/tmp", "--ro-bind", s.path("hosts"), "/etc/hosts"}
	visible := s.visiblePaths()
	for _, path := range visible {
		args = append(args, "--ro-bind-try", path, path)
	}
	executable := inner.Path
	if !isBelowAny(visible, executable) {
		if executable, err = files.Resolve(executable); err != nil {
			return nil, err
		}
		args = append(args, "--ro-bind", executable, executable)
	}
	args = append(args, "--proc", "/proc", "--dev", "/dev", "--bind", s.path("shm"), "/dev/shm", "--remount-ro", "/dev",
		"--bind", s.dir, s.dir, "--bind", s.path("home"), s.temporary, "--remount-ro", "/", "--chdir", inner.Dir, "--", executable)
	cmd := exec.Command(bwrap, append(args, inner.Args[1:]...)...)
	cmd.Dir, cmd.Env = inner.Dir, inner.Env
	return cmd, nil
}
