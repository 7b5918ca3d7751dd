package e2e_test

import (
	"os"
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

var _ = Describe("The reports of a run that is resumed", func() {
	var m *monitor

	BeforeEach(func() {
		act.Install(testcluster.Installation{})
		m = watch()
		act.Upgrade(next)
		m.expectPass()
	})

	It("are gone after kill -9, since the recording has moved on", func() {
		again := m.resume("--until", "signal")
		act.StartUpgrade(afterNext)
		act.Blip("dns", testcluster.Available, "Afterwards", "")
		again.awaitRecorded("Afterwards")
		again.stop(syscall.SIGKILL)

		Expect(os.ReadDir(m.artifacts)).To(ConsistOf(HaveField("Name()", recordingFile), HaveField("Name()", eventsFile)))
		Expect(m.replay().exitCode()).To(Equal(exitFailed))
	})

	It("stay if it cannot start", func() {
		judged := readFile(m.artifact(resultFile))
		again := newMonitor().as("stranger")
		again.artifacts = m.artifacts
		Expect(again.run("--resume").exitCode()).To(Equal(exitBadInput))
		Expect(readFile(m.artifact(resultFile))).To(Equal(judged))
	})
})

var _ = Describe("A recording that is disturbed in mid-run", func() {
	var m *monitor

	BeforeEach(func() {
		act.Install(testcluster.Installation{})
		m = watch()
		act.StartUpgrade(next)
		act.Blip("etcd", testcluster.Degraded, "Before", "")
		m.awaitRecorded("Before")
	})

	DescribeTable("is written again whole", func(disturb func() error) {
		before := readFile(m.artifact(recordingFile))
		Eventually(disturb).Should(Succeed()) // The monitor may fill a folder that is being removed.
		act.FinishUpgrade()

		m.expectOnlyFailure("degraded/etcd")
		Expect(readFile(m.artifact(recordingFile))).To(HavePrefix(before))
		replay := m.replay()
		Expect(replay.exitCode()).To(Equal(exitFailed))
		Expect(readFile(replay.artifact(resultFile))).To(Equal(readFile(m.artifact(resultFile))))
	},
		Entry("when it is deleted", func() error { return os.Remove(m.artifact(recordingFile)) }),
		Entry("when its folder is removed", func() error { return os.RemoveAll(m.artifacts) }),
	)

	It("is saved beside another file that replaces it, with exit 2", func() {
		Expect(os.Rename(writeFile(m.dir, "other", "someone else's\n"), m.artifact(recordingFile))).To(Succeed())
		act.FinishUpgrade()

		Expect(m.exitCode()).To(Equal(exitBadInput))
		Expect(readFile(m.artifact(recordingFile))).To(Equal("someone else's\n"))
		Expect(m.artifact(resultFile)).NotTo(BeAnExistingFile())
		saved, err := filepath.Glob(m.artifact("recording-*.jsonl"))
		Expect(err).NotTo(HaveOccurred())
		Expect(saved).To(HaveLen(1))
		Expect(m.printed()).To(ContainSubstring("upgrade-monitor check " + saved[0]))
		Expect(newMonitor().check(saved[0]).exitCode()).To(Equal(exitFailed))
	})
})
