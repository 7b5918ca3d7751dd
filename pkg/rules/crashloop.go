package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var crashLoopReported = Rule{
	Name:     "crashloop-reported",
	Sentence: "should report a crash-looping operand as Degraded",
	Level:    Informing,
	describe: func(p *Policy) string {
		return fmt.Sprintf("A pod in one of the operator's namespaces crash-loops for over %s, "+
			"in an upgrade window, while the operator says Degraded=False. "+
			"It does not count while its node is draining or has been up for less than %s, "+
			"while another operator that claims the namespace is Degraded, or if its workload is marked non-critical.",
			text.Duration(p.CrashLoop.After), text.Duration(p.CrashLoop.NodeSettle))
	},
	Remedy: "Fix the crash, and have the operator go Degraded when an operand keeps crashing. " +
		"If the cluster can do without that workload, annotate it networkoperator.openshift.io/non-critical.",
	needsChanges: true, needsPods: true, needsJudgedTime: true,
	Check: checkCrashLoopReported,
}

func checkCrashLoopReported(p *Pass) {
	namespaces := p.operator.Namespaces
	if len(namespaces) == 0 {
		p.Skip("it names no namespace among its related objects")
		return
	}
	for _, namespace := range namespaces {
		if why := p.timeline.Sight.UnwatchedNamespaces[namespace]; why != "" {
			p.skipIfQuiet("pods were not watched in " + namespace + ": " + why)
			break
		}
	}
	p.needsWindows()
	unseen := p.timeline.Sight.Unseen(recording.KindPod)
	for _, cause := range unseen.Why {
		if cause.Duration() > p.policy.CrashLoop.After {
			p.doubtWithin(p.timeline.Judged, []sight.Cause{cause})
		}
	}
	for i := range p.timeline.Pods {
		pod := &p.timeline.Pods[i]
		long := pod.Kind == recording.CrashLoop && pod.Duration() > p.policy.CrashLoop.After
		if long && !pod.NonCritical && slices.Contains(namespaces, pod.Namespace) {
			p.reportLoops(pod, sight.Surely(pod.Span).Minus(unseen))
		}
	}
}

// reportLoops finds the long stretches of one crash loop that nothing excuses.
func (p *Pass) reportLoops(pod *timeline.PodTrouble, looping sight.Set) {
	t := p.timeline
	saying := func(operator *timeline.Operator, degraded recording.Status) sight.Set {
		return sight.Surely(operator.History.SpansWhere(t.To, func(state *recording.Operator) bool {
			return state.Degraded.Status == degraded && slices.Contains(state.Namespaces, pod.Namespace)
		})...)
	}
	excused := sight.Surely(append(t.Unsettled(pod.Node, p.policy.CrashLoop.NodeSettle), sight.Span{To: t.Installed})...)
	for _, other := range t.Operators {
		if other != p.operator && slices.Contains(other.Namespaces, pod.Namespace) {
			excused = excused.Or(saying(other, recording.True))
		}
	}
	unreported := looping.And(saying(p.operator, recording.False)).Minus(p.operator.Degraded.Unseen).Minus(excused)
	for _, span := range unreported.Sure {
		if span.Duration() > p.policy.CrashLoop.After && t.Judged.Sure.Overlaps(span) {
			p.Report(result.Finding{
				From: span.From.Round(time.Microsecond), To: span.To.Round(time.Microsecond),
				Open: pod.Open && span.To.Equal(t.To),
				Message: fmt.Sprintf("pod %s/%s crash-looped while the operator said Degraded=False",
					pod.Namespace, pod.Name),
				Evidence: []result.Evidence{podEvidence(pod)},
			})
		}
	}
}
