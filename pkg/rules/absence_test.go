package rules_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func inconclusiveFor(code result.CauseCode) OmegaMatcher {
	return And(HaveField("Outcome", result.Inconclusive), HaveField("Causes", ContainElement(HaveField("Code", code))))
}

func judgedBy(rule rules.Rule, s *scenario.Scenario) (verdict, error) {
	policy, err := rules.LoadPolicy("", rule)
	Expect(err).NotTo(HaveOccurred())
	j := (&judge.Judge{Policy: policy}).Evaluate(s.Recording())
	return verdict{j.Result}, j.Err
}

var _ = Describe("absence", func() {
	It("of the rest of an upgrade lets no case pass that the rest could fail", func() {
		v := judged(upgrading().At("2m").Done("config-operator").At("5m"))
		for _, name := range []string{"available dns", "degraded dns", "time-limit config-operator", "node-reboot dns"} {
			Expect(v.of(name)).To(inconclusiveFor(result.CauseEarlyEnd), name)
			Expect(v.of(name).Suspect).To(BeFalse())
		}
	})

	It("of a condition ends no outage", func() {
		s := upgrading().At("2m").Flip("dns", available, "A").At("3m").
			EditOperator("dns", func(o *recording.Operator) { o.Available = recording.Condition{} })
		Expect(judged(s.At("9m").FinishUpgrade()).finding("available dns").Open).To(BeTrue())
	})

	It("of an operator is no health", func() {
		v := judged(upgrading().At("2m").RollOutRest().At("3m").DeleteOperator("dns").At("9m").Complete())
		Expect(v.of("available dns")).To(inconclusiveFor(result.CauseNotReported))
	})

	It("of the workers' pool is not made up for by another pool", func() {
		rec := upgrading().At("8m").PoolUpdated("worker", false).At("9m").FinishUpgrade().
			At("20m").Blip("dns", available, "A", "5s").At("30m").PoolUpdated("worker", true).At("40m").Recording()
		Expect(judgedRecording(rec).problems()).To(ConsistOf("available dns"))

		rec.Events = slices.DeleteFunc(rec.Events, func(e recording.Event) bool {
			return e.Pool != nil && e.Pool.Name == "worker"
		})
		Expect(judgedRecording(rec).of("available dns")).To(inconclusiveFor(result.CauseNotWatched))
	})

	It("of a report that the cluster-version operator acted on is no slow turn", func() {
		lost := func() *scenario.Scenario {
			return upgrading().At("2m").Done("config-operator").WaitOn("etcd", "kube-apiserver").
				At("4m").Done("kube-apiserver").At("5m").WaitOn("console").At("6m").Done("console").At("50m")
		}
		Expect(judged(lost()).of("time-limit etcd").Outcome).To(Equal(result.Inconclusive))
		Expect(judged(lost().Done("etcd").FinishUpgrade()).of("time-limit etcd").Outcome).To(Equal(result.Inconclusive))
		Expect(judged(lost().WaitOn("etcd")).of("time-limit etcd").Outcome).To(Equal(result.Fail))
	})

	It("of a topology lets one node excuse nothing", func() {
		s := cluster().Topology("", "", "").At("1m").StartUpgrade(target).Blip("dns", available, "A", "1m")
		v := judged(s.At("9m").FinishUpgrade(), func(j *judge.Judge) { j.Overrides.Nodes = 1 })
		Expect(v.of("available dns")).To(inconclusiveFor(result.CauseTopology))
	})
})

