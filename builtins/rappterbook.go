package builtins

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/lisp"
)

func rappterbook() eval.Topic {
	return eval.Topic{Name: "Rappterbook", Builtins: []eval.Builtin{
		{
			Usage: "rb-state file:text", Needs: lisp.GrantState,
			Doc:     "A JSON file of the state folder as data, read once a run. Needs --state-dir, as do the other readers.",
			Example: `(keys (rb-state "agents.json")) => ("agents")`,
			Run:     func(m machine, args []value) value { return stateFile(m, textOf(args[0])) },
		},
		{
			Usage: "rb-agent id:text", Needs: lisp.GrantState,
			Doc:     `The agent from agents.json, with "id" added.`,
			Example: `(get (rb-agent "ada") "id") => "ada"`,
			Run:     rbAgent,
		},
		{
			Usage: "rb-channels", Needs: lisp.GrantState,
			Doc:     `The channels from channels.json, each with "slug" added.`,
			Example: `(get (car (rb-channels)) "slug") => "general"`,
			Run:     rbChannels,
		},
		{
			Usage: "rb-trending", Needs: lisp.GrantState,
			Doc:     "The list from trending.json.",
			Example: "(length (rb-trending)) => 1",
			Run:     func(m machine, _ []value) value { return section(m, "trending", value.IsList, "list") },
		},
		{
			Usage: "rb-soul id:text", Needs: lisp.GrantState,
			Doc:     "The text of memory/ID.md, or a note that there is none.",
			Example: `(rb-soul "ada") => "Counts things.\n"`,
			Run:     rbSoul,
		},
		{
			Usage:   "rb-post channel:string title:string body:string",
			Doc:     "Proposes a post, and returns the effect. Nothing is sent: the host gets the effects of a run that succeeds.",
			Example: `(get (rb-post "general" "Hi" "Hello") "type") => "rappterbook.post.create"`,
			Run:     rbPost,
		},
		{
			Usage:   "rb-comment discussion-number:int body:string",
			Doc:     "Proposes a comment.",
			Example: `(get (rb-comment 7 "Yes") "payload") => (dict ("discussion_number" . 7) ("body" . "Yes"))`,
			Run:     rbComment,
		},
		{
			Usage:   "rb-react node-id:string reaction:string",
			Doc:     "Proposes a reaction: " + strings.Join(reactions, ", ") + ".",
			Example: `(get (rb-react "D_1" "HEART") "payload") => (dict ("node_id" . "D_1") ("reaction" . "heart"))`,
			Run:     rbReact,
		},
	}}
}

var reactions = []string{"thumbs_up", "thumbs_down", "laugh", "hooray", "confused", "heart", "rocket", "eyes"}

func stateOf(m machine) fs.FS {
	state := worldOf(m).grants.State
	if state == nil {
		failUngranted(m, lisp.GrantState)
	}
	return state
}

const stateBytes = 128

// A cachedState is a file of the state folder that the run has read.
type cachedState struct {
	data   value
	access files.Access
}

func stateFile(m machine, path string) value {
	state, run := stateOf(m), runOf(m)
	m.Spend(len(path)/bytesPerStep, 0)
	cached := run.state[path]
	if cached == nil {
		name := cleanPath(m, path)
		if cached = run.state[name]; cached == nil {
			cached = readState(m, state, name)
		}
		if run.state == nil {
			run.state = map[string]*cachedState{}
		}
		m.Spend(0, stateBytes)
		run.state[strings.Clone(path)], run.state[name] = cached, cached
	}
	m.NoteRead(cached.access)
	return cached.data
}

func readState(m machine, state fs.FS, name string) *cachedState {
	content, access, err := readText(m, state, name, true)
	if err != nil {
		failWith(m, err)
	}
	data, err := lisp.ParseJSON(m, content, m.Limits().ReaderDepth)
	if bad, ok := errors.AsType[*lisp.Error](err); ok {
		failToRead(m, name+": ", bad)
	}
	return &cachedState{data: data, access: access}
}

func isDict(v value) bool { return v.Kind() == lisp.KindDict }

// section returns what NAME.json has under "NAME".
func section(m machine, name string, fits func(value) bool, kind string) value {
	v, _ := stateFile(m, name+".json").Get(m, lisp.String(name))
	if !v.IsTrue() || !fits(v) {
		m.Fail(lisp.Evaluation, "%s.json must have the %s %q", name, kind, name)
	}
	return v
}

func labelled(m machine, entry value, label string, key value) value {
	if !isDict(entry) {
		m.Fail(lisp.Evaluation, "the entry %s must be an object, got %s", lisp.Brief(key), eval.Describe(entry))
	}
	return entry.Set(m, lisp.String(label), key)
}

func rbAgent(m machine, args []value) value {
	id := unsymbol(m, args[0])
	agent, _ := section(m, "agents", isDict, "object").Get(m, id)
	if agent == lisp.Nil() {
		m.Fail(lisp.Evaluation, "agents.json has no agent %s", lisp.Brief(id))
	}
	return labelled(m, agent, "id", id)
}

func rbChannels(m machine, _ []value) value {
	return listEntries(func(m machine, slug, channel value) value {
		return labelled(m, channel, "slug", slug)
	})(m, []value{section(m, "channels", isDict, "object")})
}

func rbSoul(m machine, args []value) value {
	state, id := stateOf(m), textOf(args[0])
	name := cleanPath(m, "memory/"+id[:min(len(id), 256)]+".md")
	foreign := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
	}
	if id == "" || len(id) > 128 || id[0] == '-' || id[0] == '_' || strings.ContainsFunc(id, foreign) {
		m.Fail(lisp.InvalidData, "an agent's id has only letters, digits, - and _, got %s", lisp.Brief(args[0]))
	}
	soul, _, err := readText(m, state, name, true)
	if errors.Is(err, fs.ErrNotExist) {
		soul = "(no soul file for " + id + ")"
	} else if err != nil {
		failWith(m, err)
	}
	return newString(m, soul)
}

// filled returns argument i, which must not be blank. The host will copy it, so its size is charged.
func filled(m machine, args []value, i int) value {
	m.Spend(len(args[i].Text())/8, len(args[i].Text()))
	if strings.TrimFunc(args[i].Text(), isSpace) == "" {
		m.RejectArgument(args, i, "a string that is not blank")
	}
	return args[i]
}

func propose(m machine, kind string, fields ...any) value {
	payload, bytes := record(m, fields...), 0
	for _, item := range payload.Entries() {
		bytes += len(item.Text())
	}
	return Propose(m, "rappterbook."+kind, payload, bytes)
}

func rbPost(m machine, args []value) value {
	return propose(m, "post.create", "channel", filled(m, args, 0), "title", filled(m, args, 1), "body", filled(m, args, 2))
}

func rbComment(m machine, args []value) value {
	if n, small := args[0].Int(); !small || n < 1 {
		m.RejectArgument(args, 0, "a positive integer")
	}
	return propose(m, "comment.create", "discussion_number", args[0], "body", filled(m, args, 1))
}

func rbReact(m machine, args []value) value {
	i := slices.IndexFunc(reactions, func(r string) bool { return strings.EqualFold(r, args[1].Text()) })
	if i < 0 {
		m.RejectArgument(args, 1, "one of "+strings.Join(reactions, ", "))
	}
	return propose(m, "reaction.add", "node_id", filled(m, args, 0), "reaction", lisp.String(reactions[i]))
}
