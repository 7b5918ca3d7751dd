package session_test

import (
	"context"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/internal/session"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster"
)

// One server plays both clusters. The pod's own is the way to it through a proxy.
var _ = Describe("In a pod with a service account", Label("server"), Ordered, func() {
	var (
		servers    *testcluster.Cluster
		own        *testcluster.Proxy
		connection session.Connection
		kubeconfig string
	)

	BeforeAll(func(ctx context.Context) {
		var err error
		servers, err = testcluster.Start(ctx, testcluster.Options{Logf: GinkgoT().Logf})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(servers.Stop)
		servers.API.Actor(func(err error) { Fail(err.Error()) }).Install(testcluster.Installation{})
	})

	BeforeEach(func() {
		var err error
		own, err = servers.NewProxy(servers.API.URL)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(own.Close)

		dir := GinkgoT().TempDir()
		kubeconfig = filepath.Join(dir, "kubeconfig")
		GinkgoT().Setenv("KUBECONFIG", "")
		home := clientcmd.RecommendedHomeFile
		clientcmd.RecommendedHomeFile = filepath.Join(dir, "home")
		DeferCleanup(func() { clientcmd.RecommendedHomeFile = home })

		admin := servers.RESTConfig(own.URL, testcluster.Admin)
		pod := &rest.Config{Host: own.URL, BearerToken: admin.BearerToken, BearerTokenFile: filepath.Join(dir, "token")}
		pod.CAFile = filepath.Join(dir, "ca.crt")
		Expect(os.WriteFile(pod.BearerTokenFile, []byte(admin.BearerToken), 0o600)).To(Succeed())
		Expect(os.WriteFile(pod.CAFile, admin.CAData, 0o600)).To(Succeed())
		connection = session.Connection{InCluster: func() (*rest.Config, error) { return pod, nil }}
	})

	start := func(ctx context.Context, timeout time.Duration, waiting func(error)) error {
		GinkgoHelper()
		j, err := judge.Load("default", exceptions.Options{}, "")
		Expect(err).NotTo(HaveOccurred())
		recorder := cluster.Options{Config: connection.Loader(), NoPods: true}
		s, err := session.Open(session.Options{Recorder: recorder, Judge: j, Dir: GinkgoT().TempDir()})
		Expect(err).NotTo(HaveOccurred())
		if err := s.Start(ctx, timeout, waiting); err != nil {
			Expect(s.Abandon()).To(Succeed())
			return err
		}
		_, err = s.Finish(recording.End{Reason: "the spec is over"}, false)
		return err
	}

	It("watches its own cluster if no kubeconfig is named", func(ctx context.Context) {
		Expect(start(ctx, 0, nil)).To(Succeed())
		Expect(own.Requests()).NotTo(BeEmpty())
	})

	It("applies --as to the service account", func(ctx context.Context) {
		connection.Overrides.AuthInfo.Impersonate = string(testcluster.Bob)
		Expect(start(ctx, 0, nil)).To(MatchError(ContainSubstring("missing permissions")))
	})

	It("prefers --token to the service account's", func(ctx context.Context) {
		connection.Overrides.AuthInfo.Token = servers.Token(testcluster.Bob)
		Expect(start(ctx, 0, nil)).To(MatchError(ContainSubstring("missing permissions")))
	})

	DescribeTable("waits for a kubeconfig, and never watches its own cluster", func(ctx context.Context, name func()) {
		name()
		Expect(start(ctx, 0, nil)).To(MatchError(ContainSubstring("--wait-for-cluster")))
		Expect(start(ctx, time.Minute, func(err error) {
			Expect(err).To(MatchError(ContainSubstring(kubeconfig)))
			Expect(servers.WriteKubeconfig(kubeconfig, servers.API.URL, testcluster.Admin)).To(Succeed())
		})).To(Succeed())
		Expect(own.Requests()).To(BeEmpty())
	},
		Entry("that $KUBECONFIG names", func() { GinkgoT().Setenv("KUBECONFIG", kubeconfig) }),
		Entry("that is one of several in $KUBECONFIG", func() {
			GinkgoT().Setenv("KUBECONFIG", kubeconfig+".other"+string(os.PathListSeparator)+kubeconfig)
		}),
		Entry("that --kubeconfig names", func() { connection.Kubeconfig = kubeconfig }),
		Entry("that is still empty", func() {
			connection.Kubeconfig = kubeconfig
			Expect(os.WriteFile(kubeconfig, nil, 0o600)).To(Succeed())
		}),
	)
})
