//go:build unix

package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/lispy/lispy/internal/gatetest"
)

var screenshots = flag.String("screenshots", "", "save a picture of each state of the page in this folder")

// A browser is Chromium with the page's JavaScript turned off.
type browser struct {
	*testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	needTools(t, "chromium", "bash", "curl", "tar")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(must(exec.LookPath("chromium"))), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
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

// submit fills in a form's fields, given as names and values in turn, and presses its button.
func (b browser) submit(form string, status int64, fields ...string) {
	b.Helper()
	for i := 0; i < len(fields); i += 2 {
		b.do(chromedp.SetValue(chromedp.CSS(fmt.Sprintf("#%s [name=%s]", form, fields[i])), fields[i+1]))
	}
	if got := must(chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS("#"+form+" button")))).Status; got != status {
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
	eachLanguage(t, func(t *testing.T, entry string) {
		const id = `Zoë <i>"O'Neil"</i> & co`
		b, dir := newBrowser(t), gateFor(t, entry, "--source", "https://example.org/our-community/the-target")
		url := serveIn(t, dir, "--publish-target")
		b.do(chromedp.Navigate(url))
		b.sees("start", "a proof of a run that fails")
		wantValid(t, dir, output(t, shellIn(t, t.TempDir(), b.text("pre")), ""), "^valid: YOUR-NAME")

		b.submit("ask", 200, "id", id)
		b.sees("challenge", "A challenge for "+id)
		proof := output(t, shellIn(t, t.TempDir(), b.text("#commands")), "")
		forged := strings.Replace(proof, `"`+filepath.Base(entry)+`" `, `"`+filepath.Base(entry)+`" 9`, 1)
		b.submit("submit", 422, "evidence", forged)
		b.sees("refusal", "frame 2")
		if marked, kept := b.text(".at-fault"), b.text("textarea"); !strings.HasPrefix(marked, "2") || kept != forged {
			t.Errorf("the page marks %q, and keeps %q", marked, kept)
		}
		b.submit("submit", 200, "evidence", proof)
		b.sees("key", id+" has earned a key")
		key := b.text("#key")
		wantValid(t, dir, key, "^valid: "+id+", by proof")

		b.do(chromedp.Navigate(url))
		b.submit("verify", 422, "key", key[:len(key)-5])
		b.sees("invalid", "This key is not valid")
		b.submit("verify", 200, "key", key)
		b.sees("valid", "This key is valid")
	})
}

func TestThePagesOtherStates(t *testing.T) {
	b, dir := newBrowser(t), gateFor(t, filepath.Join(colony, "main.lisp"), "--require", "traceback")
	b.do(chromedp.Navigate(serveIn(t, dir, "--rate", "2")))
	b.sees("traceback", "or its traceback")
	traceback := output(t, shellIn(t, colony, b.text("h3 ~ pre")+" 2>&1 || true"), "")
	b.submit("submit", 422, "id", "ada", "evidence", "("+strings.Repeat(`(tick "main.lisp" 8 21) `, 40)+`(toplevel "main.lisp" 18 1))`)
	b.sees("long-refusal", "25 more")
	b.submit("submit", 200, "evidence", traceback)
	b.do(chromedp.Navigate(must(chromedp.Run(b.ctx, chromedp.Location()))))
	b.submit("ask", 429, "id", "ada")
	b.sees("trouble", "too many requests")

	output(t, shellIn(t, dir, "cat > token.txt"), "a-token-that-is-long-enough")
	for state, c := range map[string]struct {
		flags []string
		says  string
	}{
		"relay": {[]string{"--relay-token-file", "token.txt"}, "Post a comment"},
		"oidc":  {[]string{"--issuer", gatetest.NewIssuer(t).URL, "--audience", "gate"}, "--token-file"},
	} {
		b.do(chromedp.Navigate(serveIn(t, dir, c.flags...)))
		if b.sees(state, c.says); strings.Contains(b.text("main"), "Your name") || !strings.Contains(b.text("main"), "Check a key") {
			t.Errorf("under %s the page asks for a name, or checks no keys", state)
		}
	}
}
