package remote

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	// settling is how long after its finished.json a run may still get files. Prow writes
	// that file for an aborted job at once, while the job's pod has its grace period to go.
	settling = 2 * time.Hour
	// maxFetched bounds the files of one run, which are all open at once.
	maxFetched = 500
)

var errHistory = errors.New("this is a job's history, not one run; " +
	"name a run, or sum up the job with `upgrade-monitor trend`")

// listing is what a folder of a bucket has that may be judged.
type listing struct {
	Objects []object `json:"objects"`
	// Finished is when the run ended, or zero.
	Finished time.Time `json:"finished"`
	// running is set for a run of Prow's that has not ended.
	running bool
}

func (l *listing) finished() bool { return !l.Finished.IsZero() }
func (l *listing) settled() bool  { return l.finished() && time.Since(l.Finished) > settling }

// survey lists a run, or a folder in one.
func (b bucket) survey(ctx context.Context, at location) (*listing, error) {
	var l listing
	run, found, started := at.run(), false, false
	err := b.list(ctx, at.path, false, func(p page) error {
		for _, o := range p.Objects {
			found = true
			name := strings.TrimPrefix(o.Name, run+"/")
			started = started || name == "started.json" || name == "prowjob.json"
			if inner := (location{path: o.Name}).run(); inner != o.Name && len(inner) > len(run) && !started {
				return errHistory
			}
			if partOf(name) != unneeded {
				l.Objects = append(l.Objects, o)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, fmt.Errorf("there is nothing at %s; check the URL, and whether the run has expired",
			b.show(at.path))
	}
	if run != at.path {
		prowJob, err := b.stat(ctx, path.Join(run, "prowjob.json"))
		if err != nil {
			return nil, err
		}
		if prowJob != nil {
			l.Objects, started = slices.Insert(l.Objects, 0, *prowJob), true
		}
	}
	l.Finished, err = b.finished(ctx, run)
	l.running = started && !l.finished()
	return &l, err
}

// finished returns when a run ended, or zero if it has not.
func (b bucket) finished(ctx context.Context, run string) (time.Time, error) {
	o, err := b.stat(ctx, run+"/finished.json")
	if o == nil {
		return time.Time{}, err
	}
	content, err := b.read(ctx, o.Name)
	if err != nil {
		return time.Time{}, err
	}
	var finished struct {
		Timestamp int64 `json:"timestamp"`
	}
	if json.Unmarshal(content, &finished) == nil && finished.Timestamp > 0 {
		return time.Unix(finished.Timestamp, 0), nil
	}
	return o.Updated, nil
}
