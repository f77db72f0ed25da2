package gate_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/ledger"
	"github.com/lispy/lispy/gate/lisplang"
	"github.com/lispy/lispy/internal/testing/evaltest"
)

func files(pairs ...string) fstest.MapFS {
	root := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		root[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return root
}

func TestAConditionNeedsEveryFileThatTheRunRead(t *testing.T) {
	const stub = "(define (ration day)\n  (error \"no \\\"water\\\" `here` on 3\"))\n"
	main := `(try (load "tuning.lisp") (catch _ nil))` + mainSource
	sources := []string{"main.lisp", main, "lib/parts.lisp", partsSource, "tuning.lisp", "1"}
	g := must(gate.New(pin(gate.Checkout{Root: files(sources...), State: original.State}), gate.Policy{}))
	nested := []string{"a/main.lisp", main, "a/lib/parts.lisp", partsSource, "a/tuning.lisp", "1"}
	for want, c := range map[string]struct {
		entry       string
		root, state fstest.MapFS
	}{
		"lib/parts.lisp differs":          {"main.lisp", files(append(sources, "lib/parts.lisp", stub)...), files("day.json", "3\n")},
		"state file day.json differs":     {"main.lisp", files(sources...), files("day.json", " 3\n")},
		"tuning.lisp is missing":          {"main.lisp", files(sources[:4]...), files("day.json", "3\n")},
		"a/tuning.lisp is missing":        {"a/main.lisp", files(nested[:4]...), files("day.json", "3\n")},
		"tuning.lisp, which the gate has": {"a/main.lisp", files(append(nested, "tuning.lisp", "1")...), files("day.json", "3\n")},
		"a key":                           {"a/main.lisp", files(append(nested, "other.lisp", "2")...), files("day.json", "\ufeff3\r\n")},
	} {
		in := lispy.New(lispy.WithGate(g), lispy.WithSources(c.root), lispy.WithState(c.state))
		// What the judge reads for itself is no part of the run, even if the run gets it from a cache.
		judge := `(rb-state "day.json") (try (load "other.lisp") (catch _ nil)) (if (grant-key "ada" (eval (read-source entry))) "a key" (last-refusal))`
		got := must(must(in.Compile("judge.lisp", judge)).Run(t.Context(), lispy.Inputs{"entry": c.entry})).Value.String()
		if !strings.Contains(got, want) || want != "a key" && !strings.Contains(got, "wrong-target") {
			t.Errorf("got %s, want %s", got, want)
		}
	}

	// A host that runs the entry itself is held to the same.
	in := lispy.New(lispy.WithSources(files(append(sources, "lib/parts.lisp", stub)...)), lispy.WithState(original.State))
	_, err := must(in.Compile("main.lisp", main)).Run(t.Context(), nil)
	c, _ := errors.AsType[*lispy.Condition](err)
	_, err = g.Grant(t.Context(), "eve", c)
	wantRefusal(t, "a stub under a host", err, gate.WrongTarget)
}

func claimsOf(token string) (claims map[string]any) {
	if err := json.Unmarshal(must(base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1])), &claims); err != nil {
		panic(err)
	}
	return claims
}

func TestAProofOfALoopCannotBeWrittenWithoutRunningIt(t *testing.T) {
	checkout := gate.Checkout{Root: files("main.lisp", "(define x 1) (dotimes (i 2000) (set! x (mod (* x 3) 1009)))\n(car x)")}
	for version, want := range map[int]gate.Code{1: "", 2: gate.WitnessMismatch} {
		target := must(gate.Pin(lisplang.Language(), checkout, gate.Invocation{Entry: "main.lisp", Witness: version}))
		g := must(gate.New(target, gate.Policy{}))
		challenge, h := must(g.Challenge(t.Context(), "eve")), sha256.New()
		for _, text := range []string{fmt.Sprint("lispy-witness@", version), claimsOf(challenge)["nonce"].(string), target.Digest(), "failure", "evaluation", "", "toplevel", "main.lisp:2:1"} {
			h.Write(append(binary.LittleEndian.AppendUint64([]byte{'T'}, uint64(len(text))), text...))
		}
		forged := fmt.Sprintf(`(proof (version 1) (challenge %q) (outcome failure "evaluation" "") (traceback ((toplevel "main.lisp" 2 1)))
			(witness "%x") (environment (system "") (architecture "") (runtime "")))`, challenge, h.Sum(nil))
		if _, err := g.Submit(t.Context(), "eve", []byte(forged)); want != "" {
			wantRefusal(t, "a forged witness", err, want)
		} else if err != nil {
			t.Errorf("this forgery is not the one that witness 1 lets through: %v", err)
		}
	}
}

func TestInitAssessesTheTarget(t *testing.T) {
	many := []string{"main.lisp", `(load (concat "parts/1" ".lisp")) (dotimes (i 30) (define x i)) (car 5)`}
	for i := range 1100 {
		many = append(many, fmt.Sprintf("parts/%d.lisp", i), "1")
	}
	for want, c := range map[string]struct {
		root    fstest.MapFS
		exclude []string
	}{
		"by hand":           {files("main.lisp", "(dotimes (i 500) nil) (car 5)"), nil},
		"large: 1101 files": {files(many...), nil},
		`^\[\]$`:            {files(many...), []string{"parts/*", "!1.lisp"}},
	} {
		target := must(gate.Pin(lisplang.Language(), gate.Checkout{Root: c.root}, gate.Invocation{Entry: "main.lisp", Exclude: c.exclude}))
		g := must(gate.New(nil, gate.Policy{}))
		if err := g.Retarget(t.Context(), target, nil); err != nil {
			t.Fatal(err)
		}
		if a := must(g.Assess(t.Context())); !regexp.MustCompile(want).MatchString(fmt.Sprint(a.Warnings)) || a.Witness != 2 || a.Coverage.Rounds < 30 {
			t.Errorf("got %+v, want %s", a, want)
		}
	}
}

