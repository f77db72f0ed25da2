package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func runGit(t *testing.T, dir string, commands ...string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("this takes git")
	}
	for _, command := range commands {
		settings := "-c user.name=a -c user.email=a@example.org -c commit.gpgsign=false -c core.autocrlf=false "
		check(t, exec.Command("git", append([]string{"-C", dir}, strings.Fields(settings+command)...)...).Run())
	}
}

func TestAFolderListsItsIndexAndItsCommit(t *testing.T) {
	top := t.TempDir()
	check(t, os.CopyFS(top, fstest.MapFS{
		"outside.txt": {}, "app/a.txt": {Data: []byte("a\n")}, "app/staged.txt": {}, "app/stray.txt": {},
	}))
	runGit(t, top, "init", "add outside.txt app/a.txt", "commit -m one", "add app/staged.txt")
	folder, err := Find(filepath.Join(top, "app"))
	check(t, err)
	tracked, err := folder.Tracked()
	check(t, err)
	committed, err := folder.Committed(folder.Head())
	check(t, err)
	if got := tracked.Names(); folder.Prefix != "app" || !slices.Equal(got, []string{"a.txt", "staged.txt"}) {
		t.Errorf("%q tracks %v", folder.Prefix, got)
	}
	if got := committed.Names(); !slices.Equal(got, []string{"a.txt"}) {
		t.Errorf("the commit has %v", got)
	}
	for content, want := range map[string]bool{"a\n": true, "a\r\n": true, "b\n": false} {
		if data, same := committed.Files["a.txt"].Match([]byte(content)); same != want || same && string(data) != "a\n" {
			t.Errorf("%q gives %q, %v", content, data, same)
		}
	}
	if _, err := folder.Committed("--output=x"); err == nil {
		t.Error("an option was taken for a commit")
	}
}

func TestABareRepositoryIsRefused(t *testing.T) {
	dir := t.TempDir()
	runGit(t, dir, "init --bare")
	if _, err := Find(dir); err == nil || !strings.Contains(err.Error(), "bare") {
		t.Errorf("got %v", err)
	}
}
