// Package terminal writes to standard output and error, for the command and the REPL.
package terminal

import (
	"bufio"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/lispy/lispy/internal/text"
)

// A Stream is standard output or error. It buffers, but never for long, and
// keeps a program's control characters from a terminal.
type Stream struct {
	file       *os.File
	isTerminal bool
	isCapable  bool

	mu      sync.Mutex
	buffer  *bufio.Writer
	flusher *time.Timer
	written int
	midLine bool
	// showsProgress says that the last line is a count of seconds, which the next raw write replaces.
	showsProgress bool
}

// NewStream wraps a file.
func NewStream(file *os.File) *Stream {
	s := &Stream{file: file, isTerminal: IsTerminal(file), buffer: bufio.NewWriter(file)}
	s.isCapable = s.isTerminal && os.Getenv("TERM") != "dumb" && enableEscapes(file)
	return s
}

// IsTerminal reports whether a file is a terminal.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (s *Stream) Write(data []byte) (int, error) {
	if len(data) == 0 {
		return 0, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.written, s.midLine = s.written+len(data), data[len(data)-1] != '\n'
	if s.flusher == nil {
		s.flusher = time.AfterFunc(20*time.Millisecond, func() { _ = s.Flush() }) // the buffer keeps its error
	}
	if !s.isTerminal {
		return s.buffer.Write(data)
	}
	_, err := s.buffer.WriteString(text.Safe(string(data)))
	return len(data), err
}

// WriteRaw writes at once, and lets colours through.
func (s *Stream) WriteRaw(raw string) { s.writeRaw(raw, false) }

func (s *Stream) writeRaw(raw string, isProgress bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.showsProgress && !isProgress {
		raw = "\r\x1b[K" + raw
	}
	s.showsProgress = isProgress
	_, _ = s.buffer.WriteString(raw) // the buffer keeps its error for the last flush
	_ = s.buffer.Flush()
}

// Flush writes what is buffered, and returns the first error of any write.
func (s *Stream) Flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flusher = nil
	return s.buffer.Flush()
}

// EndLine finishes a line that the program left open.
func (s *Stream) EndLine() {
	if s.midLine {
		fmt.Fprintln(s)
	}
}

// IsTerminal reports whether a person is reading.
func (s *Stream) IsTerminal() bool { return s.isTerminal }

// IsCapable reports whether the stream is a terminal that understands escapes.
func (s *Stream) IsCapable() bool { return s.isCapable }

// Written returns how many bytes Write has been given.
func (s *Stream) Written() int { return s.written }

// Width returns the terminal's width in cells, or 80.
func (s *Stream) Width() int {
	if width, _, err := term.GetSize(int(s.file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// ShowProgress counts the seconds on a terminal, after the first, until stop is called.
func (s *Stream) ShowProgress(doing string) (stop func()) {
	if !s.isTerminal {
		return func() {}
	}
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticks := time.Tick(time.Second)
		for seconds := 1; ; seconds++ {
			select {
			case <-ticks:
				s.writeRaw(fmt.Sprintf("\r%s… %ds", doing, seconds), true)
			case <-done:
				s.WriteRaw("")
				return
			}
		}
	}()
	return func() {
		close(done)
		<-stopped
	}
}
