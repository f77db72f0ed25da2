package python_test

import (
	"strings"
	"testing"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/python"
	"github.com/lispy/lispy/lisp"
)

func TestLocalize(t *testing.T) {
	root := folder("app/main.py", "", "app/util.py", "", "util.py", "", "__init__.py", "", "json/decoder.py", "")
	for _, c := range []struct{ entry, paths, want string }{
		{"app/main.py", "/a/app/main.py /a/app/util.py /a/util.py", "app/main.py app/util.py util.py"},
		{"app/main.py", `C:\a\app\main.py c:\A\util.py C:\Python312\json\decoder.py`, `app/main.py util.py C:\Python312\json\decoder.py`},
		{"app/main.py", "main.py /a/app/util.py", "app/main.py app/util.py"},
		{"app/main.py", "./app/main.py /usr/lib/python3.8/json/__init__.py", "app/main.py /usr/lib/python3.8/json/__init__.py"},
		{"app/main.py", "/tmp/a/app/main.py /private/tmp/a/app/util.py", "app/main.py app/util.py"},
		{"app/main.py", "/a/app/main.py /a/app/../util.py", "app/main.py util.py"},
		{"app/main.py", "/a/app/main.py /a/env/lib/python3.9/site-packages/b/util.py", "app/main.py /a/env/lib/python3.9/site-packages/b/util.py"},
		{".", "<frozen> /a/app/main.py /a/app/util.py /etc/passwd", "<frozen> app/main.py app/util.py /etc/passwd"},
	} {
		claimed := new(gate.Traceback)
		for _, path := range strings.Fields(c.paths) {
			claimed.Frames = append([]lisp.Frame{{File: path}}, claimed.Frames...)
		}
		var got string
		for _, f := range python.Localize(pin(t, cpython{}, root, gate.Invocation{Entry: c.entry}), claimed).Frames {
			got = strings.TrimSpace(f.File + " " + got)
		}
		if got != c.want || claimed.Frames[len(claimed.Frames)-1].File != strings.Fields(c.paths)[0] {
			t.Errorf("%s: got %s, want %s, and the original unchanged", c.paths, got, c.want)
		}
	}
}
