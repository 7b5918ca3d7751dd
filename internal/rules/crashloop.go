package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var crashLoopReported = Rule{
	Name:     "crashloop-reported",
	Sentence: "should report a crash-looping operand as Degraded",
	Default:  Informing,
	Describe: func(p *Policy) string {
		return fmt.Sprintf("A pod in one of the operator's namespaces crash-loops for over %s, in an upgrade window, while the "+
			"operator says Degraded=False. It does not count while its node is draining or has been up for less than %s, while "+
			"another operator that claims the namespace is Degraded, or if its workload is marked non-critical.",
			text.Duration(p.CrashLoop.After), text.Duration(p.CrashLoop.NodeSettle))
	},
	Remedy: "Fix the crash, and have the operator go Degraded when an operand keeps crashing. If the cluster can do without " +
		"that workload, annotate it networkoperator.openshift.io/non-critical.",
	check: checkCrashLoopReported,
}

func checkCrashLoopReported(s subject, o *timeline.Operator) result.Case {
	switch source := s.Sources[recording.KindPod]; {
	case s.Fidelity == recording.Snapshot:
		return skip(snapshotShowsNoChange)
	case !source.Present:
		return skip("pods were not watched: " + cmp.Or(source.Why, "the input has none"))
	case len(s.Judged) == 0:
		return skip(s.nothingJudged())
	case len(o.Namespaces) == 0:
		return skip("it names no namespace among its related objects")
	}
	var c result.Case
	for i := range s.Pods {
		if pod := &s.Pods[i]; pod.Kind == recording.CrashLoop && !pod.NonCritical && slices.Contains(o.Namespaces, pod.Namespace) {
			c.Findings = append(c.Findings, s.unreportedLoops(o, pod)...)
		}
	}
	for _, namespace := range o.Namespaces {
		if why := s.UnwatchedNamespaces[namespace]; why != "" && len(c.Findings) == 0 {
			return skip("pods were not watched in " + namespace + ": " + why)
		}
	}
	for _, gap := range s.Gaps {
		if gap.Kind == recording.KindPod && gap.Duration() > s.policy.CrashLoop.After && slices.ContainsFunc(s.Judged, gap.Overlaps) {
			c.Unseen = fmt.Sprintf("pods were not seen from %s to %s (%s)", text.Clock(gap.From), text.Clock(gap.To), gap.Cause)
		}
	}
	return c
}

// unreportedLoops finds the long stretches of one crash loop that nothing excuses.
func (s subject) unreportedLoops(o *timeline.Operator, pod *timeline.PodTrouble) []result.Finding {
	if pod.Duration() <= s.policy.CrashLoop.After {
		return nil
	}
	saying := func(operator *timeline.Operator, degraded recording.Status) []timeline.Span {
		return s.SpansWhere(operator, func(state *recording.Operator) bool {
			return state.Degraded.Status == degraded && slices.Contains(state.Namespaces, pod.Namespace)
		})
	}
	excused := append(s.Unsettled(pod.Node, s.policy.CrashLoop.NodeSettle), timeline.Span{To: s.Installed})
	for _, other := range s.Operators {
		if other != o && slices.Contains(other.Namespaces, pod.Namespace) {
			excused = append(excused, saying(other, recording.True)...)
		}
	}
	for _, gap := range s.BlindGaps(recording.KindPod) {
		excused = append(excused, gap.Span)
	}
	for _, doubt := range o.Degraded.Doubts {
		excused = append(excused, doubt.Span)
	}
	var findings []result.Finding
	for _, healthy := range saying(o, recording.False) {
		if !healthy.Overlaps(pod.Span) {
			continue
		}
		for _, span := range healthy.Intersect(pod.Span).Minus(excused) {
			if span.Duration() > s.policy.CrashLoop.After && slices.ContainsFunc(s.Judged, span.Overlaps) {
				f := s.finding(span, fmt.Sprintf("pod %s/%s crash-looped while the operator said Degraded=False", pod.Namespace, pod.Pod))
				f.Open = pod.Open && span.To.Equal(s.To)
				f.Evidence = []result.Evidence{podEvidence(pod)}
				findings = append(findings, f)
			}
		}
	}
	return findings
}
