package suggest_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist/suggest"
	"github.com/upgrade-conformance/upgrade-monitor/internal/glob"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func TestSuggest(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Suggest")
}

func drafts(rule string, findings ...result.Finding) []exceptionlist.Written {
	r := &result.Result{Cases: []result.Case{{Rule: rule, Operator: "dns", Blocking: true, Findings: findings}}}
	r.Conclude()
	document, _ := suggest.Draft([]*result.Result{r}, suggest.Options{})
	return document.Exceptions
}

var _ = Describe("A draft", func() {
	inUpgrade, atRest := result.Finding{}, result.Finding{OutsideUpgrade: true}

	It("is confined to upgrades only if it is for outages that all touched one", func() {
		Expect(drafts("degraded", inUpgrade)).To(HaveExactElements(HaveField("During", exceptionlist.DuringUpgrade)))
		Expect(drafts("degraded", atRest, inUpgrade)).To(HaveExactElements(HaveField("During", BeEmpty())))
		Expect(drafts("scale-up", inUpgrade)).To(HaveExactElements(HaveField("During", BeEmpty())))
	})

	It("for a team's rule keeps to a condition's empty reason, and needs none where there is no condition", func() {
		Expect(drafts("ours", result.Finding{Condition: "Upgradeable=False", Reasons: []string{""}})).To(
			HaveExactElements(HaveField("Reasons", []glob.Glob{""})))
		Expect(drafts("ours", result.Finding{Message: "slow"})).To(HaveExactElements(HaveField("Reasons", BeEmpty())))
	})

	It("leaves out a finding that could still be excused", func() {
		excusable := result.Finding{Open: true, Excusable: true}
		Expect(drafts("degraded", inUpgrade, excusable)).To(HaveExactElements(HaveField("Persistent", false)))
	})
})
