package e2e_test

import (
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("The artifact folder", func() {
	var m *monitor

	BeforeEach(func() {
		act.Install(testcluster.Installation{})
		m = newMonitor()
	})

	everyArtifact := func(dir string) []string {
		return []string{filepath.Join(dir, recordingFile), filepath.Join(dir, resultFile), filepath.Join(dir, junitFile)}
	}

	It("is $ARTIFACT_DIR by default", func() {
		dir := filepath.Join(m.dir, "from", "env")
		m.artifacts, m.env = "", []string{"ARTIFACT_DIR=" + dir}
		Expect(m.watch().stop(syscall.SIGTERM)).To(Equal(exitInconclusive))
		Expect(everyArtifact(dir)).To(HaveEach(BeARegularFile()))
	})

	It("is --artifact-dir over $ARTIFACT_DIR", func() {
		unused := filepath.Join(m.dir, "unused")
		m.env = []string{"ARTIFACT_DIR=" + unused}
		Expect(m.watch().stop(syscall.SIGTERM)).To(Equal(exitInconclusive))
		Expect(everyArtifact(m.artifacts)).To(HaveEach(BeARegularFile()))
		Expect(unused).NotTo(BeAnExistingFile())
	})

	It("is otherwise a timestamped one that run names, and none for check", func() {
		m.artifacts = ""
		Expect(m.watch().stop(syscall.SIGTERM)).To(Equal(exitInconclusive))
		recordings, err := filepath.Glob(filepath.Join(m.dir, "*", recordingFile))
		Expect(err).NotTo(HaveOccurred())
		Expect(recordings).To(HaveLen(1))
		dir := filepath.Dir(recordings[0])
		Expect(filepath.Base(dir)).To(MatchRegexp(`20\d\d-?\d\d-?\d\d`))
		Expect(everyArtifact(dir)).To(HaveEach(BeARegularFile()))
		Expect(m.printed()).To(ContainSubstring(filepath.Base(dir)))

		replay := newMonitor()
		replay.artifacts = ""
		Expect(replay.check(recordings[0]).exitCode()).To(Equal(exitInconclusive))
		Expect(filepath.Glob(filepath.Join(replay.dir, "*"))).To(ConsistOf(replay.kubeconfig, replay.policy))
	})

	It("never has its recording or reports overwritten by another run", func() {
		Expect(m.watch().stop(syscall.SIGTERM)).To(Equal(exitInconclusive))
		recorded, judged := readFile(m.artifact(recordingFile)), readFile(m.artifact(resultFile))

		second := newMonitor()
		second.artifacts = m.artifacts
		second.run().expectRefusal(recordingFile, "--resume")
		Expect(readFile(m.artifact(recordingFile))).To(Equal(recorded))
		Expect(readFile(m.artifact(resultFile))).To(Equal(judged))
	})
})

var _ = Describe("check of a run's recording", func() {
	BeforeEach(func() { act.Install(testcluster.Installation{}) })

	expectSameReplay := func(m *monitor) {
		GinkgoHelper()
		replay := m.replay()
		Expect(replay.exitCode()).To(Equal(m.exitCode()))
		Expect(readFile(replay.artifact(resultFile))).To(Equal(readFile(m.artifact(resultFile))))
		Expect(readFile(replay.artifact(junitFile))).To(Equal(readFile(m.artifact(junitFile))))
	}

	It("gives the same bytes for a finished upgrade", func() {
		m := watch()
		act.StartUpgrade(next)
		act.Blip("console", testcluster.Available, "Down", `<"odd" & ünusual>`)
		act.AddWorker("worker-2")
		act.Blip("network", testcluster.Progressing, "NewNode", "")
		act.SetReady("worker-2", true)
		act.Flip("dns", testcluster.Degraded, "Stuck", "")
		act.FinishUpgrade()
		Expect(m.exitCode()).To(Equal(exitFailed))
		Expect(m.problems()).To(ConsistOf("available/console: fail", "degraded/dns: fail", "scale-up/network: fail"))
		expectSameReplay(m)
	})

	It("gives the same bytes for an interrupted run, remembering its --scope and its name", func() {
		m := watch("--scope", "all", "--run-name", "nightly", "--run-url", "https://bot:hunter2@ci.example.com/7")
		act.Flip("dns", testcluster.Degraded, "Stuck", "")
		Expect(m.stop(syscall.SIGINT)).To(Equal(exitFailed))
		Expect(m.result().Run).To(And(
			HaveField("Name", "nightly"), HaveField("URL", "https://ci.example.com/7"), HaveField("ClusterID", Not(BeEmpty()))))
		Expect(readFile(m.artifact(recordingFile))).NotTo(ContainSubstring("hunter2"))
		expectSameReplay(m)
	})

	It("judges what a killed run had written", func() {
		m := watch()
		act.StartUpgrade(next)
		act.Blip("dns", testcluster.Available, "Down", "")
		m.awaitOutput(`dns.*Down`)
		m.stop(syscall.SIGKILL)

		replay := m.replay()
		Expect(replay.exitCode()).To(Equal(exitFailed))
		Expect(replay.problems()).To(ContainElements("available/dns: fail", "coverage: inconclusive"))
	})
})

var _ = Describe("--exceptions", func() {
	var exceptions string

	BeforeEach(func() {
		exceptions = writeFile(GinkgoT().TempDir(), "known.yaml", `
exceptions:
  - id: dns-on-vsphere
    rule: available
    operator: dns
    reasons: [Known*]
    platforms: [VSphere]
    bug: https://bugs.example.invalid/1
    note: Made up for a test.
`)
	})

	outage := func(args ...string) *monitor {
		GinkgoHelper()
		m := watch(append(args, "--exceptions", exceptions)...)
		act.StartUpgrade(next)
		act.Blip("dns", testcluster.Available, "KnownOutage", "")
		act.FinishUpgrade()
		return m
	}

	It("excuses a finding, which passes in JUnit and stays visible", func() {
		act.Install(testcluster.Installation{Platform: "VSphere"})
		m := outage()
		Expect(m.exitCode()).To(Equal(exitConforms))
		Expect(m.problems()).To(ConsistOf("available/dns: excused"))
		Expect(m.caseOf("available/dns").Findings).To(ConsistOf(HaveField("Exception", "dns-on-vsphere")))
		Expect(m.junitFailures()).To(BeEmpty())
		Expect(m.junitOf("available/dns")).To(ConsistOf(HaveField("Output", HaveValue(ContainSubstring("dns-on-vsphere")))))
		Expect(m.printed()).To(ContainSubstring("dns-on-vsphere"))
	})

	It("writes Prow's pair under --junit-excused flake", func() {
		act.Install(testcluster.Installation{Platform: "VSphere"})
		m := outage("--junit-excused", "flake")
		Expect(m.exitCode()).To(Equal(exitConforms))
		Expect(m.result().Verdict).To(Equal(result.Pass))
		Expect(m.junitOf("available/dns")).To(ConsistOf(HaveField("Failure", BeNil()), HaveField("Failure", Not(BeNil()))))
	})

	It("fails on another platform, and names the entry that nearly matched", func() {
		act.Install(testcluster.Installation{Platform: "AWS"})
		m := outage("--no-builtin-exceptions")
		Expect(m.expectOnlyFailure("available/dns").NearMisses).To(
			ConsistOf(And(HaveField("ID", "dns-on-vsphere"), HaveField("Field", "platforms"))))
		Expect(m.printed()).To(MatchRegexp(`dns-on-vsphere.*platforms`))
	})
})
