package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
	"github.com/mholt/archives"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source/scratch"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	maxName = 1000
	// zipEncrypted is a bit of a zip entry's flags.
	zipEncrypted = 1
)

// zipMethods are the compressions within a zip that are read in bounded memory.
var zipMethods = []uint16{zip.Store, zip.Deflate, archives.ZipMethodBzip2, archives.ZipMethodZstd}

// member describes a file in an archive. Its name is only ever shown, never opened.
func member(archive file, name string, entry fs.FileInfo) (f file, counts bool) {
	name = path.Clean("/" + name)
	f = file{name: archive.name + text.Cut(text.Printable(name), maxName), saved: entry.ModTime()}
	return f, entry.Mode().IsRegular() && !strings.Contains(name, "/__MACOSX/")
}

func (u *unpacker) untar(f file, content io.Reader, depth int) error {
	var visited error
	stream := &persistent{Reader: content}
	err := archives.Tar{}.Extract(u.ctx, stream, func(_ context.Context, entry archives.FileInfo) error {
		inner, counts := member(f, entry.NameInArchive, entry)
		if !counts || entry.LinkTarget != "" {
			return nil
		}
		opened, err := entry.Open()
		if err != nil {
			return err
		}
		defer opened.Close()
		visited = u.peel(inner, opened, depth+1)
		return visited
	})
	if visited != nil {
		return visited
	}
	if err == nil && errors.Is(stream.err, io.EOF) {
		// The library takes a cut between two files for the end, though a whole tar has a mark there.
		err = io.ErrUnexpectedEOF
	}
	if err == nil {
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
			return u.extractZip(f, io.NewSectionReader(whole, 0, info.Size()), depth)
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
	return u.extractZip(f, io.NewSectionReader(spool, 0, size), depth)
}

type seekableFile interface {
	fs.File
	io.ReaderAt
}

func (u *unpacker) extractZip(f file, whole *io.SectionReader, depth int) error {
	var visited error
	err := archives.Zip{}.Extract(u.ctx, whole, func(_ context.Context, entry archives.FileInfo) error {
		// Some of Windows' tools write its own separator.
		name := strings.ReplaceAll(entry.NameInArchive, `\`, "/")
		inner, counts := member(f, name, entry)
		if !counts || strings.HasSuffix(name, "/") {
			return nil
		}
		opened, err := openZipped(entry)
		if err != nil {
			return err
		}
		defer opened.Close()
		content := &persistent{Reader: u.limit("zip", opened)}
		visited = u.peel(inner, content, depth+1)
		if visited != nil || inner.isBulk() {
			return visited
		}
		// Damage can make a file unrecognisable, and only the checksum at its end tells.
		_, err = io.Copy(io.Discard, content)
		return err
	})
	if visited != nil {
		return visited
	}
	if err != nil {
		return u.refuse(f, damaged("zip", err))
	}
	return nil
}

func openZipped(entry archives.FileInfo) (fs.File, error) {
	header, _ := entry.Header.(zip.FileHeader)
	if header.Flags&zipEncrypted != 0 {
		return nil, packingError{errors.New("the zip is encrypted; unpack it first")}
	}
	if !slices.Contains(zipMethods, header.Method) {
		return nil, packingError{fmt.Errorf("the zip uses compression method %d, which is not read; unpack it first",
			header.Method)}
	}
	return entry.Open()
}
