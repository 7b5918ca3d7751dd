package exceptionlist_test

import (
	"encoding/json"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func openFor(d time.Duration, segments ...string) result.Finding {
	f := outage(append([]string{"A"}, segments...)...)
	f.To, f.Open = f.From.Add(d), true
	return f
}

func preExisting(f result.Finding) result.Finding {
	f.PreExisting = true
	return f
}

var _ = Describe("a finding that is open when the input ends", func() {
	DescribeTable("has the outcome",
		func(want result.Outcome, f result.Finding, entries ...string) {
			c := judge(mustParse(entries...), result.Cluster{}, f).Cases[0]
			Expect(c.Outcome).To(Equal(want))
			Expect(c.Findings[0].Excusable).To(Equal(want == result.Inconclusive))
		},
		Entry("under maxDuration", result.Inconclusive, openFor(10*time.Minute-1), "maxDuration: 10m"),
		Entry("at maxDuration", result.Fail, openFor(10*time.Minute), "maxDuration: 10m"),
		Entry("over a short maxDuration", result.Fail, openFor(time.Minute), "maxDuration: 30s"),
		Entry("under 5m, with no maxDuration", result.Inconclusive, openFor(5*time.Minute-1), ""),
		Entry("at 5m, with no maxDuration", result.Fail, openFor(5*time.Minute), ""),
		Entry("seen at one moment", result.Inconclusive, openFor(0), ""),
		Entry("pre-existing", result.Fail, preExisting(openFor(time.Second)), "maxDuration: 10m"),
		Entry("another reason", result.Fail, openFor(time.Second, "B"), "reasons: A"),
		Entry("another release", result.Fail, openFor(time.Second), "releases: 4.20"),
		Entry("a persistent entry", result.Excused, openFor(time.Minute), "persistent: true, maxDuration: 10m"),
		Entry("over a persistent entry's limit", result.Fail, openFor(80*time.Minute),
			"persistent: true, maxDuration: 30m"),
		Entry("the longer of two entries", result.Inconclusive, openFor(7*time.Minute),
			"id: a", "id: b, maxDuration: 10m"),
		Entry("one of two parts out of time", result.Fail, openFor(7*time.Minute, "B"),
			"id: a, reasons: A", "id: b, reasons: B, maxDuration: 10m"),
		Entry("one of two parts excused already", result.Inconclusive, openFor(7*time.Minute, "B"),
			"id: a, reasons: A, persistent: true", "id: b, reasons: B, maxDuration: 10m"),
	)

	It("says what it waits for", func() {
		c := judge(mustParse("maxDuration: 10m"), result.Cluster{}, outage("A"), openFor(15*time.Second)).Cases[0]
		Expect(c.Unseen).To(ContainSubstring("excused only if it clears in time"))
		Expect(c.Findings).To(HaveExactElements(beExcused(),
			miss("persistent", "after 15s, and the entry waits for 10m")))
	})

	It("does not save a case that another finding fails", func() {
		r := judge(mustParse("reasons: A"), result.Cluster{}, outage("B"), openFor(time.Second))
		Expect(r.Verdict).To(Equal(result.Fail))
	})

	It("may be a turn that is over its limit and still running", func() {
		list, err := parse(
			"exceptions: {id: e, rule: time-limit, operator: dns, maxDuration: 54m, byDesign: true, note: Why.}")
		Expect(err).NotTo(HaveOccurred())
		verdictAfter := func(d time.Duration) result.Outcome {
			turn := result.Finding{From: noon, To: noon.Add(d), Open: true}
			r := &result.Result{Cases: []result.Case{
				{Rule: "time-limit", Operator: "dns", Blocking: true, Findings: []result.Finding{turn}},
			}}
			list.Apply(r)
			return r.Verdict
		}
		Expect(verdictAfter(40 * time.Minute)).To(Equal(result.Inconclusive))
		Expect(verdictAfter(time.Hour)).To(Equal(result.Fail))
	})

	It("is judged afresh by another list, even from result.json", func() {
		saved, err := json.Marshal(judge(mustParse(""), result.Cluster{}, openFor(time.Second)))
		Expect(err).NotTo(HaveOccurred())
		for _, list := range []exceptionlist.List{{}, mustParse(""), mustParse("persistent: true")} {
			var r result.Result
			Expect(json.Unmarshal(saved, &r)).To(Succeed())
			list.Apply(&r)
			Expect(&r).To(Equal(judge(list, result.Cluster{}, openFor(time.Second))))
		}
	})
})

// between is a finding whose length is only bracketed.
func between(shortest, longest time.Duration) result.Finding {
	f := lasting(longest)
	f.Elapsed = &result.Elapsed{MinSeconds: int64(shortest.Seconds()), MaxSeconds: int64(longest.Seconds())}
	return f
}

var _ = Describe("an entry that perhaps covers a finding", func() {
	unplaced := changed(func(f *result.Finding) { f.PerhapsOutsideUpgrade = true })

	DescribeTable("leaves the case inconclusive, blames nobody, and says what would settle it",
		func(keys string, f result.Finding, advice string) {
			r := judge(mustParse(keys), result.Cluster{}, f)
			Expect(r.Cases[0]).To(And(HaveField("Outcome", result.Inconclusive), HaveField("Suspect", false),
				HaveField("Unseen", And(HavePrefix("a finding is perhaps excused by e: "), ContainSubstring(advice)))))
			Expect(r.Cases[0].Findings[0].Awaited()).To(BeFalse(), "a run has nothing to wait for")

			exceptionlist.List{}.Apply(r)
			Expect(r.Cases[0]).To(And(HaveField("Outcome", result.Fail), HaveField("Unseen", "")))
		},
		Entry("no platform", "platforms: VSphere", outage("A"), "--platform"),
		Entry("no topology", "topologies: DualReplica", outage("A"), "--topology"),
		Entry("no architecture", "architectures: s390x", outage("A"), "--architecture"),
		Entry("no release", "releases: 4.20", during(), "--release"),
		Entry("two facts missing", "releases: 4.20, platforms: AWS", during(), "--release"),
		Entry("perhaps in an upgrade", "during: upgrade", unplaced, "the ClusterVersion"),
		Entry("too long only by unseen time", "maxDuration: 10m", between(10*time.Minute, time.Hour), "lasted 10m to 1h"),
	)

	DescribeTable("gives way to what is sure",
		func(want result.Outcome, f result.Finding, entries ...string) {
			Expect(judge(mustParse(entries...), result.Cluster{}, f).Verdict).To(Equal(want))
		},
		Entry("another bound is broken", result.Fail, outage("A"), "platforms: AWS, maxDuration: 1s"),
		Entry("a reason is left over", result.Fail, outage("A::B"), "platforms: AWS, reasons: A"),
		Entry("too long by the seen part", result.Fail, between(11*time.Minute, time.Hour), "maxDuration: 10m"),
		Entry("short enough at its longest", result.Pass, between(0, 10*time.Minute), "maxDuration: 10m"),
		Entry("the entry is for any time", result.Pass, unplaced, ""),
		Entry("another entry covers it", result.Pass, outage("A"), "id: a, platforms: AWS", "id: b"),
		Entry("another covers only a part", result.Inconclusive, outage("A::B"),
			"id: a, reasons: A, platforms: AWS", "id: b, reasons: B"),
	)

	It("is still awaited while it is open, since it may yet fail", func() {
		c := judge(mustParse("platforms: AWS"), result.Cluster{}, openFor(time.Second)).Cases[0]
		Expect(c.Findings[0].Awaited()).To(BeTrue())
		Expect(c.Unseen).To(ContainSubstring("--platform"))
	})
})
