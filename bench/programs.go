package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

//go:embed programs
var ownPrograms embed.FS

// A program is one task, written in several languages.
type program struct {
	name string
	// sources are the versions, by file extension.
	sources map[string]string
}

func (p program) String() string { return p.name }

func openFolder(path string) (fs.FS, error) {
	if path == "" {
		return fs.Sub(ownPrograms, "programs")
	}
	_, err := os.Stat(path)
	return os.DirFS(path), err
}

// loadPrograms reads the wanted programs of a folder, or all if none is wanted.
func loadPrograms(folder fs.FS, wanted []string) ([]program, error) {
	files, err := fs.Glob(folder, "*"+lispyExtension)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("the folder has no %s program", lispyExtension)
	}
	var programs []program
	for _, file := range files {
		p := program{name: strings.TrimSuffix(file, lispyExtension), sources: map[string]string{}}
		for _, e := range engines {
			source, err := fs.ReadFile(folder, p.name+e.extension)
			if err == nil {
				p.sources[e.extension] = string(source)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
		programs = append(programs, p)
	}
	return choose(programs, wanted)
}
