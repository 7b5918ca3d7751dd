package result

import "strings"

// CauseCode says in one word why something is not known. Programs go by it, and
// people by a Cause's Message.
type CauseCode string

// The codes of causes. More may be added.
const (
	// CauseNoUpgrade means that no part of the input is in scope.
	CauseNoUpgrade CauseCode = "no-upgrade"
	// CauseSnapshot means that the input shows one moment.
	CauseSnapshot CauseCode = "snapshot"
	// CauseLateStart means that it happened, or may have, before watching began.
	CauseLateStart CauseCode = "late-start"
	// CauseEarlyEnd means that the input ends before it was over.
	CauseEarlyEnd CauseCode = "early-end"
	// CauseCutShort means that a rehearsal did not reach its end.
	CauseCutShort CauseCode = "cut-short"
	// CauseGap means that a watch broke or fell silent, and history was lost.
	CauseGap CauseCode = "gap"
	// CauseNotWatched means that the input lacks a kind of object, or some of its objects.
	CauseNotWatched CauseCode = "not-watched"
	// CauseNotShown means that this kind of input, such as a log, does not hold the fact.
	CauseNotShown CauseCode = "not-shown"
	// CauseNotReported means that the operator did not say: it lacked a condition, or was deleted.
	CauseNotReported CauseCode = "not-reported"
	// CauseCloseCall means that the cluster does not publish the moment on which the answer turns.
	CauseCloseCall CauseCode = "close-call"
	// CauseTopology means that the answer turns on a topology which the input does not give.
	CauseTopology CauseCode = "topology"
	// CauseStillOpen means that an outage is exempt if it clears, and the input ends first.
	CauseStillOpen CauseCode = "still-open"
	// CauseExcusable means that the case has an Excusable finding.
	CauseExcusable CauseCode = "excusable"
	// CauseRequired means that a rule which the user requires had nothing to judge.
	CauseRequired CauseCode = "required"
	// CauseUnjudged is coverage's, and stands for the operators' cases that could not be judged.
	CauseUnjudged CauseCode = "unjudged"
	// CauseOther is any other, such as that of a result which has no codes.
	CauseOther CauseCode = "other"
)

// Cause is one reason why a case could not be judged.
type Cause struct {
	Code    CauseCode `json:"code"`
	Message string    `json:"message"`
}

// The words with which the causes that Conclude adds begin.
const (
	excusableClause = "the input ends during a known finding, which is excused only if it clears in time"
	perhapsClause   = "a finding is perhaps excused by "
	unjudgedClause  = "could not judge "
)

const clauseSeparator = "; "

func messages(causes []Cause) string {
	parts := make([]string, len(causes))
	for i, cause := range causes {
		parts[i] = cause.Message
	}
	return strings.Join(parts, clauseSeparator)
}

// migrateUnseen gives Causes to a case of a result that was written without them. It
// leaves out the clauses that Conclude had added, since it works those out again.
func (c *Case) migrateUnseen() {
	if c.Unseen == "" || len(c.Causes) > 0 {
		return
	}
	own := clauseSeparator + c.Unseen
	for _, added := range []string{excusableClause, perhapsClause, unjudgedClause} {
		own, _, _ = strings.Cut(own, clauseSeparator+added)
	}
	if own != "" {
		c.Causes = []Cause{{CauseOther, strings.TrimPrefix(own, clauseSeparator)}}
	}
}
