package server

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed" // the page
	"encoding/base64"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/internal/guide"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

const lockedDown = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'"

// asHashed returns a part of the page as a browser hashes it, however git checked the file out.
func asHashed(part string) string { return strings.ReplaceAll(part, "\r\n", "\n") }

// pagePolicy allows the one style sheet, the one script, and forms to this server. Nothing is fetched.
var pagePolicy = sync.OnceValue(func() string {
	hash := func(part string) string {
		sum := sha256.Sum256([]byte(asHashed(part)))
		return base64.StdEncoding.EncodeToString(sum[:])
	}
	return fmt.Sprintf("%s; form-action 'self'; style-src 'sha256-%s'; script-src 'sha256-%s'", lockedDown, hash(pageStyle), hash(pageScript))
})

func parsePage() (*template.Template, error) {
	return template.New("page").Funcs(template.FuncMap{
		"style":     func() template.CSS { return template.CSS(asHashed(pageStyle)) },
		"script":    func() template.JS { return template.JS(asHashed(pageScript)) },
		"install":   func() string { return guide.HowToInstall },
		"longestID": func() int { return gate.LongestID },
		"spans":     func(s string) []string { return strings.Split(s, "`") },
		"isOdd":     func(i int) bool { return i%2 == 1 },
		"duration":  text.SpeltDuration,
		"date":      func(t time.Time) string { return t.Format("2 January 2006, 15:04 UTC") },
		"isWeb":     func(link string) bool { return strings.HasPrefix(link, "http") },
	}).Parse(pageTemplate)
}

// A view is all that the page shows.
type view struct {
	guide.Guide
	Identity gate.Identity
	OIDC     OIDC
	// CanAsk says that the page knows who is asking, or may take their word. IsNamed says that their credential names them.
	CanAsk, IsNamed bool
	form

	// At most one of these is set.
	Challenge         string
	Granted, Verified *gate.Keyholder
	Refusal           *gate.Refusal
	Trouble           string

	Frames []frameRow // of a refusal
}

// A form is what was typed. The page gives it back, so that nothing is lost to a refusal.
type form struct{ Action, ID, Evidence, Key string }

func (s *Server) showPage(x *exchange) error {
	if requested := x.requestedPath(); !strings.HasSuffix(requested, "/") {
		// The page's links are relative.
		x.w.Header().Set("Location", "./"+path.Base(requested)+"/")
		x.write(http.StatusFound, "text/plain; charset=utf-8", nil)
		return nil
	}
	return s.render(x, func(*view, error) error { return s.charge(x, reading, 1) })
}

func (s *Server) takeForm(x *exchange) error {
	return s.render(x, func(v *view, unauthenticated error) error {
		authenticated := v.ID
		f, err := s.readForm(x)
		if err != nil {
			return err
		}
		v.form = f
		v.ID = cmp.Or(authenticated, f.ID)
		if f.Action == "verify" {
			if err = s.charge(x, reading, 1); err == nil {
				v.Verified, err = s.gate.Verify(x.r.Context(), []byte(f.Key))
			}
			return err
		}
		if unauthenticated != nil {
			return unauthenticated
		}
		if err := s.identify(x, authenticated, f.ID); err != nil {
			return err
		}
		if f.Action == "challenge" {
			v.Challenge, err = s.challenge(x)
		} else {
			v.Granted, err = s.grant(x, f.Evidence, "on this page")
		}
		return err
	})
}

func (s *Server) readForm(x *exchange) (form, error) {
	body, err := s.readBody(x)
	if err != nil {
		return form{}, err
	}
	values, err := url.ParseQuery(string(body))
	f := form{Action: values.Get("action"), ID: strings.TrimSpace(values.Get("id")), Evidence: values.Get("evidence"), Key: values.Get("key")}
	if err != nil || f.Action != "challenge" && f.Action != "grant" && f.Action != "verify" {
		return form{}, newProblem(http.StatusBadRequest, "usage", "that is not one of this page's forms")
	}
	return f, nil
}

// render has act fill in a view, and shows that, or what went wrong.
func (s *Server) render(x *exchange, act func(v *view, unauthenticated error) error) error {
	d, err := s.gate.Describe()
	if err != nil {
		return err
	}
	v := &view{Guide: guide.Guide{Description: d, Site: s.site(x)}, Identity: s.config.Identity, OIDC: s.config.OIDC}
	id, unauthenticated := s.authenticate(x.r)
	v.ID, v.CanAsk, v.IsNamed = id, unauthenticated == nil, id != ""
	status := http.StatusOK
	if err := act(v, unauthenticated); err != nil {
		p := s.explain(x, err)
		status, v.Refusal, v.Trouble, v.Verified = p.status, p.refusal, p.message, nil
		if p.refusal != nil {
			v.Frames = frameRows(p.refusal.Frames())
		}
	}
	v.ID, v.Evidence, v.Key = retyped(v.ID), retyped(v.Evidence), retyped(v.Key)
	// A browser goes back to the answer to a form only if it may keep it.
	x.w.Header().Set("Cache-Control", "private, no-cache")
	return s.writePage(x, status, "page", v)
}

// showProblem answers a browser that has come to no page.
func (s *Server) showProblem(x *exchange, p *problem) {
	if err := s.writePage(x, p.status, "problem", map[string]string{"Title": http.StatusText(p.status), "Message": p.message, "Start": s.site(x).URL + "/"}); err != nil {
		x.writeJSON(p.status, p.failure())
	}
}

func (s *Server) writePage(x *exchange, status int, name string, data any) error {
	var page bytes.Buffer
	if err := s.page.ExecuteTemplate(&page, name, data); err != nil {
		return err
	}
	x.w.Header().Set("Content-Security-Policy", pagePolicy())
	x.w.Header().Set("Referrer-Policy", "same-origin")
	x.write(status, "text/html; charset=utf-8", page.Bytes())
	return nil
}

// retyped returns what a field is filled with again: nothing, if that would make a small request's answer huge.
func retyped(typed string) string {
	if len(typed) > 4*smallBody {
		return ""
	}
	return strings.ToValidUTF8(typed, "\ufffd")
}

// A frameRow is a frame of a refused traceback, or else a gap.
type frameRow struct {
	Number          int
	Function, Place string
	AtFault         bool
	LeftOut         int
}

// frameRows keeps the ends of a long traceback, and the frames around the one at fault.
func frameRows(frames []lisp.Frame, atFault int) (rows []frameRow) {
	const atEachEnd, aroundFault = 8, 3
	for i, f := range frames {
		switch last := len(rows) - 1; {
		case i < atEachEnd || i >= len(frames)-atEachEnd || max(i-atFault, atFault-i) <= aroundFault:
			shown := func(s string) string { return text.SafeLine(text.Cut(s, 200)) }
			rows = append(rows, frameRow{Number: i + 1, Function: shown(f.Function), Place: shown(f.Place()), AtFault: i == atFault})
		case rows[last].LeftOut > 0:
			rows[last].LeftOut++
		default:
			rows = append(rows, frameRow{LeftOut: 1})
		}
	}
	return rows
}
