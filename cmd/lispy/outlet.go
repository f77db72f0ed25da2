package main

import (
	"bufio"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/lispy/lispy/internal/text"
)

// An outlet is standard output or error. It buffers, but never for long, and
// keeps a program's control characters from a terminal.
type outlet struct {
	file       *os.File
	isTerminal bool

	mu      sync.Mutex
	buffer  *bufio.Writer
	flusher *time.Timer
	written bool
	midLine bool
}

func newOutlet(file *os.File) *outlet {
	return &outlet{file: file, isTerminal: isTerminal(file), buffer: bufio.NewWriter(file)}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (o *outlet) Write(data []byte) (int, error) {
	if len(data) == 0 {
		return 0, nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.written, o.midLine = true, data[len(data)-1] != '\n'
	if o.flusher == nil {
		o.flusher = time.AfterFunc(20*time.Millisecond, func() { _ = o.flush() }) // the buffer keeps its error
	}
	if !o.isTerminal {
		return o.buffer.Write(data)
	}
	_, err := o.buffer.WriteString(text.Safe(string(data)))
	return len(data), err
}

// writeOwn writes at once, and lets colours through.
func (o *outlet) writeOwn(s string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, _ = o.buffer.WriteString(s) // the buffer keeps its error for the last flush
	_ = o.buffer.Flush()
}

func (o *outlet) flush() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.flusher = nil
	return o.buffer.Flush()
}

// endLine finishes a line that the program left open.
func (o *outlet) endLine() {
	if o.midLine {
		fmt.Fprintln(o)
	}
}

func (o *outlet) width() int {
	if width, _, err := term.GetSize(int(o.file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// A style is the parameters of an SGR escape.
type style string

const (
	alarming style = "1;31"
	faint    style = "2"
	valued   style = "36"
)

// paint makes s safe, and colours it where colour is wanted.
func (o *outlet) paint(look style, s string) string {
	if !o.isTerminal || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return text.Safe(s)
	}
	return "\x1b[" + string(look) + "m" + text.Safe(s) + "\x1b[0m"
}

// showProgress counts the seconds on a terminal, after the first, until stop is called.
func (o *outlet) showProgress(doing string) (stop func()) {
	if !o.isTerminal {
		return func() {}
	}
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticks := time.Tick(time.Second)
		for seconds := 1; ; seconds++ {
			select {
			case <-ticks:
				o.writeOwn(fmt.Sprintf("\r%s… %ds", doing, seconds))
			case <-done:
				if seconds > 1 {
					o.writeOwn("\r\x1b[K")
				}
				return
			}
		}
	}()
	return func() {
		close(done)
		<-stopped
	}
}
