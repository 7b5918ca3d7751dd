package rules

import (
	"fmt"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var statusContract = Rule{
	Name:     "status-contract",
	Sentence: "should report its conditions and its version",
	Default:  Informing,
	Describe: func(*Policy) string {
		return "At the end, a payload operator lacks Available, Progressing, Degraded or its `operator` version, " +
			"or a Completed upgrade has left it at another release."
	},
	Remedy: "Always write all three conditions, and the `operator` entry of status.versions. If the operator has left " +
		"the release, have the release delete its ClusterOperator.",
	check: checkStatusContract,
}

func checkStatusContract(s subject, o *timeline.Operator) result.Case {
	switch {
	case s.Fidelity == recording.Changes:
		return skip("a log of changes does not show an operator's whole status")
	case !o.Payload:
		return skip("it is not part of the release payload")
	case o.Last == nil:
		return skip("it was deleted")
	case s.Installed.IsZero():
		return skip("the cluster had not finished installing")
	}
	var c result.Case
	var lacks []string
	for _, part := range []struct{ name, value string }{
		{"Available", string(o.Last.Available.Status)},
		{"Progressing", string(o.Last.Progressing.Status)},
		{"Degraded", string(o.Last.Degraded.Status)},
		{"its operator version", o.OwnVersion()},
	} {
		if part.value == "" {
			lacks = append(lacks, part.name)
		}
	}
	end := timeline.Span{From: s.To, To: s.To}
	if len(lacks) > 0 {
		c.Findings = append(c.Findings, s.finding(end, "it does not report "+strings.Join(lacks, ", ")))
	}
	if cv := s.Version; cv != nil && len(cv.History) > 1 && cv.History[0].Completed {
		if at, want := o.OwnVersion(), cv.History[0].Version; at != "" && at != want {
			c.Findings = append(c.Findings, s.finding(end, fmt.Sprintf("it is still at %s, though the upgrade to %s is Completed", at, want)))
		}
	}
	if u := s.LastUpgrade(); len(lacks) > 0 && len(s.births(o)) > 0 && u != nil && u.Completed.IsZero() {
		return result.Case{Unseen: "it is new, and the input ends before its upgrade does"}
	}
	if gap := s.OpenGap(recording.KindOperator); gap != nil {
		return result.Case{Unseen: "operators were not seen at the end (" + gap.Cause + ")"}
	}
	return c
}
