package e2e_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

// kubeconfigOf returns a kubeconfig for a server that has the test cluster's certificate.
func kubeconfigOf(c *testcluster.Cluster, url string, user testcluster.User) string {
	GinkgoHelper()
	config := c.Kubeconfig(url, user)
	config.Clusters[string(user)].TLSServerName = "localhost"
	content, err := clientcmd.Write(*config)
	Expect(err).NotTo(HaveOccurred())
	return string(content)
}

// privateURL is known only to a jobProxy. Go would bypass a proxy for a loopback address.
const privateURL = "https://api.private.invalid:6443"

// jobProxy starts an HTTP proxy that leads to the spec's cluster whatever it is
// asked for, and returns the proxy-conf.sh for it.
func jobProxy() string {
	address := cluster.API.Address
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server, err := new(net.Dialer).DialContext(r.Context(), "tcp", address)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer server.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		// A failure in what follows means that one side has left.
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			defer client.Close()
			_, _ = io.Copy(client, server)
		}()
		_, _ = io.Copy(server, client)
	}))
	DeferCleanup(proxy.Close)
	return "export HTTPS_PROXY=" + proxy.URL + "\n"
}

// noWayOut is a variable that keeps a pod from looking privateURL up by itself.
func noWayOut() string {
	refuser := httptest.NewServer(http.NotFoundHandler())
	DeferCleanup(refuser.Close)
	return "HTTPS_PROXY=" + refuser.URL
}

var _ = Describe("deploy: ci-operator's", func() {
	var p *prowPod

	BeforeEach(func() {
		act.Install(testcluster.Installation{})
		p = newProwPod()
	})

	It("scripts pass ShellCheck", func(ctx context.Context) {
		for _, pod := range []registryPod{
			loadStep("upgrade-monitor").registryPod, loadStep("upgrade-monitor/observe").registryPod, loadObserver().registryPod,
		} {
			script := writeFile(p.dir, pod.Commands, pod.script)
			output, err := exec.CommandContext(ctx, tool(ctx, testcluster.ShellCheck), script).CombinedOutput()
			Expect(err).NotTo(HaveOccurred(), "%s", output)
		}
	})

	Describe("step", func() {
		launch := func(variables ...string) {
			GinkgoHelper()
			step := loadStep("upgrade-monitor")
			Expect(step.Dependencies).To(ConsistOf(HaveField("Name", "release:latest")))
			p.launch(step.registryPod, append(variables, step.Dependencies[0].Env+"="+releaseImage)...)
		}

		BeforeEach(func(ctx context.Context) { p.withOC(ctx) })

		It("asks for the upgrade through the job's proxy, and fails with the verdict", func(ctx context.Context) {
			writeFile(p.dir, filepath.Base(p.kubeconfig), kubeconfigOf(cluster, privateURL, testcluster.Admin))
			writeFile(p.sharedDir, "proxy-conf.sh", jobProxy())
			launch(noWayOut())
			Expect(p.awaitRequestedUpdate(ctx)).To(And(HaveField("Image", releaseImage), HaveField("Force", true)))
			act.StartUpgrade(next)
			act.Blip("dns", testcluster.Available, "Down", "")
			act.FinishUpgrade()
			Expect(p.expectOnlyFailure("available/dns").Reasons).To(ConsistOf("Down"))
		})

		It("writes its reports when the job is aborted", func() {
			launch()
			p.awaitOutput("COMMAND has succeeded")
			act.StartUpgrade(next)
			p.stop(syscall.SIGTERM)
			p.expectTooLittleSeen(exitInconclusive)
		})

		It("upgrades a HyperShift job's management cluster only if told to", func(ctx context.Context) {
			writeFile(p.sharedDir, "nested_kubeconfig", "")
			launch()
			Expect(p.exitCode()).To(Equal(exitBadInput))
			Expect(p.printed()).To(ContainSubstring("cannot upgrade a hosted cluster"))
			Expect(requestedUpdate(ctx)).To(BeNil())

			launch("UPGRADE_MONITOR_CLUSTER=management")
			p.awaitRequestedUpdate(ctx)
		})
	})

	Describe("observer", func() {
		launch := func(variables ...string) { p.launch(loadObserver().registryPod, variables...) }
		shareKubeconfig := func(name string) { p.share(name, kubeconfigOf(cluster, cluster.API.URL, watcher)) }
		seesUpgrade := func(signal syscall.Signal) {
			GinkgoHelper()
			p.awaitOutput("recording to")
			act.Upgrade(next)
			p.outlastsWindow()
			p.stop(signal)
			p.expectPass()
		}

		BeforeEach(func() { Expect(os.Remove(p.kubeconfig)).To(Succeed()) })

		It("lasts as long as any job may", func() {
			Expect(loadObserver().Timeout.Duration).To(BeNumerically(">=", 72*time.Hour))
		})

		It("is turned on by a step that needs its image", func() {
			step, observer := loadStep("upgrade-monitor/observe"), loadObserver()
			Expect(step.Observers).To(ConsistOf(observer.Name))
			Expect(step.From).To(Equal(observer.From))
			p.launch(step.registryPod)
			Expect(p.exitCode()).To(BeZero())
		})

		It("waits for the kubeconfig, and for a proxy that comes later still", func() {
			launch(noWayOut())
			p.awaitOutput("waiting for .*kubeconfig")
			p.share("kubeconfig", kubeconfigOf(cluster, privateURL, watcher))
			p.awaitOutput("waiting for .*" + privateURL)
			p.share("proxy-conf.sh", jobProxy())
			seesUpgrade(syscall.SIGTERM)
		})

		It("watches a cluster claimed from a pool, and judges on the timeout's SIGINT too", func() {
			p.as(watcher)
			launch("KUBECONFIGMINIMAL=")
			seesUpgrade(syscall.SIGINT)
		})

		It("turns from the management cluster to the hosted one, and keeps nothing of the first", func(ctx context.Context) {
			act.SetCondition("dns", testcluster.Available, testcluster.False, "OfTheManagementCluster", "")
			shareKubeconfig("kubeconfig")
			launch()
			p.awaitOutput("recording to")

			ownCluster(ctx, testcluster.Options{Flavor: testcluster.Hosted})
			act.Install(testcluster.Installation{Topology: "External"})
			shareKubeconfig("nested_kubeconfig")
			seesUpgrade(syscall.SIGTERM)
			Expect(readFile(p.artifact(recordingFile))).NotTo(ContainSubstring("OfTheManagementCluster"))
		})

		It("never watches the management cluster if told hosted, and is inconclusive if none comes", func() {
			shareKubeconfig("kubeconfig")
			launch("UPGRADE_MONITOR_CLUSTER=hosted")
			p.awaitOutput("waiting for .*nested_kubeconfig")
			p.stop(syscall.SIGTERM)
			p.expectTooLittleSeen(exitInconclusive)
		})

		It("keeps to the management cluster if told to", func() {
			shareKubeconfig("kubeconfig")
			p.share("nested_kubeconfig", "not a kubeconfig")
			launch("UPGRADE_MONITOR_CLUSTER=management")
			p.awaitOutput("recording to")
		})

		DescribeTable("ends at once on a bad parameter", func(variable string) {
			launch(variable + "=typo")
			Expect(p.exitCode()).To(Equal(exitBadInput))
		}, Entry(nil, "UPGRADE_MONITOR_CLUSTER"), Entry(nil, "UPGRADE_MONITOR_INFORMING"))
	})
})
