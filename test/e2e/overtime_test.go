package e2e_test

import (
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// watchKnowing starts a monitor that excuses dns's Known outages up to a length.
func (m *monitor) watchKnowing(maxDuration string, args ...string) *monitor {
	GinkgoHelper()
	known := writeFile(m.dir, "known.yaml", `exceptions:
  - {id: dns-blip, rule: available, operator: dns, reasons: [Known], byDesign: true, note: A test., maxDuration: `+
		maxDuration+"}\n")
	return m.watch(append([]string{"--exceptions", known}, args...)...)
}

var _ = Describe("Past the window, run", func() {
	const awaitingBlip = `waiting for dns \[available\] to clear in time to be excused`

	BeforeEach(func() { act.Install(testcluster.Installation{}) })

	It("records on to the end of a known blip that began just before the window closed, and excuses it", func() {
		m := newMonitor()
		m.policy = writeFile(m.dir, "policy.yaml", "upgrade: {settle: 2s, rolloutQuiet: 1s}\n")
		m.watchKnowing("10m")
		act.Upgrade(next)
		act.Flip("dns", testcluster.Available, "Known", "")
		m.awaitOutput(awaitingBlip)
		act.Recover("dns", testcluster.Available)

		Expect(m.exitCode()).To(Equal(exitConforms))
		Expect(m.problems()).To(ConsistOf("available/dns: excused"))
		closed := m.result().Upgrades[0].Finished.Add(2 * time.Second)
		Expect(m.caseOf("available/dns").Findings).To(ConsistOf(And(
			HaveField("From", BeTemporally("<", closed)), HaveField("To", BeTemporally(">", closed)),
		)))
		Expect(m.printed()).NotTo(ContainSubstring("violation dns"))
	})

	It("fails a known outage once it outlasts its exception", func() {
		m := newMonitor().watchKnowing("3s")
		act.StartUpgrade(next)
		act.RollOutRest()
		act.Flip("dns", testcluster.Available, "Known", "")
		act.CompleteUpgrade()
		finding := m.expectOnlyFailure("available/dns")
		Expect(finding.Duration()).To(BeNumerically(">=", 3*time.Second))
		Expect(m.printed()).To(ContainSubstring("violation dns"))
	})

	It("still stops at once on a signal, and is then inconclusive", func() {
		m := newMonitor().watchKnowing("10m")
		act.StartUpgrade(next)
		act.Flip("dns", testcluster.Available, "Known", "")
		act.FinishUpgrade()
		m.awaitOutput(awaitingBlip)
		Expect(m.stop(syscall.SIGTERM)).To(Equal(exitInconclusive))
		Expect(m.problems()).To(ContainElement("available/dns: inconclusive"))
	})

	It("waits for a new operator to become Available", func() {
		m := watch()
		act.StartUpgrade(next)
		act.RollOutRest()
		act.CreateOperator("late")
		act.CompleteUpgrade()
		m.awaitOutput("waiting for new operator late to become Available")
		act.ReportHealthy("late", next)
		m.expectPass()
		Expect(m.caseOf("available/late").Outcome).To(Equal(result.Pass))
	})

	It("waits for a new node, and judges that time", func() {
		m := watch()
		act.StartUpgrade(next)
		act.AddWorker("worker-2")
		act.FinishUpgrade()
		m.awaitOutput("waiting for new node worker-2 to be Ready and settle")
		act.Blip("dns", testcluster.Progressing, "NewNode", "")
		act.SetReady("worker-2", true)
		m.expectOnlyFailure("scale-up/dns")
	})
})
