package python_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy/gate/python"
)

func TestList(t *testing.T) {
	root := folder(
		".gitignore", "# built\r\n*.log\r\n!keep.log\n/top.txt\nbuild/\n!build/saved.py\ndocs/**/*.html\nout/**\nv[0-9].txt\nw[!a].txt\n\\#odd\nspace\\ \nun[closed\nrun?.py  \n",
		"pkg/.gitignore", "!debug.log\n/local.py\n",
		".git/info/exclude", "mine.txt\n",
	)
	kept := strings.Fields(`.gitignore pkg/.gitignore run1.py data/table.csv .settings keep.log pkg/debug.log pkg/top.txt
		pkg/build local.py pkg/sub/local.py docs/a.md vx.txt wa.txt env/__init__.py`)
	left := append(strings.Fields(`a.log pkg/b.log top.txt build/saved.py lib/build/x.py docs/a.html docs/a/b/c.html out/a/b v1.txt wb.txt
		#odd run2.py pkg/local.py mine.txt .git/HEAD sub/.git __pycache__/a.pyc pkg/old.pyc .mypy_cache/x .venv/x.py
		tools/pyvenv.cfg tools/lib/x.py conda/conda-meta/history conda/x.py cache/CACHEDIR.TAG`), "space ")
	for _, name := range slices.Concat(kept, left) {
		if root[name] == nil {
			root[name] = folder(name, "")[name]
		}
	}
	slices.Sort(kept)
	got, err := python.Runtime{}.List(root, "run1.py")
	if err != nil || !slices.Equal(got, kept) {
		t.Errorf("got %q, %v\nwant %q", got, err, kept)
	}
	got, err = python.Runtime{}.List(root, ".")
	if err != nil || len(got) != len(kept)-1 || slices.Contains(got, "run1.py") {
		t.Errorf("with no entry, got %q, %v", got, err)
	}
}
