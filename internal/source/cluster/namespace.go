package cluster

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster/apiclient"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/podtrouble"
)

const (
	// deniedRetry is how often a forbidden namespace is tried again: a server that
	// is starting forbids everything for a moment.
	deniedRetry = 5 * time.Minute
	// ownerTimeout bounds the look-up of a workload, which holds up its namespace.
	ownerTimeout = 3 * time.Second
)

// podFields leave out the whole spec but for nodeName, so that no environment
// value is even decoded.
var podFields = fields{
	1: {Within: fields{ // metadata
		1: whole, 3: whole, 5: whole, 6: whole, // name, namespace, uid, resourceVersion
		9: whole, 10: whole, // deletionTimestamp and its grace period
		11: whole, 13: whole, 14: whole, // labels, ownerReferences, finalizers
		12: {Keys: []string{corev1.MirrorPodAnnotationKey}},
	}},
	2: {Within: fields{10: whole}},
	// phase, conditions, reason, containerStatuses, initContainerStatuses
	3: {Within: fields{1: whole, 2: whole, 4: whole, 8: whole, 10: whole}},
}

// namespace is the list-and-watch loop for one namespace's pods.
type namespace struct {
	pods     *pods
	name     string
	resource apiclient.Resource
	stop     context.CancelFunc
	// tried is closed after the first attempt, whatever came of it.
	tried    chan struct{}
	markDone func()

	// Only run touches these once it has started.
	denied, watched bool
	lastSeen        time.Time

	mu      sync.Mutex
	tracker podtrouble.Tracker
	dropped bool
}

func newNamespace(p *pods, name string) *namespace {
	n := &namespace{
		pods:     p,
		name:     name,
		resource: apiclient.Resource{Plural: "pods", Namespace: name, Protobuf: true},
		tried:    make(chan struct{}),
	}
	n.markDone = sync.OnceFunc(func() { close(n.tried) })
	n.tracker.Workloads = n.workload
	return n
}

// record runs one step of the tracker, and reports whether it made an event.
func (n *namespace) record(step func(now time.Time) []recording.Event) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.dropped {
		return false
	}
	events := step(n.pods.recorder.Now())
	n.pods.recorder.log.Append(events...)
	return len(events) > 0
}

// drop ends the troubles of a namespace that no operator claims any more.
func (n *namespace) drop() {
	if n.stop != nil {
		n.stop()
	}
	n.record(func(now time.Time) []recording.Event {
		n.dropped = true
		return n.forgetAllBut(nil, now, now)
	})
}

func (n *namespace) forgetAllBut(keep map[string]bool, lastSeen, now time.Time) (events []recording.Event) {
	for _, key := range n.tracker.Keys() {
		if !keep[key.Name] {
			events = append(events, n.tracker.Delete(key, lastSeen, now)...)
		}
	}
	return events
}

func (n *namespace) run(ctx context.Context) {
	defer n.markDone()
	r := n.pods.recorder
	wait := backoff{max: r.timing.MaxBackoff}
	for {
		began := time.Now()
		verb, err := n.follow(ctx)
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > r.timing.MaxBackoff {
			wait.reset()
		}
		if aboutCredentials(err) && n.watched {
			r.client.Refresh()
		}
		pause := wait.after(err)
		if apierrors.IsForbidden(err) && !n.watched {
			n.setDenied("no permission to " + verb + " pods")
			n.pods.resumed(n, false)
			pause += deniedRetry
		} else {
			n.pods.broke(n, err)
		}
		n.markDone()
		sleep(ctx, pause, nil)
		n.pods.awaitServer(ctx)
	}
}

// setDenied records why the namespace can't be watched, or with "" that it can.
func (n *namespace) setDenied(why string) {
	if denied := why != ""; denied != n.denied {
		n.denied = denied
		e := sourceEvent(n.pods.recorder.Now(), recording.KindPod, why)
		e.Source.Namespace = n.name
		n.pods.recorder.log.Append(e)
	}
}

// follow lists, and then watches until something fails. It names that request.
func (n *namespace) follow(ctx context.Context) (verb string, err error) {
	r := n.pods.recorder
	var listed []*corev1.Pod
	cursor, err := r.client.List(ctx, n.resource, 0, func(raw apiclient.Raw) error {
		pod, err := decodePod(raw)
		listed = append(listed, pod)
		return err
	})
	if err != nil {
		return "list", err
	}
	for first := true; ; first = false {
		began := time.Now()
		open, err := r.client.Watch(ctx, n.resource, cursor)
		if err != nil {
			return "watch", err
		}
		if first { // Only now is it sure that a trouble's end will be seen too.
			n.adopt(listed)
			listed = nil
		}
		cursor, err = n.drain(open, cursor)
		n.lastSeen = r.Now()
		if !errors.Is(err, io.EOF) || time.Since(began) < r.timing.MaxBackoff {
			return "watch", err
		}
	}
}

func (n *namespace) adopt(listed []*corev1.Pod) {
	n.watched = true
	n.setDenied("")
	n.pods.resumed(n, n.record(func(now time.Time) (events []recording.Event) {
		names := map[string]bool{}
		for _, pod := range listed {
			names[pod.Name] = true
			events = append(events, n.tracker.Observe(pod, now)...)
		}
		return append(events, n.forgetAllBut(names, n.lastSeen, now)...)
	}))
	n.markDone()
}

func (n *namespace) drain(open *apiclient.Watch, cursor uint64) (uint64, error) {
	defer open.Close()
	for {
		kind, raw, err := open.Next()
		var pod *corev1.Pod
		if err == nil {
			pod, err = decodePod(raw)
		}
		if err != nil {
			return cursor, err
		}
		if revision, err := strconv.ParseUint(pod.ResourceVersion, 10, 64); err == nil {
			cursor = revision
		}
		n.record(func(now time.Time) []recording.Event {
			switch kind {
			case watch.Bookmark:
				return nil
			case watch.Deleted:
				return n.tracker.Delete(podtrouble.Key{Namespace: n.name, Name: pod.Name}, now, now)
			default:
				return n.tracker.Observe(pod, now)
			}
		})
	}
}

func decodePod(raw apiclient.Raw) (*corev1.Pod, error) {
	var pod corev1.Pod
	if !raw.Protobuf {
		return &pod, json.Unmarshal(raw.Data, &pod, source.Lenient)
	}
	kept, err := podFields.Keep(nil, raw.Data)
	if err != nil {
		return &pod, err
	}
	return &pod, pod.Unmarshal(kept)
}

// workload looks up a crash-looping pod's owner. That is rare, so it costs far
// less than watching three more kinds in every namespace.
func (n *namespace) workload(kind, _, name string) *metav1.ObjectMeta {
	r := n.pods.recorder
	ctx, cancel := context.WithTimeout(n.pods.ctx, ownerTimeout)
	defer cancel()
	resource := apiclient.Resource{Group: "apps", Plural: strings.ToLower(kind) + "s", Namespace: n.name, Name: name}
	var owner struct {
		Metadata *metav1.ObjectMeta `json:"metadata"`
	}
	_, err := r.client.List(ctx, resource, 0, func(raw apiclient.Raw) error {
		return json.Unmarshal(raw.Data, &owner, source.Lenient)
	})
	if apierrors.IsForbidden(err) {
		note := "There is no permission to list " + resource.String() +
			", so none of them is taken to be marked non-critical."
		r.log.Append(recording.Event{Time: r.Now(), Type: recording.NoteEvent, Note: note})
	}
	return owner.Metadata
}
