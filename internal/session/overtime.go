package session

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// maxOvertime bounds the wait for loose ends, whatever the policy and the
// exceptions allow each of them.
const maxOvertime = time.Hour

// overtime is the time that a run records on past its goal, for the loose ends
// that stopping would leave undecided. Only those that had begun count, so that
// a restless cluster cannot keep it going:
//
//	                    began
//	new operator     |----+-------|      awaited until Available, or overdue
//	new node           |--+---|          awaited until its window closes
//	excusable finding   |-+-|            awaited until it clears, or can't be excused
//	excusable finding     |  |-----|     awaited: it began in that node's window
//	anything else         |      |----   not awaited
type overtime struct {
	// began is when a loose end first kept the run going, or zero.
	began time.Time
}

// awaited names the loose ends, or is "".
func (o *overtime) awaited(j *judge.Judgement) string {
	t := j.Timeline
	began := o.began
	if began.IsZero() {
		began = t.To
	}
	deadline := began.Add(maxOvertime)
	if !t.To.Before(deadline) {
		return ""
	}
	joins := slices.DeleteFunc(slices.Clone(t.Joins), func(join timeline.Join) bool { return join.From.After(began) })
	lastFinding := began
	for _, join := range joins {
		if join.To.After(lastFinding) {
			lastFinding = join.To
		}
	}
	ends := slices.Concat(excusableFindings(j, lastFinding), startingOperators(j, began), joiningNodes(joins, t.To))
	if len(ends) == 0 {
		return ""
	}
	o.began = began
	return text.List(ends, 4) + " (until " + text.Clock(deadline) + " at most)"
}

func excusableFindings(j *judge.Judgement, begunBy time.Time) []string {
	var ends []string
	for i := range j.Cases {
		c := &j.Cases[i]
		stillOpen := func(cause result.Cause) bool { return cause.Code == result.CauseStillOpen }
		if c.Outcome == result.Inconclusive && slices.ContainsFunc(c.Causes, stillOpen) {
			ends = append(ends, c.Operator+" ["+c.Rule+"] to clear in time to be exempt")
		}
		for k := range c.Findings {
			if f := &c.Findings[k]; f.Awaited() && !f.From.After(begunBy) {
				ends = append(ends, c.Operator+" ["+c.Rule+"] to clear in time to be excused")
				break
			}
		}
	}
	return ends
}

// startingOperators leaves out one that was created outside the judged time:
// nothing that it does can change the result.
func startingOperators(j *judge.Judgement, createdBy time.Time) []string {
	var ends []string
	t := j.Timeline
	for _, o := range t.Operators {
		if !o.Starting() || !j.Judges(o.Name) {
			continue
		}
		created := o.Births[len(o.Births)-1].From
		judged := slices.ContainsFunc(t.Judged.Sure, func(s timeline.Span) bool { return !s.To.Before(created) })
		overdue := t.To.Sub(created) > t.StartAllowance(j.Policy.Limit(o.Name))
		if judged && !overdue && !created.After(createdBy) {
			ends = append(ends, "new operator "+o.Name+" to become Available")
		}
	}
	return ends
}

func joiningNodes(joins []timeline.Join, now time.Time) []string {
	var ends []string
	for _, join := range joins {
		if join.To.After(now) {
			ends = append(ends, "new node "+join.Node+" to be Ready and settle")
		}
	}
	return ends
}
