package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// parallel is how many files of a run are fetched at once.
const parallel = 4

// maxNamed is how many files a note names.
const maxNamed = 8

const stillRunning = "The job has not finished. What it has uploaded so far was judged, so the result may change."

// dataFile tells a file from a job, whose name may have dots too.
var dataFile = regexp.MustCompile(`\.(?:jsonl?|ya?ml|txt|log|tar|tgz|zip|gz|xz|zst|bz2)$`)

// fetch returns the files that a location is judged by. The caller closes them.
func (c *Client) fetch(ctx context.Context, at location) (files.Download, error) {
	if at.file != nil {
		return c.fetchFile(ctx, at)
	}
	if at.isJob() {
		return files.Download{}, errHistory
	}
	b, err := c.bucket(at.bucket)
	if err != nil {
		return files.Download{}, err
	}
	if link := runLink.FindStringSubmatch(at.path); link != nil {
		at.path, err = b.follow(ctx, link[1]+".txt")
	}
	if err != nil {
		return files.Download{}, err
	}
	kept := c.cacheFor(b, at.path)
	if l := kept.listing(); l != nil {
		download, err := b.fetchListed(ctx, at, l, kept)
		if !errors.Is(err, errChanged) {
			return download, err
		}
	}
	l, err := b.find(ctx, at)
	if err != nil {
		return files.Download{}, err
	}
	if !l.finished() {
		kept = ""
	}
	if kept != "" {
		c.noteUncached(kept.prepare())
	}
	if kept != "" && l.settled() {
		c.noteUncached(kept.keepListing(l))
	}
	return b.fetchListed(ctx, at, l, kept)
}

// find lists a path of the bucket, which may be one file or a folder.
func (b bucket) find(ctx context.Context, at location) (*listing, error) {
	inRun := runFolder.MatchString(at.path)
	if !inRun || at.run() != at.path {
		o, err := b.stat(ctx, at.path)
		if err != nil {
			return nil, err
		}
		if o != nil {
			l := &listing{Objects: []object{*o}}
			if inRun {
				l.Finished, err = b.finished(ctx, at.run())
			}
			if hasStatus(err, http.StatusForbidden) {
				err = nil // A file may be public though its run is not.
			}
			return l, err
		}
	}
	b.client.progress.say("Listing %s", b.show(at.path))
	return b.survey(ctx, at)
}

func (b bucket) fetchListed(ctx context.Context, at location, l *listing, kept cache) (files.Download, error) {
	var download files.Download
	objects := l.Objects
	if len(objects) != 1 || objects[0].Name != at.path {
		objects = judged(at, objects)
		download.Abridged = !at.pastRecording && len(objects) < len(l.Objects)
		if err := l.checkUsable(at, objects); err != nil {
			return files.Download{}, err
		}
	}
	if l.running {
		download.Notes = append(download.Notes, stillRunning)
	}
	if download.Abridged {
		download.Notes = append(download.Notes, unfetched(at, l.Objects, objects))
	}
	var missing []int
	var missingSize int64
	for i, o := range objects {
		download.Files = append(download.Files, files.Downloaded{Name: at.nameOf(o), Saved: o.Updated})
		if file := kept.open(o); file != nil {
			download.Files[i].Content = file
		} else {
			missing, missingSize = append(missing, i), missingSize+o.Size
		}
	}
	if len(missing) == 0 {
		b.client.progress.say("Using the cached files of %s", b.show(at.path))
		return download, nil
	}
	b.client.progress.say("Fetching %s (%s) of %s",
		text.Count(len(missing), "file"), size(missingSize), b.show(at.path))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for _, i := range missing {
		group.Go(func() (err error) {
			download.Files[i].Content, err = b.fetchObject(ctx, objects[i], kept)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		download.Close()
		return files.Download{}, err
	}
	return download, nil
}

// unfetched names the files that were left because a richer one stands in for them.
func unfetched(at location, listed, fetched []object) string {
	var names []string
	for _, o := range listed {
		if !slices.ContainsFunc(fetched, func(f object) bool { return f.Name == o.Name }) {
			names = append(names, text.Printable(strings.TrimPrefix(o.Name, at.run()+"/")))
		}
	}
	return "Not fetched, as repeats or of steps that run no tests: " + text.List(names, maxNamed) + "."
}

func (l *listing) checkUsable(at location, objects []object) error {
	if len(objects) > maxFetched {
		return fmt.Errorf("it has more than the limit of %d files to judge; name one step of it", maxFetched)
	}
	if slices.ContainsFunc(objects, func(o object) bool { return o.Name != at.run()+"/prowjob.json" }) {
		return nil
	}
	why := "none of its files has a name that is looked for, but a single file's URL may have any"
	if l.running {
		why = "the job has not finished, and has uploaded nothing to judge yet"
	}
	return &files.UnusableError{Name: at.name, Why: why}
}

// nameOf names an object by the URL that was given.
func (at location) nameOf(o object) string {
	within, ok := strings.CutPrefix(o.Name, at.path)
	if !ok {
		return at.urlOf(o.Name)
	}
	return at.name + text.Printable(within)
}

func (b bucket) fetchObject(ctx context.Context, o object, kept cache) (fs.File, error) {
	file, err := b.download(ctx, o)
	if err != nil {
		return nil, fmt.Errorf("cannot fetch %s: %w", text.Printable(b.show(o.Name)), err)
	}
	if kept != "" && o.isContentOf(file) {
		b.client.noteUncached(kept.keepObject(o, file))
	}
	return file, nil
}

// noteUncached reports a failure to keep a file, once. It costs only a download next time.
func (c *Client) noteUncached(err error) {
	if err != nil {
		c.uncached.Do(func() {
			c.progress.say("Cannot write to the cache, so this will be fetched again next time: %v", err)
		})
	}
}
