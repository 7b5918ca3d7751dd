package e2e_test

import (
	"context"
	"maps"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

var _ = Describe("Reaching the cluster", func() {
	It("has the initial state on disk when it touches --ready-file", func() {
		act.Install(testcluster.Installation{})
		m := watch()
		Expect(readFile(m.artifact(recordingFile))).To(And(
			ContainSubstring(`"machine-config"`), ContainSubstring(installed), ContainSubstring(`"HighlyAvailable"`),
			ContainSubstring(`"worker-1"`), ContainSubstring(`"pool"`),
		))
	})

	It("uses $KUBECONFIG, and --context over its current context", func() {
		act.Install(testcluster.Installation{})
		m := newMonitor()
		config, allowed := cluster.Kubeconfig(cluster.API.URL, testcluster.Bob), cluster.Kubeconfig(cluster.API.URL, watcher)
		maps.Copy(config.Clusters, allowed.Clusters)
		maps.Copy(config.AuthInfos, allowed.AuthInfos)
		maps.Copy(config.Contexts, allowed.Contexts)
		Expect(clientcmd.WriteToFile(*config, m.kubeconfig)).To(Succeed())
		m.env, m.kubeconfig = []string{"KUBECONFIG=" + m.kubeconfig}, ""

		Expect(m.run().exitCode()).To(Equal(exitBadInput), "the current context's user may read nothing")
		m.watch("--context", allowed.CurrentContext)
		act.Upgrade(next)
		m.expectPass()
	})

	Describe("--wait-for-cluster", func() {
		It("waits for the kubeconfig, then the server, and sees the install", func(ctx context.Context) {
			ownCluster(ctx, testcluster.Options{})
			cluster.API.Kill()
			m := newMonitor()
			Expect(os.Remove(m.kubeconfig)).To(Succeed())
			m.run("--wait-for-cluster", "10m")
			m.awaitOutput(`(?i)waiting for .*kubeconfig`)
			m.as(watcher)
			m.awaitOutput(`(?i)waiting for .*` + cluster.API.Address)
			Expect(m.readyFile).NotTo(BeAnExistingFile())

			Expect(cluster.API.Start(ctx)).To(Succeed())
			act.Install(testcluster.Installation{})
			m.awaitReady().awaitRecorded(`"worker-1"`)
			act.Upgrade(next)
			m.expectPass()
		})

		It("gives up with exit 2, naming what never came", func() {
			m := newMonitor()
			Expect(os.Remove(m.kubeconfig)).To(Succeed())
			Expect(m.run("--wait-for-cluster", "1s").exitCode()).To(Equal(exitBadInput))
			Expect(string(m.stderr.Contents())).To(ContainSubstring(m.kubeconfig))
		})
	})
})
