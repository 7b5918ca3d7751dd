package watch

import (
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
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
	file int
	// kind is empty for an ERROR and for objects that are passed over.
	kind recording.Kind

	// state is nil unless the line is about an object that counts.
	state    *recording.Event
	revision uint64
	// written is the time of the last write on the cluster's clock, if known.
	written time.Time

	// burst is set on every ADDED.
	burst *burst
	// listed is set on an ADDED that is part of its kind's first list.
	listed bool
	// failure is set on an ERROR.
	failure *failure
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
