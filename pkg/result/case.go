package result

import (
	"slices"
	"time"
)

// Outcome is the judgement of a case, or the verdict of a run.
type Outcome string

const (
	// Pass means that the rule held.
	Pass Outcome = "pass"
	// Fail means that at least one finding is neither excused nor Excusable.
	Fail Outcome = "fail"
	// Excused means that every finding is a known one.
	Excused Outcome = "excused"
	// Skip means that the rule does not apply. The case may still list findings.
	Skip Outcome = "skip"
	// Inconclusive means that too little was seen.
	Inconclusive Outcome = "inconclusive"
)

// Case is one rule held against one operator.
type Case struct {
	Rule string `json:"rule"`
	// Operator is empty for a rule about the whole run.
	Operator string  `json:"operator,omitempty"`
	Outcome  Outcome `json:"outcome"`
	// Blocking cases decide the verdict. The others only inform.
	Blocking bool `json:"blocking"`
	// Detail says why the case was skipped, or adds to another outcome.
	Detail string `json:"detail,omitempty"`
	// Causes say what could not be seen. They make the case inconclusive unless
	// a finding fails it. Unseen is their messages, as one text.
	Causes []Cause `json:"causes,omitempty"`
	Unseen string  `json:"unseen,omitempty"`
	// Suspect is set if what could not be seen comes with a sign against this
	// operator, such as a condition that changed while nobody watched.
	Suspect  bool      `json:"suspect,omitzero"`
	Findings []Finding `json:"findings,omitempty"`
	Elapsed  *Elapsed  `json:"elapsed,omitempty"`
}

// Elapsed brackets a length that is not known exactly, such as that of an
// operator's turn, whose start the cluster does not publish.
type Elapsed struct {
	MinSeconds int64 `json:"minSeconds"`
	MaxSeconds int64 `json:"maxSeconds"`
}

// Finding is one violation, such as one outage.
type Finding struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Condition is what was reported, such as "Degraded=True", if the finding is
	// about a condition.
	Condition string `json:"condition,omitempty"`
	// Reasons holds the "::" parts of every reason that the condition had, in
	// order of appearance. An empty reason is the part "".
	Reasons []string `json:"reasons"`
	// Message is the operator's first message, or else the rule's explanation.
	Message string `json:"message"`
	// Context says why a condition counts, such as which node was joining.
	Context string `json:"context,omitempty"`
	// Segments has an entry for each reason and message that the condition had.
	Segments []Segment `json:"segments,omitempty"`
	// PreExisting is set if it began before the judged stretch, or unseen.
	PreExisting bool `json:"preExisting,omitzero"`
	// Open is set if it had not cleared when the input ended.
	Open bool `json:"open,omitzero"`
	// Inferred is set if it is dated by timestamps across lost history.
	Inferred bool `json:"inferred,omitzero"`
	// OutsideUpgrade is set if it touches no upgrade window.
	OutsideUpgrade bool `json:"outsideUpgrade,omitzero"`
	// PerhapsOutsideUpgrade is set if the input does not show whether it touches one.
	PerhapsOutsideUpgrade bool `json:"perhapsOutsideUpgrade,omitzero"`
	// Elapsed is set if From and To are only one reading of its length: it is a
	// turn, or it may have cleared for a while in lost history.
	Elapsed *Elapsed `json:"elapsed,omitempty"`
	// Releases lists, as major.minor, the target of each upgrade that it
	// overlaps, or else the running release. It is empty if that is unknown.
	Releases []string `json:"releases,omitempty"`
	// Evidence is what else happened at the time. It is not a proven cause.
	Evidence []Evidence `json:"evidence,omitempty"`

	// Exception is the id of the entry that excuses the finding, or of the first
	// if it takes several. ExcusedBy has them all.
	Exception string   `json:"exception,omitempty"`
	ExcusedBy []Excuse `json:"excusedBy,omitempty"`
	// Excusable is set if entries excuse it under some readings of the input, and
	// not under others: it is open and still has time to clear, or a fact that they
	// ask for is unknown. It leaves its case inconclusive. NearMisses names the
	// entries, each with what would settle it.
	Excusable bool `json:"excusable,omitzero"`
	// NearMisses are entries that almost excused it.
	NearMisses []NearMiss `json:"nearMisses,omitempty"`
}

// Duration is how long the finding lasted, or had lasted when the input ended.
func (f *Finding) Duration() time.Duration { return f.To.Sub(f.From) }

// Awaited reports whether it is Excusable, and an entry waits for it to clear.
func (f *Finding) Awaited() bool {
	return f.Excusable && slices.ContainsFunc(f.NearMisses, NearMiss.waits)
}

// Segment is a stretch of a finding with one status, reason and message.
type Segment struct {
	From    time.Time `json:"from"`
	Status  string    `json:"status"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
}

// Evidence is something that overlapped a finding.
type Evidence struct {
	// Kind is "pod", "node" or "pool".
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	Node      string `json:"node,omitempty"`
	Container string `json:"container,omitempty"`
	Reason    string `json:"reason"`
	Restarts  int    `json:"restarts,omitzero"`
	// LastTermination is why the container last ended, such as OOMKilled.
	LastTermination string    `json:"lastTermination,omitempty"`
	From            time.Time `json:"from"`
	To              time.Time `json:"to"`
	// Summary says all of the above, but for the times, in one line.
	Summary string `json:"summary"`
}

// Excuse is an exception entry that covers a finding.
type Excuse struct {
	ID string `json:"id"`
	// Bug is a URL, or empty if the behaviour is by design.
	Bug  string `json:"bug,omitempty"`
	Note string `json:"note,omitempty"`
}

// NearMiss is an exception entry that would cover a finding but for one field.
type NearMiss struct {
	ID string `json:"id"`
	// Field is the entry's YAML key that missed.
	Field  string `json:"field"`
	Detail string `json:"detail"`
}

// waits reports whether, in an Excusable finding, the miss is that it is still open.
func (m NearMiss) waits() bool { return m.Field == "persistent" }
