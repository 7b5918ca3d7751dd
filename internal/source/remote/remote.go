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
func (c *Client) Load(ctx context.Context, inputs []string) (*recording.Recording, error) {
	downloads, names, err := c.fetchAll(ctx, inputs)
	defer downloads.Close()
	if err != nil {
		return nil, err
	}
	rec, err := downloads.Load(ctx, names, c.stdin)
	linkTo(inputs, rec)
	return rec, err
}

// LoadOrResult is Load, but returns a saved result.json where there is nothing to judge.
func (c *Client) LoadOrResult(ctx context.Context, inputs []string) (*recording.Recording, *result.Result, error) {
	downloads, names, err := c.fetchAll(ctx, inputs)
	defer downloads.Close()
	if err != nil {
		return nil, nil, err
	}
	rec, saved, err := downloads.LoadOrResult(ctx, names, c.stdin)
	linkTo(inputs, rec)
	return rec, saved, err
}

// fetchAll returns what it fetched even with an error, and each input's name.
func (c *Client) fetchAll(ctx context.Context, inputs []string) (files.Downloads, []string, error) {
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
		at.name = name
		if err == nil {
			downloads[name], err = c.fetch(ctx, at)
		}
		if _, named := errors.AsType[*files.UnusableError](err); named {
			return downloads, nil, err
		}
		if err != nil {
			return downloads, nil, fmt.Errorf("%s: %w", name, err)
		}
		fetched[name] = input
	}
	return downloads, names, nil
}

// linkTo lets the reports of a run that has no address of its own lead to where it came from.
func linkTo(inputs []string, rec *recording.Recording) {
	if rec == nil || rec.Header.Job.URL != "" {
		return
	}
	if name := Name(inputs[0]); IsURL(name) && strings.HasPrefix(name, "http") {
		rec.Header.Job.URL = name
	}
}

// NameRun is ci.Label, except that a run that was fetched is never the job that this process runs in.
func NameRun(rec *recording.Recording, inputs []string, given recording.Job) {
	if slices.ContainsFunc(inputs, IsURL) {
		rec.Header.Job = ci.Override(rec.Header.Job, given)
		return
	}
	ci.Label(rec, given)
}
