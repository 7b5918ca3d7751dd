package simulator_test

import (
	"go/build"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator"
)

func TestSimulator(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Simulator")
}

var _ = Describe("the simulator", func() {
	It("knows nothing of the product but the recording's format", func() {
		const module = "github.com/upgrade-conformance/upgrade-monitor/"
		pkg, err := build.ImportDir(".", 0)
		Expect(err).NotTo(HaveOccurred())
		var own []string
		Expect(pkg.Imports).To(ContainElement(HavePrefix(module), &own))
		Expect(own).To(ConsistOf(module + "internal/recording"))
	})

	It("gives a seed the same files each time", func() {
		for seed := range uint64(10) {
			first, second := simulator.New(seed).Saves(), simulator.New(seed).Saves()
			for i := range first {
				Expect(second[i].Files).To(Equal(first[i].Files))
			}
		}
	})

	It("does all that it claims in a few hundred seeds, of which about half conform", func() {
		const seeds = 300
		var stories strings.Builder
		conforming := 0
		for seed := range uint64(seeds) {
			run := simulator.New(1 + seed)
			stories.WriteString(run.Story())
			if len(run.Violations) == 0 {
				conforming++
			}
		}
		Expect(conforming).To(BeNumerically("~", seeds/2, seeds/8))
		for _, words := range []string{
			"VIOLATION: available", "VIOLATION: degraded", "VIOLATION: time-limit", "VIOLATION: scale-up",
			"minor upgrade", "patch upgrade", "multi-arch", "rollback", "cut short", "External",
			"is new in this release", "made again", "left over", "add-on", "made and deleted",
			"is paused", "is unpaused", "cordoned", "before its turn", "while nodes reboot", "outside every window",
			"SingleReplica", "API server is away", "which clears", "never reports the release", "blocked for good",
			"takes it back", "is Unknown", "is removed", "deleted for good", "NodeInstaller",
			"OBSTACLE: release", "OBSTACLE: manifest", "OBSTACLE: node", "OBSTACLE: pod", "OBSTACLE: budget",
		} {
			Expect(strings.Count(stories.String(), words)).To(BeNumerically(">", 2), words)
		}
		for _, rule := range simulator.InformingRules {
			Expect(stories.String()).To(MatchRegexp(`INFORMING: %s \S* ?must fail`, rule))
		}
	})

	It("logs the nodes' updates and the upgrade's end, and has machine-config count the nodes", func() {
		var logs, streams strings.Builder
		for seed := range uint64(5) {
			run := simulator.New(seed)
			logs.Write(run.Save(simulator.Intervals).Files["e2e-events_1.json"])
			streams.Write(run.Save(simulator.Streams).Files["clusteroperator.jsonl"])
		}
		for _, reason := range []string{"MachineConfigChange", "MachineConfigReached", "UpgradeComplete"} {
			Expect(strings.Contains(logs.String(), reason)).To(BeTrue(), reason)
		}
		Expect(strings.Contains(streams.String(), `"extension"`)).To(BeTrue())
	})
})
