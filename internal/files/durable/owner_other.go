//go:build !unix

package durable

import (
	"io/fs"
	"os"
)

// Here a FileInfo tells neither a file's links nor its owner, so Rewrite always writes in place.

func hasOneName(fs.FileInfo) bool { return false }

func giveOwner(*os.File, fs.FileInfo) error { return fs.ErrPermission }
