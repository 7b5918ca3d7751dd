// Package recording is the format of recording.jsonl: what the recorder and
// the importers produce, and all that the timeline reads.
//
// Every JSON key here is a promise. Add keys freely; to rename or reinterpret
// one, raise FormatVersion and migrate in the reader.
package recording

import (
	"reflect"
	"time"
)

// FormatVersion is the version of the format that this build writes.
const FormatVersion = 1

// FormatName identifies a recording in its first line.
const FormatName = "upgrade-monitor-recording"

// Recording is one run's worth of events, in the order they were written.
// That is not always the order of their times: history recovered after a gap
// is appended late.
type Recording struct {
	Header Header
	Events []Event
}

// Header is the first line.
type Header struct {
	Format        string   `json:"format"`
	FormatVersion int      `json:"formatVersion"`
	Fidelity      Fidelity `json:"fidelity"`
	// Scope is the --scope that the run was given, so that a replay agrees.
	Scope Scope `json:"scope,omitempty"`
	// Tool is the version of the program that began the recording.
	Tool string `json:"tool,omitempty"`
	Job  Job    `json:"job,omitzero"`
	// Copy is set if check wrote the file from an input. Like a report, it may be replaced.
	Copy bool `json:"copy,omitzero"`
}

// Fidelity says how much an input shows, which bounds what rules conclude.
type Fidelity string

const (
	// Full is an initial state followed by every change.
	Full Fidelity = "full"
	// Changes is a log of status changes with no initial state. A condition
	// that an object lacks is unknown rather than missing.
	Changes Fidelity = "changes"
	// Snapshot is the state at one moment.
	Snapshot Fidelity = "snapshot"
)

// Scope says which stretch of a recording is judged.
type Scope string

const (
	// ScopeUpgrade judges the upgrade windows.
	ScopeUpgrade Scope = "upgrade"
	// ScopeAll judges everything after installation.
	ScopeAll Scope = "all"
)

// Type says what an event is.
type Type string

const (
	// Initial is an object's state in the first list. Such an object is never new.
	Initial Type = "initial"
	// Changed is an object's new state. With no earlier state, the object was created.
	Changed Type = "changed"
	// Deleted is an object's removal. Only its name and UID count.
	Deleted Type = "deleted"
	// Heartbeat shows that time passed under observation.
	Heartbeat Type = "heartbeat"
	// GapEvent opens or closes a Gap.
	GapEvent Type = "gap"
	// SourceEvent says whether a kind of object is part of the input.
	SourceEvent Type = "source"
	// FactsEvent carries Facts.
	FactsEvent Type = "facts"
	// NoteEvent carries a sentence for the report, such as an importer's assumption.
	NoteEvent Type = "note"
	// DrainEvent carries a Drain.
	DrainEvent Type = "drain"
	// BudgetEvent carries a Budget that would or may refuse an eviction, as a snapshot found it.
	BudgetEvent Type = "budget"
	// PoolsUpdatedEvent says that every unpaused pool was seen to be updated, by a
	// program whose log does not show the pools themselves.
	PoolsUpdatedEvent Type = "poolsUpdated"
	// ProbeEvent carries a Probe.
	ProbeEvent Type = "probe"
	// EndEvent is an orderly stop. A resumed recording goes on after it.
	EndEvent Type = "end"
)

// Origin says how a state was learned. The zero value is an unbroken watch.
type Origin string

const (
	// Recovered states were read back from the server's history, none skipped.
	Recovered Origin = "recovered"
	// Inferred states follow lost history: any number of unseen revisions may
	// lie between this state and the object's previous one.
	Inferred Origin = "inferred"
)

// Event is one line after the header. An object event sets exactly one of the
// object fields. Events are immutable once built.
type Event struct {
	// Time is on the cluster's clock where that is known. An object's events
	// never go back in time.
	Time   time.Time `json:"time"`
	Type   Type      `json:"type"`
	Origin Origin    `json:"origin,omitempty"`
	// NotBefore is set when the change cannot be dated: it happened somewhere
	// from NotBefore to Time. Every Inferred event has it.
	NotBefore time.Time `json:"notBefore,omitzero"`
	// Revision is the object's resourceVersion. It is kept
	// because it orders near-simultaneous events of different kinds.
	Revision uint64 `json:"revision,omitzero"`

	Operator       *Operator       `json:"operator,omitempty"`
	ClusterVersion *ClusterVersion `json:"clusterVersion,omitempty"`
	Infrastructure *Infrastructure `json:"infrastructure,omitempty"`
	Node           *Node           `json:"node,omitempty"`
	Pool           *Pool           `json:"pool,omitempty"`
	Pod            *Pod            `json:"pod,omitempty"`

	Drain  *Drain  `json:"drain,omitempty"`
	Budget *Budget `json:"budget,omitempty"`
	Probe  *Probe  `json:"probe,omitempty"`
	Gap    *Gap    `json:"gap,omitempty"`
	Source *Source `json:"source,omitempty"`
	Facts  *Facts  `json:"facts,omitempty"`
	Note   string  `json:"note,omitempty"`
	// Incomplete, on a note, means that events of unknown times are missing.
	Incomplete bool `json:"incomplete,omitzero"`
	End        *End `json:"end,omitempty"`
	// Cursors, on a heartbeat, are where a resumed recorder takes up each kind.
	Cursors []Cursor `json:"cursors,omitempty"`
	// Keeps names the fields that a recorder kept. Only commit 7254ce2 wrote it, and nothing goes by it.
	Keeps []string `json:"keeps,omitempty"`
}

