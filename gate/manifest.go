package gate

import (
	"bytes"
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/lispy/lispy/gate/internal/sketch"
	"github.com/lispy/lispy/internal/text"
)

// A manifest lets a candidate pick the pinned files out of a checkout that has
// others, and learn which ones differ. It maps a short hash of each name to one of its content.
type manifest struct {
	hashes    map[string]string
	nameBytes int
}

// manifestEntry is the size of the two hashes together.
const manifestEntry = len(sketch.Member{})

// nameBytesAt leaves more to the content from version 2 on, where it also chooses between line endings.
func nameBytesAt(witness int) int {
	if witness == 1 {
		return 6
	}
	return 5
}

func shortHash(data []byte, size int) string {
	sum := sha256.Sum256(data)
	return string(sum[:size])
}

func (t *Target) encodeManifest() (encoded []byte) {
	all, nameBytes := t.stored(), nameBytesAt(t.Witness)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		encoded = append(encoded, shortHash([]byte(name), nameBytes)+shortHash(all[name], manifestEntry-nameBytes)...)
	}
	return encoded
}

func entriesOf(encoded []byte) sketch.Set {
	entries := sketch.Set{}
	for entry := range slices.Chunk(encoded, manifestEntry) {
		if len(entry) == manifestEntry {
			entries[sketch.Member(entry)] = true
		}
	}
	return entries
}

// newManifest returns nil if there are no entries.
func newManifest(entries sketch.Set, witness int) *manifest {
	if len(entries) == 0 {
		return nil
	}
	m := &manifest{hashes: map[string]string{}, nameBytes: nameBytesAt(witness)}
	for entry := range entries {
		m.hashes[string(entry[:m.nameBytes])] = string(entry[m.nameBytes:])
	}
	return m
}

func (m *manifest) has(name string) bool { return m.hashes[shortHash([]byte(name), m.nameBytes)] != "" }

func (m *manifest) matches(name string, data []byte) bool {
	return m.hashes[shortHash([]byte(name), m.nameBytes)] == shortHash(data, manifestEntry-m.nameBytes)
}

// restore gives a file the gate's line endings back, if git changed them in this checkout.
func (m *manifest) restore(name string, data []byte) []byte {
	if m.matches(name, data) {
		return data
	}
	lf := text.WithLF(data)
	for _, converted := range [][]byte{lf, bytes.ReplaceAll(lf, []byte("\n"), []byte("\r\n"))} {
		if m.matches(name, converted) {
			return converted
		}
	}
	return data
}
