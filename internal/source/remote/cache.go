package remote

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	// listingFile changes with what a listing holds, so that another release's is not taken for one.
	listingFile   = "listing-2.json"
	partialPrefix = ".partial-"
	// abandonedAfter is how long a partial file must lie untouched for its writer to be dead.
	abandonedAfter = time.Hour
)

// cache is the folder of one run's files, or "" if there is none. Every name in its path
// is a hash, so that no object's name can lead out of it or into another's place. A file
// gets its name only once it is whole, and is checked again whenever it is used.
type cache string

func hashed(words ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(words, "\x00")))
	return hex.EncodeToString(sum[:16])
}

func (c *Client) cacheFor(b bucket, folder string) cache {
	if c.cacheDir == "" {
		return ""
	}
	return cache(filepath.Join(c.cacheDir, hashed(b.api, folder)))
}

func (c cache) pathOf(o object) string { return filepath.Join(string(c), hashed(o.Name, o.Generation)) }

// prepare makes the folder, and clears away what a killed process left in it.
func (c cache) prepare() error {
	if err := os.MkdirAll(string(c), 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(string(c))
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), partialPrefix) && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(string(c), entry.Name())) // It only takes up room.
		}
	}
	return err
}

// listing returns nil unless a whole one was kept.
func (c cache) listing() *listing {
	if c == "" {
		return nil
	}
	var l listing
	content, err := os.ReadFile(filepath.Join(string(c), listingFile))
	if err != nil || json.Unmarshal(content, &l) != nil || !l.settled() {
		return nil
	}
	return &l
}

func (c cache) keepListing(l *listing) error {
	return c.keep(filepath.Join(string(c), listingFile), func(w io.Writer) error { return json.MarshalWrite(w, l) })
}

// open returns nil unless the object was kept and is still intact.
func (c cache) open(o object) *os.File {
	if c == "" {
		return nil
	}
	file, err := os.Open(c.pathOf(o))
	if err != nil {
		return nil
	}
	if !o.isContentOf(file) {
		_ = file.Close() // It was only read.
		return nil
	}
	return file
}

func (c cache) keepObject(o object, content io.ReaderAt) error {
	return c.keep(c.pathOf(o), func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(content, 0, o.Size))
		return err
	})
}

func (c cache) keep(path string, write func(io.Writer) error) error {
	partial, err := os.CreateTemp(string(c), partialPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name()) //nolint:errcheck // Gone already, unless something failed.
	if err := errors.Join(write(partial), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}
