// Package cluster follows a cluster and writes what changes to a recording.
// It only lists and watches. When a watch breaks, it recovers the missed
// revisions where the server still has them, and says so where it has not.
package cluster

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster/apiclient"
)

// Options say what to record.
type Options struct {
	// Config is called again whenever credentials are refused.
	Config func() (*rest.Config, error)
	// NoPods leaves pods out.
	NoPods bool
	Timing Timing
}

// Timing holds the recorder's intervals. Zero fields take their defaults.
type Timing struct {
	// Silence is how long a watch may be quiet before the kind is listed again.
	// Bookmarks come each minute, and etcd keeps five minutes of history or more.
	Silence time.Duration
	// Request bounds each page of a list, and the opening of a watch.
	Request    time.Duration
	MaxBackoff time.Duration
	Heartbeat  time.Duration
	// LastList bounds the list before the end. CI allows 15 s after SIGTERM.
	LastList time.Duration
	// StalledDrain is how long a drain lasts before its node's pods are read.
	StalledDrain time.Duration
}

func (t Timing) withDefaults() Timing {
	return Timing{
		Silence:    cmp.Or(t.Silence, 150*time.Second),
		Request:    cmp.Or(t.Request, 30*time.Second),
		MaxBackoff: cmp.Or(t.MaxBackoff, 8*time.Second),
		Heartbeat:  cmp.Or(t.Heartbeat, 5*time.Second),
		LastList:   cmp.Or(t.LastList, 5*time.Second),

		StalledDrain: cmp.Or(t.StalledDrain, source.StalledDrain),
	}
}

// Recorder writes one recording. Call Start until it succeeds, then Stop once.
type Recorder struct {
	log      *recording.Log
	client   *apiclient.Client
	timing   Timing
	watchers []*watcher
	pods     *pods
	drains   *drains
	noPods   bool
	// fresh is set if the log was empty, rather than resumed.
	fresh bool

	stop    context.CancelFunc
	running sync.WaitGroup

	// mu keeps the cursors in step with the log.
	mu      sync.Mutex
	cursors []recording.Cursor
}

// New returns a recorder that continues the log.
func New(log *recording.Log, opts Options) *Recorder {
	timing := opts.Timing.withDefaults()
	r := &Recorder{log: log, client: apiclient.New(opts.Config, timing.Request), timing: timing, noPods: opts.NoPods}
	r.pods, r.drains = newPods(r), newDrains(r)
	lag, restores := &stampLag{}, &restores{announce: r.requestLists}
	for _, k := range kinds {
		t := &tracker{
			Ledger:   source.NewLedger(k.name),
			server:   apiServer{r.client, k},
			now:      r.Now,
			emit:     r.emit,
			lag:      lag,
			restores: restores,
		}
		r.watchers = append(r.watchers, &watcher{
			tracker: t, client: r.client, timing: timing, wake: make(chan struct{}, 1), backoff: backoff{max: timing.MaxBackoff},
		})
	}
	r.resume(log.Recording().Events)
	return r
}

// Now is the time on the cluster's clock.
func (r *Recorder) Now() time.Time { return r.client.Clock.Now() }

// emit appends events and notes the position that they lead to. A checkpoint
// writes the positions too, for one that the events' revisions do not imply.
func (r *Recorder) emit(position recording.Cursor, checkpoint bool, events ...recording.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.advance(position)
	if checkpoint {
		events = append(events, r.heartbeat())
	}
	r.log.Append(events...)
	r.pods.notice(events)
	r.drains.notice(events)
}

func (r *Recorder) advance(position recording.Cursor) {
	if i := slices.IndexFunc(r.cursors, func(c recording.Cursor) bool { return c.Kind == position.Kind }); i >= 0 {
		r.cursors[i] = position
	} else if position.Revision != 0 {
		r.cursors = append(r.cursors, position)
	}
}

func (r *Recorder) heartbeat() recording.Event {
	return recording.Event{Time: r.Now(), Type: recording.Heartbeat, Cursors: slices.Clone(r.cursors)}
}

// beat writes heartbeats, and notices when the machine has slept: timers stand
// still then, and the connections are most likely dead.
func (r *Recorder) beat(ctx context.Context) {
	ticker := time.NewTicker(r.timing.Heartbeat)
	defer ticker.Stop()
	for skew := r.client.Clock.Skew(); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		before := skew
		skew = r.client.Clock.Skew()
		if before-skew > source.StampSlack {
			r.client.Disconnect()
		}
		r.emit(recording.Cursor{}, true)
		r.log.Sync()
	}
}

// CatchUp lists every kind again, so that nothing up to now is missing from the
// recording. A watch can be open, silent and behind.
func (r *Recorder) CatchUp(ctx context.Context) error {
	for _, err := range r.listAgain(ctx, r.watchers) {
		return err
	}
	return nil
}

// requestLists has every kind listed again, and does not wait.
func (r *Recorder) requestLists() {
	for _, w := range r.watchers {
		w.requestList()
	}
}

// listAgain returns the watchers that failed to list.
func (r *Recorder) listAgain(ctx context.Context, watchers []*watcher) map[*watcher]error {
	answers := make([]<-chan error, len(watchers))
	for i, w := range watchers {
		answers[i] = w.requestList()
	}
	failed := map[*watcher]error{}
	for i, w := range watchers {
		var err error
		select {
		case err = <-answers[i]:
		case <-ctx.Done():
			select {
			case err = <-answers[i]:
			default:
				err = ctx.Err()
			}
		}
		if err != nil {
			failed[w] = err
		}
	}
	return failed
}

// Stop ends the recording. Unless caughtUp says that CatchUp has just succeeded,
// it lists once more; a kind that can't be listed in time is left with an open gap.
func (r *Recorder) Stop(end recording.End, caughtUp bool) {
	if r.stop != nil {
		var failed map[*watcher]error
		if !caughtUp && r.log.Err() == nil {
			failed = r.lastList()
		}
		r.stop()
		r.running.Wait()
		r.pods.finish()
		for _, w := range r.watchers {
			if err := failed[w]; err != nil {
				w.openGap(describe(err))
			}
		}
	} else {
		r.openResumeGaps()
	}
	r.emit(recording.Cursor{}, true)
	r.log.Append(recording.Event{Time: r.Now(), Type: recording.EndEvent, End: &end})
	r.log.Sync()
}

func (r *Recorder) lastList() map[*watcher]error {
	ctx, cancel := context.WithTimeout(context.Background(), r.timing.LastList)
	defer cancel()
	for pending := r.watchers; ; {
		failed := r.listAgain(ctx, pending)
		if len(failed) == 0 {
			return nil
		}
		sleep(ctx, r.timing.LastList/5, nil)
		if ctx.Err() != nil {
			return failed
		}
		pending = slices.DeleteFunc(slices.Clone(pending), func(w *watcher) bool { return failed[w] == nil })
	}
}
