package result

import "time"

// EventType says what an Event tells of.
type EventType string

// The types of event. More may be added.
const (
	EventUpgradeStarted EventType = "upgrade-started"
	// EventViolation is a finding that no exception excuses.
	EventViolation EventType = "violation"
	// EventObstacle is the root of what is in the upgrade's way.
	EventObstacle EventType = "obstacle"
	// EventCleared ends the Open events that have its Subject.
	EventCleared EventType = "cleared"
	// EventDisruption is an outage of a probe.
	EventDisruption       EventType = "disruption"
	EventControlPlaneDone EventType = "control-plane-done"
	// EventLate says that the estimate, or the clock, has passed the deadline.
	EventLate EventType = "late"
	// EventUnreachable is a break in the connection to the API server.
	EventUnreachable EventType = "unreachable"
	// EventFinished is a run's last event.
	EventFinished EventType = "finished"
)

// Event is something that happened in a live run. It is a line of events.jsonl. All but
// the first four fields are set only where they apply.
type Event struct {
	// Time is when it was told, by the cluster's clock.
	Time time.Time `json:"time"`
	Type EventType `json:"type"`
	// Message is one line for a person.
	Message string `json:"message"`
	// Subject names what it is about, as in "dns [degraded]" or "budget shop/ledger".
	Subject string `json:"subject"`

	// From and To are when it began and ended. An Open event has no To, and a cleared event follows it.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	Open bool      `json:"open,omitzero"`
	// Count is how many events this one sums up, which lay between From and To.
	Count int `json:"count,omitzero"`
	// Clears is the type of the event that a cleared event ends.
	Clears EventType `json:"clears,omitempty"`

	FromVersion string `json:"fromVersion,omitempty"`
	ToVersion   string `json:"toVersion,omitempty"`

	Rule     string `json:"rule,omitempty"`
	Operator string `json:"operator,omitempty"`
	// Informing is set for a violation that has no part in the verdict.
	Informing bool   `json:"informing,omitzero"`
	Probe     string `json:"probe,omitempty"`

	// Kind, Name, Reason, Remedy and Aside are an Obstacle's.
	Kind   ObstacleKind `json:"kind,omitempty"`
	Name   string       `json:"name,omitempty"`
	Reason string       `json:"reason,omitempty"`
	Remedy string       `json:"remedy,omitempty"`
	Aside  bool         `json:"aside,omitzero"`
	// Chain names the obstacle, and then all that it holds up, cause before symptom.
	Chain []string `json:"chain,omitempty"`

	Deadline time.Time `json:"deadline,omitzero"`
	Estimate *Estimate `json:"estimate,omitempty"`
	Verdict  Outcome   `json:"verdict,omitempty"`
}

// Estimate is when an upgrade will have finished, its workers included.
type Estimate struct {
	// Finish is as likely to be too early as too late.
	Finish time.Time `json:"finish"`
	// Earliest and Latest bound the range in which it is very likely to lie.
	Earliest time.Time `json:"earliest"`
	Latest   time.Time `json:"latest"`
}
