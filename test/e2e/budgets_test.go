package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/internal/status"
)

// budgetCase is a namespace with two pods, labelled app=web and tier=front.
type budgetCase struct {
	namespace string
	// specs are those of its budgets, less the braces.
	specs []string
	// ready is how many of the pods are, and ofJob is set if a Job owns them.
	ready int
	ofJob bool
	// reason is status's, or "" if it should name none.
	reason string
}

const webPods = "selector: {matchLabels: {app: web}}, "

var budgetCases = []budgetCase{
	{"roomy", []string{webPods + "minAvailable: 1"}, 2, false, ""},
	{"strict", []string{webPods + "minAvailable: 2"}, 2, false, "NeverAllowsEviction"},
	{"job", []string{webPods + "maxUnavailable: 1"}, 2, true, "CannotCountPods"},
	{"ownerless", []string{webPods + "maxUnavailable: 1"}, 2, false, "CannotCountPods"},
	{"at-its-limit", []string{webPods + "minAvailable: 1"}, 1, false, "InsufficientPods"},
	{"all-down", []string{webPods + "minAvailable: 1"}, 0, false, "InsufficientPods"},
	{"lets-the-sick-go", []string{webPods + "minAvailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow"}, 0, false, ""},
	{"no-pods", []string{"selector: {matchLabels: {app: gone}}, minAvailable: 1"}, 2, false, ""},
	{"two-on-a-pod", []string{
		webPods + "minAvailable: 1", "selector: {matchLabels: {app: web, tier: front}}, minAvailable: 1",
	}, 2, false, "MultipleBudgets"},
	{"two-apart", []string{
		webPods + "minAvailable: 1", "selector: {matchLabels: {app: db}}, minAvailable: 1",
	}, 2, false, ""},
}

func (c *budgetCase) create(ctx context.Context) {
	GinkgoHelper()
	act.CreateNamespace(c.namespace)
	for i := range 2 {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: c.namespace, Name: fmt.Sprint("web-", i), Labels: map[string]string{"app": "web", "tier": "front"},
			},
			Spec: corev1.PodSpec{NodeName: "worker-0"}, Status: corev1.PodStatus{Phase: corev1.PodRunning},
		}
		if i < c.ready {
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		}
		if c.ofJob {
			pod.OwnerReferences = []metav1.OwnerReference{
				{APIVersion: "batch/v1", Kind: "Job", Name: "web", UID: "web", Controller: new(true)},
			}
		}
		act.CreatePod(pod)
	}
	for i, spec := range c.specs {
		Expect(cluster.API.Apply(ctx, fmt.Appendf(nil, "{apiVersion: policy/v1, kind: PodDisruptionBudget, "+
			"metadata: {namespace: %s, name: budget-%d}, spec: {%s}}", c.namespace, i, spec))).To(Succeed())
	}
}

// age waits for the controller's word on each budget, and makes that an hour old.
func (c *budgetCase) age(ctx context.Context, g Gomega) {
	budgets := cluster.API.Policy.PodDisruptionBudgets(c.namespace)
	list, err := budgets.List(ctx, metav1.ListOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	for _, pdb := range list.Items {
		g.Expect(pdb.Status.Conditions).To(HaveLen(1))
		pdb.Status.Conditions[0].LastTransitionTime = metav1.NewTime(time.Now().Add(-time.Hour))
		g.Expect(budgets.UpdateStatus(ctx, &pdb, metav1.UpdateOptions{})).Error().NotTo(HaveOccurred())
	}
}

var _ = Describe("Under the real disruption controller", Label("server"), func() {
	It("status names a budget exactly where a dry-run eviction is refused", func(ctx context.Context) {
		act.Install(testcluster.Installation{})
		for _, c := range budgetCases {
			c.create(ctx)
		}
		stop, err := cluster.StartController(ctx, "disruption")
		if err != nil {
			skipOutsideCI(err)
		}
		DeferCleanup(stop)
		for _, c := range budgetCases {
			Eventually(func(g Gomega) { c.age(ctx, g) }).WithTimeout(2 * time.Minute).Should(Succeed())
		}

		m := newMonitor().asServiceAccount(ctx)
		Eventually(func(g Gomega) { // The server's cache of budgets may lag.
			var s status.Status
			g.Expect(m.status("--output", "json")).To(Equal(exitFailed))
			g.Expect(json.Unmarshal(m.output.Contents(), &s)).To(Succeed())
			named := map[string]string{}
			for _, o := range s.Obstacles {
				named[o.Name] = o.Reason
			}
			for _, c := range budgetCases {
				g.Expect(named[c.namespace+"/budget-0"]).To(Equal(c.reason), c.namespace)
			}
		}).Should(Succeed())
		for _, c := range budgetCases {
			// The server asks for a pause after some refusals, which the client would sit out.
			err := cluster.API.Policy.RESTClient().Post().AbsPath("/api/v1").Namespace(c.namespace).
				Resource("pods").Name("web-0").SubResource("eviction").MaxRetries(0).Body(&policyv1.Eviction{
				ObjectMeta:    metav1.ObjectMeta{Namespace: c.namespace, Name: "web-0"},
				DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}},
			}).Do(ctx).Error()
			if c.reason == "" {
				Expect(err).NotTo(HaveOccurred(), c.namespace)
			} else {
				Expect(err).To(MatchError(MatchRegexp("disruption budget|PodDisruptionBudget")), c.namespace)
			}
		}
	})
})
