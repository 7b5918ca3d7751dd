package page_test

import (
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
)

var _ = Describe("the page", func() {
	It("is the same every time", func() {
		Expect(render(trace("violations"))).To(Equal(render(trace("violations"))))
	})

	It("shows on its first screen who failed, when and why, and the timeline's start", func() {
		t := open(render(trace("violations")))
		Expect(t.text("h1")).To(Equal("FAIL: 5 blocking cases failed"))
		Expect(t.texts(".list.fail .subject :is(b, .rule)")).To(Equal([]string{
			"console", "available", "etcd", "degraded", "cloud-credential", "time-limit",
			"dns", "scale-up", "node-tuning", "scale-up",
		}))
		Expect(t.texts(".list.fail summary")[1]).To(And(
			ContainSubstring("Degraded=True (EtcdMembers_UnhealthyMembers) at 11:34:48Z for 12s"),
			ContainSubstring("2 of 3 members are available")))
		Expect(t.box("#chart .axis").Y).To(BeNumerically("<", 750))
		Expect(t.texts("#cuts")).To(BeEmpty())
	})

	It("is readable without JavaScript", func() {
		t := newTab()
		disabled := emulation.SetScriptExecutionDisabledParams{Value: true}
		Expect(chromedp.Call(t.ctx, emulation.SetScriptExecutionDisabled, disabled)).Error().NotTo(HaveOccurred())
		t.load(render(threeHours()))
		Expect(t.texts("#timeline, button")).To(BeEmpty())
		Expect(t.text("main")).To(ContainSubstring("The timeline needs JavaScript"))
		Expect(t.texts("h2")).To(HaveExactElements(
			HavePrefix("Failed"), HavePrefix("Held up"), HavePrefix("Where the time went"),
			HavePrefix("Informing"), HavePrefix("Excused"), HavePrefix("Skipped"), HavePrefix("Gaps")))
		Expect(t.text(".list.excused a")).To(Equal("BUG-7"))
		t.click(".list.fail summary")
		Expect(t.text(".list.fail details[open]")).To(And(
			ContainSubstring("at 11:30:00Z for 1s"),
			MatchRegexp("at the same time: .*worker-1"),
			ContainSubstring("What to do:")))
	})

	It("folds a long list of failures, naming who is in the fold", func() {
		names := strings.Split("a b c d e f g h i j k", " ")
		s := scenario.New(names...).At("1m").StartUpgrade("4.21.1")
		for _, name := range names {
			s.Blip(name, scenario.Degraded, "Broken", "5s")
		}
		t := open(render(judged(s.At("2m").FinishUpgrade().At("9m").Recording())))
		Expect(t.texts(".list.fail .row")).To(HaveLen(8))
		Expect(t.text(".folded > summary")).To(Equal("3 more: i, j, k"))
		t.click(".folded > summary")
		Expect(t.texts(".list.fail .row")).To(HaveLen(11))
	})

	It("leads with a case's longest finding", func() {
		s := scenario.New("etcd").At("1m").StartUpgrade("4.21.1").Blip("etcd", scenario.Degraded, "Brief", "1s")
		s.At("20m").Blip("etcd", scenario.Degraded, "Lasting", "9m").At("40m").Blip("etcd", scenario.Degraded, "Late", "2s")
		t := open(render(judged(s.At("41m").FinishUpgrade().At("50m").Recording())))
		Expect(t.texts(".list.fail summary")[0]).To(HavePrefix("Degraded=True (Lasting) at 10:20:00Z for 9m and 2 more"))
		t.click(showFirstFailure)
		Expect(t.text("#details .note")).To(ContainSubstring("Lasting"))
	})

	Describe("of other inputs", func() {
		It("draws no timeline for a quiet snapshot", func() {
			t := open(render(judged(scenario.New("etcd").At("1m").Snapshot())))
			Expect(t.texts(".lane")).To(BeEmpty())
			Expect(t.texts("h2")).To(ConsistOf(HavePrefix("Inconclusive"), HavePrefix("Skipped")))
		})

		It("says what a log of changes cannot show", func() {
			rec := scenario.New("etcd").At("1m").StartUpgrade("4.21.1").At("5m").FinishUpgrade().At("9m").Recording()
			rec.Header.Fidelity = recording.Changes
			t := open(render(judged(rec)))
			Expect(t.texts("#timeline .caveat")).To(ContainElement(HavePrefix("This is a log of changes")))
		})

		It("says that an empty recording shows nothing", func() {
			t := open(render(judged(&recording.Recording{})))
			Expect(t.text("header")).To(And(HavePrefix("INCONCLUSIVE"), ContainSubstring("Nothing was observed")))
			Expect(t.texts("#timeline")).To(BeEmpty())
		})

		It("gives a run with no upgrade one cause, and still draws it", func() {
			s := scenario.New("etcd", "dns", "console").At("5m").Blip("dns", scenario.Degraded, "Slow", "1m").At("20m")
			t := open(render(judged(s.Recording())))
			Expect(t.text(".list.inconclusive .row")).To(
				And(ContainSubstring("no upgrade was seen"), ContainSubstring("console, dns, etcd")))
			Expect(t.texts(inLane("dns", ".mark.degraded"))).To(HaveLen(1))
		})

		It("draws a snapshot back to the upgrade's start, with no turns", func() {
			s := scenario.New("etcd", "dns").At("1m").StartUpgrade("4.21.1")
			s.At("11m").Flip("etcd", scenario.Degraded, "Slow").At("21m")
			t := open(render(judged(s.Snapshot())))
			Expect(t.text("#range")).To(HaveSuffix("10:01:00 to 10:21:00 UTC"))
			Expect(t.box(inLane("etcd", ".mark.degraded")).Width).To(BeNumerically("~", t.box(".ticks").Width/2, 2))
			Expect(t.texts("#lanes .turn")).To(BeEmpty())
		})

		It("draws each hop of a retargeted upgrade", func() {
			Expect(open(render(trace("retarget"))).texts("#lanes .window")).To(HaveLen(2))
		})

		It("lists, but does not judge, the outages of a hosted cluster with single replicas", func() {
			s := scenario.New("console", "dns").Topology("External", "SingleReplica", "AWS").At("1m").StartUpgrade("4.21.1")
			s.Blip("console", scenario.Available, "Down", "1m").At("3m").FinishUpgrade().At("9m")
			t := open(render(judged(s.Recording())))
			Expect(t.text("h1")).To(HavePrefix("PASS"))
			Expect(t.text(".list.unjudged .row")).To(ContainSubstring("not enforced on the External topology"))
			Expect(t.texts(inLane("console", ".finding.unjudged"))).To(HaveLen(1))
		})

		It("shows where a lost stretch leaves an operator unknown", func() {
			s := scenario.New("etcd").At("1m").StartUpgrade("4.21.1")
			s.At("8m").Add(gap(recording.KindOperator, "4m", recording.Lost))
			t := open(render(judged(s.At("9m").FinishUpgrade().At("15m").Recording())))
			Expect(t.texts(inLane("Recording gaps", ".gap"))).To(HaveLen(1))
			t.click(inLane("etcd", ".doubt"))
			Expect(t.text("#details .note")).To(ContainSubstring("ClusterOperators were not seen from 10:04:00Z to 10:08:00Z"))
		})
	})

	Describe("of a huge run", func() {
		It("stays under 5 MB for 100,000 events, and says what it merged and cut", func() {
			markup := hugePage()
			Expect(len(markup)).To(BeNumerically("<", 5_000_000))
			statements := []string{"close together are merged into", "The lists leave out", "Long messages are cut"}
			for _, statement := range statements {
				Expect(strings.Contains(markup, statement)).To(BeTrue(), statement)
			}
		})

		It("is still usable, and keeps a lone outage apart", func() {
			t := open(hugePage())
			Expect(t.texts(".lane.operator .text")).To(HaveLen(31))
			Expect(eval[int](t, "doc.querySelectorAll('#chart *').length")).To(BeNumerically("<", 10_000))
			t.click(inLane("quiet", ".mark.unavailable"))
			Expect(t.text("#details .note")).To(ContainSubstring("Available=False (Once) at 11:25:20Z for 1s"))
			t.click(inLane("flapper-00", ".mark.degraded"))
			Expect(t.texts("#details .note")).To(ContainElement(MatchRegexp(`\d+ merged, between`)))
		})

		It("stays under 5 MB for thousands of operators, keeping the lane of the one that failed", func() {
			var names []string
			for i := range 3000 {
				names = append(names, fmt.Sprint("operator-", i))
			}
			s := scenario.New(append(names, "zebra")...).At("1m").StartUpgrade("4.21.1")
			s.Blip("zebra", scenario.Degraded, "Broken", "5s")
			markup := render(judged(s.At("2m").FinishUpgrade().At("9m").Recording()))
			Expect(len(markup)).To(BeNumerically("<", 5_000_000))
			t := open(markup)
			Expect(t.text("#cuts")).To(ContainSubstring("The timeline leaves out 2489 operators"))
			Expect(t.texts(".lane.fail .text")).To(Equal([]string{"zebra"}))
		})
	})
})
