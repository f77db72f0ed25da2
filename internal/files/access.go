package files

import (
	"crypto/sha256"

	"github.com/lispy/lispy/internal/text"
)

// A Fingerprint identifies a file's content. For text it ignores the encoding and the line endings.
type Fingerprint [sha256.Size]byte

// FingerprintOf returns the fingerprint of a file's bytes.
func FingerprintOf(data []byte) Fingerprint {
	if decoded, err := text.Decode(data); err == nil {
		data = []byte(decoded)
	}
	return sha256.Sum256(data)
}

// An Access is one file as a run found it.
type Access struct {
	Name    string
	InState bool // the name is relative to the state folder, and not to the root
	Missing bool
	Content Fingerprint
	// Possible says that the run may have read the file, where that cannot be seen.
	Possible bool
}

// AccessTo describes the result of reading a file.
func AccessTo(name string, data []byte, err error) Access {
	if err != nil {
		return Access{Name: name, Missing: true}
	}
	return Access{Name: name, Content: FingerprintOf(data)}
}

// Reads is what a run had read when it failed.
type Reads struct {
	Files []Access
	// Offered, if set, is every file that the run could have read. It is for
	// Python, which finds that a module is missing without opening anything.
	Offered map[string]bool
}

// A Log lists the files that a run reads. Evaluations nest, and each sees the
// entries from its own start on. The zero Log is empty.
type Log struct {
	files  []Access
	latest map[Access]int
}

// Len returns where the next entry will be.
func (l *Log) Len() int { return len(l.files) }

// Add appends an access, unless the log has the same one since start.
func (l *Log) Add(access Access, start int) {
	if at, seen := l.latest[access]; seen && at >= start {
		return
	}
	if l.latest == nil {
		l.latest = map[Access]int{}
	}
	l.latest[access], l.files = len(l.files), append(l.files, access)
}

// Since returns the entries from start on, or nil if there are none.
func (l *Log) Since(start int) *Reads {
	if start == len(l.files) {
		return nil
	}
	return &Reads{Files: l.files[start:len(l.files):len(l.files)]}
}
