package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/d5/tengo/v2"
	"github.com/d5/tengo/v2/parser"
	"github.com/d5/tengo/v2/stdlib"
)

func runTengo(ctx context.Context, _, source string) (string, error) {
	script := tengo.NewScript([]byte(source))
	script.SetImports(stdlib.GetModuleMap("math", "text", "enum", "json"))
	var emitted strings.Builder
	emit := func(args ...tengo.Object) (tengo.Object, error) {
		for _, arg := range args {
			fmt.Fprintln(&emitted, arg)
		}
		return tengo.UndefinedValue, nil
	}
	if err := script.Add("emit", &tengo.UserFunction{Value: emit}); err != nil {
		return "", err
	}
	// Unlike Run, RunContext turns a stack overflow into an error.
	_, err := script.RunContext(ctx)
	return emitted.String(), err
}

const tengoRule = `score = post.status == "open" && post.votes > 10 ? post.votes + reputation(post.author, post.channel) : 0`

// compileTengoRuleByCloning is the way that Tengo documents, and the one that is safe for concurrent use.
func compileTengoRuleByCloning() (rule, error) {
	script := tengo.NewScript([]byte(tengoRule))
	if err := errors.Join(script.Add("post", nil), script.Add("score", nil), script.Add("reputation", &tengo.UserFunction{Value: tengoReputation})); err != nil {
		return nil, err
	}
	compiled, err := script.Compile()
	return func(_ context.Context, post *post) (int, error) {
		fresh := compiled.Clone()
		if err := fresh.Set("post", tengoRecord(post)); err != nil {
			return 0, err
		}
		err := fresh.Run()
		return fresh.Get("score").Int(), err
	}, err
}

// compileTengoRule keeps one VM and clears its globals. Compiled.Clone is the
// usual way, but Compiled.Run allocates a whole stack each time.
func compileTengoRule() (rule, error) {
	symbols := tengo.NewSymbolTable()
	postSlot, hostSlot, scoreSlot := symbols.Define("post").Index, symbols.Define("reputation").Index, symbols.Define("score").Index
	file := parser.NewFileSet().AddFile("rule.tengo", -1, len(tengoRule))
	parsed, err := parser.NewParser(file, []byte(tengoRule), nil).ParseFile()
	if err != nil {
		return nil, err
	}
	compiler := tengo.NewCompiler(file, symbols, nil, nil, nil)
	if err := compiler.Compile(parsed); err != nil {
		return nil, err
	}
	const anyAllocations = -1
	globals := make([]tengo.Object, symbols.MaxSymbols())
	vm := tengo.NewVM(compiler.Bytecode(), globals, anyAllocations)
	host := &tengo.UserFunction{Value: tengoReputation}
	return func(_ context.Context, post *post) (int, error) {
		clear(globals)
		globals[postSlot], globals[hostSlot] = tengoRecord(post), host
		if err := vm.Run(); err != nil {
			return 0, err
		}
		score, isNumber := tengo.ToInt(globals[scoreSlot])
		if !isNumber {
			return 0, fmt.Errorf("the score %v is no number", globals[scoreSlot])
		}
		return score, nil
	}, nil
}

func tengoReputation(args ...tengo.Object) (tengo.Object, error) {
	if len(args) != 2 {
		return nil, tengo.ErrWrongNumArguments
	}
	author, _ := tengo.ToString(args[0])
	channel, _ := tengo.ToString(args[1])
	return &tengo.Int{Value: int64(reputation(author, channel))}, nil
}

func tengoRecord(post *post) tengo.Object {
	return &tengo.Map{Value: map[string]tengo.Object{
		"author": &tengo.String{Value: post.Author}, "channel": &tengo.String{Value: post.Channel},
		"status": &tengo.String{Value: post.Status}, "votes": &tengo.Int{Value: int64(post.Votes)},
	}}
}
