package files

import (
	"io/fs"
	"testing/fstest"
)

// Memory is a file system of regular files, and the folders that their names imply.
type Memory map[string][]byte

// Open implements fs.FS.
func (m Memory) Open(name string) (fs.File, error) {
	if data, isFile := m[name]; isFile {
		return fstest.MapFS{name: readOnly(data)}.Open(name)
	}
	all := make(fstest.MapFS, len(m))
	for file, data := range m {
		all[file] = readOnly(data)
	}
	return all.Open(name)
}

func readOnly(data []byte) *fstest.MapFile { return &fstest.MapFile{Data: data, Mode: 0o444} }
