// Package podtrouble reduces a stream of pods to the few events that a recording
// keeps: a pod entering or leaving trouble, and its restart count doubling.
//
// Give a Tracker every pod as it is seen (Observe) or goes (Delete), call Tick
// as time passes, and Flush at the end. For a snapshot, Observe each pod once.
// It reads no clock. Pods of any namespace may be given: the rules pick out those
// of the operators.
package podtrouble

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Tracker follows pods. The zero value is ready. It is not safe for concurrent use.
type Tracker struct {
	// Workloads finds the owners of crash-looping pods. It may be nil.
	Workloads Workloads

	pods map[Key]*pod
}

// Key names a pod.
type Key struct{ Namespace, Name string }

type pod struct {
	recording.Meta
	node        string
	owner       owner
	nonCritical bool
	// deadline is when its grace period ends, if it is being deleted.
	deadline time.Time
	// forced is set once it is being deleted with no grace period.
	forced bool
	// plain are the troubles that its last state showed outright.
	plain      []recording.Trouble
	containers map[string]*container
	// recorded are the troubles in its last event that are not over.
	recorded []recording.Trouble
}

// Observe takes in a pod's state, and returns the events that it makes.
func (t *Tracker) Observe(state *corev1.Pod, now time.Time) []recording.Event {
	var events []recording.Event
	key := Key{state.Namespace, state.Name}
	if p := t.pods[key]; p != nil && p.UID != string(state.UID) {
		events = t.Delete(key, now, now)
	}
	known := t.pods[key] != nil
	p := t.pod(recording.Meta{Name: state.Name, Namespace: state.Namespace, UID: string(state.UID)})
	p.node, p.owner, p.plain = state.Spec.NodeName, ownerOf(&state.ObjectMeta), plainTroubles(state)
	if state.DeletionTimestamp != nil && !p.forced {
		p.setDeadline(state, known, now)
	}
	p.observeContainers(state, now)
	return append(events, t.record(p, now, false)...)
}

// forcedGrace is how long a pod with no grace period has to go: Kubernetes' default.
const forcedGrace = corev1.DefaultTerminationGracePeriodSeconds * time.Second

// setDeadline is given a pod that is being deleted. With no grace period, the API
// server writes a deletionTimestamp that has passed just before it removes the
// pod. The kubelet ends every graceful deletion in the same way.
func (p *pod) setDeadline(state *corev1.Pod, known bool, now time.Time) {
	grace := state.DeletionGracePeriodSeconds
	p.forced = grace != nil && *grace == 0
	switch {
	case !p.forced:
		p.deadline = state.DeletionTimestamp.UTC()
	case !known:
		p.deadline = state.DeletionTimestamp.UTC().Add(forcedGrace)
	case p.deadline.IsZero() || p.deadline.After(now):
		p.deadline = now.Add(forcedGrace)
	}
}

func (t *Tracker) pod(meta recording.Meta) *pod {
	if t.pods == nil {
		t.pods = map[Key]*pod{}
	}
	key := Key{meta.Namespace, meta.Name}
	if t.pods[key] == nil {
		t.pods[key] = &pod{Meta: meta, containers: map[string]*container{}}
	}
	return t.pods[key]
}

// Delete forgets a pod that was last known to exist at lastSeen.
func (t *Tracker) Delete(key Key, lastSeen, now time.Time) []recording.Event {
	p := t.pods[key]
	delete(t.pods, key)
	if p == nil || len(p.recorded) == 0 {
		return nil
	}
	for i := range p.recorded {
		p.recorded[i].Until = lastSeen
		if c := p.containers[p.recorded[i].Container]; c != nil && p.recorded[i].Kind == recording.CrashLoop {
			p.recorded[i].Until, p.recorded[i].Restarts = cmp.Or(c.upSince, lastSeen), c.restarts
		}
	}
	return []recording.Event{p.event(recording.Deleted, p.recorded, now)}
}

