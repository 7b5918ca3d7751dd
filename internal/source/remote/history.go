package remote

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

// IsHistory reports whether an input is the URL of a job rather than of one run.
func IsHistory(input string) bool {
	at, err := locate(input)
	return IsURL(input) && err == nil && at.isJob()
}

func (at location) isJob() bool {
	return at.history || jobFolder.MatchString(at.path) && !dataFile.MatchString(at.path)
}

// History returns the URLs of a job's last finished runs, oldest first.
func (c *Client) History(ctx context.Context, input string, last int) ([]string, error) {
	at, err := locate(input)
	var runs []string
	if err == nil {
		runs, err = c.history(ctx, at, last)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at.name, at.explain(err))
	}
	return runs, nil
}

func (c *Client) history(ctx context.Context, at location, last int) ([]string, error) {
	b, err := c.bucket(at.bucket)
	if err != nil {
		return nil, err
	}
	c.progress.say("Listing the runs of %s", b.show(at.path))
	builds, err := b.builds(ctx, at)
	if err != nil {
		return nil, err
	}
	var runs []string
	for _, build := range slices.Backward(builds) {
		if len(runs) == last {
			break
		}
		run := path.Join(at.path, strconv.FormatUint(build, 10))
		if runLink.MatchString(run) {
			run, err = b.follow(ctx, run+".txt")
		}
		if err != nil {
			return nil, err
		}
		finished, err := b.hasFinished(ctx, run)
		if err != nil {
			return nil, err
		}
		if finished {
			runs = append(runs, at.urlOf(run))
		} else {
			c.progress.say("Passing over run %d, which has not finished", build)
		}
	}
	if len(runs) == 0 {
		return nil, errors.New("the job has no finished run; check the URL")
	}
	slices.Reverse(runs)
	return runs, nil
}

func (b bucket) hasFinished(ctx context.Context, run string) (bool, error) {
	if b.client.cacheFor(b, run).listing() != nil {
		return true, nil
	}
	finished, err := b.stat(ctx, run+"/finished.json")
	return finished != nil, err
}

// builds returns the numbers of a job's runs in order. Each is a folder, or a link to one.
func (b bucket) builds(ctx context.Context, at location) ([]uint64, error) {
	newest := uint64(math.MaxUint64)
	if at.newest != "" {
		var err error
		newest, err = strconv.ParseUint(at.newest, 10, 64)
		if err != nil {
			return nil, errors.New("its buildId is not a run's number; copy the URL again")
		}
	}
	var builds []uint64
	err := b.list(ctx, at.path, true, func(p page) error {
		names := p.Folders
		for _, o := range p.Objects {
			if runLink.MatchString(o.Name) {
				names = append(names, strings.TrimSuffix(o.Name, ".txt"))
			}
		}
		for _, name := range names {
			if build, err := strconv.ParseUint(path.Base(name), 10, 64); err == nil && build <= newest {
				builds = append(builds, build)
			}
		}
		return nil
	})
	slices.Sort(builds)
	return slices.Compact(builds), err
}
