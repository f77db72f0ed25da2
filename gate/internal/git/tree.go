package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
)

// A Tree is the files of the index or of a commit, with those of its submodules.
// A link that leads to files of the tree stands for them; any other is left out.
type Tree struct {
	Files map[string]Blob
	// Absent has the submodules that are not checked out.
	Absent []string
}

// Has reports whether a tree has a file. The nil Tree has none.
func (t *Tree) Has(name string) bool { return t != nil && t.Files[name] != Blob{} }

// Names returns the files in order.
func (t *Tree) Names() []string { return slices.Sorted(maps.Keys(t.Files)) }

// A Blob is a file's content as git stores it. The zero Blob holds nothing.
type Blob struct {
	id        string
	isLink    bool
	keepsCRLF bool // in every checkout, by an attribute
}

// Match reports whether a working file has the blob's content. If so, it also
// undoes any line endings that only this checkout gave it.
func (b Blob) Match(data []byte) (_ []byte, same bool) {
	if b.holds(data) {
		return data, true
	}
	lf := text.WithLF(data)
	if same = len(lf) < len(data) && b.holds(lf); same && !b.keepsCRLF {
		return lf, true
	}
	return data, same
}

func (b Blob) holds(data []byte) bool {
	h := sha1.New()
	if len(b.id) == 2*sha256.Size {
		h = sha256.New()
	}
	fmt.Fprintf(h, "blob %d\x00", len(data))
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil)) == b.id
}

// Tracked returns the files of the index.
func (f *Folder) Tracked() (*Tree, error) { return f.tree("") }

var commitID = text.Pattern(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// IsCommit reports whether a text is the full id of a commit.
func IsCommit(id string) bool { return commitID().MatchString(id) }

// Committed returns the files of a commit.
func (f *Folder) Committed(commit string) (*Tree, error) {
	if !IsCommit(commit) {
		return nil, fmt.Errorf("%q is no commit", text.Cut(commit, 80))
	}
	return f.tree(commit)
}

func (f *Folder) tree(commit string) (*Tree, error) {
	t := &Tree{Files: map[string]Blob{}}
	if err := t.add(f, "", commit); err != nil {
		return nil, err
	}
	t.followLinks(f, commit != "")
	return t, nil
}

// add lists a folder that has a name in the tree.
func (t *Tree) add(f *Folder, folderName, commit string) error {
	const linkMode, submoduleMode = "120000", "160000"
	command, idField := []string{"ls-files", "--stage", "-z"}, 1
	if commit != "" {
		command, idField = []string{"ls-tree", "-r", "-z", commit}, 2
	}
	entries, err := f.run(command...)
	if err != nil {
		return err
	}
	crlf, err := f.run("ls-files", "-z", "--", ":(attr:eol=crlf)")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		head, name, _ := strings.Cut(entry, "\t")
		fields, whole := strings.Fields(head), path.Join(folderName, name)
		if len(fields) != 3 {
			return fmt.Errorf("git lists %q, which is no file", text.Cut(entry, 200))
		}
		if fields[0] != submoduleMode {
			_, keepsCRLF := slices.BinarySearch(crlf, name)
			t.Files[whole] = Blob{id: fields[idField], isLink: fields[0] == linkMode, keepsCRLF: keepsCRLF}
			continue
		}
		if _, err := os.Lstat(f.Path(name + "/.git")); err != nil {
			t.Absent = append(t.Absent, whole)
			continue
		}
		recorded := ""
		if commit != "" {
			recorded = fields[idField]
		}
		if err := t.add(&Folder{Top: f.Path(name)}, whole, recorded); err != nil {
			return err
		}
	}
	return nil
}

// followLinks goes by the working tree. In a commit's tree, a link that has changed since matches nothing.
func (t *Tree) followLinks(f *Folder, isCommitted bool) {
	names, links := t.Names(), map[string]Blob{}
	for name, blob := range t.Files {
		if blob.isLink {
			links[name] = blob
			delete(t.Files, name)
		}
	}
	direct := maps.Clone(t.Files)
	for _, link := range slices.Sorted(maps.Keys(links)) {
		resolved, isInside := files.Below(f.Path("."), f.Path(link))
		written, err := os.Readlink(f.Path(link))
		if !isInside || err != nil || strings.HasPrefix(link, resolved+"/") {
			continue
		}
		alias := func(name string) {
			blob, isFile := direct[name]
			if isCommitted && (!links[link].holds([]byte(written)) || path.IsAbs(written)) {
				blob = Blob{id: "changed"}
			}
			if isFile {
				t.Files[link+name[len(resolved):]] = blob
			}
		}
		alias(resolved)
		at, _ := slices.BinarySearch(names, resolved+"/")
		for ; at < len(names) && strings.HasPrefix(names[at], resolved+"/"); at++ {
			alias(names[at])
		}
	}
}
