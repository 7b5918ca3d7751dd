package e2e_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func (m *monitor) probe(name string) result.Probe {
	GinkgoHelper()
	var found result.Probe
	Expect(m.result().Probes).To(ContainElement(HaveField("Name", name), &found))
	return found
}

func (m *monitor) awaitUp(probe string) {
	GinkgoHelper()
	m.awaitRecorded(`{"name":"` + probe + `","state":"up"`)
}

var _ = Describe("Probes", func() {
	// app hangs on /hangs and answers 503 on /busy while trouble is locked.
	var trouble sync.RWMutex
	var credentials atomic.Int32
	app := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		credentials.Add(int32(len(r.Header.Values("Authorization"))))
		if r.URL.Path == "/hangs" {
			trouble.RLock()
		} else if r.URL.Path == "/never" || !trouble.TryRLock() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		trouble.RUnlock()
	})
	var server *httptest.Server

	BeforeEach(func() {
		act.Install(testcluster.Installation{})
		server = httptest.NewServer(app)
		DeferCleanup(server.Close)
	})

	It("measure a server that is stopped, hangs or answers 503, and a replay agrees", func(ctx context.Context) {
		requests, stops := auditRequests(), httptest.NewServer(app)
		secret := strings.Replace(server.URL, "//", "//me:hunter2@", 1) + "/busy?key=hunter2"
		m := newMonitor().withPolicy("probes: [{name: busy, url: '" + secret + "', operator: ingress}]")
		m.watch("--probe", "api", "--probe", "stops="+stops.URL, "--probe", "hangs="+server.URL+"/hangs",
			"--probe", "typo="+server.URL+"/never")
		m.awaitOutput("warning probe typo has never succeeded")
		whys := map[string]string{"stops": "connection refused", "hangs": "no answer within 1s", "busy": "it answered 503"}
		for name := range whys {
			m.awaitUp(name)
		}
		act.StartUpgrade(next)
		act.Drain("worker-0")
		m.awaitRecorded("Working")

		began := time.Now()
		stops.Close()
		trouble.Lock()
		recovers := sync.OnceFunc(trouble.Unlock)
		defer recovers()
		time.Sleep(3500 * time.Millisecond)
		// An outage that is over before it is told has no cleared event.
		for name := range whys {
			m.await(func(g Gomega) {
				g.Expect(m.events()).To(ContainElement(And(HaveField("Probe", name), HaveField("Open", true))))
			})
		}
		recovers()
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", stops.Listener.Addr().String())
		Expect(err).NotTo(HaveOccurred())
		length := time.Since(began)
		restarted := &httptest.Server{Listener: listener, Config: &http.Server{Handler: app}}
		restarted.Start()
		defer restarted.Close()

		for name := range whys {
			m.await(func(g Gomega) { g.Expect(m.eventsAbout("probe " + name)).To(ContainElement(result.EventCleared)) })
		}
		act.PowerOff("worker-0")
		act.PowerOn("worker-0")
		act.FinishUpgrade()
		Expect(m.exitCode()).To(Equal(exitConforms))
		for name, why := range whys {
			Expect(m.probe(name).Outages).To(ContainElement(HaveField("Why", why)))
			GinkgoWriter.Println(name, "was down for", length, "and measured", m.probe(name).LongestSeconds)
			// The bound of a second is held on a made-up clock. This one allows for a busy machine,
			// on which the monitor may also be kept from looking.
			var unseen time.Duration
			for _, s := range m.probe(name).Unseen {
				unseen += s.To.Sub(s.From)
			}
			Expect(m.probe(name).DisruptionSeconds + unseen.Seconds()).To(BeNumerically(">", length.Seconds()-2))
			Expect(m.probe(name).LongestSeconds).To(BeNumerically("<", length.Seconds()+3))
		}
		Expect(m.probe("typo").DisruptionSeconds).To(BeZero())
		Expect(m.probe("api").NeverUp).To(BeEmpty())
		Expect(requests()).To(ContainElement(request{"list", "/apis/config.openshift.io/v1/infrastructures?limit=1"}))
		Expect(m.caseOf("disruption").Findings).To(ContainElement(And(
			HaveField("Context", "ingress claimed to be Available throughout"),
			HaveField("Evidence", ContainElement(HaveField("Name", "worker-0"))),
		)))

		Expect(credentials.Load()).To(BeZero())
		files, err := os.ReadDir(m.artifacts)
		Expect(err).NotTo(HaveOccurred())
		for _, file := range files {
			Expect(readFile(m.artifact(file.Name()))+m.printed()).NotTo(ContainSubstring("hunter2"), file.Name())
		}
		Expect(readFile(m.artifact("upgrade-conformance-summary.html"))).To(ContainSubstring("Probe hangs"))
		many := newMonitor().start("trend", m.artifacts)
		many.exitCode()
		Expect(many.printed()).To(And(MatchRegexp(`\n +hangs +1 +1 +\d`), Not(MatchRegexp(`\n +typo |Skipped`))))
		replay := m.replay()
		Expect(replay.exitCode()).To(Equal(exitConforms))
		Expect(readFile(replay.artifact(resultFile))).To(Equal(readFile(m.artifact(resultFile))))
	})

	It("count the time in which the monitor was frozen or dead as unseen", func() {
		probe := []string{"--probe", "shop=" + server.URL}
		m := watch(probe...)
		m.awaitUp("shop")
		act.StartUpgrade(next)
		Expect(m.cmd.Process.Signal(syscall.SIGSTOP)).To(Succeed())
		time.Sleep(3 * time.Second)
		Expect(m.cmd.Process.Signal(syscall.SIGCONT)).To(Succeed())
		m.awaitRecorded("the monitor was asleep")
		trouble.Lock()
		m.awaitOutput("disruption probe shop")
		m.stop(syscall.SIGKILL)
		killed := time.Now()
		trouble.Unlock()

		again := m.resume(probe...)
		act.FinishUpgrade()
		Expect(again.exitCode()).To(Equal(exitConforms))
		Expect(len(again.probe("shop").Unseen)).To(BeNumerically(">=", 2))
		Expect(again.probe("shop").Outages).To(HaveEach(Or(
			HaveField("To", BeTemporally("<", killed)),
			HaveField("Why", HavePrefix("no answer")), // A busy machine may be slow later.
		)))
	})

	It("are not asked unless they are given", func() {
		requests := auditRequests()
		m := watch()
		act.Upgrade(next)
		m.expectPass()
		Expect(requests()).NotTo(ContainElement(HaveField("URI", HaveSuffix("infrastructures?limit=1"))))
		Expect(m.result().Probes).To(BeEmpty())
	})
})
