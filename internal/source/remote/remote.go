// Package remote lets a URL be an input: a Prow run's page, a path in a Google Cloud
// Storage bucket, or a file on a web server.
//
// A URL is parsed (location.go), a run's files are listed (listing.go), and those that
// count (judged.go) are fetched (fetch.go) or taken from the cache (cache.go). Package
// files then reads them as it would a folder. A page's own host is never contacted.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/ci"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Client loads runs from paths and URLs alike. It is safe for concurrent use.
type Client struct {
	stdin     io.Reader
	progress  progress
	transport http.RoundTripper
	// firstWait comes before the first retry, and doubles.
	firstWait, maxSilence time.Duration
	// cacheDir is "" if the user has no cache folder.
	cacheDir string
	uncached sync.Once
}

// New returns a client that reads "-" from stdin, and says what it fetches on out.
func New(stdin io.Reader, out io.Writer) *Client {
	c := &Client{
		stdin:      stdin,
		progress:   progress{out: out, every: 3 * time.Second},
		transport:  http.DefaultTransport,
		firstWait:  500 * time.Millisecond,
		maxSilence: time.Minute,
	}
	if dir, err := os.UserCacheDir(); err == nil {
		c.cacheDir = filepath.Join(dir, "upgrade-monitor", "runs")
	}
	return c
}

// Load is files.Load for inputs of which any may be a URL.
func (c *Client) Load(ctx context.Context, inputs []string) (rec *recording.Recording, err error) {
	err = c.read(ctx, inputs, false, func(d files.Downloads, names []string) (*recording.Recording, error) {
		rec, err = d.Load(ctx, names, c.stdin)
		return rec, err
	})
	return rec, err
}

// LoadOrResult is Load, but returns a saved result.json where there is nothing to judge.
func (c *Client) LoadOrResult(
	ctx context.Context, inputs []string,
) (rec *recording.Recording, saved *result.Result, err error) {
	err = c.read(ctx, inputs, false, func(d files.Downloads, names []string) (*recording.Recording, error) {
		rec, saved, err = d.LoadOrResult(ctx, names, c.stdin)
		return rec, err
	})
	return rec, saved, err
}

type loadFunc func(downloads files.Downloads, names []string) (*recording.Recording, error)

// read fetches the inputs and loads them. If a run's recording proves to be only
// check's copy of some of its files, it does so again with the files themselves.
func (c *Client) read(ctx context.Context, inputs []string, pastRecording bool, load loadFunc) error {
	downloads, names, err := c.fetchAll(ctx, inputs, pastRecording)
	if err != nil {
		return err
	}
	defer downloads.Close()
	rec, err := load(downloads, names)
	if err != nil || rec == nil {
		return err
	}
	if rec.Header.Copy && downloads[names[0]].Abridged {
		return c.read(ctx, inputs, true, load)
	}
	// The reports of a run that has no address of its own lead to where it came from.
	if rec.Header.Job.URL == "" && IsURL(names[0]) && strings.HasPrefix(names[0], "http") {
		rec.Header.Job.URL = names[0]
	}
	return nil
}

// fetchAll returns what it fetched, and each input's name.
func (c *Client) fetchAll(ctx context.Context, inputs []string, pastRecording bool) (files.Downloads, []string, error) {
	downloads := files.Downloads{}
	var names []string
	fetched := map[string]string{}
	for _, input := range inputs {
		name := Name(input)
		names = append(names, name)
		if !IsURL(input) || fetched[name] == input {
			continue
		}
		if fetched[name] != "" {
			// Only their queries tell the two apart, and those are never shown.
			name = fmt.Sprintf("%s (%d)", name, len(names))
			names[len(names)-1] = name
		}
		at, err := locate(input)
		at.name, at.pastRecording = name, pastRecording
		if err == nil {
			downloads[name], err = c.fetch(ctx, at)
		}
		if err != nil {
			downloads.Close()
			return nil, nil, naming(name, at.explain(err))
		}
		fetched[name] = input
	}
	return downloads, names, nil
}

// naming puts the input's name before an error that lacks it.
func naming(input string, err error) error {
	if _, named := errors.AsType[*files.UnusableError](err); named {
		return err
	}
	return fmt.Errorf("%s: %w", input, err)
}

// NameRun is ci.Label, except that a run that was fetched is never the job that this process runs in.
func NameRun(rec *recording.Recording, inputs []string, given recording.Job) {
	if slices.ContainsFunc(inputs, IsURL) {
		rec.Header.Job = ci.Override(rec.Header.Job, given)
		return
	}
	ci.Label(rec, given)
}
