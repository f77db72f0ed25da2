package main

import (
	"context"
	"errors"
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

const starlarkRule = `score = post["votes"] + reputation(post["author"], post["channel"]) if post["status"] == "open" and post["votes"] > 10 else 0`

// compileStarlarkRule keeps one thread, since Init makes new globals each time.
func compileStarlarkRule() (rule, error) {
	predeclared := starlark.StringDict{"post": starlark.None, "reputation": starlark.NewBuiltin("reputation", starlarkReputation)}
	_, compiled, err := starlark.SourceProgramOptions(starlarkDialect, "rule.star", starlarkRule, predeclared.Has)
	if err != nil {
		return nil, err
	}
	thread := &starlark.Thread{}
	return func(_ context.Context, post *post) (int, error) {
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
	var author, channel string
	if err := starlark.UnpackPositionalArgs(self.Name(), args, named, 2, &author, &channel); err != nil {
		return nil, err
	}
	return starlark.MakeInt(reputation(author, channel)), nil
}

func starlarkRecord(post *post) (*starlark.Dict, error) {
	dict := starlark.NewDict(4)
	return dict, errors.Join(
		dict.SetKey(starlark.String("author"), starlark.String(post.Author)), dict.SetKey(starlark.String("channel"), starlark.String(post.Channel)),
		dict.SetKey(starlark.String("status"), starlark.String(post.Status)), dict.SetKey(starlark.String("votes"), starlark.MakeInt(post.Votes)))
}
