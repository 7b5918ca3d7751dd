package result

import "time"

// ObstacleKind says what an Obstacle names.
type ObstacleKind string

// The kinds of obstacle.
const (
	// ObstacleRelease is named by its version.
	ObstacleRelease ObstacleKind = "release"
	// ObstacleManifest is named as the cluster-version operator names it.
	ObstacleManifest ObstacleKind = "manifest"
	ObstacleOperator ObstacleKind = "operator"
	ObstaclePool     ObstacleKind = "pool"
	ObstacleNode     ObstacleKind = "node"
	// ObstaclePod and ObstacleBudget, a PodDisruptionBudget, are named namespace/name.
	ObstaclePod    ObstacleKind = "pod"
	ObstacleBudget ObstacleKind = "budget"
	// ObstacleRisk is a known risk of the release that status was asked about, and has that risk's name.
	ObstacleRisk ObstacleKind = "risk"
)

// Awaited is the Reason of work that an unfinished upgrade was waiting for, with nothing seen to be wrong with it.
const Awaited = "Awaited"

// Obstacle is something that stood in an upgrade's way. It has no part in the verdict.
type Obstacle struct {
	Kind ObstacleKind `json:"kind"`
	Name string       `json:"name"`
	// Reason is one word: the cluster's own where it gives one.
	Reason string `json:"reason"`
	// Message says what is wrong, and reads on from the kind and the name.
	Message string    `json:"message"`
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
	// Open is set if it was still there at To, when the input ends.
	Open bool `json:"open"`
	// Aside is set if it is open, and yet the unfinished upgrade is not waiting for it.
	Aside bool `json:"aside,omitempty"`
	// CausedBy is the ID of the obstacle that led to it, which comes earlier in the list.
	// It is empty for a root.
	CausedBy string `json:"causedBy,omitempty"`
	// Remedy says what to do about a root, and ends with a command that only reads.
	Remedy string `json:"remedy,omitempty"`
	// Accepted is set if status was told to take the risk.
	Accepted bool `json:"accepted,omitempty"`
}

// ID is its kind and its name, as in "budget/shop/ledger".
func (o *Obstacle) ID() string { return string(o.Kind) + "/" + o.Name }
