//go:build unix

package lsp

import (
	"errors"
	"syscall"
)

func isAlive(process int) bool { return !errors.Is(syscall.Kill(process, 0), syscall.ESRCH) }
