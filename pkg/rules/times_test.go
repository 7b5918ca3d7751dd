package rules_test

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

var _ = Describe("upgrade-time", func() {
	DescribeTable("takes the first limit that applies", func(architecture, topology, platform, limit, over string) {
		completedAt := func(end string) verdict {
			s := cluster().Topology(topology, topology, platform)
			s.EditNode("master-0", func(n *recording.Node) { n.Architecture = architecture })
			return judged(s.At("0s").StartUpgrade(target).RollOutRest().At(end).Complete().At("3h"))
		}
		Expect(completedAt(limit).of("upgrade-time").Outcome).To(Equal(result.Pass))
		Expect(completedAt(over).finding("upgrade-time")).To(lasting("0s", over))
		Expect(completedAt(over).Verdict).To(Equal(result.Pass))
	},
		Entry(nil, "amd64", "HighlyAvailable", "AWS", "85m", "85m1s"),
		Entry(nil, "amd64", "HighlyAvailable", "Azure", "100m", "100m1s"),
		Entry(nil, "amd64", "SingleReplica", "AWS", "65m", "65m1s"),
		Entry(nil, "s390x", "SingleReplica", "AWS", "130m", "130m1s"),
	)

	It("is undecided until an unfinished upgrade is over the limit", func() {
		Expect(judged(upgrading().At("80m")).of("upgrade-time").Outcome).To(Equal(result.Inconclusive))
		Expect(judged(upgrading().At("90m")).finding("upgrade-time").Open).To(BeTrue())
		Expect(judged(cluster().At("1h")).of("upgrade-time")).To(skipped("no upgrade"))
	})

	It("names no architecture that the input does not give", func() {
		rec := upgrading().At("9h").Recording()
		rec.Events = slices.DeleteFunc(rec.Events, func(e recording.Event) bool { return e.Node != nil })
		Expect(judgedRecording(rec).finding("upgrade-time").Message).To(
			HaveSuffix("over the limit of 2h10m, the highest that the cluster could have"))
	})

	It("takes limits from a policy file", func() {
		path := filepath.Join(GinkgoT().TempDir(), "policy.yaml")
		Expect(os.WriteFile(path, []byte("upgradeTime: {clusters: {aws: 1h}}\nnodeUpdate: {pool: 2h}"), 0o600)).
			To(Succeed())
		policy, err := rules.LoadPolicy(path)
		Expect(err).NotTo(HaveOccurred())
		Expect(policy.UpgradeTime.Clusters).To(And(HaveKeyWithValue("AWS", time.Hour), HaveKey("GCP")))
		Expect(policy.NodeUpdate.Pool).To(Equal(2 * time.Hour))

		Expect(os.WriteFile(path, []byte("upgradeTime: {clusters: {cloud: 1h}}"), 0o600)).To(Succeed())
		Expect(rules.LoadPolicy(path)).Error().To(MatchError(ContainSubstring("no architecture, topology or platform")))
	})
})

var _ = Describe("node-update", func() {
	completed := func() *scenario.Scenario {
		s := cluster().EditNode("worker-0", func(n *recording.Node) { n.CurrentConfig, n.DesiredConfig = "old", "old" })
		return s.At("1m").StartUpgrade(target).At("5m").PoolUpdated("worker", false).At("10m").FinishUpgrade()
	}

	It("informs of a pool that goes on for over 30m after Completed", func() {
		Expect(judged(completed().At("40m").PoolUpdated("worker", true).At("1h")).of("node-update").Outcome).
			To(Equal(result.Pass))
		v := judged(completed().At("41m").PoolUpdated("worker", true).At("1h"))
		Expect(v.finding("node-update")).
			To(And(lasting("10m", "41m"), HaveField("Message", HavePrefix("pool worker finished 31m after the control plane"))))
		Expect(v.Verdict).To(Equal(result.Pass))
	})

	It("counts a paused pool's time from when it is unpaused", func() {
		s := completed().PoolPaused("worker", true).At("2h").PoolPaused("worker", false)
		s.At("2h20m").PoolUpdated("worker", true)
		Expect(judged(s.At("3h")).of("node-update").Findings).To(BeEmpty())
	})

	It("informs of a node that takes over 30m, with its drain and its downtime", func() {
		s := completed().Drain("worker-0").
			At("35m").Reboot("worker-0", "6m").At("42m").PoolUpdated("worker", true).At("1h")
		Expect(judged(s).of("node-update").Findings).To(ContainElement(And(
			HaveField("Message", HavePrefix("node worker-0 took 31m")),
			HaveField("Context", "it drained for 25m, and was down for 6m"))))
	})

	It("is undecided while work goes on within the limit", func() {
		Expect(judged(completed().At("20m")).of("node-update").Outcome).To(Equal(result.Inconclusive))
	})
})

var _ = Describe("time-limit, on a snapshot,", func() {
	working := func(operator, message string) *scenario.Scenario {
		return upgrading().At("10m").Set(operator, progressing, recording.True, "", message)
	}
	outcome := func(s *scenario.Scenario, operator string) result.Outcome {
		return judgedRecording(s.Snapshot()).of("time-limit " + operator).Outcome
	}

	It("fails machine-config once it has worked towards the target for over its limit", func() {
		Expect(outcome(working("machine-config", "Working towards "+target).At("99m"), "machine-config")).
			To(Equal(result.Inconclusive))
		Expect(outcome(working("machine-config", "Working towards "+target).At("101m"), "machine-config")).
			To(Equal(result.Fail))
	})

	It("takes no other Progressing for proof", func() {
		Expect(outcome(working("machine-config", "Working towards 4.21.0").At("5h"), "machine-config")).
			NotTo(Equal(result.Fail))
		Expect(outcome(working("console", "Working towards "+target).At("5h"), "console")).
			NotTo(Equal(result.Fail))
	})
})
