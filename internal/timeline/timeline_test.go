package timeline_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func TestTimeline(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Timeline")
}

func built(rec *recording.Recording) *timeline.Timeline {
	return timeline.Build(rec, timeline.Options{
		Scope: recording.ScopeUpgrade, Stages: [][]string{{"etcd"}, {"*"}, {"machine-config"}},
		UpgradeSettle: 2 * time.Minute, RolloutQuiet: 5 * time.Minute, JoinSettle: 2 * time.Minute, JoinMax: 30 * time.Minute,
	})
}

func between(from, to string) timeline.Span {
	return timeline.Span{From: scenario.Time(from), To: scenario.Time(to)}
}

// begun has the operators dns, etcd and machine-config, in the timeline's order, and an upgrade from 1m.
func begun() *scenario.Scenario {
	return scenario.New("etcd", "dns", "machine-config").At("1m").StartUpgrade("4.21.1")
}

// relisted makes the last event the outcome of a break in the operators' watch.
func relisted(s *scenario.Scenario, since, at string) *recording.Recording {
	rec := s.At(at).Recording()
	last := &rec.Events[len(rec.Events)-2]
	last.Time, last.Origin, last.NotBefore = scenario.Time(at), recording.Inferred, scenario.Time(since)
	gap := &recording.Gap{Kind: recording.KindOperator, From: last.NotBefore, Closure: recording.PartlyInferred}
	rec.Events = append(rec.Events, recording.Event{Time: last.Time, Type: recording.GapEvent, Gap: gap})
	return rec
}

var _ = Describe("a window", func() {
	It("runs until the last pool is updated and has settled, with the reboot phase from machine-config's turn", func() {
		s := begun().At("3m").Done("etcd", "dns").PoolUpdated("worker", false).At("9m").FinishUpgrade()
		t := built(s.At("20m").PoolUpdated("worker", true).At("1h").Recording())
		Expect(t.Judged.Possible).To(HaveExactElements(between("1m", "22m")))
		Expect(t.Rebooting.Sure).To(HaveExactElements(between("3m", "20m")))
		Expect(t.Judged.Sure).To(Equal(t.Judged.Possible))
		Expect(t.Missed()).To(BeEmpty())
	})

	It("is in doubt after the operators' last progress, once the ClusterVersion is lost", func() {
		gap := &recording.Gap{Kind: recording.KindClusterVersion, From: scenario.Time("2m"), Closure: recording.Open}
		s := begun().At("2m").Add(recording.Event{Type: recording.GapEvent, Gap: gap})
		t := built(s.At("9m").RollOutRest().At("1h").Recording())
		Expect(t.Judged.Sure).To(HaveExactElements(between("1m", "11m")))
		Expect(t.Judged.Possible).To(HaveExactElements(between("1m", "1h")))
	})
})

var _ = Describe("a turn", func() {
	It("starts between the end of the stage before and the first evidence", func() {
		t := built(begun().At("3m").Done("etcd").At("4m").WaitOn("dns").At("10m").Done("dns").Recording())
		Expect(t.Operators[0].Turns).To(HaveExactElements(And(
			HaveField("State", result.TurnDone), HaveField("Shortest", 6*time.Minute), HaveField("Longest", 7*time.Minute))))
	})

	It("is known to have lasted only until sight was lost", func() {
		t := built(relisted(begun().WaitOn("etcd").At("10m").Done("etcd"), "5m", "50m"))
		Expect(t.Operators[1].Turns).To(HaveExactElements(And(
			HaveField("Shortest", 4*time.Minute), HaveField("Longest", 49*time.Minute), HaveField("Blurred", true))))
	})
})

var _ = Describe("a condition across a break", func() {
	It("is in doubt only until its lastTransitionTime, and only if that moved", func() {
		s := begun().At("10m").EditOperator("dns", func(o *recording.Operator) { o.Available.Since = scenario.Time("10m") })
		dns := built(relisted(s, "5m", "50m")).Operators[0]
		Expect(dns.Available.Unseen.Why).To(
			ContainElement(And(HaveField("To", BeTemporally("~", scenario.Time("10m1s"))), HaveField("Suspect", true))))
		Expect(dns.Degraded.Unseen.Why).NotTo(ContainElement(HaveField("To", BeTemporally(">", scenario.Start))))
	})
})

var _ = Describe("a node", func() {
	It("is not draining again while it is still cordoned after its reboot", func() {
		s := begun().At("5m").Drain("worker-0").At("6m").EditNode("worker-0", func(n *recording.Node) { n.Draining = false })
		s.NodeReady("worker-0", false).At("8m").NodeReady("worker-0", true)
		Expect(built(s.At("9m").Recording()).Nodes).To(ContainElement(And(
			HaveField("Name", "worker-0"), HaveField("Drains", ConsistOf(between("5m", "6m"))))))
	})
})
