package watch

import (
	"time"

	policyv1 "k8s.io/api/policy/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/apiobject"
)

// verb is a watch event's type.
type verb string

const (
	added    verb = "ADDED"
	modified verb = "MODIFIED"
	deleted  verb = "DELETED"
	bookmark verb = "BOOKMARK"
	failed   verb = "ERROR"
)

// entry is one line of a stream.
type entry struct {
	at   time.Time
	verb verb
	// kind is empty for an ERROR and for objects that are passed over.
	kind recording.Kind

	// state is nil unless the line is about an object that counts.
	state    *recording.Event
	revision uint64
	// written is the time of the last write on the cluster's clock, if known.
	written time.Time
	// pod or budget is set in place of state. Both have the kind Pod, since neither
	// has a history that is kept.
	pod    *apiobject.Pod
	budget *policyv1.PodDisruptionBudget

	// In a file with no times, id names the object and stamp is its newest
	// timestamp. A change that none dates lies between notBefore and at.
	id               string
	stamp, notBefore time.Time

	// followsLoss is set if writes to the object since notBefore are missing.
	followsLoss bool
	// repeatsState is set if state is that of the object's entry before it.
	repeatsState bool
	// burst is set on every ADDED.
	burst *burst
	// listed is set on an ADDED that is part of its kind's first list in the file.
	listed bool
	// failure is the cause of an ERROR.
	failure string
}

func (e *entry) setState(kind recording.Kind, object []byte) error {
	reduced, counts, err := apiobject.Reduce(kind, object)
	if err != nil || !counts {
		return err
	}
	state := reduced.State
	e.kind, e.state, e.revision, e.written = kind, &state, reduced.Revision, reduced.Written
	if e.at.IsZero() {
		e.id, e.stamp = string(kind)+"/"+e.meta().Name, e.written
		if e.stamp.IsZero() {
			e.stamp = apiobject.NewestStamp(object)
		}
	}
	return nil
}

func (e *entry) setPod(object []byte) (err error) {
	e.kind = recording.KindPod
	e.pod, err = apiobject.ReadPod(object)
	if err == nil && e.at.IsZero() {
		e.id, e.stamp = string(e.kind)+"/"+e.pod.Key(), apiobject.NewestStamp(object)
	}
	return err
}

func (e *entry) setBudget(object []byte) (err error) {
	e.kind = recording.KindPod
	e.budget, err = apiobject.ReadBudget(object)
	if err == nil && e.at.IsZero() {
		e.id = string(recording.KindBudget) + "/" + e.budget.Namespace + "/" + e.budget.Name
		e.stamp = apiobject.NewestStamp(object)
	}
	return err
}

type objectKey struct {
	kind recording.Kind
	name string
}

func (e *entry) meta() recording.Meta {
	_, meta := e.state.Object()
	return meta
}

func (e *entry) key() objectKey { return objectKey{e.kind, e.meta().Name} }

func (e *entry) change() source.Change {
	object := source.Object{State: *e.state, Revision: e.revision, Written: e.written}
	return source.Change{Object: object, Deleted: e.verb == deleted}
}

// earliest is the last moment that the entry proves its watch to have reached.
func (e *entry) earliest() time.Time {
	if e.notBefore.IsZero() || e.followsLoss {
		return e.at
	}
	return e.notBefore
}
