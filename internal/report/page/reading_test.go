package page_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("what the page says", func() {
	unfinished := func() *scenario.Scenario { return scenario.New("etcd").At("1m").StartUpgrade("4.21.1").At("9m") }

	It("is headed by what held the upgrade up, and draws it", func() {
		t := open(render(trace("blocked-drain")))
		Expect(t.text(".held-up")).To(HavePrefix("Never finished: held up by "))
		Expect(t.texts("h2")[0]).To(HavePrefix("In the way"))
		Expect(t.texts(".list.in-the-way .rule")).To(HaveExactElements("budget"))
		t.click(".list.in-the-way .show")
		Expect(t.texts(".mark.obstacle.selected")).To(HaveLen(1))
		Expect(t.text("#details .note")).To(ContainSubstring("still open"))
	})

	It("sets apart what the upgrade is not waiting for", func() {
		t := open(render(judged(unfinished().NodeReady("worker-1", false).At("12m").Recording())))
		Expect(t.texts("h2")).To(ContainElement(HavePrefix("Also wrong")))
		Expect(t.texts(".list.in-the-way:not(#timeline ~ *) b")).To(Equal([]string{"etcd"}))
		t.click("#timeline ~ .list.in-the-way .show")
		Expect(t.text("#details .note")).To(HaveSuffix("the upgrade is not waiting for this"))
	})

	It("gives the critical path", func() {
		Expect(open(render(trace("rollout"))).text("#path")).To(MatchRegexp(`(?is)control plane.*stages.*nodes`))
	})

	It("calls a multi-arch move by its name", func() {
		Expect(open(render(trace("multi-arch"))).text("#lanes .window")).To(ContainSubstring("multi-arch"))
	})

	It("calls a rollback by its name", func() {
		s := scenario.New("etcd").At("1m").StartUpgrade("4.20.7").At("5m").FinishUpgrade().At("9m")
		t := open(render(judged(s.Recording())))
		Expect(t.text("#lanes .window")).To(Equal("Rollback from 4.20.8 to 4.20.7"))
		t.click(inLane("etcd", ".turn"))
		Expect(t.text("#details .note")).To(HavePrefix("Its turn in the rollback from 4.20.8 to 4.20.7"))
	})

	DescribeTable("says which run it is, and links only to the web",
		func(url string, links ...string) {
			j := threeHours()
			j.Run = result.Run{ID: "abc123", Name: "nightly #7", URL: url, Tool: "v1.2.3", Policy: "strict"}
			t := open(render(j))
			for _, fact := range []string{"nightly #7", "abc123", "v1.2.3", "strict"} {
				Expect(t.text(".identity")).To(ContainSubstring(fact))
			}
			Expect(eval[[]string](t, "[...doc.querySelectorAll('header a')].map(a => a.href)")).To(HaveExactElements(links))
		},
		Entry("with a web address", "https://ci.example.com/7?a=1&copy=2", "https://ci.example.com/7?a=1&copy=2"),
		Entry("with a script", "javascript:top.hacked=1"),
		Entry("with no address", ""),
	)

	It("lists the rules that were skipped, and why", func() {
		t := open(render(threeHours()))
		Expect(t.texts(".list.skipped .row")).To(ContainElement(And(
			HavePrefix("machine-config node-reboot"), ContainSubstring("rebooting the nodes is its own rollout"))))
	})

	DescribeTable("fits its advice to the input",
		func(input func() *recording.Recording, want, unwanted string) {
			t := open(render(judged(input())))
			t.click(".list.inconclusive summary")
			Expect(t.text(".remedy")).To(And(ContainSubstring(want), Not(ContainSubstring(unwanted))))
		},
		Entry("a snapshot", func() *recording.Recording { return unfinished().Snapshot() },
			"upgrade-monitor status", "--scope"),
		Entry("no upgrade", func() *recording.Recording { return scenario.New("etcd").At("9m").Recording() },
			"--scope all", "--ready-file"),
		Entry("an early end", func() *recording.Recording { return unfinished().Recording() }, "ends before", "--ready-file"),
		Entry("a late start", func() *recording.Recording {
			return unfinished().FinishUpgrade().At("20m").RecordingFrom("5m")
		}, "--ready-file", "ends before"),
		Entry("a log", func() *recording.Recording {
			rec := unfinished().Recording()
			rec.Header.Fidelity = recording.Changes
			return rec
		}, "add upgrade-monitor run to the job", "--timeout"),
	)

	It("dates what it says of a run of several days", func() {
		s := scenario.New("etcd").At("1m").StartUpgrade("4.21.1").At("25h").Reboot("worker-1", "5m")
		s.Set("etcd", scenario.Degraded, recording.True, "First", "since 11:00:00Z")
		s.At("49h").Set("etcd", scenario.Degraded, recording.True, "Second", "since 11:00:00Z")
		t := open(render(judged(s.At("50h").Recording())))
		t.click(inLane("etcd", ".mark.degraded"))
		Expect(t.texts("#details .note")).To(ContainElement(And(
			ContainSubstring("(First, Second) at 2026-03-03 11:00:00Z for 25h"),
			ContainSubstring("then at 2026-03-04 11:00:00Z: True (Second): since 11:00:00Z"),
			MatchRegexp("worker-1.* at 2026-03-03 11:00:00Z"))))
	})

	It("counts as many excused cases as its headline", func() {
		j := threeHours()
		for i := range j.Cases {
			for k := range j.Cases[i].Findings {
				j.Cases[i].Findings[k].Exception = "known"
			}
		}
		j.Conclude()
		t := open(render(j))
		Expect(t.text("h1")).To(HaveSuffix("with 3 cases excused"))
		Expect(strings.Split(t.text(".counts"), ": ")[1]).To(
			And(HavePrefix("3 excused,"), ContainSubstring("excused but not blocking")))
	})
})
