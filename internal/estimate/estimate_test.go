package estimate_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/estimate"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator/trial"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func TestEstimate(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Estimate")
}

func of(rec *recording.Recording) *result.Estimate {
	j := judge.Judge{Policy: rules.DefaultPolicy()}
	return estimate.Of(j.Evaluate(rec))
}

func about(offset string, within time.Duration) OmegaMatcher {
	return HaveField("Finish", BeTemporally("~", scenario.Time(offset), within))
}

var _ = Describe("The estimate", func() {
	// rolling has two of twelve workers updated, in 4m each, and the third beginning at 18m.
	rolling := func(maxUnavailable string) *scenario.Scenario {
		s := scenario.New("etcd", "machine-config")
		for i := range 12 {
			name := fmt.Sprint("worker-", i)
			s.AddNode(name).NodeReady(name, true).EditNode(name, func(n *recording.Node) {
				n.CurrentConfig, n.DesiredConfig, n.ConfigState = "old", "old", "Done"
			})
		}
		s.At("1m").StartUpgrade("4.20.9").At("10m").PoolUpdated("worker", false).EditPool("worker", func(p *recording.Pool) {
			p.Machines, p.MaxUnavailable = new(12), maxUnavailable
			p.Updating = recording.Condition{Status: recording.True, Since: scenario.Time("10m")}
		}).FinishUpgrade()
		s.Drain("worker-0").Reboot("worker-0", "4m").At("14m").Drain("worker-1").Reboot("worker-1", "4m").At("18m")
		return s.EditPool("worker", func(p *recording.Pool) { p.UpdatedMachines = 2 }).Drain("worker-2")
	}

	DescribeTable("goes by the nodes so far, and by maxUnavailable", func(maxUnavailable, finish string) {
		e := of(rolling(maxUnavailable).Recording())
		Expect(e).To(about(finish, 2*time.Second))
		Expect(e.Earliest).To(BeTemporally("<", e.Finish))
		Expect(e.Latest).To(BeTemporally(">", e.Finish))
	}, Entry(nil, "", "58m"), Entry(nil, "2", "38m"), Entry(nil, "50%", "26m"))

	It("goes by a pool's count and age in a snapshot", func() {
		Expect(of(rolling("").At("20m").Snapshot())).To(about("58m", 3*time.Minute))
	})

	It("goes by the nodes of the hop before, until this one has its own", func() {
		after := func(each string) time.Time {
			s := rolling("").Reboot("worker-2", each).At("30m").Drain("worker-3").Reboot("worker-3", each)
			s.At("45m").EditPool("worker", func(p *recording.Pool) { p.UpdatedMachines = 12 }).PoolUpdated("worker", true)
			return of(s.At("2h").StartUpgrade("4.21.1").Recording()).Finish
		}
		// The median node took 4m or 7m, and there are twelve.
		Expect(after("10m").Sub(after("4m"))).To(BeNumerically("~", 36*time.Minute, time.Minute))
	})

	It("does not take an overdue node to be about to finish", func() {
		s := rolling("100%").Reboot("worker-2", "1h").At("30m")
		Expect(of(s.Recording()).Latest).To(BeTemporally(">", scenario.Time("40m")))
	})

	It("goes by the cluster's earlier upgrades, and not by its installation", func() {
		after := func(earlier time.Duration) *result.Estimate {
			s := scenario.New("etcd", "network", "machine-config").EditVersion(func(v *recording.ClusterVersion) {
				install := recording.HistoryEntry{Version: "4.20.1", Completed: true, Ended: scenario.Time("-100h")}
				install.Started = install.Ended.Add(-20 * time.Hour)
				v.History[0].Started = v.History[0].Ended.Add(-earlier)
				v.History = append(v.History, install)
			})
			s.EditPool("master", func(p *recording.Pool) { p.Machines, p.UpdatedMachines = new(3), 3 })
			return of(s.At("1m").StartUpgrade("4.20.9").Recording())
		}
		Expect(after(20 * time.Minute)).To(about("21m", time.Minute))
		Expect(after(2 * time.Hour)).To(about("2h1m", time.Minute))
		Expect(after(72*time.Hour).Finish).To(BeTemporally("<", scenario.Time("1h")), "that one was held up")
	})

	It("counts a hosted cluster's nodes only in its latest, until they begin", func() {
		s := scenario.New("dns").Topology("External", "HighlyAvailable", "AWS")
		for _, pool := range []string{"master", "worker"} {
			s.Add(recording.Event{Type: recording.Deleted, Pool: &recording.Pool{Meta: recording.Meta{Name: pool}}})
		}
		e := of(s.At("1m").StartUpgrade("4.20.9").Recording())
		Expect(e.Finish).To(BeTemporally("<", scenario.Time("10m")))
		Expect(e.Latest).To(BeTemporally(">", scenario.Time("30m")))
	})

	It("is none with no upgrade under way, or while something blocks it", func() {
		Expect(of(scenario.New("etcd").At("1m").Recording())).To(BeNil())
		s := scenario.New("etcd").At("1m").StartUpgrade("4.20.9").WaitOn("etcd")
		Expect(of(s.Recording())).NotTo(BeNil())
		Expect(of(s.Flip("etcd", scenario.Available, "Down").At("9m").Recording())).To(BeNil())
	})

	It("is near the truth on the simulator's healthy runs", func() {
		all, err := trial.Estimates(1, 150, 0.5)
		Expect(err).NotTo(HaveOccurred())
		Expect(all[0].Runs).To(BeNumerically(">", 25))
		Expect(all[0].Errors[all[0].Runs/2]).To(BeNumerically("<", 0.25))
		Expect(all[0].Inside).To(BeNumerically(">", all[0].Runs*3/4))
	})
})
