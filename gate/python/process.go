package python

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/lisp"
)

const defaultTimeout = 30 * time.Second

// bounds are the limits of one process.
type bounds struct {
	time        time.Duration // none if negative
	outputBytes int           // of standard output and standard error together
	memory      int           // of each process in a sandbox; none if 0
}

// An abruptEnd is a process that left no report.
type abruptEnd struct {
	state     *os.ProcessState
	lastWords string
}

func (e *abruptEnd) Error() string {
	how := fmt.Sprintf("Python left with neither an exception nor a normal end, as os._exit does (%s)", e.state)
	if !e.state.Exited() {
		how = fmt.Sprintf("Python was killed (%s)", e.state)
	}
	if e.lastWords != "" {
		how += "; its last words were: " + e.lastWords
	}
	return how
}

// supervise runs a command within bounds, and ends whatever it started. How it exited is no error.
func supervise(parent context.Context, cmd *exec.Cmd, within bounds, output, complaints io.Writer) error {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	stdout, err := newPipe()
	if err != nil {
		return err
	}
	defer stdout.close()
	stderr, err := newPipe()
	if err != nil {
		return err
	}
	defer stderr.close()
	cmd.Stdout, cmd.Stderr = stdout.in, stderr.in
	killGroup, err := startGroup(cmd)
	if err != nil {
		return remedy.Errorf(remedy.Python, "%w: %w; name another", ErrNoPython, err)
	}
	killGroup = sync.OnceFunc(killGroup)
	defer context.AfterFunc(ctx, killGroup)()
	if within.time > 0 {
		defer time.AfterFunc(within.time, func() {
			stop(remedy.Errorf(&lisp.LimitError{Limit: lisp.LimitTime}, "%w: Python ran for more than %s", ErrLimit, within.time))
		}).Stop()
	}
	if within.memory > 0 {
		go watchMemory(ctx, cmd.Process.Pid, within.memory, func() { stop(outOfMemory(within.memory)) })
	}

	var room atomic.Int64
	room.Store(int64(within.outputBytes))
	var copying sync.WaitGroup
	for from, to := range map[*pipe]io.Writer{stdout: output, stderr: complaints} {
		copying.Go(func() {
			if err := from.drain(ctx, to, &room); errors.Is(err, ErrLimit) {
				stop(remedy.Errorf(&lisp.LimitError{Limit: lisp.LimitOutputBytes}, "%w: Python printed more than %d bytes", err, within.outputBytes))
			} else if err != nil {
				stop(err)
			}
		})
	}
	err = cmd.Wait()
	killGroup()
	stdout.expectEnd()
	stderr.expectEnd()
	copying.Wait()

	switch {
	case parent.Err() != nil:
		return parent.Err()
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case cmd.ProcessState == nil:
		return err
	}
	return nil
}

func outOfMemory(limit int) error {
	return remedy.Errorf(&lisp.LimitError{Limit: lisp.LimitMemory}, "%w: Python needed more than %d MiB of memory", ErrLimit, limit>>20)
}

// A pipe carries a process's output. Unlike those of os/exec, it lets Wait
// return while the process's children still hold it.
type pipe struct {
	out, in *os.File
	ending  atomic.Bool
}

func newPipe() (*pipe, error) {
	out, in, err := os.Pipe()
	return &pipe{out: out, in: in}, err
}

func (p *pipe) close() { _, _ = p.in.Close(), p.out.Close() }

// expectEnd makes drain stop once the pipe is empty, since a child that has left
// the process group may hold the pipe, and write to it, for ever.
func (p *pipe) expectEnd() {
	p.ending.Store(true)
	_ = p.in.Close()
	_ = p.out.SetReadDeadline(time.Now().Add(200 * time.Millisecond))
}

// drain copies until the pipe ends, or returns ErrLimit when room is used up.
func (p *pipe) drain(ctx context.Context, to io.Writer, room *atomic.Int64) error {
	const largestPipe = 1 << 20
	buffer := make([]byte, 32<<10)
	for unread := largestPipe; ctx.Err() == nil && unread > 0; {
		ending := p.ending.Load()
		if ending {
			p.expectEnd()
		}
		n, err := p.out.Read(buffer)
		if err != nil {
			break
		}
		if ending && n < len(buffer) {
			unread = 0
		} else if ending {
			unread -= n
		}
		excess := max(0, -room.Add(-int64(n)))
		if _, err := to.Write(buffer[:max(0, int64(n)-excess)]); err != nil {
			return err
		}
		if excess > 0 {
			return ErrLimit
		}
	}
	return nil
}
