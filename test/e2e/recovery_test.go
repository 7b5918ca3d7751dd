package e2e_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func gapClosed(kind, closure string) OmegaMatcher {
	return ContainElement(And(HaveField("Kind", kind), HaveField("Closure", closure)))
}

// resume starts a monitor on this one's recording.
func (m *monitor) resume(args ...string) *monitor {
	GinkgoHelper()
	again := newMonitor()
	again.artifacts = m.artifacts
	return again.watch(append([]string{"--resume"}, args...)...)
}

var _ = Describe("With the watched API server restarting", func() {
	// The monitor watches a server of its own, and act writes through the shared one.
	var watched *testcluster.APIServer

	BeforeEach(func(ctx context.Context) {
		act.Install(testcluster.Installation{})
		var err error
		watched, err = cluster.AddAPIServer(ctx, testcluster.ServerOptions{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(watched.Kill)
	})

	upgrading := func() *monitor {
		GinkgoHelper()
		m := newMonitor()
		Expect(cluster.WriteKubeconfig(m.kubeconfig, watched.URL, watcher)).To(Succeed())
		m.watch()
		act.StartUpgrade(next)
		m.awaitRecorded(next)
		return m
	}

	It("finds 20 of 20 outages, ten of them while it is down (origin 26862)", func(ctx context.Context) {
		m := upgrading()
		operators := []string{"dns", "console", "ingress"}
		want := map[string][]string{}
		for i := range 20 {
			switch i {
			case 5:
				watched.Kill()
			case 15:
				Expect(watched.Start(ctx)).To(Succeed())
			}
			operator, reason := operators[i%3], fmt.Sprint("Outage", i)
			act.Flip(operator, testcluster.Available, reason, "")
			if i < 5 && i%2 == 0 {
				m.awaitRecorded(reason) // The others last from one write to the next.
			}
			act.Recover(operator, testcluster.Available)
			want[operator] = append(want[operator], reason)
		}
		act.FinishUpgrade()

		Expect(m.exitCode()).To(Equal(exitFailed))
		Expect(m.problems()).To(ConsistOf("available/dns: fail", "available/console: fail", "available/ingress: fail"))
		for _, operator := range operators {
			var reasons []string
			for _, f := range m.caseOf("available/" + operator).Findings {
				reasons = append(reasons, f.Reasons...)
			}
			Expect(reasons).To(Equal(want[operator]))
		}
		Expect(m.result().Gaps).To(gapClosed("ClusterOperator", "walked"))
		Expect(m.printed()).To(And(ContainSubstring("disconnected"), ContainSubstring("nothing was lost")))
		Expect(m.eventsAbout("the API server")).To(HaveExactElements(result.EventUnreachable, result.EventCleared))
		replay := m.replay()
		Expect(replay.exitCode()).To(Equal(exitFailed))
		Expect(readFile(replay.artifact(resultFile))).To(Equal(readFile(m.artifact(resultFile))))
	})

	It("is inconclusive for one case alone when etcd was compacted in the gap (origin 26862)", func(ctx context.Context) {
		m := upgrading()
		watched.Stop()
		act.Blip("dns", testcluster.Available, "Hidden", "")
		act.SetCondition("console", testcluster.Available, testcluster.True, "StillFine", "")
		Expect(cluster.Etcd.Compact(ctx)).To(Succeed())
		Expect(watched.Start(ctx)).To(Succeed())
		m.awaitOutput("history was gone")
		act.FinishUpgrade()

		Expect(m.exitCode()).To(Equal(exitInconclusive))
		Expect(m.problems()).To(ConsistOf("available/dns: inconclusive"))
		Expect(m.result().Gaps).To(gapClosed("ClusterOperator", "inferred"))
	})

	It("writes every report on SIGTERM while the server is frozen", func() {
		m := upgrading()
		watched.Freeze()
		m.stop(syscall.SIGTERM)
		m.expectTooLittleSeen(exitInconclusive)
		Expect(m.result().Gaps).To(gapClosed("ClusterOperator", "open"))
		Expect(m.artifact("upgrade-conformance-summary.html")).To(BeARegularFile())
	})
})

var _ = Describe("An interrupted monitor", func() {
	var m *monitor

	BeforeEach(func() {
		act.Install(testcluster.Installation{})
		m = watch()
		act.StartUpgrade(next)
		act.Blip("etcd", testcluster.Degraded, "Before", "")
		m.awaitRecorded("Before")
	})

	It("recovers with --resume what happened after kill -9", func() {
		m.stop(syscall.SIGKILL)
		before := readFile(m.artifact(recordingFile))
		Expect(m.replay().exitCode()).To(Equal(exitFailed), "what was written can be checked")
		act.Blip("dns", testcluster.Available, "Between", "")
		again := m.resume()
		act.FinishUpgrade()

		Expect(again.exitCode()).To(Equal(exitFailed))
		Expect(again.problems()).To(ConsistOf("degraded/etcd: fail", "available/dns: fail"))
		Expect(again.result().Gaps).To(ContainElement(HaveField("Cause", "the monitor was not running")))
		Expect(readFile(m.artifact(recordingFile))).To(HavePrefix(before))
	})

	It("keeps a second monitor out of its recording", func() {
		second := newMonitor()
		second.artifacts = m.artifacts
		Expect(second.run("--resume").exitCode()).To(Equal(exitBadInput))
		Expect(second.printed()).To(ContainSubstring("another upgrade-monitor is writing"))
		act.FinishUpgrade()
		m.expectOnlyFailure("degraded/etcd")
	})

	It("is not resumed on another cluster", func(ctx context.Context) {
		m.stop(syscall.SIGKILL)
		before := readFile(m.artifact(recordingFile))
		Expect(cluster.API.Reset(ctx)).To(Succeed())
		use(ctx, cluster)
		act.Install(testcluster.Installation{})
		again := newMonitor()
		again.artifacts = m.artifacts
		Expect(again.run("--resume").exitCode()).To(Equal(exitBadInput))
		Expect(again.printed()).To(ContainSubstring("of another cluster"))
		Expect(readFile(m.artifact(recordingFile))).To(Equal(before))
	})

	It("dates an outage that it slept through by when it happened", func() {
		Expect(m.cmd.Process.Signal(syscall.SIGSTOP)).To(Succeed())
		act.Blip("dns", testcluster.Available, "Asleep", "")
		happened := time.Now()
		time.Sleep(5 * time.Second) // This is the input: a sleep long enough for the recorder to notice.
		Expect(m.cmd.Process.Signal(syscall.SIGCONT)).To(Succeed())
		act.FinishUpgrade()
		Expect(m.exitCode()).To(Equal(exitFailed))
		Expect(m.caseOf("available/dns").Findings).To(ConsistOf(HaveField("From", BeTemporally("<=", happened))))
	})
})

var _ = It("stops with exit 2 on a full disk, and leaves a recording that can be checked", func() {
	act.Install(testcluster.Installation{})
	// A limit on the size of files fails a write as a full disk does, and needs no mount.
	shell, err := exec.LookPath("sh")
	Expect(err).NotTo(HaveOccurred())
	limited := filepath.Join(GinkgoT().TempDir(), "limited")
	script := fmt.Appendf(nil, "#!%s\nulimit -f 64\nexec %q \"$@\"\n", shell, binary)
	Expect(os.WriteFile(limited, script, 0o700)).To(Succeed())
	m := newMonitor()
	m.program = limited
	m.watch()

	act.StartUpgrade(next)
	for i := 0; m.running() && i < 1000; i++ {
		act.Blip("dns", testcluster.Available, "Filling", fmt.Sprintf("%02000d", i))
	}
	Expect(m.exitCode()).To(Equal(exitBadInput))
	Expect(m.printed()).To(MatchRegexp(`error: cannot write the recording: .*upgrade-monitor check`))
	replay := m.replay()
	Expect(replay.exitCode()).To(Equal(exitFailed))
	Expect(replay.caseOf("available/dns").Outcome).To(Equal(result.Fail))
})
