//go:build unix

package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/lispy/lispy/gate"
	. "github.com/lispy/lispy/internal/testing/cmdtest"
	"github.com/lispy/lispy/internal/testing/gatetest"
)

var screenshots = flag.String("screenshots", "", "save a picture of each state of the page in this folder")

// A browser is Chromium with the page's JavaScript turned off.
type browser struct {
	*testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	NeedTools(t, "chromium", "bash", "curl", "tar")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(must(exec.LookPath("chromium"))), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stop := context.WithTimeout(context.Background(), 90*time.Second)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); quit(); stop() })
	b := browser{T: t, ctx: ctx}
	b.do()
	must(chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b browser) text(selector string) string {
	return must(chromedp.Run(b.ctx, chromedp.TextContent(chromedp.CSS(selector))))
}

// submit fills in a form's fields, given as names and values in turn, and presses the button for an action by keyboard.
func (b browser) submit(action string, status int64, fields ...string) {
	b.Helper()
	form := "form:has([value=" + action + "])"
	for i := 0; i < len(fields); i += 2 {
		b.do(chromedp.SetValue(chromedp.CSS(fmt.Sprintf("%s [name=%s]", form, fields[i])), fields[i+1]))
	}
	if got := must(chromedp.RunResponse(b.ctx, chromedp.SendKeys(chromedp.CSS("button[value="+action+"]"), "\r"))).Status; got != status {
		b.Fatalf("the form %s gave %d:\n%s", form, got, b.text("main"))
	}
}

// sees checks that the page says something, has its style, and fits a phone.
func (b browser) sees(state, says string) {
	b.Helper()
	if got := b.text("main"); !strings.Contains(got, says) {
		b.Errorf("%s does not say %q:\n%s", state, says, got)
	}
	for _, view := range []struct {
		width  int64
		scheme string
	}{{360, "dark"}, {1100, "light"}} {
		must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}}}))
		b.do(chromedp.EmulateViewport(view.width, 640))
		const fits = `getComputedStyle(document.body).maxWidth != "none" && document.documentElement.scrollWidth <= innerWidth`
		if !must(chromedp.Run(b.ctx, chromedp.Evaluate[bool](fits))) {
			b.Errorf("%s has no style, or is wider than %d pixels", state, view.width)
		}
		if *screenshots != "" {
			name := fmt.Sprintf("%s-%s-%d.png", filepath.Base(b.Name()), state, view.width)
			if err := os.WriteFile(filepath.Join(*screenshots, name), must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100))), 0o600); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func TestEarningThroughThePage(t *testing.T) {
	EachLanguage(t, func(t *testing.T, entry string) {
		if strings.HasSuffix(entry, ".py") && !HasSandbox() {
			t.Skip("there is no sandbox")
		}
		const id = `Zoë <i>"O'Neil"</i> & co`
		b, dir := newBrowser(t), GateFor(t, entry, "--source", "https://example.org/our-community/the-target")
		url := ServeIn(t, dir, "--publish-target")
		b.do(chromedp.Navigate(url))
		b.sees("start", "a proof of a run that fails")
		b.sees("install", "go install ./cmd/lispy")
		WantFailure(t, ShellIn(t, t.TempDir(), b.text("pre")), 1, "YOUR-NAME only stands for a name")

		b.submit("challenge", 200, "id", id)
		b.sees("challenge", "A challenge for "+id)
		proof := Output(t, ShellIn(t, t.TempDir(), b.text("#commands")), "")
		forged := strings.Replace(proof, `"`+filepath.Base(entry)+`" `, `"`+filepath.Base(entry)+`" 9`, 1)
		b.submit("grant", 422, "evidence", forged)
		b.sees("refusal", "frame 2")
		if marked, kept := b.text(".at-fault"), b.text("textarea"); !strings.HasPrefix(marked, "2") || kept != forged {
			t.Errorf("the page marks %q, and keeps %q", marked, kept)
		}
		b.submit("grant", 200, "evidence", proof)
		b.sees("key", id+" has earned a key")
		key := b.text("#key")
		WantValid(t, dir, key, "^valid: "+id+", by proof")

		b.do(chromedp.Navigate(url))
		b.submit("verify", 422, "key", key[:len(key)-5])
		b.sees("invalid", "the key is cut off")
		b.submit("verify", 200, "key", key)
		b.sees("valid", "This key is valid")
	})
}