// Keys lists the pods that are followed, in order.
func (t *Tracker) Keys() []Key { return slices.SortedFunc(maps.Keys(t.pods), compareKeys) }

func compareKeys(a, b Key) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// Tick returns the events that time alone makes: a grace period runs out, or a
// container has stayed up.
func (t *Tracker) Tick(now time.Time) []recording.Event { return t.sweep(now, false) }

// Flush ends the crash loops whose containers are up, and brings restart counts
// up to date.
func (t *Tracker) Flush(now time.Time) []recording.Event { return t.sweep(now, true) }

func (t *Tracker) sweep(now time.Time, final bool) []recording.Event {
	var due []Key
	for key, p := range t.pods {
		if len(p.recorded) > 0 || !p.deadline.IsZero() {
			due = append(due, key)
		}
	}
	slices.SortFunc(due, compareKeys)
	var events []recording.Event
	for _, key := range due {
		events = append(events, t.record(t.pods[key], now, final)...)
	}
	return events
}

// Restore takes in an event of an earlier tracker's, so that its troubles go on
// or are ended.
func (t *Tracker) Restore(e *recording.Event) {
	delete(t.pods, Key{e.Pod.Namespace, e.Pod.Name})
	if e.Type == recording.Deleted {
		return
	}
	p := t.pod(e.Pod.Meta)
	p.node, p.nonCritical = e.Pod.Node, e.Pod.NonCritical
	for _, trouble := range e.Pod.Troubles {
		if !trouble.Until.IsZero() {
			continue
		}
		p.recorded = append(p.recorded, trouble)
		if trouble.Kind == recording.CrashLoop {
			p.containers[trouble.Container] = &container{
				restarts:   trouble.Restarts,
				loopSince:  trouble.Since,
				firstCrash: trouble.Since,
			}
		} else {
			p.plain = append(p.plain, trouble)
		}
	}
}

// record returns the pod's event, if it has news.
func (t *Tracker) record(p *pod, now time.Time, final bool) []recording.Event {
	current := slices.Clone(p.plain)
	terminating := recording.Trouble{Kind: recording.Terminating, Reason: "Terminating", Since: p.deadline}
	if !p.deadline.IsZero() && now.After(p.deadline) && find(current, terminating) == nil {
		current = append(current, terminating)
	}
	var ended []recording.Trouble
	for _, name := range slices.Sorted(maps.Keys(p.containers)) {
		loop, ok := p.containers[name].loop(name, now, final)
		switch {
		case ok && loop.Until.IsZero():
			current = append(current, loop)
		case ok && find(p.recorded, loop) != nil:
			ended = append(ended, loop)
		}
	}
	news := len(current) != len(p.recorded)
	for _, trouble := range current {
		old := find(p.recorded, trouble)
		news = news || old == nil || (trouble.Restarts > old.Restarts && (final || trouble.Restarts >= 2*old.Restarts))
	}
	if !news {
		return nil
	}
	if !final && slices.ContainsFunc(current, func(t recording.Trouble) bool { return t.Kind == recording.CrashLoop }) {
		p.nonCritical = p.owner.isNonCritical(p.Namespace, t.Workloads)
	}
	p.recorded = current
	return []recording.Event{p.event(recording.Changed, slices.Concat(current, ended), now)}
}

func find(troubles []recording.Trouble, like recording.Trouble) *recording.Trouble {
	for i, trouble := range troubles {
		if trouble.Kind == like.Kind && trouble.Container == like.Container {
			return &troubles[i]
		}
	}
	return nil
}

func (p *pod) event(kind recording.Type, troubles []recording.Trouble, now time.Time) recording.Event {
	return recording.Event{
		Time: now,
		Type: kind,
		Pod:  &recording.Pod{Meta: p.Meta, Node: p.node, NonCritical: p.nonCritical, Troubles: troubles},
	}
}
