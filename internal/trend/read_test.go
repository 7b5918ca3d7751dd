package trend_test

import (
	"time"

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

	Describe("that are a log and a recording", func() {
		start := time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)
		account := func(id string, completed time.Duration, outages ...time.Duration) *result.Result {
			r := &result.Result{
				Run: result.Run{ID: id}, FromLog: id == "log",
				Upgrades: []result.Upgrade{{Started: start, Completed: start.Add(completed)}},
				Cases:    []result.Case{{Rule: "degraded", Operator: "dns"}},
			}
			for _, at := range outages {
				r.Cases[0].Findings = append(r.Cases[0].Findings, result.Finding{From: start.Add(at)})
			}
			return r
		}
		DescribeTable("drops the log only if the recording has all its moments",
			func(log *result.Result, want int) {
				saved := map[string]*result.Result{"dns": log, "etcd": account("recording", time.Hour, time.Minute)}
				load := func(paths []string) (*recording.Recording, *result.Result, error) { return nil, saved[paths[0]], nil }
				runs, _ := trend.Read(trend.Reader{Load: load}, inputs, summarize)
				Expect(runs).To(And(HaveLen(want), ContainElement(HaveField("ID", "recording"))))
			},
			Entry("the same run", account("log", time.Hour+time.Second, 61*time.Second), 1),
			Entry("another end", account("log", 61*time.Minute, time.Minute), 2),
			Entry("one more outage", account("log", time.Hour, time.Minute, 9*time.Minute), 2),
		)
	})

	It("keeps a run's whole result rather than one made with --operator", func() {
		run, cases := result.Run{ID: "one"}, []result.Case{{Operator: "dns"}}
		saved := map[string]*result.Result{
			"dns": {Run: run, Cases: cases, Operators: []string{"dns"}}, "etcd": {Run: run, Cases: cases},
		}
		load := func(paths []string) (*recording.Recording, *result.Result, error) { return nil, saved[paths[0]], nil }
		runs, _ := trend.Read(trend.Reader{Load: load}, inputs, summarize)
		Expect(runs).To(HaveExactElements(HaveField("Input", "etcd")))
	})
})
