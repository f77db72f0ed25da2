//go:build unix

package durable

import (
	"io/fs"
	"os"
	"syscall"
)

func hasOneName(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink == 1 }

// giveOwner gives a file the owner and the group of another.
func giveOwner(file *os.File, like fs.FileInfo) error {
	own, err := file.Stat()
	if err != nil {
		return err
	}
	has, wanted := own.Sys().(*syscall.Stat_t), like.Sys().(*syscall.Stat_t)
	if has.Uid == wanted.Uid && has.Gid == wanted.Gid {
		return nil
	}
	return file.Chown(int(wanted.Uid), int(wanted.Gid))
}