func TestThePagesOtherStates(t *testing.T) {
	b, dir := newBrowser(t), GateFor(t, filepath.Join(Colony, "main.lisp"), "--require", "traceback")
	b.do(chromedp.Navigate(ServeIn(t, dir, "--rate", "2")))
	b.sees("traceback", "or its traceback")
	b.sees("copies", "anyone can copy one")
	traceback := Output(t, ShellIn(t, Colony, b.text("h3 ~ pre")+" 2>&1 || true"), "")
	b.submit("grant", 422, "id", "ada", "evidence", "("+strings.Repeat(`(tick "main.lisp" 8 21) `, 40)+`(toplevel "main.lisp" 18 1))`)
	b.sees("long-refusal", "25 more")
	b.submit("grant", 200, "evidence", traceback)
	b.do(chromedp.Navigate(must(chromedp.Run(b.ctx, chromedp.Location()))))
	b.submit("challenge", 429, "id", "ada")
	b.sees("trouble", "too many requests")

	Output(t, ShellIn(t, dir, "cat > token.txt"), "a-token-that-is-long-enough")
	for state, c := range map[string]struct {
		flags []string
		says  string
	}{
		"relay": {[]string{"--relay-token-file", "token.txt"}, "Post a comment"},
		"oidc":  {[]string{"--issuer", gatetest.NewIssuer(t).URL, "--audience", "gate"}, "--token-file"},
	} {
		b.do(chromedp.Navigate(ServeIn(t, dir, c.flags...)))
		if b.sees(state, c.says); strings.Contains(b.text("main"), "Your name") || !strings.Contains(b.text("main"), "Check a key") {
			t.Errorf("under %s the page asks for a name, or checks no keys", state)
		}
	}
}

func (b browser) evaluate(script string) string {
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")")))
}

func TestReloadingGoingBackAndCopying(t *testing.T) {
	b, dir := newBrowser(t), GateFor(t, filepath.Join(Colony, "main.lisp"), "--require", "traceback")
	must(chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: false}))
	url := ServeIn(t, dir, "--publish-target")
	b.do(chromedp.Navigate(url))
	if names := b.evaluate(`document.querySelectorAll("[name=id]").length`); names != "1" {
		t.Errorf("the page has %s name fields", names)
	}
	for length, want := range map[int]string{256: "true", 257: "false"} {
		b.do(chromedp.SetValue(chromedp.CSS("[name=id]"), strings.Repeat("é", length)))
		if got := b.evaluate(`document.querySelector("[name=id]").checkValidity()`); got != want || (gate.CheckID(strings.Repeat("é", length)) == nil) != (want == "true") {
			t.Errorf("the field and the gate disagree about %d letters", length)
		}
	}
	traceback := Output(t, ShellIn(t, t.TempDir(), b.text("h3 ~ pre")+" 2>&1 || true"), "")
	b.submit("challenge", 200, "id", "Ada  L")
	b.submit("grant", 422, "evidence", "junk")
	b.submit("grant", 200, "evidence", traceback)
	key := b.text("#key")
	b.do(chromedp.Reload())
	if shown := b.evaluate(`document.querySelector("h1").innerText`); b.text("#key") != key || shown != "Ada  L has earned a key" {
		t.Errorf("after a reload, %q, and the key has changed: %v", shown, b.text("#key") != key)
	}
	b.do(chromedp.KeyEvent("\t\t\t\r"), chromedp.WaitVisible(chromedp.CSS("#key + button:focus")))
	if selected := strings.TrimSpace(b.evaluate("getSelection()")); selected != key {
		t.Errorf("the button selects %q", selected)
	}
	for _, says := range []string{"No key yet", "A challenge for"} {
		must(chromedp.RunResponse(b.ctx, chromedp.NavigateBack()))
		b.sees("back", says)
	}
	b.do(chromedp.Navigate(url + "/no/such/page"))
	b.sees("lost", "nothing at this address")

	for _, id := range []string{"O'Brien", "李明", `-$x "y" 'z'`} {
		b.do(chromedp.Navigate(url))
		b.submit("challenge", 200, "id", id)
		commands := []*exec.Cmd{ShellIn(t, dir, b.text("#earn pre"))}
		if _, err := exec.LookPath("pwsh"); err == nil {
			commands = append(commands, exec.Command("pwsh", "-NoProfile", "-Command", b.evaluate(`[...document.querySelectorAll("#earn pre")].at(-1).textContent`)))
		}
		for _, command := range commands {
			WantValid(t, dir, Output(t, command, ""), "^valid: "+regexp.QuoteMeta(id)+",")
		}
	}
}
