package files

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

const (
	// maxUnpacked bounds what one file may unpack to, all its layers together.
	maxUnpacked = 64 << 30
	// maxRatio refuses a bomb long before maxUnpacked would, once it has
	// yielded ratioFrom bytes. gzip shrinks real streams about 25 times.
	maxRatio  = 500
	ratioFrom = 32 << 20
	// A packed file may hold events that take maxWeight bytes of memory, or
	// weightRatio times its size if that is more.
	maxWeight   = 250_000_000
	weightRatio = 50
	// maxLayers bounds compression and archives within each other. A job's tar.gz
	// that holds a must-gather's that holds a gzipped log has five.
	maxLayers = 8
	// maxWindow bounds the memory that zstd data may ask for, as the zstd command does.
	maxWindow = 128 << 20

	// compressed matches the ending that compression may add to a file's name.
	compressed = `(?:\.(?:gz|xz|zst|bz2))?`
	// archived matches the ending of an archive's name.
	archived = `\.(?:tar|tgz|txz|tzst|tbz2?|zip)` + compressed
)

// compressions are told apart by their first bytes, never by a name.
var compressions = []struct {
	name, magic string
	open        func(io.Reader) (io.Reader, error)
}{
	{"gzip", "\x1f\x8b", func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }},
	{"xz", "\xfd7zXZ\x00", func(r io.Reader) (io.Reader, error) { return xz.NewReader(r, xz.DefaultDictMax) }},
	{"bzip2", "BZh", func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }},
	{"zstd", "\x28\xb5\x2f\xfd", func(r io.Reader) (io.Reader, error) {
		// With no concurrency the decoder starts no goroutine, and need not be closed.
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	}},
}

// bulk is most of a CI job, a must-gather or an Insights archive, and holds nothing
// that counts: archives of metrics and audit logs, and the logs of pods and nodes.
var bulk = regexp.MustCompile(`/(?:prometheus|thanos|audit-logs)[^/]*` + archived + `$|` +
	`(?:^|/)(?:pods|audit_logs|config/pod|config/node/logs|aggregated/[^/]+/logs)/(?:[^/]+/){0,4}[^/]*\.log` +
	compressed + `$`)

func (f file) isBulk() bool { return !f.named && bulk.MatchString(filepath.ToSlash(f.name)) }

// unpacker opens compressed files and archives as streams, within the limits.
type unpacker struct {
	ctx context.Context
	// visit is given each file as text, or else why it cannot be read.
	visit func(f file, content *content, err error) error
	// outermost is the file that is being unpacked.
	outermost io.Reader
	// packed and unpacked count the bytes of the outermost file and of all that came out of it.
	packed, unpacked int64
	// buffers are reused, since a must-gather has tens of thousands of files.
	buffers [maxLayers + 1]*bufio.Reader
	content content
}

func (u *unpacker) unpack(f file, packed io.Reader) error {
	u.outermost, u.packed, u.unpacked, u.content.weight = packed, 0, 0, 0
	err := u.peel(f, &metered{Reader: packed, unpacker: u, count: &u.packed}, 0)
	if u.ctx.Err() != nil {
		return context.Cause(u.ctx) // The file was not broken, whatever its reader made of it.
	}
	return err
}

// peel takes one layer off, or visits what is left.
func (u *unpacker) peel(f file, layer io.Reader, depth int) error {
	if f.isBulk() {
		return u.visit(f, nil, nil)
	}
	if depth > maxLayers {
		return u.refuse(f, fmt.Errorf("it is packed deeper than the limit of %d layers; unpack it first", maxLayers))
	}
	if u.buffers[depth] == nil {
		u.buffers[depth] = bufio.NewReaderSize(nil, headSize)
	}
	raw := u.buffers[depth]
	raw.Reset(u.pass(layer))
	start, err := raw.Peek(headSize)
	if len(start) == 0 && !errors.Is(err, io.EOF) {
		return u.refuse(f, err)
	}
	for _, compression := range compressions {
		if !bytes.HasPrefix(start, []byte(compression.magic)) {
			continue
		}
		unpacked, err := compression.open(raw)
		if err != nil {
			return u.refuse(f, damaged(compression.name, err))
		}
		return u.peel(f, u.limit(compression.name, unpacked), depth+1)
	}
	if bytes.HasPrefix(start, []byte("PK\x03\x04")) {
		return u.unzip(f, raw, depth)
	}
	if _, err := tar.NewReader(bytes.NewReader(start)).Next(); err == nil {
		return u.untar(f, raw, depth)
	}
	u.content.reset(f, raw)
	return u.visit(f, &u.content, nil)
}

func (u *unpacker) refuse(f file, err error) error {
	return u.visit(f, nil, fmt.Errorf("%s: %w", f.name, err))
}

// metered is a layer's bytes. It counts them, and holds them to the limits until the context ends.
// It repeats an error, which a bufio.Reader's Peek would swallow.
type metered struct {
	io.Reader
	*unpacker
	count *int64
	// format is that of the compression that they come out of, or "".
	format string
	err    error
}

func (m *metered) Read(p []byte) (n int, _ error) {
	if m.err = cmp.Or(m.err, m.ctx.Err()); m.err != nil {
		return 0, m.err
	}
	n, m.err = m.Reader.Read(p)
	*m.count += int64(n)
	if m.format == "" {
		return n, m.err
	}
	if m.err != nil && !errors.Is(m.err, io.EOF) {
		m.err = damaged(m.format, m.err)
	}
	if err := m.excess(); err != nil {
		n, m.err = 0, err
	}
	return n, m.err
}

func (u *unpacker) limit(format string, unpacked io.Reader) *metered {
	return &metered{Reader: unpacked, unpacker: u, count: &u.unpacked, format: format}
}

// pass is for bytes that are counted elsewhere.
func (u *unpacker) pass(r io.Reader) *metered {
	return &metered{Reader: r, unpacker: u, count: new(int64)}
}

// excess names the limit that the outermost file has passed, if it has.
func (u *unpacker) excess() error {
	switch {
	case u.unpacked > maxUnpacked:
		return refusal("it unpacks to more than the limit of %d GB", maxUnpacked>>30)
	case u.unpacked > ratioFrom && u.unpacked > u.packed*maxRatio:
		return refusal("it unpacks to more than the limit of %d times its size", maxRatio)
	case int64(u.content.weight) > max(maxWeight, u.packed*weightRatio):
		return refusal("its events would take more memory than the limit for a packed file, "+
			"which is %d MB or %d times its size", maxWeight/1_000_000, weightRatio)
	}
	return nil
}

// packingError is worded for the user, so the layers within pass it on as it is.
type packingError struct{ error }

func (e packingError) Unwrap() error { return e.error }

func refusal(format string, args ...any) error {
	return packingError{fmt.Errorf(format+"; if it is genuine, unpack it first", args...)}
}

func damaged(format string, err error) error {
	if worded, ok := errors.AsType[packingError](err); ok {
		return worded
	}
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return refusal("its zstd window is over the limit of %d MB", maxWindow>>20)
	}
	if errors.Is(err, xz.ErrMemlimit) {
		return refusal("its xz window is over the limit of %d MB", xz.DefaultDictMax>>20)
	}
	if errors.Is(err, xz.ErrBuf) {
		err = io.ErrUnexpectedEOF // Readers know a cut by that.
	}
	return packingError{fmt.Errorf("the %s data is damaged (%w); copy or download the file again", format, err)}
}
