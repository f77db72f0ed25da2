package lsp

import (
	"errors"

	"golang.org/x/sys/windows"
)

func isAlive(process int) bool {
	handle, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(process))
	if err != nil {
		return !errors.Is(err, windows.ERROR_INVALID_PARAMETER)
	}
	event, err := windows.WaitForSingleObject(handle, 0)
	return errors.Join(err, windows.CloseHandle(handle)) != nil || event != windows.WAIT_OBJECT_0
}
