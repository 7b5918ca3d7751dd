package files

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"regexp"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	// maxUnpacked bounds what one file may unpack to, all its layers together.
	maxUnpacked = 64 << 30
	// maxRatio refuses a gzip bomb long before maxUnpacked would, once it has
	// yielded ratioFrom bytes. Real streams shrink about 25 times.
	maxRatio  = 500
	ratioFrom = 32 << 20
	// A packed file may hold events that take maxWeight bytes of memory, or
	// weightRatio times its size if that is more.
	maxWeight   = 250_000_000
	weightRatio = 50
	// maxLayers bounds gzip and tar within each other. A job's tar.gz that holds
	// a must-gather's that holds a gzipped log has five.
	maxLayers = 8

	tarMagicAt = 257
	maxName    = 1000
)

var (
	gzipMagic = []byte{0x1f, 0x8b}
	tarMagic  = []byte("ustar")
	// bulk is most of a CI job or a must-gather, and holds nothing that counts:
	// archives of metrics and audit logs, and the logs of pods.
	bulk = regexp.MustCompile(`/(?:prometheus|thanos|audit-logs)[^/]*\.t(?:ar|gz)(?:\.gz)?$|/(?:pods|audit_logs)/(?:[^/]+/){0,4}[^/]*\.log(?:\.gz)?$`)
)

// unpacker opens gzip and tar as streams, within the limits.
type unpacker struct {
	visit visitor
	// packed and unpacked count the bytes of the outermost file and of all that came out of it.
	packed, unpacked int64
	// buffers are reused, since a must-gather has tens of thousands of files.
	buffers [maxLayers + 1]*bufio.Reader
	content content
}

func (u *unpacker) unpack(f file, packed io.Reader) error {
	u.packed, u.unpacked, u.content.weight = 0, 0, 0
	return u.peel(f, counter{packed, &u.packed}, 0)
}

// peel takes one layer off, or visits what is left.
func (u *unpacker) peel(f file, layer io.Reader, depth int) error {
	refuse := func(err error) error { return u.visit(f, nil, fmt.Errorf("%s: %w", f.name, err)) }
	if !f.named && bulk.MatchString(filepath.ToSlash(f.name)) {
		return u.visit(f, nil, nil)
	}
	if depth > maxLayers {
		return refuse(fmt.Errorf("gzip and tar are nested deeper than the limit of %d layers; unpack it first", maxLayers))
	}
	if u.buffers[depth] == nil {
		u.buffers[depth] = bufio.NewReaderSize(nil, headSize)
	}
	raw := u.buffers[depth]
	raw.Reset(&persistent{Reader: layer})
	start, err := raw.Peek(tarMagicAt + len(tarMagic))
	switch {
	case len(start) == 0 && !errors.Is(err, io.EOF):
		return refuse(err)
	case bytes.HasPrefix(start, gzipMagic):
		unpacked, err := gzip.NewReader(raw)
		if err != nil {
			return refuse(damaged("gzip", err))
		}
		return u.peel(f, gunzipper{counter{unpacked, &u.unpacked}, u}, depth+1)
	case len(start) > tarMagicAt && bytes.Equal(start[tarMagicAt:], tarMagic) && bytes.IndexByte(start, 0) >= 0:
		return u.untar(f, raw, depth)
	}
	u.content.reset(raw)
	return u.visit(f, &u.content, nil)
}

func (u *unpacker) untar(f file, content io.Reader, depth int) error {
	archive := tar.NewReader(content)
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			// gzip's checksum comes after the archive's end.
			if _, err = io.Copy(io.Discard, content); err == nil {
				return nil
			}
			fallthrough
		case err != nil && !errors.Is(err, tar.ErrInsecurePath): // No path is ever opened.
			if errors.Is(err, tar.ErrHeader) || errors.Is(err, io.ErrUnexpectedEOF) && errors.Unwrap(err) == nil {
				err = damaged("tar", err)
			}
			return u.visit(f, nil, fmt.Errorf("%s: %w", f.name, err))
		case header.FileInfo().Mode().IsRegular() && header.Typeflag != tar.TypeLink:
			name := text.Cut(text.Printable(path.Clean("/"+header.Name)), maxName)
			if err := u.peel(file{name: f.name + name, saved: header.ModTime}, archive, depth+1); err != nil {
				return err
			}
		}
	}
}

// gunzipper unpacks within the limits.
type gunzipper struct {
	io.Reader
	totals *unpacker
}

func (g gunzipper) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	switch size := g.totals.unpacked; {
	case size > maxUnpacked:
		return 0, fmt.Errorf("it unpacks to more than the limit of %d GB; if it is genuine, gunzip it first", maxUnpacked>>30)
	case size > ratioFrom && size > g.totals.packed*maxRatio:
		return 0, fmt.Errorf("it unpacks to more than the limit of %d times its size; if it is genuine, gunzip it first", maxRatio)
	case int64(g.totals.content.weight) > max(maxWeight, g.totals.packed*weightRatio):
		return 0, fmt.Errorf("its events would take more memory than the limit for a packed file, which is %d MB or %d times "+
			"its size; if it is genuine, unpack it first", maxWeight/1_000_000, weightRatio)
	case err != nil && !errors.Is(err, io.EOF):
		return n, damaged("gzip", err)
	}
	return n, err
}

func damaged(format string, err error) error {
	return fmt.Errorf("the %s data is damaged (%w); copy or download the file again", format, err)
}

type counter struct {
	io.Reader
	bytes *int64
}

func (c counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	*c.bytes += int64(n)
	return n, err
}

// persistent repeats its reader's error, which a bufio.Reader's Peek would swallow.
type persistent struct {
	io.Reader
	err error
}

func (r *persistent) Read(p []byte) (n int, _ error) {
	if r.err == nil {
		n, r.err = r.Reader.Read(p)
	}
	return n, r.err
}
