package gate_test

import (
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/ledger"
	"github.com/lispy/lispy/gate/lisplang"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/internal/testing/gatetest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

const (
	mainSource  = "(load \"lib/parts.lisp\")\n(define (tick day)\n  (+ 1 (ration day)))\n(tick (rb-state \"day.json\"))\n"
	partsSource = "(define (ration day)\n  (error \"no \\\"water\\\" `here` on\" day))\n"
	traceback   = `((ration "lib/parts.lisp" 2 3) (tick "main.lisp" 3 8) (toplevel "main.lisp" 4 1))`
)

func checkout(edit func(string) string) gate.Checkout {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(edit(text))} }
	return gate.Checkout{
		Root:  fstest.MapFS{"main.lisp": file(mainSource), "lib/parts.lisp": file(partsSource), "unrelated.lisp": file("(")},
		State: fstest.MapFS{"day.json": file("3\n")},
	}
}

var original = checkout(strings.Clone)

func pin(c gate.Checkout) *gate.Target {
	return must(gate.Pin(lisplang.Language(), c, gate.Invocation{Entry: "main.lisp"}))
}

// eachGate runs a test on a gate in memory and on one in a folder.
func eachGate(t *testing.T, policy gate.Policy, test func(*testing.T, *gate.Gate)) {
	t.Run("memory", func(t *testing.T) { test(t, must(gate.New(pin(original), policy))) })
	t.Run("folder", func(t *testing.T) {
		g := must(gate.Init(t.Context(), filepath.Join(t.TempDir(), "a gate?#%"), ledger.SQLite, pin(original), policy))
		defer func() { _ = g.Close() }()
		test(t, g)
	})
}

func prove(t *testing.T, g *gate.Gate, id string) string {
	return must(gate.Prove(t.Context(), []byte(must(g.Challenge(t.Context(), id))), original, lisplang.Language())).String()
}

var wantRefusal = gatetest.WantRefusal

