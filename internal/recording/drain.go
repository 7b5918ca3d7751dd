package recording

import "time"

// Drain is a look at what is left on a node whose drain has lasted a while. It
// holds until the node's next Drain, or until the drain is over.
type Drain struct {
	Node string `json:"node"`
	// Pods, sorted, are those that the drain has yet to get rid of.
	Pods []DrainPod `json:"pods,omitempty"`
	// Error is that of the last attempt, from the node's MachineConfigNode.
	Error string `json:"error,omitempty"`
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
	// Since is when it ceased to allow any, if that is known. A Drain leaves it out.
	Since time.Time `json:"since,omitzero"`
	// Failure says why the disruption controller cannot count its pods.
	Failure string `json:"failure,omitempty"`
	// Manager is the object that controls it, such as "Cluster orders".
	Manager string `json:"manager,omitempty"`
	// Overlaps names another budget that selects one of its pods.
	Overlaps string `json:"overlaps,omitempty"`
	// MayOverlap is set instead if it refuses nothing, unless another's selector matches
	// one of its pods, which were not seen.
	MayOverlap string `json:"mayOverlap,omitempty"`
	// Down is the first of its pods that is not Ready, if they were seen.
	Down Peer `json:"down,omitzero"`
}

// Peer is a pod that a budget is short of.
type Peer struct {
	Name string `json:"name"`
	Node string `json:"node,omitempty"`
	// Reason is Kubernetes' own word, such as CrashLoopBackOff.
	Reason string `json:"reason"`
}

// Key is the budget's namespace and name.
func (b *Budget) Key() string { return b.Namespace + "/" + b.Name }

// NeverAllows reports whether it would refuse an eviction even with all its pods healthy.
func (b *Budget) NeverAllows() bool {
	return b.Uncounted() || b.Allowed == 0 && b.Expected > 0 && b.Desired >= b.Expected
}

// Uncounted reports whether it has pods, and the disruption controller cannot tell how
// many there should be. It then allows nothing.
func (b *Budget) Uncounted() bool {
	return b.Allowed == 0 && (b.Failure != "" || b.Expected == 0 && b.Healthy > 0)
}
