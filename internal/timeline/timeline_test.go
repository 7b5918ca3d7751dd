package timeline_test

import (
	"math/rand/v2"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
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
		Expect(t.Judged).To(HaveExactElements(between("1m", "22m")))
		Expect(t.Reboots(t.Operators[0]).Sure).To(HaveExactElements(between("3m", "20m")))
		Expect(t.PerhapsJudged).To(BeEmpty())
		Expect(t.Missed()).To(BeEmpty())
	})

	It("is in doubt after the operators' last progress, once the ClusterVersion is lost", func() {
		gap := &recording.Gap{Kind: recording.KindClusterVersion, From: scenario.Time("2m"), Closure: recording.Open}
		s := begun().At("2m").Add(recording.Event{Type: recording.GapEvent, Gap: gap})
		t := built(s.At("9m").RollOutRest().At("1h").Recording())
		Expect(t.Judged).To(HaveExactElements(between("1m", "11m")))
		Expect(t.PerhapsJudged).To(HaveExactElements(HaveField("From", scenario.Time("11m"))))
	})
})

var _ = Describe("a turn", func() {
	It("starts between the end of the stage before and the first evidence", func() {
		t := built(begun().At("3m").Done("etcd").At("4m").WaitOn("dns").At("10m").Done("dns").Recording())
		Expect(t.Operators[0].Turns).To(HaveExactElements(And(
			HaveField("State", timeline.Done), HaveField("Shortest", 6*time.Minute), HaveField("Longest", 7*time.Minute))))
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
		Expect(dns.Available.Doubts).To(
			ContainElement(And(HaveField("Span", between("5m", "10m1s")), HaveField("Suspect", true))))
		Expect(dns.Degraded.Doubts).NotTo(ContainElement(HaveField("To", BeTemporally(">", scenario.Start))))
	})
})

var _ = Describe("Bounds", func() {
	It("keep, in a difference, what is sure within what is true, and that within the widest", func() {
		random := rand.New(rand.NewPCG(1, 2))
		at := func(seconds int) time.Time { return scenario.Start.Add(time.Duration(seconds) * time.Second) }
		blurred := func() (bounds timeline.Bounds, truth []timeline.Span) {
			for range 3 {
				from := random.IntN(100)
				to := from + 10 + random.IntN(20)
				truth = append(truth, timeline.Span{From: at(from), To: at(to)})
				bounds.Widest = append(bounds.Widest, timeline.Span{From: at(from - random.IntN(5)), To: at(to + random.IntN(5))})
				bounds.Sure = append(bounds.Sure, timeline.Span{From: at(from + random.IntN(5)), To: at(to - random.IntN(5))})
			}
			return bounds, truth
		}
		for range 200 {
			a, trueA := blurred()
			b, trueB := blurred()
			rest := a.Minus(b)
			for second := range 130 {
				moment := at(second).Add(time.Second / 2)
				inside := timeline.AnyContains(trueA, moment) && !timeline.AnyContains(trueB, moment)
				Expect(inside || !timeline.AnyContains(rest.Sure, moment)).To(BeTrue())
				Expect(!inside || timeline.AnyContains(rest.Widest, moment)).To(BeTrue())
			}
		}
	})
})
