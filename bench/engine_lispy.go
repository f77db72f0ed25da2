package main

import (
	"context"

	"github.com/lispy/lispy"
)

func runLispy(ctx context.Context, file, source string) (string, error) {
	return runLispyWith(ctx, lispy.New(), file, source)
}

func runLispyWith(ctx context.Context, in *lispy.Interpreter, file, source string) (string, error) {
	compiled, err := in.Compile(file, source)
	if err != nil {
		return "", err
	}
	result, err := compiled.Run(ctx, nil)
	return result.Output, err
}

const lispyRule = `
(if (and (equal? (get post "status") "open") (> (get post "votes") 10))
    (+ (get post "votes") (reputation (get post "author") (get post "channel")))
    0)`

func compileLispyRule() (rule, error) {
	compiled, err := lispy.New(lispy.WithFunc("reputation", reputation)).Compile("rule.lisp", lispyRule)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, post *post) (int, error) {
		result, err := compiled.Run(ctx, lispy.Inputs{"post": post})
		if err != nil {
			return 0, err
		}
		var score int
		err = result.Value.Decode(&score)
		return score, err
	}, nil
}
