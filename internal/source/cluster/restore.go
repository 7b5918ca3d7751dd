package cluster

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

// restores tells every kind of a restore of etcd that one of them noticed. A kind
// that is as it was in the backup shows no sign, and has lost its history too.
type restores struct {
	// announce makes every kind list again.
	announce func()

	mu    sync.Mutex
	count int
	// from is the start of the gap in which the last restore fell.
	from time.Time
}

// share takes a kind's own finding, for a gap that began at from, and how many
// restores the kind has recorded. It returns their number, and when the last one's gap began.
func (r *restores) share(noticed bool, recorded int, from time.Time) (int, time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if noticed && recorded == r.count {
		r.count, r.from = r.count+1, from
		r.announce()
	}
	return r.count, r.from
}

// compare is the ledger's, with a further test for a restore. If etcd's revision
// has passed the cursor again, a list looks like progress and a watch resumes
// without complaint. But the objects at the cursor are not the recorded ones.
func (t *tracker) compare(ctx context.Context, objects []source.Object, revision uint64) (source.Difference, error) {
	d := t.Compare(objects, revision)
	if d.Restored || d.Empty() {
		return d, nil
	}
	past, err := t.walker().listAt(ctx, t.Cursor)
	if errors.Is(err, errHistoryGone) {
		return d, nil
	}
	if err != nil {
		return d, err
	}
	then := t.Compare(past, t.Cursor)
	d.Restored = then.Restored || !then.Empty()
	return d, nil
}
