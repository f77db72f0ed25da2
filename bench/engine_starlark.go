package main

import (
	"context"
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

var starlarkDialect = &syntax.FileOptions{Recursion: true, While: true, TopLevelControl: true, GlobalReassign: true}

func runStarlark(_ context.Context, file, source string) (string, error) {
	var emitted strings.Builder
	emit := func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
		for _, arg := range args {
			fmt.Fprintln(&emitted, arg)
		}
		return starlark.None, nil
	}
	predeclared := starlark.StringDict{"emit": starlark.NewBuiltin("emit", emit)}
	_, err := starlark.ExecFileOptions(starlarkDialect, &starlark.Thread{}, file, source, predeclared)
	return emitted.String(), err
}

const starlarkRule = `score = post["votes"] + reputation(post["author"]) if post["status"] == "open" and post["votes"] > 10 else 0`

// compileStarlarkRule keeps one thread, since Init makes new globals each time.
func compileStarlarkRule() (rule, error) {
	predeclared := starlark.StringDict{"post": starlark.None, "reputation": starlark.NewBuiltin("reputation", starlarkReputation)}
	_, compiled, err := starlark.SourceProgramOptions(starlarkDialect, "rule.star", starlarkRule, predeclared.Has)
	if err != nil {
		return nil, err
	}
	thread := &starlark.Thread{}
	return func(_ context.Context, post map[string]any) (int, error) {
		dict, err := starlarkRecord(post)
		if err != nil {
			return 0, err
		}
		predeclared["post"] = dict
		globals, err := compiled.Init(thread, predeclared)
		if err != nil {
			return 0, err
		}
		return starlark.AsInt32(globals["score"])
	}, nil
}

func starlarkReputation(_ *starlark.Thread, self *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	var author string
	if err := starlark.UnpackPositionalArgs(self.Name(), args, named, 1, &author); err != nil {
		return nil, err
	}
	return starlark.MakeInt(reputation(author)), nil
}

func starlarkRecord(record map[string]any) (*starlark.Dict, error) {
	dict := starlark.NewDict(len(record))
	for key, field := range record {
		var value starlark.Value
		switch field := field.(type) {
		case string:
			value = starlark.String(field)
		case int:
			value = starlark.MakeInt(field)
		default:
			return nil, fmt.Errorf("cannot convert %s, a %T", key, field)
		}
		if err := dict.SetKey(starlark.String(key), value); err != nil {
			return nil, err
		}
	}
	return dict, nil
}
