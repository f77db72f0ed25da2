package files_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lispy/lispy/internal/files"
)

// linkedFolder returns a folder with the file sub/a.txt, and links that lead to it, in a circle, nowhere and out.
func linkedFolder(t *testing.T) string {
	outer := t.TempDir()
	root := filepath.Join(outer, "root")
	inside, outside := filepath.Join(root, "sub", "a.txt"), filepath.Join(outer, "b.txt")
	if err := errors.Join(os.MkdirAll(filepath.Dir(inside), 0o700),
		os.WriteFile(inside, []byte("in"), 0o600), os.WriteFile(outside, []byte("out"), 0o600)); err != nil {
		t.Fatal(err)
	}
	for name, target := range map[string]string{
		"in-relative": "sub/a.txt", "in-absolute": inside, "sub/circle": "..", "broken": "gone",
		"out-relative": "../b.txt", "out-absolute": outside, "out-folder": outer,
	} {
		if err := os.Symlink(filepath.FromSlash(target), filepath.Join(root, name)); err != nil {
			t.Skipf("cannot make links here: %v", err)
		}
	}
	return root
}

func TestALinkCannotLeaveItsFolder(t *testing.T) {
	root := linkedFolder(t)
	for _, fsys := range []fs.FS{files.Dir(root), os.DirFS(root)} {
		for _, name := range []string{"sub/a.txt", "in-relative", "in-absolute"} {
			if data, err := files.Read(fsys, name, 10, nil); string(data) != "in" || err != nil {
				t.Errorf("%T, %s: got %q, %v", fsys, name, data, err)
			}
		}
		for _, name := range []string{"out-relative", "out-absolute", "out-folder/b.txt"} {
			_, statErr := fs.Stat(files.Confine(fsys), name)
			_, openErr := fs.ReadFile(files.Confine(fsys), name)
			if !errors.Is(statErr, files.ErrOutside) || !errors.Is(openErr, files.ErrOutside) {
				t.Errorf("%T, %s: got %v and %v, want two refusals", fsys, name, statErr, openErr)
			}
		}
	}
}

func TestAWalkFollowsOnlyTheLinksThatEndInside(t *testing.T) {
	got, err := files.Walk(files.Dir(linkedFolder(t)), func(string) bool { return true })
	if want := []string{"in-absolute", "in-relative", "sub/a.txt"}; !slices.Equal(got, want) || err != nil {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestAWalkLeavesOutWhatIsHiddenOrUnwanted(t *testing.T) {
	root := files.Memory{"z.lisp": nil, "lib/A.SCM": nil, "lib/a.py": nil, ".a.lisp": nil, ".git/a.lisp": nil}
	got, err := files.Walk(root, func(name string) bool { return files.KindOf(name) == files.LisPy })
	if want := []string{"lib/A.SCM", "z.lisp"}; !slices.Equal(got, want) || err != nil {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestAPathIsCleanedOrRefusedAlikeOnEverySystem(t *testing.T) {
	for name, want := range map[string]string{"./a//b": "a/b", `a\b`: "a/b", "a/../b": "b", "..a": "..a"} {
		if got, err := files.Clean(name); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
	for _, name := range []string{"..", "a/../../b", `..\a`, "/a", `C:\a`, `\\host\share`} {
		if got, err := files.Clean(name); !errors.Is(err, files.ErrOutside) {
			t.Errorf("%s: got %q, %v; want a refusal", name, got, err)
		}
	}
}

func TestOnlyARegularFileWithinTheLimitIsChargedAndRead(t *testing.T) {
	root, charged := files.Memory{"sub/a": []byte("12345")}, 0
	charge := func(size int) { charged += size }
	if _, err := files.Read(root, "sub/a", 4, charge); !errors.Is(err, files.ErrTooLarge) {
		t.Errorf("a file over the limit gave %v", err)
	}
	if _, err := files.Read(root, "sub", 5, charge); err == nil {
		t.Error("a folder was read")
	}
	if data, err := files.Read(root, "sub/a", 5, charge); string(data) != "12345" || err != nil || charged != 5 {
		t.Errorf("got %q, %v, with %d bytes charged in all", data, err, charged)
	}
}

func TestAnExplanationHidesTheHostsPath(t *testing.T) {
	err := files.Explain("a.lisp", &fs.PathError{Op: "open", Path: "/private/a.lisp", Err: fs.ErrPermission})
	if err.Error() != "a.lisp: permission denied" || !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v", err)
	}
}

func TestAFingerprintIgnoresHowTextWasSaved(t *testing.T) {
	for data, want := range map[string]bool{
		"\ufeffa\r\n": true, "\xff\xfea\x00\n\x00": true, "a": false, "b\n": false,
	} {
		if same := files.FingerprintOf([]byte(data)) == files.FingerprintOf([]byte("a\n")); same != want {
			t.Errorf("%q: same is %t, want %t", data, same, want)
		}
	}
}

func TestALogListsAFileOnceForEachEvaluation(t *testing.T) {
	var log files.Log
	a, b := files.Access{Name: "a"}, files.Access{Name: "b"}
	log.Add(a, 0)
	log.Add(a, 0)
	inner := log.Len()
	for _, access := range []files.Access{b, a, b} {
		log.Add(access, inner)
	}
	if got := log.Since(inner).Files; inner != 1 || !slices.Equal(got, []files.Access{b, a}) {
		t.Errorf("the inner evaluation starts at %d and has %v", inner, got)
	}
}
