package durable_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/lispy/lispy/internal/files/durable"
)

const oldContent = "the old and longer content"

// oldFile returns a file that is alone in its folder.
func oldFile(t *testing.T, permissions fs.FileMode) string {
	name := filepath.Join(t.TempDir(), "file")
	if err := errors.Join(os.WriteFile(name, []byte(oldContent), 0o600), os.Chmod(name, permissions)); err != nil {
		t.Fatal(err)
	}
	return name
}

func wantFile(t *testing.T, name, content string, permissions fs.FileMode) {
	t.Helper()
	data, readErr := os.ReadFile(name)
	info, statErr := os.Stat(name)
	if err := errors.Join(readErr, statErr); err != nil {
		t.Fatal(err)
	}
	if string(data) != content || runtime.GOOS != "windows" && info.Mode().Perm() != permissions {
		t.Errorf("got %q with %v, want %q with %v", data, info.Mode(), content, permissions)
	}
	wantNoDraft(t, filepath.Dir(name))
}

func wantNoDraft(t *testing.T, dir string) {
	t.Helper()
	if drafts, err := fs.Glob(os.DirFS(dir), durable.DraftPrefix+"*"); len(drafts) > 0 || err != nil {
		t.Errorf("left behind: %v, %v", drafts, err)
	}
}

func TestReplaceCreatesOrReplacesAFileWithTheGivenPermissions(t *testing.T) {
	for name, permissions := range map[string]fs.FileMode{
		filepath.Join(t.TempDir(), "new"): 0o644, oldFile(t, 0o644): 0o600,
	} {
		if err := durable.Replace(name, []byte("new"), permissions); err != nil {
			t.Fatal(err)
		}
		wantFile(t, name, "new", permissions)
	}
}

func TestAFailedReplaceLeavesNoDraft(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows would try the rename again for seconds")
	}
	folder := filepath.Dir(oldFile(t, 0o600))
	if err := durable.Replace(folder, []byte("new"), 0o600); err == nil {
		t.Error("a file replaced a folder")
	}
	wantNoDraft(t, filepath.Dir(folder))
}

func TestRewriteKeepsPermissions(t *testing.T) {
	name := oldFile(t, 0o750)
	if err := durable.Rewrite(name, []byte("new")); err != nil {
		t.Fatal(err)
	}
	wantFile(t, name, "new", 0o750)
}

func TestRewriteKeepsEveryLinkToTheFile(t *testing.T) {
	for kind, link := range map[string]func(target, name string) error{"hard": os.Link, "symbolic": os.Symlink} {
		t.Run(kind, func(t *testing.T) {
			name := oldFile(t, 0o640)
			if err := link(name, name+"-link"); err != nil {
				t.Skipf("cannot make the link here: %v", err)
			}
			if err := durable.Rewrite(name+"-link", []byte("new")); err != nil {
				t.Fatal(err)
			}
			wantFile(t, name, "new", 0o640)
			wantFile(t, name+"-link", "new", 0o640)
		})
	}
}

func TestRewriteRefusesAFileThatIsReadOnlyOrMissing(t *testing.T) {
	name := oldFile(t, 0o444)
	if err := durable.Rewrite(name, []byte("new")); err == nil {
		t.Error("a read-only file was rewritten")
	}
	if err := durable.Rewrite(name+"-gone", []byte("new")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	wantFile(t, name, oldContent, 0o444)
}
