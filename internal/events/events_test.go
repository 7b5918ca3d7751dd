package events

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func TestEvents(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Events")
}

var _ = Describe("A stream", func() {
	var s *scenario.Scenario
	var opts Options
	var stream *Stream

	judged := func(at string) *judge.Judgement {
		j := judge.Judge{Policy: rules.DefaultPolicy()}
		return j.Evaluate(s.At(at).Recording())
	}
	words := func(lines []Line) (all []string) {
		for _, line := range lines {
			all = append(all, fmt.Sprintf("%s: %s", line.Type, line.Message))
		}
		return all
	}
	news := func(at string) []string { return words(stream.Observe(judged(at))) }
	resume := func() {
		opts.Resumed = true
		stream = Open(opts)
	}

	BeforeEach(func() {
		opts = Options{Dir: GinkgoT().TempDir(), Warn: func(message string) { Fail(message) }}
		stream = Open(opts)
		s = scenario.New("etcd", "dns", "console", "machine-config").At("1s").Probe("shop", recording.ProbeUp)
		s.At("1m").StartUpgrade("4.20.9").WaitOn("etcd")
		Expect(news("1m")).To(ConsistOf("upgrade-started: 4.20.8 to 4.20.9 began at 10:01:00Z"))
	})

	It("gives a flip its length only once it has ended, even one that counts for its onset", func() {
		s.Done("etcd").WaitOn("console").At("10m").AddNode("worker-3")
		s.At("10m10s").Blip("etcd", scenario.Progressing, "New", "4s")
		Expect(news("10m10.183s")).To(ConsistOf("violation: etcd [scale-up] Progressing=True (New) at 10:10:10Z, still open"))
		Expect(news("10m12s")).To(BeEmpty())
		Expect(news("10m15s")).To(ConsistOf("cleared: etcd [scale-up] Progressing=True (New) at 10:10:10Z for 4s"))
	})

	It("has two lines for a break that lost nothing, however the watches come and go", func() {
		kinds := []recording.Kind{recording.KindOperator, recording.KindNode, recording.KindPool, recording.KindPod}
		var lines []string
		for i := range 2 * len(kinds) {
			gap := &recording.Gap{Kind: kinds[i%4], From: scenario.Time(fmt.Sprint(119-i%4, "s")), Cause: "refused"}
			gap.Closure = []recording.Closure{recording.Open, recording.Resumed}[i/4]
			at := fmt.Sprint(120+i, "s")
			s.At(at).Add(recording.Event{Type: recording.GapEvent, Gap: gap})
			lines = append(lines, news(at)...)
		}
		Expect(lines).To(HaveExactElements(HavePrefix("unreachable: "), MatchRegexp("^cleared: .*nothing was lost$")))
	})

	It("tells of a probe's outage, and warns once of one that has never succeeded", func() {
		s.Probe("typo", recording.ProbeDown).At("2m").Probe("shop", recording.ProbeDown)
		Expect(news("2m1s")).To(HaveExactElements(
			"disruption: probe shop was down (it answered 503) at 10:02:00Z, and still is",
			HavePrefix(": probe typo has never succeeded"),
		))
		s.At("2m7s").Probe("shop", recording.ProbeUp)
		Expect(news("2m8s")).To(ConsistOf("cleared: probe shop was down (it answered 503) at 10:02:00Z for 7s"))
	})

	Context("in a storm of 100 flaps", func() {
		var lines []Line
		BeforeEach(func() {
			lines = nil
			for i := range 100 {
				s.At(fmt.Sprint(120+2*i, "s")).Blip("dns", scenario.Available, "Flap", "1s")
				lines = append(lines, stream.Observe(judged(fmt.Sprint(120.5+2*float64(i), "s")))...)
			}
			Expect(lines).To(HaveLen(2 * stormAfter))
		})

		It("sums up the rest once it is calm, and not again after a resume", func() {
			Expect(news("7m")).To(ConsistOf(HavePrefix("violation: dns [available] is flapping: 95 more times since 10:02:10Z")))
			resume()
			Expect(words(stream.Conclude(judged("8m")))).To(BeEmpty())
		})

		It("sums them up at the end", func() {
			Expect(stream.Conclude(judged("5m21s"))).To(ConsistOf(HaveField("Count", 95)))
		})

		It("still tells of an outage that lasts", func() {
			s.At("5m30s").Flip("dns", scenario.Available, "Down")
			Expect(news("6m")).To(ContainElement(HavePrefix("violation: dns [available] Available=False (Down)")))
		})
	})

	It("repeats nothing after a resume, and clears what was left open", func() {
		opts.Deadline = func(began time.Time) time.Time { return began.Add(time.Minute) }
		resume()
		s.At("2m").Blip("dns", scenario.Degraded, "A", "1s").Flip("etcd", scenario.Degraded, "B")
		s.NodeReady("worker-0", false)
		Expect(news("9m")).To(ContainElements(HavePrefix("violation: dns"),
			HavePrefix("violation: etcd"), HavePrefix("obstacle: node worker-0"), HavePrefix("late")))
		file, err := os.OpenFile(filepath.Join(opts.Dir, FileName), os.O_APPEND|os.O_WRONLY, 0)
		Expect(err).NotTo(HaveOccurred())
		Expect(file.WriteString(`{"time":"20`)).Error().NotTo(HaveOccurred())
		Expect(file.Close()).To(Succeed())

		resume()
		Expect(news("10m")).To(BeEmpty())
		s.Recover("etcd", scenario.Degraded).NodeReady("worker-0", true)
		Expect(news("10m1s")).To(ConsistOf(HavePrefix("cleared: etcd [degraded]"), HavePrefix("cleared: node worker-0")))
		resume()
		Expect(news("10m2s")).To(BeEmpty())
	})

	It("neither clears nor repeats a blocked drain's budget when COMMAND starts after a resume", func() {
		s.At("5m").EditPool("worker", func(p *recording.Pool) { p.Machines, p.UpdatedMachines = new(4), 2 })
		s.PoolUpdated("worker", false).FinishUpgrade()
		budget := recording.Budget{Namespace: "shop", Name: "ledger", Expected: 2, Healthy: 2, Desired: 2}
		pod := recording.DrainPod{Namespace: "shop", Name: "ledger-0", Budgets: []recording.Budget{budget}}
		drain := &recording.Drain{Node: "worker-2", Pods: []recording.DrainPod{pod}}
		s.At("10m").Drain("worker-2").At("11m").Add(recording.Event{Type: recording.DrainEvent, Drain: drain})
		Expect(news("13m")).To(ContainElement(HavePrefix("obstacle: budget shop/ledger")))
		resume()
		Expect(stream.Preflight(judged("14m"))).NotTo(ContainElement(HaveField("Type", Not(BeEmpty()))))
		Expect(news("14m1s")).To(BeEmpty())
	})

	It("tells of a finding that stands only at the end once that has come", func() {
		s.At("5m").FinishUpgrade().At("6m").Version("dns", "operator", "4.20.8")
		contract := ContainElement(HavePrefix("violation: dns [status-contract]"))
		Expect(news("7m")).NotTo(contract)
		Expect(words(stream.Conclude(judged("8m")))).To(contract)
	})

	It("is late once, as soon as the estimate is", func() {
		opts.Deadline = func(time.Time) time.Time { return scenario.Time("20m") }
		resume()
		Expect(news("2m")).To(BeEmpty())
		Expect(news("18m")).To(ConsistOf(HavePrefix("late: the upgrade should finish about 10:")))
		Expect(news("21m")).To(BeEmpty())
	})
})

