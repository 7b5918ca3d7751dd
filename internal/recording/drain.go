package recording

import "time"

// Drain is a look at what is left on a node whose drain has lasted a while. It
// holds until the node's next Drain, or until the drain is over.
type Drain struct {
	Node string `json:"node"`
	// Pods, sorted, are those that are being deleted or whose eviction is refused.
	Pods []DrainPod `json:"pods,omitempty"`
}

// DrainPod is a pod that a drain is waiting for.
type DrainPod struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Deadline is when its grace period ends, if it is being deleted.
	Deadline   time.Time `json:"deadline,omitzero"`
	Finalizers []string  `json:"finalizers,omitempty"`
	// Budgets are those that refuse its eviction: one that allows no disruption, or
	// several, since the API server evicts no pod that has more than one.
	Budgets []Budget `json:"budgets,omitempty"`
}

// Budget is a PodDisruptionBudget.
type Budget struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Allowed is how many of its pods may be evicted now.
	Allowed int `json:"allowed"`
	// Of its Expected pods, Healthy are Ready and Desired must stay so.
	Expected int `json:"expected"`
	Healthy  int `json:"healthy"`
	Desired  int `json:"desired"`
}

// NeverAllows reports whether it would refuse an eviction even with all its pods healthy.
func (b *Budget) NeverAllows() bool {
	return b.Allowed == 0 && b.Expected > 0 && b.Desired >= b.Expected
}
