package files

import (
	"archive/tar"
	"archive/zip"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source/scratch"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	maxName = 1000
	// zipEncrypted is a bit of a zip entry's flags, and zipBzip2 a method of compression.
	zipEncrypted = 1
	zipBzip2     = 12
)

// member describes a file in an archive. Its name is only ever shown, never opened.
func member(archive file, name string, saved time.Time) (f file, counts bool) {
	name = path.Clean("/" + name)
	f = file{name: archive.name + text.Cut(text.Printable(name), maxName), saved: saved}
	return f, !strings.Contains(name, "/__MACOSX/")
}

func (u *unpacker) untar(f file, content io.Reader, depth int) error {
	stream := u.pass(content)
	archive := tar.NewReader(stream)
	entry, err := archive.Next()
	for ; err == nil; entry, err = archive.Next() {
		inner, counts := member(f, entry.Name, entry.ModTime)
		if counts && (entry.Typeflag == tar.TypeReg || entry.Typeflag == tar.TypeGNUSparse) {
			if err := u.peel(inner, archive, depth+1); err != nil {
				return err
			}
		}
	}
	if errors.Is(stream.err, io.EOF) {
		// The library takes a cut between two files for the end, though a whole tar has a mark there.
		err = io.ErrUnexpectedEOF
	} else if errors.Is(err, io.EOF) {
		_, err = io.Copy(io.Discard, content) // A compression's checksum comes after the archive's end.
	}
	if err != nil {
		return u.refuse(f, damaged("tar", err))
	}
	return nil
}

// unzip needs the whole archive, whose index is at its end. One that is no file
// of its own, as on standard input or within another, is copied to a temporary one.
func (u *unpacker) unzip(f file, content io.Reader, depth int) error {
	if whole, ok := u.outermost.(seekableFile); ok && depth == 0 {
		if info, err := whole.Stat(); err == nil && info.Mode().IsRegular() {
			u.packed = info.Size()
			return u.extractZip(f, whole, info.Size(), depth)
		}
	}
	spool, err := scratch.New()
	if err != nil {
		return u.refuse(f, err)
	}
	defer spool.Close()
	size, err := io.Copy(spool, io.LimitReader(content, maxUnpacked+1))
	if err != nil {
		return u.refuse(f, fmt.Errorf("cannot copy the zip to a temporary file: %w", err))
	}
	if size > maxUnpacked {
		return u.refuse(f, refusal("the zip is over the limit of %d GB", maxUnpacked>>30))
	}
	return u.extractZip(f, spool, size, depth)
}

type seekableFile interface {
	fs.File
	io.ReaderAt
}

func (u *unpacker) extractZip(f file, whole io.ReaderAt, size int64, depth int) error {
	archive, err := zip.NewReader(whole, size)
	if err != nil {
		return u.refuse(f, damaged("zip", err))
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	archive.RegisterDecompressor(zipBzip2, func(r io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(r)) })
	for _, entry := range archive.File {
		// Some of Windows' tools write its own separator.
		name := strings.ReplaceAll(entry.Name, `\`, "/")
		inner, counts := member(f, name, entry.Modified)
		if !counts || !entry.Mode().IsRegular() || strings.HasSuffix(name, "/") {
			continue
		}
		opened, err := entry.Open()
		if entry.Flags&zipEncrypted != 0 || errors.Is(err, zip.ErrAlgorithm) {
			err = packingError{errors.New("the zip is encrypted, or uses a compression that is not read; unpack it first")}
		}
		if err != nil {
			return u.refuse(f, damaged("zip", err))
		}
		content := u.limit("zip", opened)
		if err := u.peel(inner, content, depth+1); err != nil {
			return err
		}
		if !inner.isBulk() {
			// Damage can make a file unrecognisable, and only the checksum at its end tells.
			_, err = io.Copy(io.Discard, content)
		}
		if err := errors.Join(err, opened.Close()); err != nil {
			return u.refuse(f, damaged("zip", err))
		}
	}
	return nil
}
