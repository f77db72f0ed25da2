package main

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
)

// outputOf runs a command, and puts its complaint into the error.
func outputOf(command *exec.Cmd) (string, error) {
	output, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return "", fmt.Errorf("%w: %s", err, bytes.TrimSpace(exit.Stderr))
	}
	return string(output), err
}
