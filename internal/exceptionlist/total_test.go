package exceptionlist_test

import (
	"fmt"
	"math"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("the total of an entry", func() {
	spells := func(count int, f result.Finding) []result.Finding { return slices.Repeat([]result.Finding{f}, count) }
	outcome := func(findings []result.Finding, entries ...string) result.Outcome {
		return judge(mustParse(entries...), result.Cluster{}, findings...).Cases[0].Outcome
	}
	minute := outage("A")

	DescribeTable("bounds outages",
		func(keys string, findings []result.Finding, want result.Outcome) {
			Expect(outcome(findings, keys)).To(Equal(want))
		},
		Entry("to three times maxDuration", "maxDuration: 1m", spells(3, minute), result.Excused),
		Entry("and no more", "maxDuration: 1m", append(spells(3, minute), lasting(time.Second)), result.Fail),
		Entry("to more, if given", "maxDuration: 1m, maxTotal: 4m", spells(4, minute), result.Excused),
		Entry("to less, if given", "maxDuration: 1m, maxTotal: 90s", spells(2, minute), result.Fail),
		Entry("with no maxDuration", "maxTotal: 2m", spells(3, minute), result.Fail),
		Entry("not at all, with neither", "", spells(99, minute), result.Excused),
		Entry("with no overflow", "maxDuration: 2000000h", spells(3, lasting(math.MaxInt64/2)), result.Fail),
		Entry("perhaps, if their lengths are in doubt", "maxDuration: 1m", spells(4, changed(func(f *result.Finding) {
			f.Elapsed = &result.Elapsed{MinSeconds: 10, MaxSeconds: 60}
		})), result.Inconclusive),
		Entry("perhaps, if some may lie outside the upgrade", "maxDuration: 1m",
			spells(4, changed(func(f *result.Finding) { f.PerhapsOutsideUpgrade = true })), result.Inconclusive),
		Entry("surely, whatever the unknown platform is", "maxDuration: 1m, platforms: AWS", spells(4, minute), result.Fail),
		Entry("with no wait for one that is open and past it", "maxDuration: 1m",
			append(spells(3, minute), openFor(time.Second)), result.Fail),
	)

	It("fails the findings that are past it, and says how far", func() {
		Expect(judge(mustParse("maxDuration: 1m"), result.Cluster{}, spells(5, minute)...).Cases[0].Findings).To(
			HaveExactElements(beExcused(), beExcused(), beExcused(),
				miss("maxTotal", "to 4m, and the entry allows 3m, three times its maxDuration"), miss("maxTotal", "to 5m")))
	})

	It("has no default for other rules", func() {
		for keys, want := range map[string]result.Outcome{"maxDuration: 1m": result.Excused, "maxTotal: 3m": result.Fail} {
			r := &result.Result{Cases: []result.Case{{Rule: "scale-up", Operator: "etcd", Findings: spells(4, minute)}}}
			mustParse("rule: scale-up, " + keys).Apply(r)
			Expect(r.Cases[0].Outcome).To(Equal(want))
		}
	})

	It("starts again with each upgrade, and at rest", func() {
		atRest := startingAt(noon.Add(time.Hour))
		atRest.OutsideUpgrade = true
		r := &result.Result{
			Upgrades: []result.Upgrade{{Started: noon}, {Started: noon.Add(2 * time.Hour)}},
			Cases: []result.Case{{Rule: "available", Operator: "etcd", Findings: slices.Concat(
				spells(3, minute), spells(3, atRest), spells(3, startingAt(noon.Add(3*time.Hour))))}},
		}
		mustParse("maxDuration: 1m").Apply(r)
		Expect(r.Cases[0].Outcome).To(Equal(result.Excused))
	})

	It("for any reason is not spent on a reason that another entry names", func() {
		findings := append(spells(3, minute), outage("Novel"))
		Expect(outcome(findings, "id: any, maxDuration: 1m", "id: a, reasons: A, maxDuration: 1m")).To(Equal(result.Excused))
	})
})

var _ = DescribeTable("among many entries, the one for a finding is found", func(keys string) {
	var entries []string
	for i := range 100 {
		entries = append(entries, fmt.Sprintf("id: e%[1]d, maxDuration: 1m, "+keys, i))
	}
	f := outage("Reason77_Failed=it is about 77.")
	Expect(marked(f, entries...).Exception).To(Equal("e77"))
	f.To = f.To.Add(time.Hour)
	Expect(marked(f, entries...).NearMisses).To(ContainElement(HaveField("ID", "e77")))
	twin := fmt.Sprintf("id: twin%[1]d, maxDuration: 1s, "+keys, 77)
	Expect(overlaps(append(entries, twin)...)).To(
		HaveExactElements(HaveField("Message", ContainSubstring(`"twin77" is fully covered by "e77"`))))
},
	Entry(nil, "reasons: Reason%[1]d_Failed"), Entry(nil, "reasons: [Shared, '*n%[1]d_[A-Z]*']"),
	Entry(nil, `message: 'about %[1]d\.'`), Entry(nil, `message: '(?i)ABOUT %[1]d\.$'`),
)
