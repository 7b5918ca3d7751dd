package monitortests_test

import (
	"context"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/monitortests"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/monitortests/conformance"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("A monitor", Label("server"), Ordered, ContinueOnFailure, func() {
	const next, specTimeout = "4.22.0", NodeTimeout(2 * time.Minute)
	var (
		cluster *testcluster.Cluster
		act     *testcluster.Actor
		opts    monitortests.Options
		// temp is the system's temporary folder, as the monitor sees it.
		temp string
	)

	BeforeAll(func(ctx context.Context) {
		var err error
		cluster, err = testcluster.Start(ctx, testcluster.Options{Logf: GinkgoT().Logf})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(cluster.Stop)
		act = cluster.API.Actor(func(err error) { Fail(err.Error(), 3) })
	})

	BeforeEach(func(ctx context.Context) {
		Expect(cluster.API.Reset(ctx)).To(Succeed())
		act.Install(testcluster.Installation{})
		opts = monitortests.Options{Policy: writeFile("upgrade: {settle: 1s, rolloutQuiet: 1s}\nscaleUp: {settle: 1s}")}
		opts.Exceptions.NoBuiltin = true
		temp = GinkgoT().TempDir()
		GinkgoT().Setenv("TMPDIR", temp)
	})

	start := func(ctx context.Context) *monitortests.Monitor {
		GinkgoHelper()
		// That this context ends must not end the monitor.
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		m, err := monitortests.Start(ctx, cluster.RESTConfig(cluster.API.URL, testcluster.Admin), opts)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(m.Stop)
		return m
	}
	briefly := func(ctx context.Context) context.Context {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		DeferCleanup(cancel)
		return ctx
	}

	It("passes a flawless upgrade, and leaves no file behind", specTimeout, func(ctx context.Context) {
		m := start(ctx)
		act.Upgrade(next)
		Expect(m.Wait(ctx)).To(Succeed())
		Expect(os.ReadDir(temp)).To(HaveLen(1))
		Expect(m.Stop()).To(conformance.Conform())
		Expect(os.ReadDir(temp)).To(BeEmpty())
	})

	It("calls back with each event while nobody waits, and probes", specTimeout, func(ctx context.Context) {
		told := make(chan result.EventType, 99)
		opts.OnEvent = func(_ context.Context, e result.Event) {
			if e.Probe == "" { // A busy machine's API server can be slow.
				told <- e.Type
			}
		}
		opts.Probes, opts.Deadline = []string{"api"}, time.Now().Add(3*time.Minute)
		m := start(ctx)
		act.StartUpgrade(next)
		Eventually(ctx, told).Should(Receive(Equal(result.EventUpgradeStarted)))
		Eventually(ctx, told).Should(Receive(Equal(result.EventLate)))
		act.FinishUpgrade()
		Expect(m.Wait(ctx)).To(Succeed())
		Expect(m.Stop()).To(And(conformance.Conform(), HaveField("Probes", ConsistOf(HaveField("NeverUp", "")))))
		Expect(told).To(HaveLen(2))
		Expect([]result.EventType{<-told, <-told}).To(HaveExactElements(result.EventControlPlaneDone, result.EventFinished))
	})

	It("records on when the callback panics, and says so at the end", specTimeout, func(ctx context.Context) {
		opts.OnEvent = func(context.Context, result.Event) { panic("no pager") }
		m, err := monitortests.Start(ctx, cluster.RESTConfig(cluster.API.URL, testcluster.Admin), opts)
		Expect(err).NotTo(HaveOccurred())
		act.Upgrade(next)
		waited := m.Wait(ctx)
		r, err := m.Stop()
		Expect(waited).To(Succeed())
		Expect(err).To(MatchError("OnEvent panicked on the upgrade-started event: no pager"))
		Expect(r).To(conformance.Conform())
	})

	It("catches a blip, and writes artifacts whose replay agrees", specTimeout, func(ctx context.Context) {
		opts.ArtifactDir = filepath.Join(temp, "artifacts")
		m := start(ctx)
		act.StartUpgrade(next)
		act.Blip("dns", testcluster.Available, "Down", "")
		act.FinishUpgrade()
		Expect(m.Wait(ctx)).To(Succeed())

		r, err := m.Stop()
		Expect(err).NotTo(HaveOccurred())
		Expect(r).NotTo(conformance.PassRule("available", "dns"))
		Expect(r).To(conformance.PassRule("available", "etcd"))
		Expect(os.ReadDir(opts.ArtifactDir)).To(ConsistOf(
			HaveField("Name()", "recording.jsonl"), HaveField("Name()", "result.json"),
			HaveField("Name()", "junit_upgrade-conformance.xml"), HaveField("Name()", "upgrade-conformance-summary.html"),
		))
		recorded := filepath.Join(opts.ArtifactDir, "recording.jsonl")
		again := monitortests.Options{Policy: opts.Policy, Exceptions: opts.Exceptions}
		Expect(monitortests.Check(again, recorded)).To(Equal(r))
		Expect(m.Stop()).To(BeIdenticalTo(r))

		_, err = monitortests.Start(ctx, cluster.RESTConfig(cluster.API.URL, testcluster.Admin), opts)
		Expect(err).To(MatchError(ContainSubstring("never overwritten")))
	})

	It("says what it was waiting for, and records on", specTimeout, func(ctx context.Context) {
		m := start(ctx)
		act.RejectRelease("RetrievePayload", "no such image")
		Eventually(func() error { return m.Wait(briefly(ctx)) }).Should(And(
			MatchError(context.DeadlineExceeded), MatchError(MatchRegexp("an upgrade to start.*no such image")),
		))
		act.Upgrade(next)
		Expect(m.Wait(ctx)).To(Succeed())
		Expect(m.Stop()).To(conformance.Conform())
	})

	It("ends a wait when it is stopped, and is inconclusive in mid-upgrade", specTimeout, func(ctx context.Context) {
		m := start(ctx)
		waited := make(chan error, 1)
		go func() { waited <- m.Wait(ctx) }()
		act.StartUpgrade(next)
		Expect(m.Stop()).To(HaveField("Verdict", result.Inconclusive))
		Eventually(waited).Should(Receive(MatchError(ContainSubstring("the monitor was stopped"))))
		Expect(m.Wait(ctx)).To(MatchError("the monitor was stopped"))
	})

	It("waits for a version across hops", specTimeout, func(ctx context.Context) {
		m := start(ctx)
		Expect(m.WaitForVersion(ctx, "latest")).To(MatchError(ContainSubstring("not a version")))
		act.Upgrade(next)
		Expect(m.Wait(ctx)).To(Succeed())
		Expect(m.WaitForVersion(briefly(ctx), "4.23")).To(MatchError(ContainSubstring("an upgrade to 4.23")))
		act.Upgrade("4.23.0")
		Expect(m.WaitForVersion(ctx, "4.23")).To(Succeed())
		Expect(m.Stop()).To(And(conformance.Conform(), HaveField("Upgrades", HaveLen(2))))
	})

	It("waits for a new node, and for no upgrade, under scope all", specTimeout, func(ctx context.Context) {
		opts.Scope = "all"
		m := start(ctx)
		act.AddWorker("extra")
		Expect(m.Wait(briefly(ctx))).To(MatchError(context.DeadlineExceeded))
		act.Blip("dns", testcluster.Progressing, "Scaling", "")
		act.SetReady("extra", true)
		Expect(m.Wait(ctx)).To(Succeed())
		Expect(m.Stop()).NotTo(conformance.PassRule("scale-up", "dns"))
	})

	It("waits past the window for a known outage to clear", specTimeout, func(ctx context.Context) {
		opts.Exceptions.Paths = []string{writeFile(
			"exceptions: [{id: a, rule: available, operator: dns, reasons: [Known], byDesign: true, note: A test.}]")}
		m := start(ctx)
		act.StartUpgrade(next)
		act.Flip("dns", testcluster.Available, "Known", "")
		act.FinishUpgrade()
		Eventually(func() error { return m.Wait(briefly(ctx)) }).Should(MatchError(ContainSubstring("to be excused")))
		act.Recover("dns", testcluster.Available)
		Expect(m.Wait(ctx)).To(Succeed())
		Expect(m.Stop()).To(conformance.Conform())
	})

	It("follows kubectl's rules without a config, "+
		"and leaves nothing behind when it cannot start", specTimeout, func(ctx context.Context) {
		kubeconfig := writeFile("")
		Expect(cluster.WriteKubeconfig(kubeconfig, cluster.API.URL, testcluster.Bob)).To(Succeed())
		GinkgoT().Setenv("KUBECONFIG", kubeconfig)
		_, err := monitortests.Start(ctx, nil, opts)
		Expect(err).To(MatchError(ContainSubstring("missing permissions on " + cluster.API.URL)))
		Expect(filepath.Glob(filepath.Join(temp, "upgrade-monitor-*"))).To(BeEmpty())
	})
})
