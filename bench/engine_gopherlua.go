package main

import (
	"context"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// runGopherLua sets no context, because one makes gopher-lua use a slower loop.
func runGopherLua(_ context.Context, file, source string) (string, error) {
	state := lua.NewState()
	defer state.Close()
	var emitted strings.Builder
	state.SetGlobal("emit", state.NewFunction(func(state *lua.LState) int {
		fmt.Fprintln(&emitted, state.Get(1))
		return 0
	}))
	chunk, err := state.Load(strings.NewReader(source), file)
	if err != nil {
		return "", err
	}
	state.Push(chunk)
	err = state.PCall(0, 0, nil)
	return emitted.String(), err
}

const luaRule = `
if post.status == "open" and post.votes > 10 then
  return post.votes + reputation(post.author, post.channel)
end
return 0`

// compileGopherLuaRule keeps one state, which is dear to make, and gives each run a new environment.
func compileGopherLuaRule() (rule, error) {
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	chunk, err := state.LoadString(luaRule)
	if err != nil {
		return nil, err
	}
	host := state.NewFunction(func(state *lua.LState) int {
		state.Push(lua.LNumber(reputation(state.CheckString(1), state.CheckString(2))))
		return 1
	})
	return func(_ context.Context, post *post) (int, error) {
		table := state.CreateTable(0, 4)
		table.RawSetString("author", lua.LString(post.Author))
		table.RawSetString("channel", lua.LString(post.Channel))
		table.RawSetString("status", lua.LString(post.Status))
		table.RawSetString("votes", lua.LNumber(post.Votes))
		chunk.Env = state.CreateTable(0, 2)
		chunk.Env.RawSetString("post", table)
		chunk.Env.RawSetString("reputation", host)
		state.Push(chunk)
		if err := state.PCall(0, 1, nil); err != nil {
			return 0, err
		}
		score := state.ToInt(-1)
		state.Pop(1)
		return score, nil
	}, nil
}
