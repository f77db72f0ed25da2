package server_test

import (
	"bytes"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/gate/lisplang"
	"github.com/lispy/lispy/gate/server"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/internal/testing/gatetest"
)

func answer(t *testing.T, g *gate.Gate, id, comment string) api.Reply {
	return Must(server.Reply(t.Context(), g, gate.Submission{ID: id, Evidence: []byte(comment)}))
}

func quoted(s string) string { return "> " + strings.ReplaceAll(s, "\n", "\n> ") + "\n\n" }

func TestWhatIsMeantForTheGate(t *testing.T) {
	g := gatetest.New(t, gate.Policy{Require: gate.ByTraceback})
	asked := answer(t, g, "ada", "/key")
	own, others := gatetest.Prove(asked.Reply), gatetest.Prove(answer(t, g, "bo", "/key").Reply)
	for want, comments := range map[api.ReplyKind][]string{
		api.NoReply: {
			"", "Lovely day.", "Type /key to get one.", "/keyboard", "> /key\n\nWhat does that do?", "Type this:\n```\n/key\n```",
			"caf\xe9 is nice", "hi \x00", "See main.lisp:3:8.", quoted(others) + "Well done!", quoted(gatetest.Traceback) + "Same here.",
			`My own bug: ((f "mine.lisp" 1 1) (toplevel "mine.lisp" 2 1))`,
		},
		api.ChallengeReply: {"/key", "\ufeff/KEY\r\n", "Hello!\n\n/key please", "@gate /key", "`/key`", "```\n/key\n```", quoted(own) + "/key",
			"/key\n" + others, "/key caf\xe9"},
		api.KeyReply: {
			own, "```lisp\n" + own + "\n```\nThanks!", "/key\n" + own, quoted(asked.Reply) + own, own + "\n\n" + quoted(others), quoted(own),
			quoted(others) + gatetest.Traceback,
		},
		api.RefusalReply: {others, own[:len(own)/2], strings.Replace(gatetest.Traceback, "3 8", "9 8", 1), gatetest.Traceback[:50]},
	} {
		for _, comment := range comments {
			reply := answer(t, g, "ada", comment)
			if reply.Kind != want || reply.Reply == "" != (want == api.NoReply) {
				t.Errorf("%q got a reply of the kind %s, want %s:\n%s", comment, reply.Kind, want, reply.Reply)
			}
			if echo := answer(t, g, "the-bot", reply.Reply); echo.Kind != api.NoReply {
				t.Errorf("the gate answers its own reply:\n%s\nwith:\n%s", reply.Reply, echo.Reply)
			}
		}
	}
}

func TestWhatACandidateWroteStaysText(t *testing.T) {
	g := Must(gate.New(gatetest.Pin(lisplang.Language(), gatetest.Well), gate.Policy{Require: gate.ByTraceback}))
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(renderer.WithUnsafe()))
	code := regexp.MustCompile(`(?s)<code[^>]*>(.*?)</code>`)
	pieces := []string{"", "", "`", "``", "```", " ", "<b>", "</code>", "@all", "[x](http://evil)", "**", "#1", "&amp;", "|", "-->"}
	random := rand.New(rand.NewPCG(1, 2))
	some := func() (text string) {
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 100 {
		id := some() + "MINE" + some()
		for _, comment := range []string{"/key", gatetest.Traceback, strings.Replace(gatetest.Traceback, "tick", `"`+id+`"`, 1)} {
			var page bytes.Buffer
			reply := answer(t, g, id, comment).Reply
			if err := markdown.Convert([]byte(reply), &page); err != nil {
				t.Fatal(err)
			}
			outside := code.ReplaceAllString(page.String(), "")
			if html.UnescapeString(code.FindStringSubmatch(page.String())[1]) != id || strings.Contains(outside, "MINE") || strings.ContainsAny(outside, "@`[#") {
				t.Fatalf("%s\nrenders as\n%s", reply, &page)
			}
		}
	}
}
