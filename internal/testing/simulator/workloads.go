package simulator

import (
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

const (
	kindPod    = recording.KindPod
	kindBudget = recording.KindBudget

	shop        = "shop"
	gracePeriod = 30 * time.Second
)

type pod struct {
	meta
	namespace, app string
	// node is "" if it cannot be scheduled.
	node      string
	daemon    bool
	finalizer string
	// deadline is when its grace period ends, or zero until it is evicted.
	deadline moment
}

// budget selects the pod of its own name. The others that it counts are on no node that is drained meanwhile.
type budget struct {
	meta
	expected, healthy, desired int
}

func (p pod) key() string    { return p.namespace + "/" + p.name }
func (b budget) key() string { return shop + "/" + b.name }

func namespaceOf(operator string) string { return "openshift-" + operator }

// workload is a user's pod and its budget, while the script plays.
type workload struct {
	pod    pod
	budget budget
}

// deploy puts a pod on a node just before a moment, under a budget that wants one of its replicas up.
func (s *script) deploy(name string, m *machine, before moment, replicas int) *workload {
	at := before - time.Second
	w := &workload{
		pod{meta: meta{kindPod, name, s.mischief.uid(), at}, namespace: shop, app: name, node: m.name},
		budget{meta{kindBudget, name, s.mischief.uid(), at}, replicas, replicas, 1},
	}
	s.store.at(at, func() {
		s.store.put(added, w.pod)
		s.store.put(added, w.budget)
	})
	return w
}

// evict has the pod terminate, which leaves its budget at zero until it is gone and replaced.
func (s *script) evict(w *workload, at, gone moment) {
	s.store.at(at, func() {
		w.pod.deadline = at + gracePeriod
		w.budget.healthy--
		s.store.put(modified, w.pod)
		s.store.put(modified, w.budget)
	})
	s.store.at(gone, func() {
		w.budget.healthy++
		s.store.put(deleted, w.pod)
		s.store.put(modified, w.budget)
	})
}

// strand keeps a pod waiting for a node.
func (s *script) strand(p pod, during span) {
	s.store.at(during.from, func() { s.store.put(added, p) })
	s.store.at(during.to, func() { s.store.put(deleted, p) })
}

// remove has an admin delete the workload.
func (s *script) remove(w *workload, at moment) {
	s.store.at(at, func() {
		s.store.put(deleted, w.pod)
		s.store.put(deleted, w.budget)
	})
}

// hasWorkloads reports whether the files have users' pods and budgets. They come in undamaged saves only.
func (s *Save) hasWorkloads() bool {
	return len(s.Damage) == 0 && (s.Format == Stream || s.Format == Streams || s.Format == Snapshot)
}

// savedKinds are the kinds that were watched, and the workloads' if they were.
func (s *Save) savedKinds() []kind {
	if s.hasWorkloads() {
		return append(s.kinds(), kindPod, kindBudget)
	}
	return s.kinds()
}

type wireOwner struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Controller bool   `json:"controller"`
}

type wireSelector struct {
	MatchLabels map[string]string `json:"matchLabels"`
}

func (p pod) wire(r *Run) wireObject {
	w := wireObject{Spec: wireSpec{NodeName: p.node}}
	w.Metadata.Namespace, w.Metadata.Labels = p.namespace, map[string]string{"app": p.app}
	w.Metadata.Owners = []wireOwner{{"ReplicaSet", p.name, true}}
	if p.daemon {
		w.Metadata.Owners[0].Kind = "DaemonSet"
	}
	if p.finalizer != "" {
		w.Metadata.Finalizers = []string{p.finalizer}
	}
	if p.deadline != 0 {
		w.Metadata.Deleted = r.stamp(p.deadline)
	}
	w.Status = wireStatus{Phase: "Running"}.with(r, "Ready", condition{status: isTrue, since: p.created})
	if p.node == "" {
		unschedulable := condition{status: isFalse, reason: "Unschedulable", since: p.created}
		w.Status = wireStatus{Phase: "Pending"}.with(r, "PodScheduled", unschedulable)
	}
	return w
}

func (b budget) wire(*Run) wireObject {
	return wireObject{
		Metadata: wireMeta{Namespace: shop},
		Spec:     wireSpec{MinAvailable: b.desired, Selector: wireSelector{map[string]string{"app": b.name}}},
		Status: wireStatus{
			DisruptionsAllowed: new(max(b.healthy-b.desired, 0)),
			ExpectedPods:       b.expected, CurrentHealthy: b.healthy, DesiredHealthy: b.desired,
		},
	}
}

// The recorder keeps no state of either.
func (pod) recorded(*Run) recording.Event    { return recording.Event{} }
func (budget) recorded(*Run) recording.Event { return recording.Event{} }
