// Package archive packs a target as a .tar.gz, and unpacks one from a stranger.
package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
)

// Pack returns the same bytes for the same files.
func Pack(contents map[string][]byte) ([]byte, error) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	w := tar.NewWriter(compressor)
	// Tools warn of a date at the epoch, and zip has none before 1980.
	dated := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		if err := w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(contents[name])), ModTime: dated}); err != nil {
			return nil, err
		}
		if _, err := w.Write(contents[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), compressor.Close())
	return packed.Bytes(), err
}

// The ways in which Unpack refuses an archive. Any other error is the disk's.
var (
	ErrTooLarge = errors.New("is too large")
	ErrInvalid  = errors.New("is not a plain archive")
)

// entryCost is what a file or folder counts for besides its contents, since even an empty one takes a block of the disk.
const entryCost = 4 << 10

// Unpack writes the files of an archive below dir, and returns their sizes. It takes only regular
// files and folders that stay below dir, and limit bytes at most, whether packed or not.
func Unpack(packed io.Reader, dir string, limit int) (sizes map[string]int, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	decompressor, err := gzip.NewReader(&bounded{from: packed, left: int64(limit)})
	if err != nil {
		return nil, invalid(err)
	}
	u := &unpacker{root: root, room: &bounded{from: decompressor, left: int64(limit)}, sizes: map[string]int{}, folders: map[string]bool{".": true}}
	for entries := tar.NewReader(u.room); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return u.sizes, nil
		} else if err != nil {
			return nil, invalid(err)
		}
		if err := u.unpack(header, entries); err != nil {
			return nil, err
		}
	}
}

type unpacker struct {
	root    *os.Root
	room    *bounded
	sizes   map[string]int
	folders map[string]bool
}

func (u *unpacker) unpack(header *tar.Header, contents io.Reader) error {
	const longestName = 1024
	refuse := func(why string) error { return fmt.Errorf("%w: %q %s", ErrInvalid, text.Cut(header.Name, 200), why) }
	name := path.Clean(header.Name)
	_, outside := files.Clean(header.Name)
	_, isRepeat := u.sizes[name]
	switch u.room.left -= entryCost; {
	case outside != nil || slices.Contains(strings.Split(header.Name, "/"), ".."):
		return refuse("leaves its folder")
	case slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git"):
		return refuse("is git's own")
	case len(name) > longestName:
		return refuse("has too long a name")
	case header.Size > u.room.left || u.room.left < 0:
		return ErrTooLarge
	case header.Typeflag == tar.TypeDir:
		return nil
	case header.Typeflag != tar.TypeReg:
		return refuse("is a link or a device")
	case isRepeat || u.folders[name]:
		return refuse("is there twice")
	}
	for dir := path.Dir(name); !u.folders[dir]; dir = path.Dir(dir) {
		if _, isFile := u.sizes[dir]; isFile {
			return refuse("lies in a file")
		}
		u.folders[dir], u.room.left = true, u.room.left-entryCost
	}
	// A sparse file is larger than what is read for it.
	leftAfter := u.room.left - header.Size
	data, err := io.ReadAll(contents)
	if err != nil {
		return invalid(err)
	}
	u.sizes[name], u.room.left = len(data), min(u.room.left, leftAfter)
	if err := u.root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	return u.root.WriteFile(name, data, 0o600)
}

func invalid(err error) error {
	if errors.Is(err, ErrTooLarge) {
		return ErrTooLarge
	}
	return fmt.Errorf("%w: %w", ErrInvalid, err)
}

// bounded is io.LimitedReader with an error of its own.
type bounded struct {
	from io.Reader
	left int64
}

func (b *bounded) Read(p []byte) (int, error) {
	if b.left <= 0 {
		return 0, ErrTooLarge
	}
	n, err := b.from.Read(p[:min(int64(len(p)), b.left)])
	b.left -= int64(n)
	return n, err
}