func TestRefusingIsCheap(t *testing.T) {
	evaltest.SkipIfShort(t)
	eachGate(t, gate.Policy{}, func(t *testing.T, g *gate.Gate) {
		const start = "(proof (version 1) ("
		for name, junk := range map[string]string{
			"nested":   start + strings.Repeat("(((((())))))", 349_000),
			"flat":     start + strings.Repeat("()", 2_000_000),
			"atoms":    start + strings.Repeat("a ", 2_000_000) + "))",
			"quotes":   start + strings.Repeat("'a", 2_000_000) + "))",
			"a number": start + strings.Repeat("9", 4_000_000) + "))",
			"prose":    strings.Repeat("all work and no play ", 150_000),
		} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := g.Submit(t.Context(), "eve", []byte(junk))
			runtime.ReadMemStats(&after)
			if wantRefusal(t, name, err, gate.Malformed); after.TotalAlloc-before.TotalAlloc > 32*uint64(len(junk)) {
				t.Errorf("%s: refusing allocated %d MB", name, (after.TotalAlloc-before.TotalAlloc)>>20)
			}
			if name == "prose" && !strings.Contains(err.Error(), "lispy gate challenge") {
				t.Errorf("%v does not say how to get a challenge", err)
			}
		}
		padded := strings.Repeat("padding\n", 300_000) + prove(t, g, "ada")
		must(g.Submit(t.Context(), "ada", []byte(padded)))
		_, err := g.FindRecords(t.Context(), gate.Query{}, func(r gate.Record) error {
			if size := len(r.Evidence) + len(r.Reason); size > 4096 || size == 0 {
				t.Errorf("a %s takes %d bytes", r.Event, size)
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestProofsAndKeysReadThroughAnyPaste(t *testing.T) {
	g := must(gate.New(pin(original), gate.Policy{}))
	proof, challenge := prove(t, g, "ada"), must(g.Challenge(t.Context(), "ada"))
	key := must(g.Submit(t.Context(), "ada", []byte(proof))).Key
	for _, paste := range []string{
		"bot-1  | " + strings.ReplaceAll(proof, "\n", "\nbot-1  | "), strings.ReplaceAll(proof, "\n", "\x1b[K\n"),
		"`" + proof + "` is my (proof, I hope", regexp.MustCompile(`"([^"]*)"\)`).ReplaceAllString(proof, "“$1”)"),
		string(must(json.Marshal(map[string]any{"level": "info", "text": proof}))),
	} {
		if holder, err := g.Submit(t.Context(), "ada", []byte(paste)); err != nil || holder.Key != key {
			t.Errorf("%v for\n%s", err, paste)
		}
	}
	wrap := func(token string) string { return regexp.MustCompile(".{70}").ReplaceAllString(token, "$0\n") }
	for _, post := range []string{"> " + challenge + "\n\nGave me " + key, wrap(challenge) + "\n\nGave me\n" + wrap(key) + "\nThanks"} {
		must(g.Verify(t.Context(), []byte(post)))
		must(gate.Prove(t.Context(), []byte(key+"\n"+post), original, lisplang.Language()))
	}
	if issued := int64(claimsOf(key)["iat"].(float64)); issued > time.Now().Unix()-2 {
		t.Errorf("a verifier whose clock is a second behind would refuse the iat %d", issued)
	}
}

func newFolder(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "gate")
	if err := must(gate.Init(t.Context(), dir, ledger.SQLite, pin(original), gate.Policy{})).Close(); err != nil {
		t.Fatal(err)
	}
	return dir
}

func storedFolder(t *testing.T, sample string) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../testdata/"+sample+"/gate")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAnotherGatesLedgerIsRefused(t *testing.T) {
	for name, dirs := range map[string][2]string{
		"format 2 into 2": {newFolder(t), newFolder(t)},
		"format 1 into 2": {storedFolder(t, "format-1/python"), newFolder(t)},
		"format 2 into 1": {newFolder(t), storedFolder(t, "format-1/lispy")},
		"format 1 into 1": {storedFolder(t, "format-1/python"), storedFolder(t, "format-1/lispy")},
	} {
		foreign := must(os.ReadFile(filepath.Join(dirs[0], "ledger.db")))
		if err := os.WriteFile(filepath.Join(dirs[1], "ledger.db"), foreign, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := gate.Open(dirs[1], ledger.SQLite, lisplang.Language())
		if !errors.Is(err, gate.ErrForeignLedger) || string(must(os.ReadFile(filepath.Join(dirs[1], "ledger.db")))) != string(foreign) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestClutterAmongThePinnedFilesIsIgnored(t *testing.T) {
	for _, dir := range []string{newFolder(t), storedFolder(t, "format-1/lispy")} {
		pinned := must(filepath.Glob(filepath.Join(dir, "targets/*")))[0]
		if err := os.CopyFS(pinned, files(".DS_Store", "x", "files/.DS_Store", "x", "state/._day.json", "x")); err != nil {
			t.Fatal(err)
		}
		g := must(gate.Open(dir, ledger.SQLite, lisplang.Language()))
		_, err := g.Challenge(t.Context(), "ada")
		if err = errors.Join(err, g.Close()); err != nil {
			t.Error(err)
		}
	}
}
