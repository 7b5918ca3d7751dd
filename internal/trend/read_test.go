package trend_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

var _ = Describe("Reading runs", func() {
	summarize := trend.Summarizer{Policy: new(rules.DefaultPolicy())}.Summarize
	inputs := []trend.Input{{Paths: []string{"dns"}}, {Paths: []string{"etcd"}}}

	It("says where a rule panicked, and then cannot pass", func() {
		j, err := judge.Load("", exceptions.Options{}, "", rules.Rule{
			Name: "ours", Sentence: "should hold", Level: rules.Blocking,
			Check: func(p *rules.Pass) {
				if p.Operator().Name == "dns" {
					panic("oops")
				}
			},
		})
		Expect(err).NotTo(HaveOccurred())
		load := func(paths []string) (*recording.Recording, *result.Result, error) {
			return scenario.New(paths[0]).At("1m").StartUpgrade("4.21.1").At("9m").FinishUpgrade().Recording(), nil, nil
		}
		runs, skipped := trend.Read(trend.Reader{Judge: j, Load: load}, inputs, summarize)
		Expect(skipped).To(HaveExactElements(
			And(HaveField("Kind", trend.RulePanicked), HaveField("Why", ContainSubstring("oops")))))
		Expect(trend.New(runs, skipped, trend.Options{})).To(
			And(HaveField("Runs", 1), HaveField("Verdict", result.Inconclusive)))
	})

	It("keeps a run's whole result rather than one made with --operator", func() {
		run := result.Run{ID: "one"}
		saved := map[string]*result.Result{"dns": {Run: run, Operators: []string{"dns"}}, "etcd": {Run: run}}
		load := func(paths []string) (*recording.Recording, *result.Result, error) { return nil, saved[paths[0]], nil }
		runs, _ := trend.Read(trend.Reader{Load: load}, inputs, summarize)
		Expect(runs).To(HaveExactElements(HaveField("Input", "etcd")))
	})
})
