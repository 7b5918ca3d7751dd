package e2e_test

import (
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

var _ = Describe("When run stops", func() {
	BeforeEach(func() { act.Install(testcluster.Installation{}) })

	It("waits for workers that reboot after Completed, says so, and judges that time", func() {
		m := watch()
		act.StartUpgrade(next)
		act.BeginPoolUpdate("worker")
		act.FinishUpgrade()
		m.awaitOutput(`waiting for pool worker`)
		act.Blip("dns", testcluster.Available, "Down", "")
		act.FinishPoolUpdate("worker")
		m.expectOnlyFailure("available/dns")
	})

	It("waits for a pool whose status has yet to show its new work", func() {
		m := watch()
		act.StartUpgrade(next)
		act.RollOutRest()
		act.RenderConfig("worker")
		act.CompleteUpgrade()
		act.SyncPool("worker")
		m.awaitOutput(`waiting for pool worker`)
		act.FinishPoolUpdate("worker")
		m.expectPass()
	})

	It("finishes, and passes, though a cordoned node keeps its pool from being Updated", func() {
		m := watch()
		act.StartUpgrade(next)
		act.RollOut("config-operator", "etcd", "kube-apiserver", "console", "ingress", "dns", "network")
		act.BeginRollout("machine-config")
		act.BeginPoolUpdate("worker")
		act.Reboot("worker-0")
		act.FinishUpgrade()
		m.awaitOutput(`waiting for pool worker`)
		act.Cordon("worker-0")
		act.FinishPoolUpdate("worker")
		m.expectPass()
	})

	It("does not wait for a paused pool", func() {
		act.PausePool("worker")
		m := watch()
		act.StartUpgrade(next)
		act.BeginPoolUpdate("worker")
		act.FinishUpgrade()
		m.expectPass()
	})

	It("follows a retargeted upgrade to its end", func() {
		m := watch()
		act.StartUpgrade(next)
		act.RollOut("config-operator")
		act.StartUpgrade("4.22.1")
		m.awaitOutput(`waiting for the upgrade to 4\.22\.1`)
		act.FinishUpgrade()

		m.expectPass()
		Expect(m.result().Upgrades).To(HaveExactElements(
			And(HaveField("ToVersion", next), HaveField("Superseded", true)),
			And(HaveField("ToVersion", "4.22.1"), HaveField("Superseded", false)),
		))
	})

	It("spans two hops and a paused pool under --until VERSION", func() {
		act.PausePool("worker")
		m := watch("--until", afterNext)
		act.StartUpgrade(next)
		act.BeginPoolUpdate("worker")
		act.FinishUpgrade()
		m.outlastsWindow()
		act.Upgrade(afterNext)
		m.awaitOutput(`waiting for paused pool worker`)
		act.UnpausePool("worker")
		act.Blip("dns", testcluster.Available, "Down", "")
		act.FinishPoolUpdate("worker")

		m.expectOnlyFailure("available/dns")
		Expect(m.result().Upgrades).To(HaveExactElements(HaveField("ToVersion", next), HaveField("ToVersion", afterNext)))
	})

	It("outlasts the upgrade under --until signal, and does not count what follows it", func() {
		m := watch("--until", "signal")
		act.Upgrade(next)
		m.outlastsWindow()
		act.Blip("dns", testcluster.Available, "Afterwards", "")
		m.awaitRecorded("Afterwards")
		Expect(m.stop(syscall.SIGINT)).To(Equal(exitConforms))
		m.expectPass()
	})

	It("outlasts the upgrade under --scope all", func() {
		m := watch("--scope", "all")
		act.Upgrade(next)
		m.outlastsWindow()
		Expect(m.stop(syscall.SIGTERM)).To(Equal(exitConforms))
	})

	It("judges at --timeout, and never passes having seen no upgrade", func() {
		watch("--timeout", "3s").expectTooLittleSeen(exitInconclusive)
	})

	DescribeTable("judges what it saw on a signal in mid-upgrade", func(signal syscall.Signal) {
		m := watch()
		act.StartUpgrade(next)
		// Not waited for: the monitor lists again before it judges.
		act.Flip("dns", testcluster.Degraded, "Stuck", "")

		Expect(m.stop(signal)).To(Equal(exitFailed))
		Expect(m.problems()).To(ContainElements("degraded/dns: fail", "coverage: inconclusive"))
		Expect(m.caseOf("degraded/dns").Findings).To(ConsistOf(HaveField("Open", true)))
		Expect(m.junitOf("degraded/dns")).To(ConsistOf(HaveField("Failure.Type", "fail")))
	}, Entry("SIGINT", syscall.SIGINT), Entry("SIGTERM", syscall.SIGTERM))
})
