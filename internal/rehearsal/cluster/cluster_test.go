package cluster_test

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

func fail(err error) { Fail(err.Error(), 3) }

// changedFields names, sorted, what one write changed of a node's update.
func changedFields(before, after *corev1.Node) string {
	changed := map[string]bool{
		"unschedulable": before.Spec.Unschedulable != after.Spec.Unschedulable,
		"bootID":        before.Status.NodeInfo.BootID != after.Status.NodeInfo.BootID,
		"Ready":         before.Status.Conditions[0].Status != after.Status.Conditions[0].Status,
		"UID":           before.UID != after.UID,
	}
	for key, value := range after.Annotations {
		changed[path.Base(key)] = before.Annotations[key] != value
	}
	maps.DeleteFunc(changed, func(_ string, differs bool) bool { return !differs })
	return strings.Join(slices.Sorted(maps.Keys(changed)), " ")
}

var _ = Describe("A cluster", Label("server"), Ordered, ContinueOnFailure, func() {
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
		Expect(api.Config.ClusterVersions().Get(ctx, "version", metav1.GetOptions{})).To(
			HaveField("Status.Conditions", ContainElement(HaveField("Message",
				HaveSuffix("), waiting on etcd over 30 minutes "+
					"and machine-config over 90 minutes which is longer than expected")))))
		act.Upgrade("4.22.1")

		Expect(api.Config.ClusterVersions().Get(ctx, "version", metav1.GetOptions{})).To(
			HaveField("Status.History", HaveExactElements(
				And(HaveField("Version", "4.22.1"), HaveField("State", configv1.CompletedUpdate)),
				And(HaveField("Version", "4.22.0"), HaveField("State", configv1.PartialUpdate),
					HaveField("CompletionTime", Not(BeNil()))),
				HaveField("Version", "4.21.0"),
			)))
		Expect(operator(ctx, "dns").Status.Versions).To(ConsistOf(HaveField("Version", "4.22.1")))
		Expect(operator(ctx, "aro").Status.Versions).To(ConsistOf(HaveField("Version", "v1")))
	})

	It("edits a node that a controller keeps writing to", func(ctx context.Context) {
		rivals := 8
		act.EditNode("worker-0", func(node *corev1.Node) {
			if rivals--; rivals >= 0 {
				act.SetReady("worker-0", rivals%2 == 0)
			}
			node.Spec.Unschedulable = true
		})
		Expect(api.Core.Nodes().Get(ctx, "worker-0", metav1.GetOptions{})).To(HaveField("Spec.Unschedulable", true))
	})

	It("moves lastTransitionTime only with the status", func(ctx context.Context) {
		before := available(ctx, "dns").LastTransitionTime
		act.SetCondition("dns", testcluster.Available, testcluster.True, "Other", "still fine")
		Expect(available(ctx, "dns")).To(And(HaveField("Reason", "Other"), HaveField("LastTransitionTime", before)))
		act.Blip("dns", testcluster.Available, "Down", "")
		Expect(available(ctx, "dns").LastTransitionTime.Time).To(BeTemporally(">", before.Time))
	})

	It("gives machine-config an image of its own, which alone shows a multi-arch migration", func(ctx context.Context) {
		before := operator(ctx, "machine-config").Status.Versions
		act.StartMultiArchMigration()
		act.FinishUpgrade()
		cv, err := api.Config.ClusterVersions().Get(ctx, "version", metav1.GetOptions{})
		Expect(err).NotTo(HaveOccurred())
		Expect(cv.Status.History).To(And(HaveLen(2), HaveEach(HaveField("Version", "4.21.0"))))
		Expect(operator(ctx, "machine-config").Status.Versions).To(HaveExactElements(before[0], And(
			HaveField("Name", "operator-image"),
			HaveField("Version", Not(BeElementOf(before[1].Version, cv.Status.Desired.Image))),
		)))
	})

	It("updates a node in the order of machine-config's own controllers", func(ctx context.Context) {
		act.BeginPoolUpdate("worker")
		before, err := api.Core.Nodes().Get(ctx, "worker-0", metav1.GetOptions{})
		Expect(err).NotTo(HaveOccurred())
		changes, err := api.Core.Nodes().Watch(ctx, metav1.ListOptions{ResourceVersion: before.ResourceVersion,
			FieldSelector: "metadata.name=worker-0"})
		Expect(err).NotTo(HaveOccurred())
		defer changes.Stop()
		act.Reboot("worker-0")

		for _, want := range []string{
			"desiredConfig", "state", "desiredDrain", "unschedulable", "lastAppliedDrain", "Ready",
			"Ready bootID", "Ready", "desiredDrain", "unschedulable", "lastAppliedDrain", "currentConfig state",
		} {
			after := (<-changes.ResultChan()).Object.(*corev1.Node)
			Expect(changedFields(before, after)).To(Equal(want))
			before = after
		}
	})

	Describe("has a pool that", func() {
		pool := func(ctx context.Context) *mcfgv1.MachineConfigPool {
			GinkgoHelper()
			pool, err := api.Machines.MachineConfigPools().Get(ctx, "worker", metav1.GetOptions{})
			Expect(err).NotTo(HaveOccurred())
			return pool
		}
		holding := func(ctx context.Context) (types []string) {
			for _, c := range pool(ctx).Status.Conditions {
				if c.Status == corev1.ConditionTrue {
					types = append(types, string(c.Type))
				}
			}
			return types
		}

		It("lags behind new work, and behind its nodes", func(ctx context.Context) {
			act.RenderConfig("worker")
			Expect(holding(ctx)).To(ConsistOf("Updated"))
			Expect(pool(ctx).Status.ObservedGeneration).To(BeNumerically("<", pool(ctx).Generation))
			act.SyncPool("worker")
			Expect(holding(ctx)).To(ConsistOf("Updating"))
			act.Reboot("worker-0")
			Expect(pool(ctx).Status.UpdatedMachineCount).To(BeZero())
			act.SyncPool("worker")
			Expect(pool(ctx).Status.UpdatedMachineCount).To(BeEquivalentTo(1))
		})

		It("is kept from being Updated by one cordoned node", func(ctx context.Context) {
			old := pool(ctx).Status.Configuration.Name
			act.BeginPoolUpdate("worker")
			act.Reboot("worker-0")
			act.Cordon("worker-0")
			act.FinishPoolUpdate("worker")
			Expect(holding(ctx)).To(ConsistOf("Updating"))
			s := pool(ctx).Status
			Expect([]int32{s.MachineCount, s.UpdatedMachineCount, s.ReadyMachineCount, s.UnavailableMachineCount}).
				To(Equal([]int32{2, 2, 1, 1}))
			Expect(s.Configuration.Name).To(Equal(old))
		})

		It("is neither Updated nor Updating while it is paused with work", func(ctx context.Context) {
			act.PausePool("worker")
			act.BeginPoolUpdate("worker")
			Expect(holding(ctx)).To(BeEmpty())
			act.UnpausePool("worker")
			Expect(holding(ctx)).To(ConsistOf("Updating"))
			act.FinishPoolUpdate("worker")
			Expect(holding(ctx)).To(ConsistOf("Updated"))
		})
	})

	It("resets even pods that are stuck Terminating", func(ctx context.Context) {
		act.SetNamespaces("dns", "openshift-dns")
		act.CreatePod(&corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: "openshift-dns", Name: "stuck", Finalizers: []string{"example.invalid/hold"},
			},
			Spec:   corev1.PodSpec{NodeName: "worker-0"},
			Status: corev1.PodStatus{Phase: corev1.PodRunning},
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

	It("takes writes on a second server while the first is down, "+
		"and keeps their history until compacted", func(ctx context.Context) {
		second, err := cluster.AddAPIServer(ctx, testcluster.ServerOptions{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(second.Kill)
		past := metav1.ListOptions{
			ResourceVersion:      operator(ctx, "dns").ResourceVersion,
			ResourceVersionMatch: metav1.ResourceVersionMatchExact,
		}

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
		Expect(err).To(
			MatchError(And(HavePrefix("starting kube-apiserver: it exited"), ContainSubstring("unknown flag: --no-such-flag"))))
	})
})
