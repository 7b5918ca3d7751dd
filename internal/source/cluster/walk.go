package cluster

import (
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
	// walkPatience is how long a walk may make no headway, on a server that does
	// answer lists, before the rest is inferred.
	walkPatience = time.Minute
)

var errHistoryGone = errors.New("the server no longer has that revision")

// walker reads objects at past revisions. It remembers the answers, so that a
// walk that was interrupted goes on where it stopped, even if the server has
// compacted that part since.
type walker struct {
	server  server
	answers map[pastObject]*source.Object
	// stuckSince is when the present series of failures began.
	stuckSince time.Time
}

type pastObject struct {
	name     string
	revision uint64
}

func (w *walker) getAt(ctx context.Context, name string, revision uint64) (*source.Object, error) {
	if object, ok := w.answers[pastObject{name, revision}]; ok {
		return object, nil
	}
	object, err := w.server.getAt(ctx, name, revision)
	switch {
	case isExpired(err), apierrors.IsBadRequest(err), apierrors.IsInvalid(err):
		return nil, errHistoryGone
	case err != nil && w.stuckSince.IsZero():
		w.stuckSince = time.Now()
		return nil, err
	case err != nil && ctx.Err() == nil && time.Since(w.stuckSince) > walkPatience:
		return nil, errHistoryGone
	case err != nil:
		return nil, err
	case object != nil && object.Revision > revision:
		return nil, errHistoryGone // The server does not number revisions as etcd does.
	}
	w.answers[pastObject{name, revision}], w.stuckSince = object, time.Time{}
	return object, nil
}

// walkBack returns, in order, the revisions since the cursor of the objects
// that a list at revision listed showed to be newer or gone.
func (t *tracker) walkBack(ctx context.Context, newer []source.Object, gone []string, listed uint64) ([]missed, error) {
	if t.walk == nil {
		t.walk = &walker{server: t.server, answers: map[pastObject]*source.Object{}}
	}
	var changes []missed
	for _, object := range newer {
		// Nodes are rewritten every few minutes. One whose boot ID and Ready
		// transition are what they were has done nothing that a rule could use.
		if known := t.known[nameOf(&object.State)]; t.kind == recording.KindNode && known != nil && known.SameState(&object.State) {
			continue
		}
		life, err := t.walkObject(ctx, object)
		if err != nil {
			return nil, err
		}
		changes = append(changes, life...)
	}
	for _, name := range gone {
		life, err := t.walkDeleted(ctx, name, listed)
		if err != nil {
			return nil, err
		}
		changes = append(changes, life...)
	}
	slices.SortStableFunc(changes, byRevision)
	return changes, nil
}

// walkObject returns the object's revisions since the cursor, oldest first. The
// state just before a revision is the state at that revision minus one.
func (t *tracker) walkObject(ctx context.Context, object source.Object) ([]missed, error) {
	name := nameOf(&object.State)
	known := t.known[name]
	var earlier []missed
	life := []missed{{change: change{Object: object}}}
	for {
		oldest := &life[len(life)-1]
		previous, err := t.walk.getAt(ctx, name, oldest.Revision-1)
		switch {
		case errors.Is(err, errHistoryGone) || len(life) > maxWalk:
			oldest.inferred = true
		case err != nil:
			return nil, err
		case previous == nil && known != nil:
			if earlier, err = t.walkDeleted(ctx, name, oldest.Revision-1); err != nil {
				return nil, err
			}
		case previous == nil:
		case previous.Revision > t.cursor:
			life = append(life, missed{change: change{Object: *previous}})
			continue
		default:
			oldest.inferred = known == nil || !known.SameState(&previous.State)
		}
		slices.Reverse(life)
		return append(earlier, life...), nil
	}
}

// walkDeleted returns the last revisions and the deletion of a known object
// that no longer existed at revision absent. It finds the deletion by bisection.
func (t *tracker) walkDeleted(ctx context.Context, name string, absent uint64) ([]missed, error) {
	deletion := missed{change: t.deletion(name)}
	deletion.Revision = absent
	if t.kind != recording.KindOperator {
		return []missed{deletion}, nil // No rule asks what else became of it.
	}
	var last *source.Object
	for alive := t.cursor; alive+1 < deletion.Revision; {
		middle := alive + (deletion.Revision-alive)/2
		object, err := t.walk.getAt(ctx, name, middle)
		switch {
		case errors.Is(err, errHistoryGone):
			deletion.inferred = true
			return []missed{deletion}, nil
		case err != nil:
			return nil, err
		case object != nil && uidOf(&object.State) == uidOf(&deletion.State):
			alive, last = middle, object
		default:
			deletion.Revision = middle
		}
	}
	if last == nil || last.Revision <= t.cursor {
		return []missed{deletion}, nil
	}
	life, err := t.walkObject(ctx, *last)
	return append(life, deletion), err
}
