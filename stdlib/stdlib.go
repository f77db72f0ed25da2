// Package stdlib is the part of the library that is written in LisPy.
//
// A name in these files means what it means in the frozen library, whatever a
// program binds, and a variable they bind is invisible to the program. So their
// macros need no care over capture. Each top-level form defines one procedure or
// macro, at the start of a line; a name that starts with % is private. The files
// are small because each is parsed when one of its names is first needed.
package stdlib

import (
	"embed"
	"io/fs"
)

//go:embed core default
var files embed.FS

//go:embed rappterbook
var rappterbook embed.FS

// Rappterbook returns the sources that the profile of that name adds.
func Rappterbook() fs.FS { return rappterbook }

// Files returns the sources. Those in the folder "core" are in both profiles.
func Files() fs.FS { return files }
