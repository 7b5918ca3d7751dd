package result

import "time"

// Probe is what came of asking a URL once a second, for the whole of a run.
type Probe struct {
	Name string `json:"name"`
	// Target is the URL's scheme and host.
	Target string `json:"target,omitempty"`
	// Operator is the one that the policy makes answer for it.
	Operator string `json:"operator,omitempty"`
	// DisruptionSeconds is the length of all its outages, and LongestSeconds that of the longest.
	DisruptionSeconds float64 `json:"disruptionSeconds"`
	LongestSeconds    float64 `json:"longestSeconds"`
	// NeverUp says how it failed, if it never succeeded. Such a probe has measured nothing.
	NeverUp string       `json:"neverUp,omitempty"`
	Outages []Disruption `json:"outages,omitempty"`
	// Unseen is the time in which it was not asked, or had yet to succeed.
	Unseen []Stretch `json:"unseen,omitempty"`
}

// Stretch is a length of time.
type Stretch struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// Disruption is one outage of a probe, from its first failure until its next answer.
type Disruption struct {
	Stretch
	// Why says how it first failed.
	Why string `json:"why"`
	// Open is set if it was not seen to end.
	Open bool `json:"open,omitzero"`
	// EveryProbe is set if there are several and all failed at once, so that the fault may be the observer's.
	EveryProbe bool `json:"everyProbe,omitzero"`
	// Claim is what the probe's operator said meanwhile. It is empty if it has none, or that was not seen.
	Claim Claim `json:"claim,omitempty"`
}

// Claim is what an operator said of itself during a Disruption.
type Claim string

// The claims.
const (
	// ClaimAvailable is Available=True throughout.
	ClaimAvailable Claim = "available"
	// ClaimUnavailable is Available=False or Unknown at some moment.
	ClaimUnavailable Claim = "unavailable"
)
