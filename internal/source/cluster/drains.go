package cluster

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// looksPerStall is how many times a stalled drain is looked at in each Timing.StalledDrain.
const looksPerStall = 4

// drains records what is left on the nodes whose drains have lasted a while. It
// polls, since a blocked pod and its budget don't change, and a watch of budgets
// would bring in every namespace.
type drains struct {
	recorder *Recorder
	// The recorder's mu guards the rest.
	underWay map[string]*drain
	// unread is why budgets were last recorded as not read, or "".
	unread string
}

// drain is one node's, from the request until it is carried out.
type drain struct {
	since time.Time
	// recorded is the last look that was written, or nil.
	recorded *recording.Drain
}

func newDrains(r *Recorder) *drains {
	return &drains{recorder: r, underWay: map[string]*drain{}}
}

// notice follows the recording's events, an earlier recorder's too.
func (d *drains) notice(events []recording.Event) {
	for i := range events {
		e := &events[i]
		switch {
		case e.Node != nil && (e.Type == recording.Deleted || !e.Node.Draining):
			delete(d.underWay, e.Node.Name)
		case e.Node != nil && d.underWay[e.Node.Name] == nil:
			d.underWay[e.Node.Name] = &drain{since: drainingSince(e)}
		case e.Drain != nil && d.underWay[e.Drain.Node] != nil:
			d.underWay[e.Drain.Node].recorded = e.Drain
		case e.Source != nil && e.Source.Kind == recording.KindBudget:
			d.unread = e.Source.Why
		}
	}
}

// drainingSince dates a drain by the event that first shows it, or by the cordon if it was under way already.
func drainingSince(e *recording.Event) time.Time {
	if cordoned := e.Node.CordonedSince; e.Type == recording.Initial && !cordoned.IsZero() {
		return cordoned
	}
	return e.Time
}

func (d *drains) run(ctx context.Context) {
	r := d.recorder
	for ctx.Err() == nil {
		stalled := d.stalled()
		reader := newDrainReader(r.client)
		for _, node := range slices.Sorted(maps.Keys(stalled)) {
			// After a failure the last look stands. The nodes' watch records an outage.
			look, err := reader.read(ctx, node)
			if err == nil {
				d.record(stalled[node], look, reader.unread)
			}
		}
		sleep(ctx, max(r.timing.StalledDrain/looksPerStall, firstBackoff), nil)
	}
}

func (d *drains) stalled() map[string]*drain {
	r := d.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	stalled, now := maps.Clone(d.underWay), r.Now()
	maps.DeleteFunc(stalled, func(_ string, each *drain) bool { return now.Sub(each.since) < r.timing.StalledDrain })
	return stalled
}

// record writes a look, unless it shows nothing new or the drain ended meanwhile.
func (d *drains) record(of *drain, look *recording.Drain, unread string) {
	r := d.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	if d.underWay[look.Node] != of {
		return
	}
	var events []recording.Event
	if unread != d.unread {
		events = append(events, sourceEvent(r.Now(), recording.KindBudget, unread))
	}
	if !reflect.DeepEqual(of.recorded, look) {
		events = append(events, recording.Event{Time: r.Now(), Type: recording.DrainEvent, Drain: look})
	}
	r.log.Append(events...)
	d.notice(events)
}
