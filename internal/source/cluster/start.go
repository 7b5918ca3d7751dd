package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster/apiclient"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// ErrOtherCluster is returned on resuming a recording of another cluster.
// Trying again will not help.
var ErrOtherCluster = errors.New("the recording is of another cluster (its ClusterVersion has another UID); " +
	"check --kubeconfig and --context, or choose another --artifact-dir")

const notServed = "the cluster does not serve them"

// startTimeout is how long a server that says it is busy or starting is retried.
const startTimeout = 20 * time.Second

// contact is the first list and watch of a kind.
type contact struct {
	objects  []source.Object
	revision uint64
	open     stream
	// verb is the request that failed with err.
	verb string
	err  error
}

// Start returns once the cluster's state is on disk, and goes on recording until
// Stop. If it fails it has written nothing, and can be called again. ctx bounds
// only the start.
func (r *Recorder) Start(ctx context.Context) error {
	if err := r.client.Reload(); err != nil {
		return err
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	started := context.AfterFunc(ctx, stop)
	contacts := make([]contact, len(kinds))
	var all sync.WaitGroup
	for i, w := range r.watchers {
		all.Go(func() { contacts[i] = w.contact(running) })
	}
	all.Wait()
	err := explain(r.client, contacts)
	if err == nil {
		err = r.checkIdentity(contacts[0].objects)
	}
	if !started() {
		err = errors.Join(fmt.Errorf("no answer from %s", hostOf(r.client)), ctx.Err())
	}
	if err != nil {
		stop()
		return err
	}

	r.stop = stop
	r.openResumeGaps()
	r.writeInitialState(contacts)
	for i, w := range r.watchers {
		open := contacts[i].open
		if w.Gap != nil { // It was resumed, so this watch starts too late.
			if open != nil {
				open.close()
			}
			open = nil
		}
		r.running.Go(func() { w.run(running, open) })
	}
	r.running.Go(func() { r.beat(running) })
	if !r.fresh {
		_ = r.CatchUp(ctx) // A failure stays in the recording as an open gap, and is retried.
	}
	if r.noPods {
		r.log.Append(sourceEvent(r.Now(), recording.KindPod, "they were turned off (--no-pods)"))
	} else {
		r.pods.start(running, ctx)
		r.running.Go(func() { r.drains.run(running) })
	}
	r.log.Sync()
	return nil
}

func (w *watcher) contact(ctx context.Context) (c contact) {
	wait := backoff{max: w.timing.MaxBackoff}
	for began := time.Now(); ; sleep(ctx, wait.after(c.err), nil) {
		if c.revision == 0 {
			c.verb = "list"
			c.objects, c.revision, c.err = w.server.list(ctx)
		}
		if c.revision != 0 {
			c.verb = "watch"
			c.open, c.err = w.server.watch(ctx, c.revision)
		}
		busy := apierrors.IsTooManyRequests(c.err) || apierrors.IsServiceUnavailable(c.err)
		if c.err != nil && c.revision != 0 && !apierrors.IsForbidden(c.err) {
			busy, c.revision = true, 0 // It has answered a list, so it is the right server.
		}
		if !busy || time.Since(began) > startTimeout || ctx.Err() != nil {
			return c
		}
	}
}

func hostOf(client *apiclient.Client) string { return text.Line(text.Redact(client.Host()), 200) }

// explain gives the one message that best says why the cluster can't be read, or nil.
func explain(client *apiclient.Client, contacts []contact) error {
	host := hostOf(client)
	var denied []string
	var unserved, other error
	for i, c := range contacts {
		k := kinds[i]
		if c.err == nil || k.optional && apierrors.IsNotFound(c.err) {
			continue
		}
		switch {
		case apierrors.IsForbidden(c.err) && c.verb == "list":
			denied = append(denied, "list "+k.resource.String())
		case apierrors.IsForbidden(c.err):
			denied = append(denied, "watch "+k.resource.String())
		case apierrors.IsNotFound(c.err), errors.Is(c.err, apiclient.ErrNotAPI):
			unserved = fmt.Errorf("%s is not an OpenShift cluster: it does not serve %s; check --kubeconfig and --context",
				host, kinds[1].resource)
		case apierrors.IsUnauthorized(c.err):
			other = fmt.Errorf("%s refused the credentials (401 Unauthorized); "+
				"log in again, or check --kubeconfig and --context", host)
		case other == nil:
			other = fmt.Errorf("cannot reach the API server at %s: %s; check --kubeconfig and --context, "+
				"or allow for a cluster that comes late with --wait-for-cluster", host, describe(c.err))
		}
	}
	switch {
	case other != nil:
		return other
	case unserved != nil:
		return unserved
	case len(denied) > 0:
		return fmt.Errorf("missing permissions on %s: cannot %s; the monitor needs list and watch, "+
			"which cluster-reader grants, as does the project's deploy/clusterrole.yaml", host, strings.Join(denied, ", "))
	case len(contacts[0].objects) == 0:
		return fmt.Errorf("%s is not an OpenShift cluster, or not yet: it has no ClusterVersion named \"version\"; "+
			"check --kubeconfig and --context, or pass --wait-for-cluster", host)
	}
	return nil
}

func (r *Recorder) checkIdentity(versions []source.Object) error {
	if known := r.watchers[0].Known("version"); known != nil && known.ClusterVersion.UID != versions[0].Meta().UID {
		return ErrOtherCluster
	}
	return nil
}

// writeInitialState writes every first list in one piece.
func (r *Recorder) writeInitialState(contacts []contact) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var events []recording.Event
	for i, w := range r.watchers {
		if w.Cursor != 0 {
			continue
		}
		c := &contacts[i]
		if c.err != nil {
			events = append(events, sourceEvent(r.Now(), w.Kind, notServed))
			continue
		}
		events = append(events, w.adopt(c.objects, c.revision)...)
		if !r.fresh {
			events = append(events, sourceEvent(r.Now(), w.Kind, ""))
		}
		r.advance(w.position())
	}
	if skew := r.client.Clock.Skew(); skew.Abs() > source.StampSlack {
		direction := "behind"
		if skew < 0 {
			direction = "ahead of"
		}
		note := fmt.Sprintf("The monitor's own clock was %s %s the cluster's. All times are the cluster's.",
			text.Duration(skew.Abs()), direction)
		events = append(events, recording.Event{Time: r.Now(), Type: recording.NoteEvent, Note: note})
	}
	events = append(events, r.heartbeat())
	r.log.Append(events...)
	r.pods.notice(events)
	r.drains.notice(events)
}
