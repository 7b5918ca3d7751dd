package e2e_test

import (
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

// untilReleased is shell that lasts until the spec calls release, or the monitor is gone.
const untilReleased = `until [ -e released ] || ! kill -0 $PPID; do sleep 0.05; done; `

func (m *monitor) release() { writeFile(m.dir, "released", "") }

var _ = Describe("run -- COMMAND", func() {
	BeforeEach(func() { act.Install(testcluster.Installation{}) })

	It("starts it once recording, and waits for the upgrade that it asked for", func() {
		script := `grep -q kube-apiserver artifacts/recording.jsonl && echo "requested $1"`
		m := watch("--", "sh", "-c", script, "sh", "--to=4.22")
		m.awaitOutput(`requested --to=4\.22`)
		m.awaitOutput(`waiting for an upgrade to start.*COMMAND has succeeded`)
		act.Upgrade(next)
		m.expectPass()
	})

	It("stops with it under --until command, and passes a required rule only once a node has joined", func() {
		args := []string{"--scope", "all", "--operator", "dns", "--until", "command", "--require", "scale-up", "--"}
		Expect(watch(append(args, "true")...).exitCode()).To(Equal(exitInconclusive))

		m := watch(append(args, "sh", "-c", untilReleased)...)
		act.AddWorker("worker-2")
		m.release()
		m.awaitOutput(`waiting for new node worker-2 to be Ready and settle\n`)
		act.SetReady("worker-2", true)
		Expect(m.exitCode()).To(Equal(exitConforms))
		Expect(m.caseOf("scale-up/dns").Outcome).To(BeEquivalentTo("pass"))
	})

	It("gives up after --start-timeout, quoting ReleaseAccepted", func() {
		act.RejectRelease("RetrievePayload", "The update cannot be verified")
		m := watch("--start-timeout", "1s", "--", "true")
		m.expectTooLittleSeen(exitInconclusive)
		Expect(m.printed()).To(MatchRegexp(`ReleaseAccepted.*The update cannot be verified`))
	})

	It("does not hold --start-timeout against an upgrade that has opened", func() {
		m := watch("--start-timeout", "0s", "--", "sh", "-c", untilReleased)
		act.StartUpgrade(next)
		m.awaitOutput(`waiting for the upgrade to .*, with COMMAND running`)
		m.release()
		m.awaitOutput(`waiting for the upgrade to [^,\n]*\n`)
		act.FinishUpgrade()
		m.expectPass()
	})

	It("stops at once with exit 4 if it fails with no upgrade open", func() {
		m := watch("--", "sh", "-c", "exit 7")
		m.expectTooLittleSeen(exitCommandFailed)
		Expect(m.printed()).To(MatchRegexp(`(status|code) 7`))
	})

	It("stops with exit 4 even if the server has gone too", func() {
		proxy, err := cluster.NewProxy(cluster.API.URL)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(proxy.Close)
		m := newMonitor()
		Expect(cluster.WriteKubeconfig(m.kubeconfig, proxy.URL, watcher)).To(Succeed())
		m.watch("--", "sh", "-c", untilReleased+"exit 7")
		proxy.Break(testcluster.Refuse(503))
		m.release()
		m.expectTooLittleSeen(exitCommandFailed)
	})

	It("does not end a run with --scope all", func() {
		m := watch("--scope", "all", "--start-timeout", "0s", "--", "true")
		m.awaitOutput(`waiting for a signal .* to stop\n`)
		m.stop(syscall.SIGTERM)
		m.expectPass()
	})

	It("is given time to start a further upgrade in a resumed recording", func() {
		m := watch()
		act.Upgrade(next)
		m.expectPass()
		again := m.resume("--", "true")
		again.awaitOutput(`waiting for a further upgrade to start.*COMMAND has succeeded`)
		act.Upgrade(afterNext)
		again.expectPass()
		Expect(again.result().Upgrades).To(HaveLen(2))
	})

	It("has not failed if Ctrl-C ended it", func() {
		m := watch("--", "sh", "-c", `echo start"ed"; exec sleep 600`)
		m.awaitOutput("started")
		Expect(syscall.Kill(-m.cmd.Process.Pid, syscall.SIGINT)).To(Succeed())
		m.expectTooLittleSeen(exitInconclusive)
	})

	Context("that fails in mid-upgrade", func() {
		var m *monitor

		BeforeEach(func() {
			m = watch("--", "sh", "-c", untilReleased+"exit 7")
			act.StartUpgrade(next)
			m.awaitOutput(`waiting for the upgrade to .*, with COMMAND running`)
			m.release()
			m.awaitOutput(`waiting for the upgrade to [^,\n]*\n`)
		})

		It("watches to the end, then exits 4", func() {
			act.FinishUpgrade()
			Expect(m.exitCode()).To(Equal(exitCommandFailed))
			Expect(m.problems()).To(BeEmpty())
			Expect(m.printed()).To(MatchRegexp(`(status|code) 7`))
		})

		It("exits 1 if a case failed too", func() {
			act.Blip("dns", testcluster.Available, "Down", "")
			act.FinishUpgrade()
			m.expectOnlyFailure("available/dns")
		})
	})

	DescribeTable("passes a signal on, and still writes the reports", func(signal syscall.Signal, name string) {
		m := watch("--", "sh", "-c", `trap "touch got-$1; exit 0" $1; echo trap"ped"; `+untilReleased, "sh", name)
		m.awaitOutput("trapped")
		m.stop(signal)
		m.expectTooLittleSeen(exitInconclusive)
		mark := filepath.Join(m.dir, "got-"+name)
		Eventually(mark).Should(BeAnExistingFile())
	}, Entry("SIGINT", syscall.SIGINT, "INT"), Entry("SIGTERM", syscall.SIGTERM, "TERM"))
})
