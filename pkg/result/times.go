package result

import "time"

// TurnState is how far an operator's turn got.
type TurnState string

// The states of a turn.
const (
	// TurnWaiting never came: an earlier stage was unfinished.
	TurnWaiting TurnState = "waiting"
	// TurnRunning had come, and was not done when the input ends.
	TurnRunning TurnState = "running"
	// TurnDone ended with the operator at the target.
	TurnDone TurnState = "done"
	// TurnCutShort ended with a new target, or with the operator's deletion.
	TurnCutShort TurnState = "cut-short"
	// TurnLeftBehind is that of an operator without which the upgrade completed.
	TurnLeftBehind TurnState = "left-behind"
	// TurnInvisible belongs to an update that the operator's versions don't show.
	TurnInvisible TurnState = "invisible"
	// TurnUnshown may have ended at any time: the log has no versions of the operator.
	TurnUnshown TurnState = "unshown"
)

// Turn is one operator's part in one hop. The cluster publishes no start time, so
// the start is bracketed.
type Turn struct {
	Operator string `json:"operator"`
	// Hop is an index into Result.Upgrades.
	Hop int `json:"hop"`
	// Stage is the operator's place in the order of an update, from 1.
	Stage int       `json:"stage"`
	State TurnState `json:"state"`
	// Earliest and Latest bracket the start. Latest is zero if nothing showed it.
	Earliest time.Time `json:"earliest"`
	Latest   time.Time `json:"latest,omitzero"`
	// End is when it was done, or else when it was last followed.
	End time.Time `json:"end"`
	// ShortestSeconds and LongestSeconds bracket the length.
	ShortestSeconds float64 `json:"shortestSeconds"`
	LongestSeconds  float64 `json:"longestSeconds"`
	// Unbounded is set if the input cannot say how long it took at most.
	Unbounded bool `json:"unbounded,omitzero"`
	// LimitSeconds is the time-limit rule's limit, or 0 if it has none for this turn.
	LimitSeconds float64 `json:"limitSeconds,omitzero"`
}

// NodeUpdate is one node's move to a new machine configuration.
type NodeUpdate struct {
	Name string `json:"name"`
	Pool string `json:"pool"`
	// DrainSeconds runs from the request for a drain until it was carried out.
	DrainSeconds float64 `json:"drainSeconds"`
	// DownSeconds is how long it was not Ready, or for a reboot too quick for that to show, the time since the drain.
	DownSeconds float64 `json:"downSeconds"`
	// TotalSeconds runs From the new configuration's being asked for To its being in place.
	TotalSeconds float64   `json:"totalSeconds"`
	From         time.Time `json:"from"`
	To           time.Time `json:"to"`
	// DrainFrom and DownFrom are when those phases began, or zero if they were not seen.
	DrainFrom time.Time `json:"drainFrom,omitzero"`
	DownFrom  time.Time `json:"downFrom,omitzero"`
	// Partial is set if some of it went unseen. TotalSeconds then counts the rest.
	Partial bool `json:"partial,omitzero"`
	// Open is set if it was still under way at To.
	Open bool `json:"open,omitzero"`
}
