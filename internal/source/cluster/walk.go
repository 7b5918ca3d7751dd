package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

const (
	// maxWalk bounds the revisions read back for one object.
	maxWalk = 10000
	// walkTimeout is how long a walk may make no headway, on a server that does
	// answer lists, before the rest is inferred.
	walkTimeout = time.Minute
)

var errHistoryGone = errors.New("the server no longer has that revision")

// walker reads objects at past revisions. It remembers the answers, so that a
// walk that was interrupted goes on where it stopped, even if the server has
// compacted that part since.
type walker struct {
	server  server
	answers map[pastObject]*source.Object
	// list is the kind at the cursor, once listed is set.
	list   []source.Object
	listed bool
	// stuckSince is when the present series of failures began.
	stuckSince time.Time
}

type pastObject struct {
	name     string
	revision uint64
}

// walker returns the walker of the present gap.
func (t *tracker) walker() *walker {
	if t.walk == nil {
		t.walk = &walker{server: t.server, answers: map[pastObject]*source.Object{}}
	}
	return t.walk
}

func (w *walker) getAt(ctx context.Context, name string, revision uint64) (*source.Object, error) {
	if object, ok := w.answers[pastObject{name, revision}]; ok {
		return object, nil
	}
	objects, err := w.read(ctx, name, revision)
	if err != nil {
		return nil, err
	}
	var object *source.Object
	if len(objects) > 0 {
		object = &objects[0]
	}
	w.answers[pastObject{name, revision}] = object
	return object, nil
}

// listAt returns the kind at the cursor, which does not move during a gap.
func (w *walker) listAt(ctx context.Context, cursor uint64) ([]source.Object, error) {
	if w.listed {
		return w.list, nil
	}
	objects, err := w.read(ctx, "", cursor)
	w.list, w.listed = objects, err == nil
	return objects, err
}

// read asks the server, and turns what shows that asking again is useless into errHistoryGone.
func (w *walker) read(ctx context.Context, name string, revision uint64) ([]source.Object, error) {
	objects, err := w.server.listAt(ctx, name, revision)
	switch {
	case isExpired(err), apierrors.IsBadRequest(err), apierrors.IsInvalid(err):
		return nil, errHistoryGone
	case err != nil && w.stuckSince.IsZero():
		w.stuckSince = time.Now()
		return nil, err
	case err != nil && ctx.Err() == nil && time.Since(w.stuckSince) > walkTimeout:
		return nil, errHistoryGone
	case err != nil:
		return nil, err
	case slices.ContainsFunc(objects, func(o source.Object) bool { return o.Revision > revision }):
		return nil, errHistoryGone // The server does not number revisions as etcd does.
	}
	w.stuckSince = time.Time{}
	return objects, nil
}

// walkBack returns, in order, the revisions since the cursor of the objects
// that a list at revision listed showed to be newer or gone.
func (t *tracker) walkBack(ctx context.Context, d source.Difference, listed uint64) ([]source.Change, error) {
	var changes []source.Change
	for _, object := range d.Newer {
		// Nodes are rewritten every few minutes. One whose boot ID and Ready
		// transition are what they were has done nothing that a rule could use.
		if t.Kind == recording.KindNode && t.Unchanged(&object) {
			continue
		}
		life, err := t.walkObject(ctx, object)
		if err != nil {
			return nil, err
		}
		changes = append(changes, life...)
	}
	for _, name := range d.Gone {
		life, err := t.walkDeleted(ctx, name, listed)
		if err != nil {
			return nil, err
		}
		changes = append(changes, life...)
	}
	slices.SortStableFunc(changes, func(a, b source.Change) int { return cmp.Compare(a.Revision, b.Revision) })
	return changes, nil
}

// walkObject returns the object's revisions since the cursor, oldest first. The
// state just before a revision is the state at that revision minus one.
func (t *tracker) walkObject(ctx context.Context, object source.Object) ([]source.Change, error) {
	name := object.Meta().Name
	known := t.Known(name)
	var earlier []source.Change
	life := []source.Change{{Object: object}}
	for {
		oldest := &life[len(life)-1]
		previous, err := t.walker().getAt(ctx, name, oldest.Revision-1)
		switch {
		case errors.Is(err, errHistoryGone) || len(life) > maxWalk:
			oldest.Inferred = true
		case err != nil:
			return nil, err
		case previous == nil && known != nil:
			earlier, err = t.walkDeleted(ctx, name, oldest.Revision-1)
			if err != nil {
				return nil, err
			}
		case previous != nil && previous.Revision > t.Cursor:
			life = append(life, source.Change{Object: *previous})
			continue
		case previous != nil:
			oldest.Inferred = !t.Unchanged(previous)
		}
		slices.Reverse(life)
		return append(earlier, life...), nil
	}
}

// walkDeleted returns the last revisions and the deletion of a known object
// that no longer existed at revision absent. It finds the deletion by bisection.
func (t *tracker) walkDeleted(ctx context.Context, name string, absent uint64) ([]source.Change, error) {
	deletion := t.Deletion(name)
	deletion.Revision = absent
	if t.Kind != recording.KindOperator {
		return []source.Change{deletion}, nil // No rule asks what else became of it.
	}
	var last *source.Object
	for alive := t.Cursor; alive+1 < deletion.Revision; {
		middle := alive + (deletion.Revision-alive)/2
		object, err := t.walker().getAt(ctx, name, middle)
		switch {
		case errors.Is(err, errHistoryGone):
			deletion.Inferred = true
			return []source.Change{deletion}, nil
		case err != nil:
			return nil, err
		case object != nil && object.Meta().UID == deletion.Meta().UID:
			alive, last = middle, object
		default:
			deletion.Revision = middle
		}
	}
	if last == nil || last.Revision <= t.Cursor {
		return []source.Change{deletion}, nil
	}
	life, err := t.walkObject(ctx, *last)
	return append(life, deletion), err
}
