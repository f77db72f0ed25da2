package python

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/remedy"
)

// An interpreter is what a command says of itself. Runs use Executable, since
// the shims of version managers do not work in a scrubbed environment.
type interpreter struct {
	Executable     string
	Implementation string
	Version        [3]int
	Prefixes       []string // where it and its packages are installed

	stamp string // of the command and the executable, when it was asked
}

func (i interpreter) String() string {
	return fmt.Sprintf("%s %d.%d.%d", i.Implementation, i.Version[0], i.Version[1], i.Version[2])
}

// versionQuery also runs on Python 2, so that an error can name the version.
const versionQuery = `import sys
sys.path[:] = [p for p in sys.path if p]
import json, platform
print(json.dumps(dict(Executable=sys.executable, Implementation=platform.python_implementation(), Version=sys.version_info[:3],
    Prefixes=[sys.prefix, sys.exec_prefix, getattr(sys, "base_prefix", sys.prefix), getattr(sys, "base_exec_prefix", sys.prefix)])))`

// identified maps a command's path to its interpreter.
var identified sync.Map

func (r Runtime) find(ctx context.Context, t *gate.Target) (interpreter, error) {
	commands := []string{"python3", "python"}
	if named := cmp.Or(r.Interpreter, t.Interpreter); named != "" {
		commands = []string{named}
	} else if runtime.GOOS == "windows" {
		commands = append(commands, "py")
	}
	var faults []string
	for _, command := range commands {
		found, err := identify(ctx, command)
		switch {
		case ctx.Err() != nil:
			return interpreter{}, ctx.Err()
		case err != nil:
			faults = append(faults, err.Error())
		case found.Implementation != "CPython" || slices.Compare(found.Version[:2], []int{3, 8}) < 0:
			faults = append(faults, fmt.Sprintf("%s is %s", command, found))
		default:
			return found, nil
		}
	}
	return interpreter{}, remedy.Errorf(remedy.Python, "%w: %s; install CPython 3.8 or later, or name one", ErrNoPython, strings.Join(faults, ", and "))
}

func identify(ctx context.Context, command string) (interpreter, error) {
	path, err := exec.LookPath(command)
	if err != nil {
		return interpreter{}, fmt.Errorf("%s was not found", command)
	}
	if known, ok := identified.Load(path); ok && known.(interpreter).stamp == stampOf(path, known.(interpreter).Executable) {
		return known.(interpreter), nil
	}
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "-E", "-c", versionQuery)
	cmd.WaitDelay = time.Second
	answer, err := cmd.Output()
	if err != nil {
		return interpreter{}, fmt.Errorf("%s does not run as Python (%w)", command, err)
	}
	var found interpreter
	if json.Unmarshal(answer, &found) != nil || found.Executable == "" {
		return interpreter{}, fmt.Errorf("%s does not answer as Python", command)
	}
	found.stamp = stampOf(path, found.Executable)
	identified.Store(path, found)
	return found, nil
}
