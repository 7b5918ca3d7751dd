package importer

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// headSize is how much of a file is looked at to tell its format.
	headSize = 64 << 10

	// maxUnpacked bounds what one gzipped file may unpack to.
	maxUnpacked = 8 << 30
	// maxRatio refuses a gzip bomb long before maxUnpacked would, once it has
	// yielded ratioFrom bytes. Real streams shrink about 25 times.
	maxRatio  = 500
	ratioFrom = 32 << 20
)

var gzipMagic = []byte{0x1f, 0x8b}

// unpack returns content as UTF-8 text, and the start of that text, which is
// valid until the first read.
func unpack(content io.Reader) (text io.Reader, head []byte, err error) {
	raw := bufio.NewReaderSize(content, headSize)
	content = raw
	magic, err := raw.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	if bytes.Equal(magic, gzipMagic) {
		if content, err = gunzip(raw); err != nil {
			return nil, nil, err
		}
	}

	buffered := bufio.NewReaderSize(transform.NewReader(content, unicode.BOMOverride(transform.Nop)), headSize)
	// An error after some text comes again when the format reads that far, and
	// the format knows the line.
	head, err = buffered.Peek(headSize)
	if len(head) == 0 && !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	return buffered, head, nil
}

func gunzip(packed io.Reader) (io.Reader, error) {
	g := &gunzipper{packed: counter{Reader: packed}}
	unpacked, err := gzip.NewReader(&g.packed)
	if err != nil {
		return nil, damaged(err)
	}
	g.unpacked.Reader = unpacked
	return g, nil
}

// gunzipper unpacks within the limits.
type gunzipper struct{ packed, unpacked counter }

func (g *gunzipper) Read(p []byte) (int, error) {
	n, err := g.unpacked.Read(p)
	switch size := g.unpacked.bytes; {
	case size > maxUnpacked:
		return 0, fmt.Errorf("it unpacks to more than the limit of %d GB; if it is genuine, gunzip it first", maxUnpacked>>30)
	case size > ratioFrom && size > g.packed.bytes*maxRatio:
		return 0, fmt.Errorf("it unpacks to more than the limit of %d times its size; if it is genuine, gunzip it first", maxRatio)
	case err != nil && !errors.Is(err, io.EOF):
		return n, damaged(err)
	}
	return n, err
}

func damaged(err error) error {
	return fmt.Errorf("the gzip data is damaged (%w); copy or download the file again", err)
}

type counter struct {
	io.Reader
	bytes int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += int64(n)
	return n, err
}
