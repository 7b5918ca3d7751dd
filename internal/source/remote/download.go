package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/scratch"
)

// maxDownload bounds one file, as it is sent.
const maxDownload = 8 << 30

var errTooLarge = fmt.Errorf("it is over the limit of %d GB; download it, and name the file", maxDownload>>30)

// download streams a file to disk, so that no reader ever takes half of it for a log
// that was cut off. check may find fault with what arrived.
func (c *Client) download(
	ctx context.Context, r request, check func(*http.Response, io.ReaderAt) error,
) (*scratch.File, error) {
	var file *scratch.File
	err := c.get(ctx, r, func(response *http.Response) (err error) {
		if response.ContentLength > maxDownload {
			return backoff.Permanent(errTooLarge)
		}
		file, err = scratch.New()
		if err != nil {
			return backoff.Permanent(err)
		}
		err = save(file, c.progress.track(r.name, response))
		if err == nil {
			err = check(response, file)
		}
		if err != nil {
			_ = file.Close() // It is thrown away.
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return file, nil
}

func save(file io.WriteSeeker, body io.Reader) error {
	size, err := io.Copy(file, io.LimitReader(body, maxDownload+1))
	if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
		return backoff.Permanent(fmt.Errorf("cannot save it: %w; set TMPDIR to a folder with room", err))
	}
	if err != nil {
		return err
	}
	if size > maxDownload {
		return backoff.Permanent(errTooLarge)
	}
	_, err = file.Seek(0, io.SeekStart)
	return err
}

// fetchFile fetches a file from a web server.
func (c *Client) fetchFile(ctx context.Context, at location) (files.Download, error) {
	c.progress.say("Fetching %s", at.name)
	saved := time.Now()
	r := request{url: at.file.String(), name: at.name, gzip: true, redirects: true}
	file, err := c.download(ctx, r, func(response *http.Response, _ io.ReaderAt) error {
		if modified, err := http.ParseTime(response.Header.Get("Last-Modified")); err == nil {
			saved = modified
		}
		if strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
			return backoff.Permanent(errors.New("this is a web page, or a login; " +
				"give a file's own URL, or a run's page in Spyglass (/view/gs/) or gcsweb (/gcs/)"))
		}
		return nil
	})
	if err != nil {
		return files.Download{}, err
	}
	return files.Download{Files: []files.Downloaded{{Name: at.name, Saved: saved, Content: file}}}, nil
}

// download fetches an object as it is stored, which for text is gzipped.
func (b bucket) download(ctx context.Context, o object) (*scratch.File, error) {
	query := url.Values{"alt": {"media"}}
	if o.Generation != "" {
		query.Set("generation", o.Generation)
	}
	r := b.request(o.Name, query)
	r.gzip = o.Encoding == "gzip"
	file, err := b.client.download(ctx, r, func(response *http.Response, content io.ReaderAt) error {
		uncompressedOnTheWay := r.gzip && response.Header.Get("Content-Encoding") != "gzip"
		if !uncompressedOnTheWay && !o.isContentOf(content) {
			return errors.New("what arrived does not have the size and checksum that were listed")
		}
		return nil
	})
	if hasStatus(err, http.StatusNotFound) {
		return nil, errChanged
	}
	return file, err
}

var errChanged = errors.New("it was replaced or removed after it was listed; try again")

func (o object) isContentOf(content io.ReaderAt) bool {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	size, err := io.Copy(sum, io.NewSectionReader(content, 0, math.MaxInt64))
	return err == nil && size == o.Size && (len(o.CRC32C) == 0 || bytes.Equal(sum.Sum(nil), o.CRC32C))
}