func TestAnHonestProofEarnsOneKeyHoweverItIsSent(t *testing.T) {
	eachGate(t, gate.Policy{}, func(t *testing.T, g *gate.Gate) {
		windows := checkout(func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") })
		challenge := must(g.Challenge(t.Context(), "ada"))
		wrapped := "> Here you are:\n> " + regexp.MustCompile(".{60}").ReplaceAllString(challenge, "$0\n> ") + "\n\nGood luck"
		proof := must(gate.Prove(t.Context(), []byte(wrapped), windows, lisplang.Language())).String()

		pastes := []string{
			proof, strings.ReplaceAll(proof, "\n", "\r"), strings.ReplaceAll(proof, "\n", " "), strings.ReplaceAll(proof, "  ", "\u00a0\u00a0"),
			strings.Replace(proof, "no ", "no\n", 1), strings.ReplaceAll(proof, `"`, "&quot;"), "> " + prove(t, g, "bo") + "\n\nMine:\n" + proof,
			"Ran it (proof below):\n\n> ```lisp\n> " + strings.ReplaceAll(proof, "\n", "\n> ") + "\n> ```\n\n\"thanks :)",
		}
		keys := make([]string, 3*len(pastes))
		var group sync.WaitGroup
		for i := range keys {
			group.Go(func() { keys[i] = must(g.Submit(t.Context(), "ada", []byte(pastes[i%len(pastes)]))).Key })
		}
		group.Wait()
		if listed := gatetest.Keys(t, g); len(listed) != 1 || strings.Count(strings.Join(keys, " "), listed[0].Key) != len(keys) {
			t.Fatalf("got the keys %v, and the ledger has %v", keys, listed)
		}
		holder := must(gate.VerifyOffline(must(g.JWKS()), []byte(keys[0])))
		if holder.ID != "ada" || holder.Evidence != gate.ByProof || holder.Target != pin(original).Digest() || holder.ExpiresAt.Sub(holder.GrantedAt) != 720*time.Hour {
			t.Errorf("the key says %+v", holder)
		}
	})
}

// retoken changes the header or the claims of the token in a text, and keeps its signature.
func retoken(text string, part int, old, replacement string) string {
	return regexp.MustCompile(`eyJ[\w.-]+`).ReplaceAllStringFunc(text, func(token string) string {
		parts := strings.Split(token, ".")
		changed := strings.Replace(string(must(base64.RawURLEncoding.DecodeString(parts[part]))), old, replacement, 1)
		parts[part] = base64.RawURLEncoding.EncodeToString([]byte(changed))
		return strings.Join(parts, ".")
	})
}

func TestForgeriesAreRefusedWithTheirCode(t *testing.T) {
	eachGate(t, gate.Policy{}, func(t *testing.T, g *gate.Gate) {
		ada, eve := prove(t, g, "ada"), prove(t, g, "eve")
		witness, token := regexp.MustCompile(`\(witness .*`), regexp.MustCompile(`eyJ[\w.-]+`)
		key := must(g.Submit(t.Context(), "ada", []byte(ada))).Key
		cases := []struct {
			name, evidence string
			code           gate.Code
		}{
			{"another's proof", ada, gate.WrongCandidate},
			{"another's witness", witness.ReplaceAllString(eve, witness.FindString(ada)), gate.WitnessMismatch},
			{"an impossible frame", strings.Replace(eve, `" 3 8`, `" 30 8`, 1), gate.Inconsistent},
			{"a possible frame", strings.Replace(eve, `" 2 3`, `" 2 4`, 1), gate.SignatureMismatch},
			{"another message", strings.Replace(eve, "water", "wine", 1), gate.SignatureMismatch},
			{"a clean run", regexp.MustCompile(`(?s)\(outcome.*\(witness`).ReplaceAllString(eve, "(outcome success) (traceback ()) (witness"), gate.OutcomeNotAccepted},
			{"another gate's challenge", prove(t, must(gate.New(pin(original), gate.Policy{})), "eve"), gate.WrongGate},
			{"changed claims", retoken(ada, 1, `"ada"`, `"eve"`), gate.WrongGate},
			{"no algorithm", retoken(eve, 0, "EdDSA", "none"), gate.Malformed},
			{"another algorithm", retoken(eve, 0, "EdDSA", "HS256"), gate.Malformed},
			{"a key for a challenge", token.ReplaceAllString(eve, key), gate.Malformed},
			{"a bare traceback", traceback, gate.ProofRequired},
			{"cut off", eve[:len(eve)/2], gate.Malformed},
			{"a later version", strings.Replace(eve, "(version 1)", "(version 3)", 1), gate.Malformed},
			{"oversized", eve + strings.Repeat(" ", evidence.MaxSize), gate.Malformed},
			{"source", mainSource, gate.Malformed},
			{"binary", "\x00\xff", gate.Malformed},
			{"control characters", strings.Replace(eve, "lib/parts", `\u001b[2J\n`, 1), gate.Inconsistent},
		}
		for _, c := range cases {
			_, err := g.Submit(t.Context(), "eve", []byte(c.evidence))
			wantRefusal(t, c.name, err, c.code)
		}
		refusals := 0
		_, err := g.FindRecords(t.Context(), gate.Query{}, func(r gate.Record) error {
			if r.Event == gate.EventRefuse && r.Code == cases[refusals].code && r.Evidence != "" {
				refusals++
			}
			return nil
		})
		if err != nil || refusals != len(cases) {
			t.Errorf("the ledger kept %d of %d refusals: %v", refusals, len(cases), err)
		}

		for name, c := range map[string]struct {
			key  string
			code gate.Code
		}{
			"a challenge": {token.FindString(eve), gate.Malformed}, "no algorithm": {retoken(key, 0, "EdDSA", "none"), gate.Malformed},
			"changed claims": {retoken(key, 1, `"ada"`, `"eve"`), gate.WrongGate}, "nothing": {"hello", gate.Malformed},
		} {
			_, err := g.Verify(t.Context(), []byte(c.key))
			wantRefusal(t, name, err, c.code)
			_, err = gate.VerifyOffline(must(g.JWKS()), []byte(c.key))
			wantRefusal(t, name+", offline", err, c.code)
		}
		for _, id := range []string{"", " ", "a\x1b[2J", "a\u202eb", strings.Repeat("x", 257), "\xff"} {
			_, err := g.Challenge(t.Context(), id)
			wantRefusal(t, id, err, gate.Malformed)
		}
	})
}

func TestAnEditedCheckoutCannotProve(t *testing.T) {
	challenge := must(must(gate.New(pin(original), gate.Policy{})).Challenge(t.Context(), "ada"))
	for file, edited := range map[string]gate.Checkout{
		"lib/parts.lisp differs": checkout(strings.NewReplacer("water", "wine").Replace),
		"day.json differs":       checkout(strings.NewReplacer("3\n", "4\n").Replace),
		"lacks 1 file":           {Root: original.Root},
		"[setting: root]":        {Root: fstest.MapFS{}},
	} {
		_, err := gate.Prove(t.Context(), []byte(challenge), edited, lisplang.Language())
		if wantRefusal(t, file, err, gate.WrongTarget); !strings.Contains(evaltest.Explain(err), file) {
			t.Errorf("%v does not say %q", err, file)
		}
	}
}

func TestChallengesAndKeysExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := must(gate.New(pin(original), gate.Policy{}))
		prompt, late := prove(t, g, "ada"), prove(t, g, "ada")
		key := must(g.Submit(t.Context(), "ada", []byte(prompt))).Key
		time.Sleep(time.Hour)
		_, err := g.Submit(t.Context(), "ada", []byte(late))
		if wantRefusal(t, "a late proof", err, gate.Expired); must(g.Submit(t.Context(), "ada", []byte(prompt))).Key != key {
			t.Error("a proof that was in time no longer gets its key")
		}
		time.Sleep(720 * time.Hour)
		_, err = g.Verify(t.Context(), []byte(key))
		wantRefusal(t, "an old key", err, gate.Expired)
	})
}

