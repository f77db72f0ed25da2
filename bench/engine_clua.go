package main

import (
	"context"
	"os/exec"
	"strings"
)

const cLuaCommand = "lua5.4"

// cLuaEmit prints every digit, where print would round a float.
const cLuaEmit = `function emit(answer) print(string.format("%.17g", answer)) end`

// runCLua starts a process, so its time includes that.
func runCLua(ctx context.Context, _, source string) (string, error) {
	command := exec.CommandContext(ctx, cLuaCommand, "-e", cLuaEmit, "-")
	command.Stdin = strings.NewReader(source)
	return outputOf(command)
}
