package rules

import (
	"fmt"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var statusContract = Rule{
	Name:     "status-contract",
	Sentence: "should report its conditions and its version",
	Level:    Informing,
	Description: "At the end, a payload operator lacks Available, Progressing, Degraded or its `operator` version, " +
		"or a Completed upgrade has left it at another release. Or its ClusterOperator was deleted.",
	Remedy: "Always write all three conditions, and the `operator` entry of status.versions. " +
		"If the operator has left the release, have the release delete its ClusterOperator; nothing else should.",
	needsWholeStatus: true,
	Check:            checkStatusContract,
}

func checkStatusContract(p *Pass) {
	t := p.timeline
	if !p.operator.Payload {
		p.Skip("it is not part of the release payload")
		return
	}
	if t.Installed.IsZero() {
		p.Skip("the cluster had not finished installing")
		return
	}
	for _, absence := range t.Absences(p.operator) {
		if !absence.From.Before(t.Installed) {
			p.Report(result.Finding{From: absence.From, To: absence.To, Open: absence.Open,
				Message: "its ClusterOperator was deleted"})
		}
	}
	if p.operator.Last == nil {
		p.skipIfQuiet("it was deleted before it was ever Available")
	}
	state := p.operator.Last
	p.doubtFinalState()
	if state == nil || len(p.result.Causes) > 0 {
		return
	}
	var lacks []string
	for _, c := range []sight.Condition{sight.Unavailable, sight.Progressing, sight.Degraded} {
		if c.Of(state).Status == "" {
			lacks = append(lacks, c.Type)
		}
	}
	if p.operator.OwnVersion() == "" {
		lacks = append(lacks, "its operator version")
	}
	if len(lacks) > 0 {
		p.Report(result.Finding{From: t.To, To: t.To, Message: "it does not report " + strings.Join(lacks, ", ")})
	}
	cv := t.Version
	if cv == nil || len(cv.History) < 2 || !cv.History[0].Completed {
		return
	}
	if at, want := p.operator.OwnVersion(), cv.History[0].Version; at != "" && at != want {
		message := fmt.Sprintf("it is still at %s, though the upgrade to %s is Completed", at, want)
		p.Report(result.Finding{From: t.To, To: t.To, Message: message})
	}
}

// doubtFinalState notes if the operator's state at the end is not known or not final.
func (p *Pass) doubtFinalState() {
	t, o := p.timeline, p.operator
	end := sight.Surely(sight.At(t.To))
	p.doubtWithin(end, t.Sight.Blind(recording.KindOperator))
	p.doubtWithin(end, t.Sight.Blind(recording.KindClusterVersion))
	unfinished, u := o.Starting() || o.OwnVersion() == "", t.LastUpgrade()
	if o.Last != nil && unfinished && len(t.JudgedBirths(o)) > 0 && u != nil && u.Completed.IsZero() {
		p.doubt(sight.Because(result.CauseEarlyEnd, "it is new, and the input ends before its upgrade does"))
	}
}