// Cursor is how far a kind has been followed.
type Cursor struct {
	Kind     Kind   `json:"kind"`
	Revision uint64 `json:"revision"`
	// Time is the last moment at which the kind was known to be up to date.
	Time time.Time `json:"time"`
}

// State returns an event with this one's object and nothing else.
func (e *Event) State() Event {
	return Event{
		Operator: e.Operator, ClusterVersion: e.ClusterVersion, Infrastructure: e.Infrastructure,
		Node: e.Node, Pool: e.Pool, Pod: e.Pod,
	}
}

// SameState reports whether two events hold the same state of the same object.
func (e *Event) SameState(o *Event) bool {
	a, b := e.Operator, o.Operator
	if a != nil && b != nil && (a.Progressing != b.Progressing || a.Available != b.Available || a.Degraded != b.Degraded) {
		return false // The usual case, without reflection.
	}
	return reflect.DeepEqual(e.Operator, o.Operator) && reflect.DeepEqual(e.ClusterVersion, o.ClusterVersion) &&
		reflect.DeepEqual(e.Infrastructure, o.Infrastructure) && reflect.DeepEqual(e.Node, o.Node) &&
		reflect.DeepEqual(e.Pool, o.Pool) && reflect.DeepEqual(e.Pod, o.Pod)
}

// Kind is a kind of watched object.
type Kind string

// The kinds that a recording holds.
const (
	KindOperator       Kind = "ClusterOperator"
	KindClusterVersion Kind = "ClusterVersion"
	KindInfrastructure Kind = "Infrastructure"
	KindNode           Kind = "Node"
	KindPool           Kind = "MachineConfigPool"
	KindPod            Kind = "Pod"
	// KindBudget has no object events, but a Source may say why budgets were not read.
	KindBudget Kind = "PodDisruptionBudget"
)

// Object identifies the event's object. The kind is empty if there is none.
func (e *Event) Object() (Kind, Meta) {
	switch {
	case e.Operator != nil:
		return KindOperator, e.Operator.Meta
	case e.ClusterVersion != nil:
		return KindClusterVersion, e.ClusterVersion.Meta
	case e.Infrastructure != nil:
		return KindInfrastructure, e.Infrastructure.Meta
	case e.Node != nil:
		return KindNode, e.Node.Meta
	case e.Pool != nil:
		return KindPool, e.Pool.Meta
	case e.Pod != nil:
		return KindPod, e.Pod.Meta
	}
	return "", Meta{}
}

// Gap is a stretch in which one kind was not watched. It is written when it is
// noticed, as Open, and again when it is closed; the later record with the same
// Kind and From replaces the earlier. It ends at that record's time.
type Gap struct {
	Kind Kind `json:"kind"`
	// From is the last moment at which the kind was known to be up to date.
	From    time.Time `json:"from"`
	Cause   string    `json:"cause"`
	Closure Closure   `json:"closure"`
	// Inferred names the objects whose history was lost.
	Inferred []string `json:"inferred,omitempty"`
}

// Closure says how a gap ended.
type Closure string

const (
	// Open gaps never ended: nothing is known of the kind from then on.
	Open Closure = "open"
	// Resumed means that the watch went on from where it had stopped.
	Resumed Closure = "resumed"
	// Unchanged means that a new list showed no change.
	Unchanged Closure = "unchanged"
	// Walked means that every missed revision was read back.
	Walked Closure = "walked"
	// PartlyInferred means that some objects' history was gone. Their first
	// state after the loss is an Inferred event.
	PartlyInferred Closure = "inferred"
	// Relisted is for pods, whose history is not read back: their present state
	// was taken in.
	Relisted Closure = "relisted"
	// Lost means that anything may have happened to any object of the kind, as
	// after an etcd restore.
	Lost Closure = "lost"
)

// Source says whether an optional kind is in the input. Pods count as absent
// unless a Source says otherwise, since a healthy pod leaves no event.
type Source struct {
	Kind Kind `json:"kind"`
	// Namespace, if set, makes this an exception to what holds for the kind.
	Namespace string `json:"namespace,omitempty"`
	Present   bool   `json:"present"`
	// Why explains an absence.
	Why string `json:"why,omitempty"`
	// Partial means that the input has only some of the kind's objects and changes,
	// so that nothing follows from one that it lacks.
	Partial bool `json:"partial,omitzero"`
	// LastEvent is set for a saved stream, which does not say when its watch stopped.
	// It is the time of the kind's last event or bookmark.
	LastEvent time.Time `json:"lastEvent,omitzero"`
	// FileEnds is the time of the last event in the files that hold the kind, if
	// another file goes on after it.
	FileEnds time.Time `json:"fileEnds,omitzero"`
}

// Facts describe the cluster where no object does. Empty fields say nothing.
type Facts struct {
	Topology     string `json:"topology,omitempty"`
	Platform     string `json:"platform,omitempty"`
	Architecture string `json:"architecture,omitempty"`
	Release      string `json:"release,omitempty"`
	Nodes        int    `json:"nodes,omitzero"`
}

// End says why the recorder stopped.
type End struct {
	Reason string `json:"reason"`
	// CommandFailure says how COMMAND failed, if it did. Its arguments may hold
	// credentials and are never recorded.
	CommandFailure string `json:"commandFailure,omitempty"`
	// CutShort is set if the run was a script, such as a rehearsal, that did not reach its end.
	CutShort bool `json:"cutShort,omitzero"`
}
