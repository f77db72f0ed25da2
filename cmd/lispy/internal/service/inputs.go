package service

import (
	"encoding/json"
	"strings"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// The memory limit stops a larger file of inputs sooner.
const (
	largestInputs   = 128 << 20
	largestManifest = 16 << 20
)

// inputs reads a request's inputs. One that is named on its own wins over one in a file of many.
func (s *Service) inputs(t Terms) (lispy.Inputs, error) {
	inputs := lispy.Inputs{}
	for _, file := range t.InputFiles {
		data, err := s.readJSON(t, "inputs", file)
		if err != nil {
			return nil, err
		}
		members := map[string]json.RawMessage{}
		if !strings.HasPrefix(strings.TrimSpace(data), "{") {
			return nil, badSetting("inputs", `%s must hold one JSON object, as in {"name": value}`, file)
		} else if err := json.Unmarshal([]byte(data), &members); err != nil {
			return nil, badSetting("inputs", "%s: %w", file, err)
		}
		for name, member := range members {
			inputs[name] = member
		}
	}
	for _, given := range t.Inputs {
		name, data, found := strings.Cut(given, "=")
		if !found || name == "" {
			return nil, badSetting("input", "expected NAME=JSON or NAME=@FILE, got %q", given)
		}
		if file, isFile := strings.CutPrefix(data, "@"); isFile {
			var err error
			if data, err = s.readJSON(t, "input "+name, file); err != nil {
				return nil, err
			}
		} else if err := checkJSON(t, data); err != nil {
			return nil, badSetting("input "+name, `%w; a string needs its quotes, as in '%s="text"'`, err, name)
		}
		inputs[name] = json.RawMessage(data)
	}
	for name, data := range t.Values {
		inputs[name] = data
	}
	return inputs, nil
}

func checkJSON(t Terms, data string) error {
	_, err := lisp.ParseJSON(lisp.Unmetered{}, data, t.Limits.Resolved().ReaderDepth)
	return err
}

func (s *Service) readJSON(t Terms, setting, file string) (string, error) {
	saved, err := s.readWithin(setting, file, min(largestInputs, t.Limits.Resolved().Memory))
	if err != nil {
		return "", err
	}
	data, err := text.Decode(saved)
	if err == nil {
		err = checkJSON(t, data)
	}
	if err != nil {
		return "", badSetting(setting, "%s: %w", file, err)
	}
	return data, nil
}

func (s *Service) readWithin(setting, file string, limit int) ([]byte, error) {
	saved, err := s.ReadFile(file, limit)
	switch {
	case err != nil:
		return nil, badSetting(setting, "%w", err)
	case len(saved) > limit:
		return nil, badSetting(setting, "%s is larger than %d bytes", file, limit)
	}
	return saved, nil
}

// hostOptions stands in for the host whose manifest is in a file, if one is named.
func (s *Service) hostOptions(file string) ([]lispy.Option, error) {
	if file == "" {
		return nil, nil
	}
	saved, err := s.readWithin("host", file, largestManifest)
	if err != nil {
		return nil, err
	}
	manifest, err := lispy.ParseManifest(saved)
	if err != nil {
		return nil, badSetting("host", "%s: %w", file, err)
	}
	return []lispy.Option{lispy.WithManifest(manifest)}, nil
}
