package rules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules/rulestest"
)

func added(check func(*rules.Pass)) rules.Rule {
	return rules.Rule{Name: "added", Sentence: "should do as it is told", Level: rules.Blocking, Check: check}
}

var upgradeable = added(func(p *rules.Pass) {
	for _, i := range p.Intervals("Upgradeable", "False") {
		p.Report(i.Finding())
	}
})

func saved(name, content string) string {
	path := filepath.Join(GinkgoT().TempDir(), name)
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

// complaints collects what rulestest has to say.
type complaints []string

func (*complaints) Helper() {}

func (c *complaints) Errorf(format string, args ...any) {
	*c = append(*c, fmt.Sprintf(format, args...))
}

var _ = Describe("another team's rule", func() {
	begun := func() *rulestest.Cluster { return rulestest.NewCluster("etcd", "dns").At("1m").StartUpgrade(target) }
	unsure := rulestest.Outcomes{"etcd": result.Inconclusive, "dns": result.Inconclusive}

	It("finds the intervals of any condition that touch what is judged", func() {
		c := begun().At("2m").Set("etcd", "Upgradeable", "False", "A::B").At("3m").Set("etcd", "Upgradeable", "True", "")
		c.At("9m").FinishUpgrade().At("1h").Set("dns", "Upgradeable", "False", "Later")
		cases := c.Expect(GinkgoT(), upgradeable, rulestest.Outcomes{"etcd": result.Fail})
		Expect(cases["etcd"].Findings).To(HaveExactElements(And(lasting("2m", "3m"),
			HaveField("Condition", "Upgradeable=False"),
			HaveField("Reasons", []string{"A", "B"}),
			HaveField("Releases", []string{"4.21"}))))
	})

	DescribeTable("is inconclusive on a snapshot and across a gap, whatever it looks at",
		func(look func(*rules.Pass)) {
			begun().At("9m").FinishUpgrade().Expect(GinkgoT(), added(look), nil)
			begun().At("5m").AsSnapshot().Expect(GinkgoT(), added(look), unsure)
			begun().At("5m").UnseenSince("2m").At("9m").FinishUpgrade().Expect(GinkgoT(), added(look), unsure)
		},
		Entry("intervals", upgradeable.Check),
		Entry("turns", func(p *rules.Pass) { p.Turns() }),
		Entry("versions", func(p *rules.Pass) { p.Versions() }),
		Entry("joins", func(p *rules.Pass) { p.Joins() }),
		Entry("reboots", func(p *rules.Pass) { p.Reboots() }),
	)

	It("is inconclusive on a recording that did not keep the condition", func() {
		rec := upgrading().At("9m").FinishUpgrade().Recording()
		for _, e := range rec.Events {
			if e.Operator != nil {
				e.Operator.AllConditions = false
			}
		}
		j, err := judge.Load("", exceptions.Options{}, "", upgradeable)
		Expect(err).NotTo(HaveOccurred())
		v := verdict{j.Evaluate(rec).Result}
		Expect(v.of("added etcd").Unseen).To(ContainSubstring("does not hold its Upgradeable condition"))
		Expect(v.of("available etcd").Outcome).To(Equal(result.Pass))
	})

	It("is inconclusive about versions on a log, which has only those that changed", func() {
		rec := upgrading().At("9m").FinishUpgrade().Recording()
		rec.Header.Fidelity = recording.Changes
		j, err := judge.Load("", exceptions.Options{}, "", added(func(p *rules.Pass) { p.Versions() }))
		Expect(err).NotTo(HaveOccurred())
		Expect(verdict{j.Evaluate(rec).Result}.of("added etcd").Unseen).To(ContainSubstring("only the versions"))
	})

	It("can't pass by a slip in a well-known condition", func() {
		var said complaints
		slip := added(func(p *rules.Pass) { p.Intervals("Upgradable", "False") })
		begun().At("9m").FinishUpgrade().Expect(&said, slip, nil)
		Expect(said).To(HaveExactElements(MatchRegexp(`at questions_test.go:\d+: .*did you mean "Upgradeable"`)))
	})

	It("gets words for a finding that has none", func() {
		wordless := added(func(p *rules.Pass) { p.Report(result.Finding{}) })
		cases := begun().Expect(GinkgoT(), wordless, rulestest.Outcomes{"etcd": result.Fail, "dns": result.Fail})
		Expect(cases["dns"].Findings).To(HaveExactElements(HaveField("Message", "the rule gave no message")))
	})

	It("is given the operator's turns and versions, the windows, and the nodes' joins and reboots", func() {
		c := begun().BeginTurn("etcd").At("4m").EndTurn("etcd")
		c.AddNode("new").Reboot("worker-0", "3m").At("9m").FinishUpgrade()
		c.At("20m").Expect(GinkgoT(), added(func(p *rules.Pass) {
			if p.Operator().Name != "etcd" {
				p.Skip("not ours")
				return
			}
			Expect(p.Cluster().Platform).To(Equal("AWS"))
			Expect(p.Windows()).To(HaveExactElements(lasting("1m", "11m")))
			Expect(p.Versions()).To(HaveExactElements(HaveField("Version", "4.20.8"), HaveField("Since", rulestest.Time("4m"))))
			Expect(p.Joins()).To(HaveExactElements(And(HaveField("Node", "new"), lasting("4m", "6m"))))
			Expect(p.Reboots()).To(HaveExactElements(And(HaveField("Node", "worker-0"), lasting("4m", "7m"))))
			for _, turn := range p.Turns() {
				if turn.LongerThan(2 * time.Minute) {
					p.Report(turn.Finding("too slow"))
				}
			}
		}), rulestest.Outcomes{"etcd": result.Fail, "dns": result.Skip})
	})

	It("fails its test on a missing outcome, a surplus one and a panic", func() {
		var said complaints
		c := begun().Set("etcd", "Upgradeable", "False", "A").At("9m").FinishUpgrade()
		c.Expect(&said, upgradeable, rulestest.Outcomes{"dns": result.Fail})
		c.Expect(&said, added(func(*rules.Pass) { panic("oops") }), nil)
		Expect(said).To(HaveExactElements(
			ContainSubstring("on dns: the outcome is pass, not fail"),
			ContainSubstring("on etcd: the outcome is fail, not pass"),
			MatchRegexp(`rule "added", on dns, panicked at questions_test.go:\d+: oops`)))
	})

	DescribeTable("is refused with the fix",
		func(change func(*rules.Rule), message string) {
			rule := upgradeable
			change(&rule)
			Expect(rules.LoadPolicy("default", rule)).Error().To(MatchError(ContainSubstring(message)))
		},
		Entry(nil, func(r *rules.Rule) { r.Name = "available" }, `already a rule named "available"`),
		Entry(nil, func(r *rules.Rule) { r.Name = "My Rule" }, "no name for a rule"),
		Entry(nil, func(r *rules.Rule) { r.Sentence = "should not flap Degraded" },
			`the sentence of rule "degraded-flapping"`),
		Entry(nil, func(r *rules.Rule) { r.Level = "" }, "needs a level"),
		Entry(nil, func(r *rules.Rule) { r.Check = nil }, "no Check function"),
	)
})

var _ = Describe("conditionRules", func() {
	const rule = "conditionRules:\n  - {name: upgradeable, condition: Upgradeable, status: \"False\", level: blocking"
	judgedBy := func(policy string, exceptionPaths ...string) verdict {
		s := upgrading().At("2m").SetType("etcd", "Upgradeable", recording.False, "A", "")
		s.At("4m").SetType("etcd", "Upgradeable", recording.True, "", "")
		s.At("8m").SetType("dns", "Upgradeable", recording.False, "B", "")
		j, err := judge.Load(saved("policy.yaml", policy), exceptions.Options{Paths: exceptionPaths}, "")
		Expect(err).NotTo(HaveOccurred())
		return verdict{j.Evaluate(s.At("9m").FinishUpgrade().Recording()).Result}
	}

	It("makes a rule of a line", func() {
		Expect(judgedBy(rule + "}").problems()).To(ConsistOf("upgradeable etcd", "upgradeable dns"))
		Expect(judgedBy(rule + ", operators: [dns]}").problems()).To(ConsistOf("upgradeable dns"))
	})

	It("takes reasons, and counts only the time under them", func() {
		Expect(judgedBy(rule + ", reasons: ['[AC]*']}").problems()).To(ConsistOf("upgradeable etcd"))
		s := upgrading().At("2m").SetType("etcd", "Upgradeable", recording.False, "A", "")
		s.At("5m").SetType("etcd", "Upgradeable", recording.False, "A::B", "")
		s.At("6m").SetType("etcd", "Upgradeable", recording.False, "B", "")
		s.At("7m").SetType("etcd", "Upgradeable", recording.False, "A", "")
		rec := s.At("9m").FinishUpgrade().Recording()
		findings := func(keys string) []result.Finding {
			j, err := judge.Load(saved("policy.yaml", rule+", "+keys+"}"), exceptions.Options{}, "")
			Expect(err).NotTo(HaveOccurred())
			return verdict{j.Evaluate(rec).Result}.of("upgradeable etcd").Findings
		}
		Expect(findings("reasons: B")).To(HaveExactElements(And(
			HaveField("Open", false), WithTransform(func(f result.Finding) string { return f.Duration().String() },
				Equal("2m0s")))))
		Expect(findings("reasons: B, longerThan: 3m")).To(BeEmpty())
		Expect(findings("reasons: A")).To(HaveExactElements(HaveField("Open", false), HaveField("Open", true)))
	})

	It("can't pass an interval that may yet grow longer than allowed", func() {
		v := judgedBy(rule + ", longerThan: 90s}")
		Expect(v.problems()).To(ConsistOf("upgradeable etcd", "upgradeable dns?", "coverage?"))
	})

	It("takes levels and exceptions as a built-in rule does", func() {
		v := judgedBy("rules: {upgradeable: informing}\n" + rule + "}")
		Expect(v.informed()).To(ConsistOf("upgradeable etcd", "upgradeable dns"))
		list := saved("list.yaml", "exceptions:\n"+
			"- {id: a, rule: upgradeable, operator: etcd, reasons: [A], byDesign: true, note: It is so.}\n")
		Expect(judgedBy(rule+"}", list).of("upgradeable etcd").Outcome).To(Equal(result.Excused))
	})

	DescribeTable("are refused with the line and the fix",
		func(fields, message string) {
			_, err := rules.LoadPolicy(saved("policy.yaml", "conditionRules:\n  - {"+fields+"}"))
			Expect(err).To(MatchError(And(ContainSubstring("policy.yaml:2"), ContainSubstring(message))))
		},
		Entry(nil, "name: a, condition: Upgradable, status: false, level: blocking", `did you mean "Upgradeable"`),
		Entry(nil, "name: a, condition: Upgradeable, status: no, level: blocking", "unknown status"),
		Entry(nil, "name: a, condition: Upgradeable, status: false", "has no level"),
		Entry(nil, "name: a, condition: Upgradeable, status: false, level: off, reasons: 'A::B'", "has several parts"),
		Entry(nil, "name: a, condition: Upgradeable, status: false, level: off, reasons: []", "is empty"),
		Entry(nil, "name: degraded, condition: Upgradeable, status: false, level: blocking", "already a rule"),
	)
})
