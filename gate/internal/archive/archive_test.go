package archive_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lispy/lispy/gate/internal/archive"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

const limit = 64 << 10

// crafted packs what Pack would not. Each file is full of zeros.
func crafted(headers ...tar.Header) []byte {
	var packed bytes.Buffer
	compressor := Must(gzip.NewWriterLevel(&packed, gzip.BestSpeed))
	w := tar.NewWriter(compressor)
	for _, header := range headers {
		Must(0, w.WriteHeader(&header))
		Must(w.Write(make([]byte, header.Size)))
	}
	Must(0, errors.Join(w.Close(), compressor.Close()))
	return packed.Bytes()
}

func wantRefused(t *testing.T, packed []byte, want error, why string) {
	t.Helper()
	outer := t.TempDir()
	dir := filepath.Join(outer, "target")
	Must(0, os.Mkdir(dir, 0o700))
	_, err := archive.Unpack(bytes.NewReader(packed), dir, limit)
	if !errors.Is(err, want) || !strings.Contains(err.Error(), why) {
		t.Errorf("got %v, want %q with %q", err, want, why)
	}
	if entries := Must(os.ReadDir(outer)); len(entries) != 1 {
		t.Errorf("something was written beside the folder: %v", entries)
	}
}

func TestTheSameFilesPackAlikeAndUnpackUnchanged(t *testing.T) {
	contents := map[string][]byte{"main.lisp": []byte("(f)\r\n"), "empty": nil, "a/b/語 c.bin": {0, 0xff}}
	packed, dir := Must(archive.Pack(contents)), t.TempDir()
	for range 5 {
		if !bytes.Equal(Must(archive.Pack(contents)), packed) {
			t.Fatal("the same files gave other bytes")
		}
	}
	sizes := Must(archive.Unpack(bytes.NewReader(packed), dir, limit))
	for name, want := range contents {
		if got := Must(os.ReadFile(filepath.Join(dir, name))); !bytes.Equal(got, want) || sizes[name] != len(want) {
			t.Errorf("%s: got %q of size %d, want %q", name, got, sizes[name], want)
		}
	}
}

func TestAnArchiveCannotLeaveItsFolder(t *testing.T) {
	for _, name := range []string{"../a", "a/../../b", "a/../b", `..\a`, "/a", "C:/a"} {
		wantRefused(t, crafted(tar.Header{Name: name}), archive.ErrInvalid, "leaves its folder")
	}
	for _, kind := range []byte{tar.TypeSymlink, tar.TypeLink, tar.TypeFifo} {
		wantRefused(t, crafted(tar.Header{Name: "a", Typeflag: kind, Linkname: ".."}), archive.ErrInvalid, "is a link")
	}
}

func TestEachNameMustBeANewAndOrdinaryFile(t *testing.T) {
	for why, headers := range map[string][]tar.Header{
		`"./a" is there twice`: {{Name: "a"}, {Name: "./a"}},
		`"a" is there twice`:   {{Name: "a/b"}, {Name: "a"}},
		"lies in a file":       {{Name: "a"}, {Name: "a/b/c"}},
		"is git's own":         {{Name: "a/.GIT/config"}},
		"too long a name":      {{Name: strings.Repeat("a", 1025)}},
	} {
		wantRefused(t, crafted(headers...), archive.ErrInvalid, why)
	}
}

func TestTheLimitCountsUnpackedBytesAndEmptyFiles(t *testing.T) {
	var empty []tar.Header
	for _, letter := range "abcdefghijklmnopqrst" {
		empty = append(empty, tar.Header{Name: string(letter)})
	}
	halves := []tar.Header{{Name: "a", Size: limit / 2}, {Name: "b", Size: limit / 2}}
	for _, headers := range [][]tar.Header{empty, halves} {
		wantRefused(t, crafted(headers...), archive.ErrTooLarge, "")
	}
}

func TestWhatIsNoWholeArchiveIsInvalid(t *testing.T) {
	whole := crafted(tar.Header{Name: "a", Size: 1000})
	for _, packed := range [][]byte{nil, []byte("<html>not found</html>"), whole[:len(whole)/2]} {
		wantRefused(t, packed, archive.ErrInvalid, "")
	}
}
