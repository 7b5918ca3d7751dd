package cluster

import (
	"context"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

// replayTimeout is how long a resumed watch may pause before it has delivered
// everything that a list says is due.
const replayTimeout = time.Second

// catchUp lists the kind and records whatever was missed since the cursor, by
// the best means that works: the resumed watch, if there is one; walking back
// through the revisions; inference. cause explains a gap that only the list
// brings to light. After an error it can be called again.
func (t *tracker) catchUp(ctx context.Context, resumed stream, cause string) error {
	objects, revision, err := t.server.list(ctx)
	if err != nil {
		return err
	}
	listedAt := t.now()
	d, err := t.compare(ctx, objects, revision)
	if err != nil {
		return err
	}
	from := t.LastSync
	if t.Gap != nil {
		from = t.Gap.From
	}
	restores, restoredFrom := t.restores.share(d.Restored, t.restoresRecorded, from)
	d.Restored = restores > t.restoresRecorded
	changes, closure, err := t.missed(ctx, resumed, d, revision)
	if err != nil {
		return err
	}

	wasGap := t.Gap != nil || d.Restored
	if d.Restored && t.Gap == nil && restoredFrom.Before(t.LastSync) {
		t.LastSync = restoredFrom
	}
	t.OpenGap(cause, listedAt) // Only its closing is written.
	lag, _ := t.lag.usual()
	for i := range changes {
		if c := &changes[i]; !c.Written.IsZero() {
			c.Written = c.Written.Add(lag)
		}
	}
	events := t.Recover(changes, listedAt)
	closing := t.CloseGap(closure, listedAt)
	if wasGap || len(events) > 0 {
		events = append(events, closing)
	}
	t.Cursor, t.walk, t.restoresRecorded = revision, nil, restores
	t.noteWritten(objects)
	t.emit(t.position(), len(events) > 0, events...)
	return nil
}

// missed returns, in order, the changes that make up a difference, and how it got them.
func (t *tracker) missed(ctx context.Context, resumed stream, d source.Difference, listed uint64) (
	[]source.Change, recording.Closure, error,
) {
	if d.Restored {
		return t.Infer(d), recording.Lost, nil
	}
	if d.Empty() {
		return nil, recording.Unchanged, nil
	}
	if changes, complete := t.replay(resumed, d, listed); complete {
		return changes, recording.Resumed, nil
	}
	changes, err := t.walkBack(ctx, d, listed)
	return changes, recording.Walked, err
}

// replay reads a watch that was resumed at the cursor, until it has brought
// every difference that the list showed.
func (t *tracker) replay(resumed stream, d source.Difference, listed uint64) (changes []source.Change, complete bool) {
	if resumed == nil {
		return nil, false
	}
	// due holds the revision that each object has yet to reach, or 0 for its deletion.
	due := map[string]uint64{}
	for _, object := range d.Newer {
		due[object.Meta().Name] = object.Revision
	}
	for _, name := range d.Gone {
		due[name] = 0
	}
	idle := time.AfterFunc(replayTimeout, resumed.close)
	defer idle.Stop()
	for len(due) > 0 {
		c, err := resumed.next()
		if err != nil || c.Revision > listed {
			return nil, false
		}
		if c.bookmark || c.Revision <= t.Cursor {
			continue
		}
		idle.Reset(replayTimeout)
		changes = append(changes, c.Change)
		name := c.Meta().Name
		if want, ok := due[name]; ok && (c.Revision == want || (c.Deleted && want == 0)) {
			delete(due, name)
		}
	}
	return changes, true
}