func TestCourier(t *testing.T) {
	taking := func(d time.Duration) func(context.Context) error {
		return func(context.Context) error { time.Sleep(d); return nil }
	}
	for name, c := range map[string]struct {
		call     func(ctx context.Context) error
		hurried  bool
		got      string
		within   time.Duration
		warnings int
	}{
		"slow":    {taking(4 * time.Second), false, "abcz", 16 * time.Second, 0},
		"failing": {func(context.Context) error { return errors.New("no") }, true, "abcz", 0, 4},
		"hanging": {func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, true, "az", 9 * time.Second, 3},
		"deaf":    {taking(time.Minute), true, "az", 9500 * time.Millisecond, 3},
	} {
		synctest.Test(t, func(t *testing.T) {
			called, warnings, began, g := make(chan string, 9), 0, time.Now(), NewWithT(t)
			courier := newCourier(func(ctx context.Context, e result.Event) error {
				called <- e.Message
				return c.call(ctx)
			}, func(string) { warnings++ })
			for _, message := range "abc" {
				courier.post(result.Event{Message: string(message)})
			}
			g.Expect(time.Since(began)).To(BeZero(), name)
			if c.hurried {
				courier.hurry()
			}
			courier.close(result.Event{Message: "z"})
			g.Expect(time.Since(began)).To(BeNumerically("<=", c.within), name)
			g.Expect(warnings).To(Equal(c.warnings), name)
			for _, want := range c.got {
				g.Expect(called).To(Receive(Equal(string(want))), name)
			}
			time.Sleep(time.Hour) // For the calls that were left behind.
			g.Expect(called).To(BeEmpty(), name)
		})
	}
}

func FuzzRecall(f *testing.F) {
	f.Add([]byte(`{"type":"obstacle","subject":"node a","open":true}` + "\n" + `{"type":"cleared","subject":"node a"}`))
	f.Add([]byte(`{"type":"obstacle","subject":"node a","open":true}` + "\n" + `{"type":"obstacle","subject":"node a"}`))
	j := judge.Judge{Policy: rules.DefaultPolicy()}
	judged := j.Evaluate(scenario.New("etcd").At("1m").StartUpgrade("4.20.9").Recording())
	f.Fuzz(func(t *testing.T, content []byte) {
		stream := Open(Options{})
		for _, e := range decode(content) {
			stream.teller.recall(e)
		}
		stream.Observe(judged)
		NewWithT(t).Expect(stream.Observe(judged)).To(BeEmpty())
	})
}
