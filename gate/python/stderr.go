package python

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/paste/pytrace"
)

// An errorStream takes a process's standard error. It keeps the end, and the
// files that driver/lispy_reads.py announces between two NUL bytes.
type errorStream struct {
	tail  []byte
	field []byte // since the latest NUL
	read  []string
}

const (
	readMark = "read "
	anyFile  = "*"
)

func (s *errorStream) Write(data []byte) (int, error) {
	const kept = 300
	for rest, more := data, true; more; {
		var piece []byte
		piece, rest, more = bytes.Cut(rest, []byte{0})
		s.field = append(s.field, piece[:min(len(piece), pytrace.LongestFrame-len(s.field))]...)
		name, isRead := bytes.CutPrefix(s.field, []byte(readMark))
		if !isRead {
			s.tail = append(s.tail, piece...)
			s.tail = s.tail[max(0, len(s.tail)-kept):]
		} else if more {
			s.read = append(s.read, string(name))
		}
		if more {
			s.field = s.field[:0]
		}
	}
	return len(data), nil
}

func (s *errorStream) lastLine() string {
	all := strings.TrimSpace(strings.ToValidUTF8(string(s.tail), ""))
	return all[strings.LastIndexByte(all, '\n')+1:]
}

// namesRead returns the pinned files that a run is known to need.
func (s *errorStream) namesRead(target *gate.Target) []string {
	names := []string{target.Entry, cmp.Or(target.Stdin, target.Entry), requirementsFile, projectFile}
	for _, access := range s.reads(target).Files {
		if !access.Missing && !access.Possible {
			names = append(names, access.Name)
		}
	}
	return names
}

// reads describes the files that a run of a target read, as they were before the run.
func (s *errorStream) reads(target *gate.Target) *files.Reads {
	reads, seen := &files.Reads{Offered: map[string]bool{}}, map[string]bool{}
	add := func(name string, certain bool) {
		if data, found := target.File(name); !seen[name] {
			seen[name] = true
			reads.Files = append(reads.Files, files.Access{Name: name, Missing: !found, Content: files.FingerprintOf(data), Possible: !certain})
		}
	}
	unseen := false
	for _, name := range s.read {
		if unseen = unseen || name == anyFile; name != anyFile {
			add(name, true)
		}
	}
	for _, name := range target.Names() {
		if reads.Offered[name] = true; unseen {
			add(name, files.KindOf(name) == files.Python)
		}
	}
	return reads
}
