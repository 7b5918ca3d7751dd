package cluster

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

// replayPatience is how long a resumed watch may pause before it has delivered
// everything that a list says is due.
const replayPatience = time.Second

// missed is a change that happened during a gap.
type missed struct {
	change
	// inferred is set if revisions before it may be lost.
	inferred bool
}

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
	newer, gone, restored := t.compare(objects, revision)

	var changes []missed
	closure := recording.Unchanged
	switch {
	case restored:
		closure, changes = recording.Lost, t.inferAll(objects, gone)
	case len(newer)+len(gone) == 0:
	default:
		var replayed bool
		closure = recording.Resumed
		if changes, replayed = t.replay(resumed, newer, gone, revision); !replayed {
			closure = recording.Walked
			if changes, err = t.walkBack(ctx, newer, gone, revision); err != nil {
				return err
			}
		}
	}

	events, inferred := t.date(changes, listedAt)
	gap := recording.Gap{Kind: t.kind, From: t.heard, Cause: cause, Closure: closure}
	if t.gap != nil {
		gap.From, gap.Cause = t.gap.From, t.gap.Cause
	}
	if restored {
		gap.Cause = "the cluster's state went back in time, as in a restore of etcd"
	} else if len(inferred) > 0 {
		gap.Closure, gap.Inferred = recording.PartlyInferred, inferred
	}
	wasGap := t.gap != nil || restored || len(events) > 0
	if wasGap {
		events = append(events, recording.Event{Time: listedAt, Type: recording.GapEvent, Gap: &gap})
	}
	t.cursor, t.heard, t.gap, t.walk = revision, listedAt, nil, nil
	t.emit(t.position(), wasGap, events...)
	return nil
}

// compare sorts out a list: the objects written since the cursor, the names
// that are gone, and whether it contradicts what was seen up to the cursor.
func (t *tracker) compare(objects []source.Object, revision uint64) (newer []source.Object, gone []string, restored bool) {
	restored = revision < t.cursor
	unlisted := maps.Clone(t.known)
	for _, object := range objects {
		name := nameOf(&object.State)
		delete(unlisted, name)
		known := t.known[name]
		switch {
		case object.Revision > t.cursor:
			newer = append(newer, object)
		case known == nil || object.Revision < known.Revision || !known.SameState(&object.State):
			restored = true
		}
	}
	return newer, slices.Sorted(maps.Keys(unlisted)), restored
}

func (t *tracker) inferAll(objects []source.Object, gone []string) []missed {
	var changes []missed
	for _, name := range gone {
		changes = append(changes, missed{t.deletion(name), true})
	}
	for _, object := range objects {
		changes = append(changes, missed{change{Object: object}, true})
	}
	return changes
}

// deletion is that of a known object, at an unknown revision.
func (t *tracker) deletion(name string) change {
	state := *t.known[name]
	state.Origin, state.NotBefore = "", time.Time{}
	return change{Object: source.Object{State: state}, deleted: true}
}

// replay reads a watch that was resumed at the cursor, until it has brought
// every difference that the list showed.
func (t *tracker) replay(resumed stream, newer []source.Object, gone []string, listed uint64) (changes []missed, complete bool) {
	if resumed == nil {
		return nil, false
	}
	// due holds the revision that each object has yet to reach, or 0 for its deletion.
	due := map[string]uint64{}
	for _, object := range newer {
		due[nameOf(&object.State)] = object.Revision
	}
	for _, name := range gone {
		due[name] = 0
	}
	patience := time.AfterFunc(replayPatience, resumed.close)
	defer patience.Stop()
	for len(due) > 0 {
		c, err := resumed.next()
		if err != nil || c.Revision > listed {
			return nil, false
		}
		if c.bookmark || c.Revision <= t.cursor {
			continue
		}
		patience.Reset(replayPatience)
		changes = append(changes, missed{change: c})
		name := nameOf(&c.State)
		if want, ok := due[name]; ok && (c.Revision == want || (c.deleted && want == 0)) {
			delete(due, name)
		}
	}
	return changes, true
}

func byRevision(a, b missed) int { return cmp.Compare(a.Revision, b.Revision) }
