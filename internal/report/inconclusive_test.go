package report_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("The summary of an inconclusive run", func() {
	summary := func(cases ...result.Case) string {
		r := &result.Result{Cases: append(cases, result.Case{Rule: "coverage", Blocking: true})}
		r.Conclude()
		var b strings.Builder
		Expect(report.Terminal(&b, r)).To(Succeed())
		return b.String()
	}

	It("folds causes that differ by operator, but not a suspect's", func() {
		var cases []result.Case
		for i := range 30 {
			cases = append(cases, result.Case{
				Rule: "time-limit", Operator: fmt.Sprint("operator-", i), Blocking: true,
				Unseen: fmt.Sprintf("it took %dm or more", i), Suspect: i == 29,
			})
		}
		Expect(summary(cases...)).To(ContainSubstring(`
  operator-29 [time-limit] it took 29m or more
  operator-0 [time-limit] it took 0m or more
  operator-1 [time-limit] it took 1m or more
  operator-2 [time-limit] it took 2m or more
  operator-3 [time-limit] it took 3m or more
  25 operators [time-limit] 25 other causes, all in result.json; for operator-4, it took 4m or more

`))
	})

	It("shows a finding that could still be excused, and not as a failure", func() {
		f := result.Finding{Condition: "Available=False", Open: true, Excusable: true}
		f.NearMisses = []result.NearMiss{{ID: "e", Field: "persistent"}}
		c := result.Case{Rule: "available", Operator: "dns", Blocking: true, Findings: []result.Finding{f}}
		Expect(summary(c)).To(And(
			MatchRegexp(`clears in time\n  dns \[available\] Available=False.*\n +exception e excuses it if`),
			Not(ContainSubstring("Failed"))))
	})
})
