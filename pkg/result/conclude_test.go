package result_test

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func TestResult(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Result")
}

func unseen(rule, operator, why string) result.Case {
	return result.Case{Rule: rule, Operator: operator, Blocking: true, Unseen: why}
}

// concluded puts the coverage case first, with what it missed itself.
func concluded(missed string, cases ...result.Case) *result.Result {
	r := &result.Result{Cases: append([]result.Case{unseen("coverage", "", missed)}, cases...)}
	r.Conclude()
	return r
}

var _ = Describe("The coverage case", func() {
	It("briefly names what could not be judged, the widest cause first", func() {
		cases := []result.Case{unseen("time-limit", "dns", "not done")}
		for _, rule := range []string{"available", "degraded"} {
			for i := range 30 {
				cases = append(cases, unseen(rule, fmt.Sprint("operator-", i), "a gap"))
			}
		}
		for i := range 5 {
			cases = append(cases, unseen("scale-up", fmt.Sprint("operator-", i), fmt.Sprint("cause ", i)))
		}
		coverage := concluded("", cases...).Cases[0]
		Expect(coverage.Outcome).To(Equal(result.Inconclusive))
		Expect(coverage.Unseen).To(Equal("could not judge 30 operators [available, degraded] (a gap), " +
			"nor dns [time-limit] (not done), nor operator-0 [scale-up] (cause 0), nor 4 more cases"))
	})

	It("does not repeat a cause of its own", func() {
		Expect(concluded("no upgrade", unseen("available", "dns", "no upgrade")).Cases[0].Unseen).To(Equal("no upgrade"))
	})

	DescribeTable("passes beside a case", func(change func(*result.Case)) {
		c := unseen("available", "dns", "a gap")
		change(&c)
		Expect(concluded("", c).Cases[0].Outcome).To(Equal(result.Pass))
	},
		Entry("that is suspect", func(c *result.Case) { c.Suspect = true }),
		Entry("that informs", func(c *result.Case) { c.Blocking = false }),
		Entry("that failed", func(c *result.Case) { c.Findings = []result.Finding{{}} }),
		Entry("that is skipped", func(c *result.Case) { c.Outcome = result.Skip }),
	)

	DescribeTable("is the same when concluded again, and takes back what no longer holds", func(missed string) {
		r := concluded(missed, result.Case{
			Rule: "available", Operator: "dns", Blocking: true,
			Findings: []result.Finding{{Open: true, Excusable: true}},
		})
		Expect(r.Cases[0].Unseen).To(And(HavePrefix(missed), ContainSubstring("could not judge dns [available]")))
		before := slices.Clone(r.Cases)
		r.Conclude()
		Expect(r.Cases).To(Equal(before))

		r.Cases[1].Findings = nil
		r.Conclude()
		Expect(r).To(Equal(concluded(missed, unseen("available", "dns", ""))))
	}, Entry("having missed nothing itself", ""), Entry("having missed something itself", "a late start"))
})
