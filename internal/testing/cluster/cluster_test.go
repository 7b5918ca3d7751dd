package cluster_test

import (
	"context"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/testing/cluster"
)

func fail(err error) { Fail(err.Error(), 3) }

var _ = Describe("A cluster", Ordered, ContinueOnFailure, func() {
	var (
		cluster *testcluster.Cluster
		api     *testcluster.APIServer
		act     *testcluster.Actor
	)

	BeforeAll(func(ctx context.Context) {
		var err error
		cluster, err = testcluster.Start(ctx, testcluster.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(cluster.Stop)
		api, act = cluster.API, cluster.API.Actor(fail)
	})

	BeforeEach(func(ctx context.Context) {
		Expect(api.Reset(ctx)).To(Succeed())
		act.Install(testcluster.Installation{})
	})

	operator := func(ctx context.Context, name string) *configv1.ClusterOperator {
		GinkgoHelper()
		co, err := api.Config.ClusterOperators().Get(ctx, name, metav1.GetOptions{})
		Expect(err).NotTo(HaveOccurred())
		return co
	}
	available := func(ctx context.Context, name string) configv1.ClusterOperatorStatusCondition {
		GinkgoHelper()
		var found configv1.ClusterOperatorStatusCondition
		Expect(operator(ctx, name).Status.Conditions).To(ContainElement(HaveField("Type", testcluster.Available), &found))
		return found
	}

	It("acts out a retargeted upgrade that the real CRDs accept", func(ctx context.Context) {
		act.CreateAddOn("aro", "v1")
		act.StartUpgrade("4.22.0")
		act.WaitOnOverdue("etcd", "machine-config")
		Expect(api.Config.ClusterVersions().Get(ctx, "version", metav1.GetOptions{})).To(HaveField("Status.Conditions", ContainElement(HaveField("Message",
			HaveSuffix("), waiting on etcd over 30 minutes and machine-config over 90 minutes which is longer than expected")))))
		act.Upgrade("4.22.1")

		Expect(api.Config.ClusterVersions().Get(ctx, "version", metav1.GetOptions{})).To(HaveField("Status.History", HaveExactElements(
			And(HaveField("Version", "4.22.1"), HaveField("State", configv1.CompletedUpdate)),
			And(HaveField("Version", "4.22.0"), HaveField("State", configv1.PartialUpdate), HaveField("CompletionTime", Not(BeNil()))),
			HaveField("Version", "4.21.0"),
		)))
		Expect(operator(ctx, "dns").Status.Versions).To(ConsistOf(HaveField("Version", "4.22.1")))
		Expect(operator(ctx, "aro").Status.Versions).To(ConsistOf(HaveField("Version", "v1")))
	})

	It("moves lastTransitionTime only with the status", func(ctx context.Context) {
		before := available(ctx, "dns").LastTransitionTime
		act.SetCondition("dns", testcluster.Available, testcluster.True, "Other", "still fine")
		Expect(available(ctx, "dns")).To(And(HaveField("Reason", "Other"), HaveField("LastTransitionTime", before)))
		act.Blip("dns", testcluster.Available, "Down", "")
		Expect(available(ctx, "dns").LastTransitionTime.Time).To(BeTemporally(">", before.Time))
	})

	It("reboots a node under the same UID", func(ctx context.Context) {
		before, err := api.Core.Nodes().Get(ctx, "worker-0", metav1.GetOptions{})
		Expect(err).NotTo(HaveOccurred())
		act.Reboot("worker-0")
		Expect(api.Core.Nodes().Get(ctx, "worker-0", metav1.GetOptions{})).To(And(
			HaveField("UID", before.UID),
			HaveField("Spec.Unschedulable", false),
			HaveField("Status.NodeInfo.BootID", Not(Equal(before.Status.NodeInfo.BootID))),
		))
	})

	It("has a paused pool with work neither Updated nor Updating", func(ctx context.Context) {
		holding := func() (types []string) {
			pool, err := api.Machines.MachineConfigPools().Get(ctx, "worker", metav1.GetOptions{})
			Expect(err).NotTo(HaveOccurred())
			for _, c := range pool.Status.Conditions {
				if c.Status == corev1.ConditionTrue {
					types = append(types, string(c.Type))
				}
			}
			return types
		}
		act.PausePool("worker")
		act.BeginPoolUpdate("worker")
		Expect(holding()).To(BeEmpty())
		act.UnpausePool("worker")
		Expect(holding()).To(ConsistOf("Updating"))
		act.FinishPoolUpdate("worker")
		Expect(holding()).To(ConsistOf("Updated"))
	})

	It("resets even pods that are stuck Terminating", func(ctx context.Context) {
		act.SetNamespaces("dns", "openshift-dns")
		act.CreatePod(&corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "openshift-dns", Name: "stuck", Finalizers: []string{"example.invalid/hold"}},
			Spec:       corev1.PodSpec{NodeName: "worker-0"},
			Status:     corev1.PodStatus{Phase: corev1.PodRunning},
		})
		act.DeletePod("openshift-dns", "stuck", 30)
		Expect(api.Core.Pods("").List(ctx, metav1.ListOptions{})).To(HaveField("Items", HaveLen(1)))
		Expect(api.Reset(ctx)).To(Succeed())
		Expect(api.Core.Pods("").List(ctx, metav1.ListOptions{})).To(HaveField("Items", BeEmpty()))
	})

	It("enforces a grant, a manifest and their removal at once", func(ctx context.Context) {
		path := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
		Expect(cluster.WriteKubeconfig(path, api.URL, testcluster.Alice)).To(Succeed())
		config, err := clientcmd.BuildConfigFromFlags("", path)
		Expect(err).NotTo(HaveOccurred())
		listNodes := func() error {
			_, err := corev1client.NewForConfigOrDie(config).Nodes().List(ctx, metav1.ListOptions{})
			return err
		}
		beForbidden := MatchError(apierrors.IsForbidden, "IsForbidden")

		Expect(listNodes()).To(beForbidden)
		Expect(api.Grant(ctx, testcluster.Alice, testcluster.ReadOnly("", "nodes"))).To(Succeed())
		Expect(listNodes()).To(Succeed())
		Expect(api.Grant(ctx, testcluster.Alice)).To(Succeed())
		Expect(listNodes()).To(beForbidden)
		Expect(api.Apply(ctx, []byte(`---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: alice}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: alice}]
---
`))).To(Succeed())
		Expect(listNodes()).To(Succeed())
		Expect(api.Reset(ctx)).To(Succeed())
		Expect(listNodes()).To(beForbidden)
	})

	It("is silent while frozen", func(ctx context.Context) {
		api.Freeze()
		DeferCleanup(api.Thaw)
		Eventually(func() error {
			brief, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			_, err := api.Core.Nodes().List(brief, metav1.ListOptions{})
			return err
		}).WithTimeout(time.Minute).Should(MatchError(context.DeadlineExceeded))
		api.Thaw()
		Expect(operator(ctx, "dns").Name).To(Equal("dns"))
	})

	It("takes writes on a second server while the first is down, and keeps their history until compacted", func(ctx context.Context) {
		second, err := cluster.AddAPIServer(ctx, testcluster.ServerOptions{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(second.Kill)
		past := metav1.ListOptions{ResourceVersion: operator(ctx, "dns").ResourceVersion, ResourceVersionMatch: metav1.ResourceVersionMatchExact}

		api.Stop()
		second.Actor(fail).Flip("dns", testcluster.Available, "Down", "")
		Expect(api.Start(ctx)).To(Succeed())
		Expect(available(ctx, "dns").Reason).To(Equal("Down"))
		Expect(api.Config.ClusterOperators().List(ctx, past)).To(HaveField("Items", Not(BeEmpty())))

		Expect(cluster.Etcd.Compact(ctx)).To(Succeed())
		_, err = api.Config.ClusterOperators().List(ctx, past)
		Expect(err).To(MatchError(apierrors.IsResourceExpired, "IsResourceExpired"))
	})

	It("goes back in time on a restore", func(ctx context.Context) {
		backup, err := cluster.Etcd.Backup()
		Expect(err).NotTo(HaveOccurred())
		act.Flip("dns", testcluster.Available, "Down", "")
		api.Kill()
		Expect(cluster.Etcd.Restore(ctx, backup)).To(Succeed())
		Expect(api.Start(ctx)).To(Succeed())
		Expect(available(ctx, "dns").Status).To(Equal(testcluster.True))
	})

	It("quotes the log of a server that does not start", func(ctx context.Context) {
		_, err := cluster.AddAPIServer(ctx, testcluster.ServerOptions{Flags: []string{"--no-such-flag"}})
		Expect(err).To(MatchError(And(HavePrefix("starting kube-apiserver: it exited"), ContainSubstring("unknown flag: --no-such-flag"))))
	})
})
