package watch

import (
	"time"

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
	// Object is zero for an ERROR, and has only its Kind for a bookmark.
	apiobject.Object
	// In a file with no times, stamp is the object's newest timestamp. A change
	// that none dates lies between notBefore and at.
	stamp, notBefore time.Time
	// followsLoss is set if writes to the object since notBefore are missing.
	followsLoss bool
	// burst is set on every ADDED.
	burst *burst
	// listed is set on an ADDED that is part of its kind's first list in the file.
	listed bool
	// failure is the cause of an ERROR.
	failure string
}

// isWorkload reports whether the entry is about an object whose history is not kept.
func (e *entry) isWorkload() bool { return e.State == nil && e.Name != "" }

func (e *entry) change() source.Change {
	object := source.Object{State: *e.State, Revision: e.Revision, Written: e.Written}
	return source.Change{Object: object, Deleted: e.verb == deleted}
}

// earliest is the last moment that the entry proves its watch to have reached.
func (e *entry) earliest() time.Time {
	if e.notBefore.IsZero() || e.followsLoss {
		return e.at
	}
	return e.notBefore
}
