package e2e_test

import (
	"context"
	"net/http"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

var _ = Describe("kubectl's connection flags", func() {
	It("need no kubeconfig, and leave --token out of the output and the artifacts", func() {
		act.Install(testcluster.Installation{})
		m, token := newMonitor(), cluster.Token(watcher)
		m.kubeconfig = ""
		authority := writeFile(m.dir, "ca.crt", string(cluster.RESTConfig(cluster.API.URL, watcher).CAData))
		m.watch("--server", cluster.API.URL, "--certificate-authority", authority, "--token", token)
		act.Upgrade(next)
		m.expectPass()

		Expect(m.printed()).NotTo(ContainSubstring(token))
		files, err := os.ReadDir(m.artifacts)
		Expect(err).NotTo(HaveOccurred())
		for _, file := range files {
			Expect(readFile(m.artifact(file.Name()))).NotTo(ContainSubstring(token), file.Name())
		}
	})

	It("impersonate with --as", func(ctx context.Context) {
		act.Install(testcluster.Installation{})
		impersonate := rbacv1.PolicyRule{
			APIGroups: []string{""}, Resources: []string{"users"}, Verbs: []string{"impersonate"},
		}
		Expect(cluster.API.Grant(ctx, testcluster.Bob, impersonate)).To(Succeed())
		m := newMonitor().as(testcluster.Bob)
		Expect(m.run().exitCode()).To(Equal(exitBadInput))
		m.watch("--as", string(watcher))
	})

	It("give up on a silent server after --request-timeout", func() {
		proxy, err := cluster.NewProxy(cluster.API.URL)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(proxy.Close)
		proxy.Set(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() })
		// Without the flag, --timeout would come first, and with other words.
		m := newMonitor().run("-s", proxy.URL, "--request-timeout", "100ms", "--timeout", "25s")
		Expect(m.exitCode()).To(Equal(exitBadInput))
		Expect(m.printed()).To(ContainSubstring("cannot reach the API server at " + proxy.URL))
	})

	const secret = "k7Qx2mVd"
	DescribeTable("keep a credential out of the error", func(said string, args ...string) {
		m := newMonitor().run(args...)
		Expect(m.exitCode()).To(Equal(exitBadInput))
		Expect(m.printed()).To(And(ContainSubstring(said), Not(ContainSubstring(secret))))
	},
		Entry("when it is refused", "401", "--token", secret),
		Entry("when it holds a line break", "Authorization", "--token", secret+"\nx"),
		Entry("when it clashes with a password", "cannot be used",
			"--token", secret, "--username", "u", "--password", secret),
		Entry("after a flag that lacks its value", "unexpected argument", "--as", "--token", secret),
		Entry("as another flag's value", "--timeout", "--timeout", "--token="+secret),
		Entry("after a stray space", "unexpected argument", "--password=", secret),
		Entry("with one dash", "unknown shorthand", "-token="+secret),
	)
})
