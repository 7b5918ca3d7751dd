package cluster

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording/cvomessage"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster/apiclient"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/podtrouble"
)

// Look takes a snapshot of a cluster, with lists alone: the kinds that a recorder
// follows, what is left on the nodes whose drains have lasted a while, the pods of
// the operators that are in trouble, and the budgets that would refuse a drain.
func Look(ctx context.Context, opts Options) (*recording.Recording, error) {
	timing := opts.Timing.withDefaults()
	client := apiclient.New(opts.Config, timing.Request)
	if err := client.Reload(); err != nil {
		return nil, err
	}
	defer client.Disconnect()
	contacts := make([]contact, len(kinds))
	var all sync.WaitGroup
	for i, k := range kinds {
		all.Go(func() {
			c := &contacts[i]
			c.verb = "list"
			c.objects, c.revision, c.err = apiServer{client, k}.list(ctx)
		})
	}
	all.Wait()
	if err := explain(client, contacts); err != nil {
		return nil, err
	}

	now := client.Clock.Now()
	var events []recording.Event
	for i, k := range kinds {
		if contacts[i].err != nil {
			events = append(events, sourceEvent(now, k.name, notServed))
		}
		ledger := source.NewLedger(k.name)
		for _, object := range contacts[i].objects {
			events = append(events, ledger.Adopt(object, now)...)
		}
	}
	stalled := stalledNodes(events, now.Add(-timing.StalledDrain))
	events = slices.Concat(events, strictBudgets(ctx, client, now), lookAtDrains(ctx, client, stalled, now),
		lookAtOperands(ctx, client, troubledNamespaces(events, now), now))
	header := recording.Header{
		Format: recording.FormatName, FormatVersion: recording.FormatVersion, Fidelity: recording.Snapshot,
	}
	return &recording.Recording{Header: header, Events: events}, nil
}

// stalledNodes names those that were draining by the given time, or may have been.
func stalledNodes(events []recording.Event, by time.Time) []string {
	var names []string
	for i := range events {
		if node := events[i].Node; node != nil && node.Draining && !node.CordonedSince.After(by) {
			names = append(names, node.Name)
		}
	}
	return names
}

// longAwaited is how long an operator must have been awaited for its pods to be worth a look.
const longAwaited = 5 * time.Minute

// troubledNamespaces are those of the operators that are unhealthy, or long awaited.
func troubledNamespaces(events []recording.Event, now time.Time) []string {
	var awaited map[string]time.Duration
	var namespaces []string
	for i := range events { // The ClusterVersion is the first of the kinds.
		if v := events[i].ClusterVersion; v != nil && now.Sub(v.Progressing.Since) >= longAwaited {
			awaited = cvomessage.Operators(v.Progressing.Message)
		}
		o := events[i].Operator
		if o == nil {
			continue
		}
		_, named := awaited[o.Name]
		healthy := o.Available.Status == recording.True && o.Degraded.Status == recording.False
		if !healthy || named && now.Sub(o.Progressing.Since) >= longAwaited {
			namespaces = append(namespaces, o.Namespaces...)
		}
	}
	invalid := func(name string) bool { return len(validation.IsDNS1123Label(name)) > 0 }
	return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(namespaces, invalid))))
}

func lookAtOperands(
	ctx context.Context, client *apiclient.Client, namespaces []string, at time.Time,
) []recording.Event {
	var events []recording.Event
	var tracker podtrouble.Tracker
	for _, namespace := range namespaces {
		pods, err := listPods(ctx, client, namespace, "")
		if apierrors.IsForbidden(err) {
			events = append(events, sourceEvent(at, recording.KindPod, podsForbidden))
		} else if err != nil {
			return append(events, sourceEvent(at, recording.KindPod, describe(err)))
		}
		for _, pod := range pods {
			events = append(events, tracker.Observe(pod, at)...)
		}
	}
	return events
}

func lookAtDrains(ctx context.Context, client *apiclient.Client, nodes []string, at time.Time) []recording.Event {
	var events []recording.Event
	reader := newDrainReader(client)
	for _, node := range nodes {
		look, err := reader.read(ctx, node)
		if err != nil {
			return append(events, sourceEvent(at, recording.KindBudget, describe(err)))
		}
		events = append(events, recording.Event{Time: at, Type: recording.DrainEvent, Drain: look})
	}
	if reader.unread != "" {
		events = append(events, sourceEvent(at, recording.KindBudget, reader.unread))
	}
	return events
}

// StrictBudgets asks once for the budgets that would refuse a drain. The
// events are not recorded: nothing would tell when they cease to hold.
func (r *Recorder) StrictBudgets(ctx context.Context) []recording.Event {
	return strictBudgets(ctx, r.client, r.Now())
}

// strictBudgets ends with an event that says whether budgets could be read.
func strictBudgets(ctx context.Context, client *apiclient.Client, at time.Time) []recording.Event {
	var budgets []*policyv1.PodDisruptionBudget
	err := listBudgets(ctx, client, "", func(pdb *policyv1.PodDisruptionBudget) {
		pdb.ManagedFields, pdb.Annotations = nil, nil // There may be thousands.
		budgets = append(budgets, pdb)
	})
	events := source.TightBudgets(budgets, func(string) []*corev1.Pod { return nil }, at)
	whyNot := ""
	if apierrors.IsForbidden(err) {
		whyNot = budgetsForbidden
	} else if err != nil {
		whyNot = describe(err)
	}
	return append(events, sourceEvent(at, recording.KindBudget, whyNot))
}
