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
