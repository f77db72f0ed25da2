package python

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/files"
)

// systemPaths is all that a sandbox sees of the machine, besides Python's own installation.
var systemPaths = []string{
	"/bin", "/sbin", "/lib", "/lib32", "/lib64", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/libexec", "/usr/share",
	"/usr/local/bin", "/usr/local/lib", "/usr/local/lib64", "/usr/local/share", "/nix/store",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/passwd", "/etc/group", "/etc/mime.types", "/etc/os-release",
}

// confine returns a command that runs another under bubblewrap: in namespaces
// of its own, so with no network, and with nothing writable but the scratch folder.
func (s *scratch) confine(inner *exec.Cmd) (*exec.Cmd, error) {
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("%w: it takes bubblewrap, which is for Linux only; do without, or use a Linux machine", ErrNoSandbox)
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, fmt.Errorf("%w: bwrap was not found; install the package bubblewrap", ErrNoSandbox)
	}
	if err := os.Mkdir(s.path("shm"), 0o700); err != nil {
		return nil, err
	}
	args := []string{"--unshare-all", "--die-with-parent", "--cap-drop", "ALL"}
	visible := slices.Clone(systemPaths)
	for _, prefix := range s.python.Prefixes {
		// A prefix may be the home folder itself, so it is never shown whole.
		for _, part := range []string{"bin", "lib", "lib64", "pyvenv.cfg"} {
			visible = append(visible, filepath.Join(prefix, part))
		}
	}
	slices.Sort(visible)
	for _, path := range slices.Compact(visible) {
		args = append(args, "--ro-bind-try", path, path)
	}
	executable := inner.Path
	if !slices.ContainsFunc(visible, func(dir string) bool { return strings.HasPrefix(executable, dir+"/") }) {
		if executable, err = files.Resolve(executable); err != nil {
			return nil, err
		}
		args = append(args, "--ro-bind", executable, executable)
	}
	args = append(args, "--proc", "/proc", "--dev", "/dev", "--bind", s.path("shm"), "/dev/shm", "--remount-ro", "/dev",
		"--bind", s.dir, s.dir, "--bind", s.path("home"), s.temporary, "--remount-ro", "/", "--chdir", inner.Dir, "--", executable)
	cmd := exec.Command(bwrap, append(args, inner.Args[1:]...)...)
	// Each of malloc's arenas reserves 64 MiB of the address space that the memory limit bounds.
	cmd.Dir, cmd.Env = inner.Dir, append(inner.Env, "MALLOC_ARENA_MAX=1")
	return cmd, nil
}