var _ = Describe("an outage on a single node", func() {
	down := func() *scenario.Scenario {
		return cluster().Topology("SingleReplica", "SingleReplica", "AWS").At("1m").StartUpgrade(target).
			At("5m").Flip("dns", available, "A").At("9m").FinishUpgrade()
	}

	It("is exempt if it clears within 5m of the window, and fails if it does not", func() {
		Expect(judged(down().At("16m").Recover("dns", available).At("20m")).of("available dns")).To(skipped("SingleReplica"))
		Expect(judged(down().At("16m1s").Recover("dns", available)).problems()).To(ConsistOf("available dns"))
	})

	It("fails if it is that of a new operator which never becomes Available", func() {
		s := down().At("10m").Recover("dns", available).CreateOperator("add-on").Flip("add-on", available, "A").At("30m")
		Expect(judged(s).problems()).To(ContainElement("available add-on"))
	})

	It("is undecided if it lasts, and may have begun in the window", func() {
		pausedUnseen := recording.Event{Type: recording.Changed, NotBefore: scenario.Time("8m"), Pool: &recording.Pool{
			Meta: recording.Meta{Name: "worker"}, Paused: true, Updated: recording.Condition{Status: recording.False},
		}}
		s := down().At("10m").Recover("dns", available).At("20m").Flip("etcd", available, "A").
			At("25m").Add(pausedUnseen).At("60m").Recover("etcd", available)
		Expect(judged(s).of("available etcd")).To(inconclusiveFor(result.CauseGap))
	})

	It("is undecided until then", func() {
		Expect(judged(down().At("15m")).of("available dns")).To(inconclusiveFor(result.CauseStillOpen))
	})
})

var _ = Describe("a pass", func() {
	It("names the blocking rules that decided nothing", func() {
		v := judged(upgrading().At("9m").FinishUpgrade(), func(j *judge.Judge) { j.Policy.Rules["degraded"] = rules.Off })
		Expect(describe.Verdict(v.Result)).To(Equal("PASS: conforms (degraded not applied: the policy has it off; " +
			"scale-up not applied: no worker node was added)"))
	})

	It("lists the outages outside its windows", func() {
		v := judged(upgrading().At("9m").FinishUpgrade().At("20m").Flip("dns", available, "NoPods").At("30m"))
		Expect(v.Verdict).To(Equal(result.Pass))
		Expect(v.OutsideWindows).To(HaveExactElements(And(HaveField("Reason", "NoPods"), HaveField("Open", true))))
		Expect(describe.Verdict(v.Result)).To(ContainSubstring("1 outage outside the judged time"))
	})
})

var _ = Describe("a rule of one's own", func() {
	about := func(level rules.Level, condition string) rules.Rule {
		return rules.Rule{Name: "own", Sentence: "should hold", Level: level, Check: func(p *rules.Pass) {
			p.Intervals(condition, "False")
		}}
	}

	It("is an error if it blocks on a near miss of a real condition", func() {
		s := upgrading().SetType("dns", "Disabled", recording.True, "", "").At("9m").FinishUpgrade()
		for slip, meant := range map[string]string{"Upgardeable": "Upgradeable", "Dasibled": "Disabled"} {
			v, err := judgedBy(about(rules.Blocking, slip), s)
			Expect(err).To(MatchError(ContainSubstring(`did you mean "` + meant)))
			Expect(v.Verdict).To(Equal(result.Inconclusive))
		}
		Expect(judgedBy(about(rules.Informing, "Upgardeable"), s)).Error().NotTo(HaveOccurred())
		Expect(judgedBy(about(rules.Blocking, "Unheard"), s)).Error().NotTo(HaveOccurred())
	})

	It("can say what scale-up says", func() {
		own := rules.Rule{Name: "own", Sentence: "should hold", Level: rules.Blocking, Check: func(p *rules.Pass) {
			for _, flip := range p.Onsets(p.Joining().And(p.Judged()).Minus(p.OwnRollout()), "Progressing", "True") {
				p.Report(flip.Finding())
			}
		}}
		s := upgrading().WaitOn("config-operator").At("2m").AddNode("new").At("3m").Blip("dns", progressing, "A", "5s")
		v, err := judgedBy(own, s.At("4m").NodeReady("new", true).At("9m").FinishUpgrade())
		Expect(err).NotTo(HaveOccurred())
		Expect(v.problems()).To(ConsistOf("scale-up dns", "own dns"))
	})
})
