package rules_test

import (
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

var _ = Describe("disruption", func() {
	const up, down, unseen = recording.ProbeUp, recording.ProbeDown, recording.ProbeUnseen
	var s *scenario.Scenario
	BeforeEach(func() { s = cluster().At("1s").Probe("shop", up).At("1m").StartUpgrade(target) })
	finished := func(probes ...rules.Probe) verdict {
		return judged(s.At("20m").FinishUpgrade().At("30m"), func(j *judge.Judge) { j.Policy.Probes = probes })
	}
	ofConsole := rules.Probe{Name: "shop", Operator: "console"}

	It("skips with no probe", func() {
		s = upgrading()
		Expect(finished().of("disruption").Outcome).To(Equal(result.Skip))
	})

	It("passes a probe that is down only outside the window", func() {
		s = cluster().At("1s").Probe("shop", up).At("10s").Probe("shop", down).At("20s").Probe("shop", up)
		s.At("1m").StartUpgrade(target)
		v := finished()
		Expect(v.of("disruption").Outcome).To(Equal(result.Pass))
		Expect(v.Probes).To(ConsistOf(HaveField("DisruptionSeconds", 10.0)))
	})

	It("has each outage, with the drain of that moment and the operator's word", func() {
		s.At("5m").Drain("worker-1").At("5m10s").Probe("shop", down).At("5m17s").Probe("shop", up).Reboot("worker-1", "1m")
		s.At("9m").Blip("console", available, "Down", "5s").At("9m1s").Probe("shop", down).At("9m4s").Probe("shop", up)
		s.At("12m").Blip("console", available, "Down", "5s")
		v := finished(ofConsole)
		Expect(v.Probes).To(ConsistOf(And(HaveField("DisruptionSeconds", 10.0), HaveField("LongestSeconds", 7.0))))
		Expect(v.of("disruption").Findings).To(HaveExactElements(
			And(HaveField("Context", "console claimed to be Available throughout"),
				HaveField("Evidence", ContainElement(HaveField("Summary", ContainSubstring("worker-1: still draining"))))),
			HaveField("Context", "console reported that it was not Available"),
		))
		Expect(v.of("available console").Findings).To(HaveExactElements(
			HaveField("Context", "its probe shop failed too, for 3s"), HaveField("Context", "its probe shop did not fail"),
		))
		Expect(v.problems()).To(ConsistOf("available console"))
	})

	DescribeTable("holds the sum against maxDisruption", func(allowed time.Duration, want result.Outcome) {
		s.At("5m").Probe("shop", down).At("5m4s").Probe("shop", up).At("6m").Probe("shop", down).At("6m4s").Probe("shop", up)
		Expect(finished(rules.Probe{Name: "shop", MaxDisruption: allowed}).of("disruption").Outcome).To(Equal(want))
	}, Entry(nil, 8*time.Second, result.Pass), Entry(nil, 7*time.Second, result.Fail))

	It("counts no time that was unseen, and does not pass it", func() {
		s.At("5m").Probe("shop", down).At("5m2s").Probe("shop", unseen).At("15m").Probe("shop", up)
		v := finished(rules.Probe{Name: "shop", MaxDisruption: time.Minute})
		Expect(v.Probes[0].DisruptionSeconds).To(Equal(2.0))
		Expect(v.of("disruption").Outcome).To(Equal(result.Inconclusive))
		Expect(v.Verdict).To(Equal(result.Pass))
	})

	It("takes a probe that never succeeded for no outage, and no pass", func() {
		s.Probe("typo", down)
		Expect(finished().of("disruption")).To(And(
			HaveField("Outcome", result.Inconclusive), HaveField("Unseen", HavePrefix("probe typo has never succeeded")),
		))
	})

	It("does not pass a run that lacks a probe of the policy", func() {
		Expect(finished(rules.Probe{Name: "bank"}).of("disruption").Outcome).To(Equal(result.Inconclusive))
	})

	It("suspects the observer only where every probe fails at once", func() {
		s.Probe("bank", up).At("5m").Probe("shop", down).At("5m5s").Probe("shop", up)
		s.At("9m").Probe("shop", down).At("9m1s").Probe("bank", down).At("9m5s").Probe("shop", up).Probe("bank", up)
		suspected := HaveField("Context", ContainSubstring("may be the observer's"))
		Expect(finished().of("disruption").Findings).To(HaveExactElements(suspected, Not(suspected), suspected))
	})
})

var _ = Describe("A policy's probes", func() {
	var dir string
	load := func(content string) (rules.Policy, error) {
		dir = GinkgoT().TempDir()
		Expect(os.WriteFile(filepath.Join(dir, "policy.yaml"), []byte(content), 0o600)).To(Succeed())
		return rules.LoadPolicy(filepath.Join(dir, "policy.yaml"))
	}

	It("combine with the flags'", func() {
		p, err := load("probes:\n- {name: shop, operator: ingress, caFile: ca.pem, maxDisruption: 5s}\n" +
			"- {name: bank, url: 'http://bank.invalid'}")
		Expect(err).NotTo(HaveOccurred())
		Expect(p.ProbesWith([]string{"api", "shop=https://shop.invalid/?a=b"})).To(Equal([]rules.Probe{
			{Name: "api", Operator: "kube-apiserver"},
			{Name: "shop", URL: "https://shop.invalid/?a=b", Operator: "ingress",
				CAFile: filepath.Join(dir, "ca.pem"), MaxDisruption: 5 * time.Second},
			{Name: "bank", URL: "http://bank.invalid"},
		}))
		Expect(p.ProbesWith(nil)).Error().To(MatchError(HavePrefix("probe shop has no URL")))
	})

	DescribeTable("refuse, without quoting a URL,", func(content, flag, want string) {
		p, err := load(content)
		if err == nil {
			_, err = p.ProbesWith([]string{flag, flag})
		}
		Expect(err).To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("secret")))))
	},
		Entry("a flag with no name", "", "https://me:secret@shop.invalid/?a=b", "needs a name"),
		Entry("another scheme", "", "shop=ftp://me:secret@shop.invalid", "must be http or https"),
		Entry("a flag twice", "", "api", "given twice"),
		Entry("no name", "probes: [{url: 'http://shop.invalid/secret'}]", "", "policy.yaml:1: probes: a probe has no name"),
		Entry("a bad URL", "probes: [{name: a, url: 'shop.invalid/secret'}]", "", "must be http or https"),
		Entry("a name twice", "probes: [{name: a}, {name: a}]", "", "already a probe named a"),
	)
})
