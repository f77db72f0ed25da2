package main

import (
	"context"

	"github.com/expr-lang/expr"
)

const exprRule = `Post.Status == "open" && Post.Votes > 10 ? Post.Votes + Reputation(Post.Author, Post.Channel) : 0`

// An exprEnv is a typed environment, which lets expr find fields when it compiles.
type exprEnv struct {
	Post       *post
	Reputation func(author, channel string) int
}

func compileExprRule() (rule, error) {
	compiled, err := expr.Compile(exprRule, expr.Env(exprEnv{}), expr.AsInt())
	return func(_ context.Context, post *post) (int, error) {
		result, err := expr.Run(compiled, exprEnv{Post: post, Reputation: reputation})
		score, _ := result.(int)
		return score, err
	}, err
}
