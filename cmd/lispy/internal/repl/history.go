package repl

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	historyLength = 1000
	historyHeader = "; lispy history, format 1\n"
)

// A history is a private file with one entry on each line. readline's own would
// be readable by everyone. A nil history keeps nothing.
type history struct{ path string }

func historyPath() (string, error) {
	if state := os.Getenv("XDG_STATE_HOME"); state != "" {
		return filepath.Join(state, "lispy", "history"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "lispy", "history"), err
}

// openHistory returns the latest entries, and trims a file that has grown to twice as many.
func openHistory() (*history, []string, error) {
	path, err := historyPath()
	if err != nil {
		return nil, nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, nil, err
	}
	saved, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	all := strings.FieldsFunc(strings.TrimPrefix(string(saved), historyHeader), func(r rune) bool { return r == '\n' || r == '\r' })
	latest := all[max(len(all)-historyLength, 0):]
	if len(saved) == 0 || len(all) > 2*historyLength {
		if err := os.WriteFile(path, []byte(historyHeader+strings.Join(append(latest, ""), "\n")), 0o600); err != nil {
			return nil, latest, err
		}
	}
	return &history{path}, latest, nil
}

func (h *history) add(entry string) error {
	if h == nil {
		return nil
	}
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(entry + "\n")
	return errors.Join(err, file.Close())
}
