package recording

// Probe is a change in what asking a URL once a second shows. It holds until the next of that Name.
type Probe struct {
	Name  string     `json:"name"`
	State ProbeState `json:"state"`
	// Target is the URL's scheme and host. The rest may hold a credential.
	Target string `json:"target,omitempty"`
	// Why says how it failed, or why it was not asked.
	Why string `json:"why,omitempty"`
}

// ProbeState is what a probe shows. One that a reader does not know counts as ProbeUnseen.
type ProbeState string

// The states of a probe.
const (
	ProbeUp   ProbeState = "up"
	ProbeDown ProbeState = "down"
	// ProbeUnseen is time in which the monitor was asleep, dead or stopped.
	ProbeUnseen ProbeState = "unseen"
)
