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
  return post.votes + reputation(post.author)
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
		state.Push(lua.LNumber(reputation(state.CheckString(1))))
		return 1
	})
	return func(_ context.Context, post map[string]any) (int, error) {
		table, err := luaRecord(state, post)
		if err != nil {
			return 0, err
		}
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

func luaRecord(state *lua.LState, record map[string]any) (*lua.LTable, error) {
	table := state.CreateTable(0, len(record))
	for key, field := range record {
		switch field := field.(type) {
		case string:
			table.RawSetString(key, lua.LString(field))
		case int:
			table.RawSetString(key, lua.LNumber(field))
		default:
			return nil, fmt.Errorf("cannot convert %s, a %T", key, field)
		}
	}
	return table, nil
}
