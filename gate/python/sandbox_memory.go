package python

import (
	"bytes"
	"context"
	"os"
	"strconv"
	"time"
)

// A limit on the address space would also count what threads and libraries only
// reserve, so the memory that a sandbox's processes really use is watched.

// watchMemory calls stop once a descendant of a process uses more than limit bytes.
func watchMemory(ctx context.Context, root, limit int, stop func()) {
	isDescendant := map[int]bool{root: true}
	for ticks := time.Tick(10 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		entries, _ := os.ReadDir("/proc") // bubblewrap has failed without it
		alive := map[int]bool{}
		for _, entry := range entries {
			if process, err := strconv.Atoi(entry.Name()); err == nil {
				if alive[process] = descends(process, isDescendant); alive[process] && memoryOf(process) > limit {
					stop()
					return
				}
			}
		}
		isDescendant = alive
	}
}

// descends goes by a process's parents, and adds what it learns to known.
func descends(process int, known map[int]bool) bool {
	is, isKnown := known[process]
	if !isKnown && process > 1 {
		known[process] = false // in case ids that were used again make a cycle
		is = descends(statusOf(process, "PPid")[0], known)
		known[process] = is
	}
	return is
}

func memoryOf(process int) int {
	kibibytes := statusOf(process, "RssAnon", "RssShmem", "VmSwap")
	return (kibibytes[0] + kibibytes[1] + kibibytes[2]) << 10
}

// statusOf returns numbers from a process's status, or zeros if it has ended.
func statusOf(process int, names ...string) []int {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(process) + "/status")
	numbers := make([]int, len(names))
	for i, name := range names {
		if _, rest, found := bytes.Cut(status, []byte("\n"+name+":")); found {
			numbers[i], _ = strconv.Atoi(string(bytes.Fields(rest[:min(len(rest), 32)])[0]))
		}
	}
	return numbers
}