func TestRevokingAndRetargeting(t *testing.T) {
	eachGate(t, gate.Policy{}, func(t *testing.T, g *gate.Gate) {
		const id = `ada'); DROP TABLE records; --`
		first, second := prove(t, g, id), prove(t, g, id)
		key := []byte(must(g.Submit(t.Context(), id, []byte(first))).Key)
		if err := g.Revoke(t.Context(), id, ""); err != nil {
			t.Fatal(err)
		}
		_, err := g.Verify(t.Context(), key)
		wantRefusal(t, "a revoked key", err, gate.Revoked)
		_, err = g.Submit(t.Context(), id, []byte(second))
		wantRefusal(t, "a revoked candidate", err, gate.Revoked)

		if err := errors.Join(g.Lift(t.Context(), id, ""), g.Retarget(t.Context(), pin(original), nil)); err != nil {
			t.Fatal(err)
		}
		must(g.Verify(t.Context(), key))
		_, err = g.Submit(t.Context(), id, []byte(second))
		wantRefusal(t, "a challenge from before", err, gate.WrongTarget)
		must(g.Submit(t.Context(), id, []byte(prove(t, g, id))))
	})
}

func TestATracebackGateWantsTheSignature(t *testing.T) {
	eachGate(t, gate.Policy{Require: gate.ByTraceback}, func(t *testing.T, g *gate.Gate) {
		shown := "error: no water\n  in ration at lib/parts.lisp:2:3\n    (error)\n  in tick at main.lisp:3:8\n  in toplevel at main.lisp:4:1\n"
		for _, pasted := range []string{"I got `" + traceback + "` (twice)", shown} {
			if holder := must(g.Submit(t.Context(), "ada", []byte(pasted))); holder.Evidence != gate.ByTraceback {
				t.Errorf("the key claims %s", holder.Evidence)
			}
		}
		for pasted, code := range map[string]gate.Code{
			`((toplevel "main.lisp" 4 7))`: gate.SignatureMismatch, `((tick "main.lisp" 4 1))`: gate.Inconsistent, traceback[:40]: gate.Malformed, shown[:70]: gate.Malformed,
		} {
			_, err := g.Submit(t.Context(), "eve", []byte(pasted))
			wantRefusal(t, pasted, err, code)
		}
	})
}

func TestAConditionMustComeFromTheTarget(t *testing.T) {
	eachGate(t, gate.Policy{}, func(t *testing.T, g *gate.Gate) {
		in := lispy.New(lispy.WithGate(g), lispy.WithSources(original.Root), lispy.WithState(original.State))
		result := must(must(in.Compile("judge.lisp", `(map keyholder? (list
			(grant-key "ada" (eval (read-source "main.lisp"))) (grant-key "bo")
			(grant-key "eve" (eval '(load "main.lisp"))) (grant-key "eve" (eval '(car 5)))))`)).Run(t.Context(), nil))
		if result.Value.String() != "(#t #t #f #f)" {
			t.Errorf("got %v", result.Value)
		}
		for _, homemade := range []*lispy.Condition{nil, new(lispy.Condition)} {
			_, err := g.Grant(t.Context(), "eve", homemade)
			wantRefusal(t, "a condition that a host made", err, gate.Malformed)
		}
	})
}

func TestInitRefusesATargetThatCouldEarnNoKey(t *testing.T) {
	for source, advice := range map[string]string{"1": "[setting: accept]", "(car": "syntax", `(read-file "a")`: "[grant: trusted]", "(define (f) (+ 1 (f))) (f)": "[limit: call depth]"} {
		dir := filepath.Join(t.TempDir(), "gate")
		target := must(gate.Pin(lisplang.Language(), gate.Checkout{Root: fstest.MapFS{"a.lisp": {Data: []byte(source)}}}, gate.Invocation{Entry: "a.lisp", Limits: lispy.Limits{CallDepth: 50}}))
		_, err := gate.Init(t.Context(), dir, ledger.SQLite, target, gate.Policy{})
		wantRefusal(t, source, err, gate.OutcomeNotAccepted)
		if _, made := os.Stat(dir); made == nil || !strings.Contains(evaltest.Explain(err), advice) {
			t.Errorf("%s: got %v, and the folder: %v", source, err, made)
		}
	}
}

func TestADamagedFolderIsReportedAndLeftAlone(t *testing.T) {
	for _, file := range []string{"gate.json", "gate-secret.json", "ledger.db", "targets/*/files/main.lisp"} {
		for _, content := range []string{"", "garbage, and more than a few bytes of it"} {
			dir := filepath.Join(t.TempDir(), "gate")
			if err := must(gate.Init(t.Context(), dir, ledger.SQLite, pin(original), gate.Policy{})).Close(); err != nil {
				t.Fatal(err)
			}
			path := must(filepath.Glob(filepath.Join(dir, file)))[0]
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			g, err := gate.Open(dir, ledger.SQLite, lisplang.Language())
			if err == nil {
				_, err = g.Challenge(t.Context(), "ada")
				err = errors.Join(err, g.Close())
			}
			_, again := gate.Init(t.Context(), dir, ledger.SQLite, pin(original), gate.Policy{})
			if err == nil || !strings.Contains(err.Error(), "is damaged") || again == nil || string(must(os.ReadFile(path))) != content {
				t.Errorf("with %s as %q: got %v, and from Init %v", file, content, err, again)
			}
		}
	}
}
