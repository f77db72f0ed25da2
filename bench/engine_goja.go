package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja"
)

func runGoja(_ context.Context, file, source string) (string, error) {
	vm := goja.New()
	var emitted strings.Builder
	if err := vm.Set("emit", func(answer goja.Value) { fmt.Fprintln(&emitted, answer) }); err != nil {
		return "", err
	}
	_, err := vm.RunScript(file, source)
	return emitted.String(), err
}

const gojaRule = `post.status === "open" && post.votes > 10 ? post.votes + reputation(post.author, post.channel) : 0`

// compileGojaRule makes a runtime for each run, since nothing less resets the global and its builtins.
func compileGojaRule() (rule, error) {
	compiled, err := goja.Compile("rule.js", gojaRule, true)
	if err != nil {
		return nil, err
	}
	// This signature spares goja its reflection.
	host := func(call goja.FunctionCall, vm *goja.Runtime) goja.Value {
		return vm.ToValue(reputation(call.Argument(0).String(), call.Argument(1).String()))
	}
	return func(_ context.Context, post *post) (int, error) {
		vm := goja.New()
		fields := map[string]any{"author": post.Author, "channel": post.Channel, "status": post.Status, "votes": post.Votes}
		if err := errors.Join(vm.Set("post", fields), vm.Set("reputation", host)); err != nil {
			return 0, err
		}
		score, err := vm.RunProgram(compiled)
		if err != nil {
			return 0, err
		}
		return int(score.ToInteger()), nil
	}, nil
}
