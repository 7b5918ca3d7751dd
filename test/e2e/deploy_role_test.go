package e2e_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

const operandNamespace = "openshift-operands"

var workloadKinds = []string{"DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"}

// loopEveryWorkload gives dns a non-critical workload of each kind, with a pod
// that crash-loops.
func loopEveryWorkload(ctx context.Context) {
	GinkgoHelper()
	act.SetNamespaces("dns", operandNamespace)
	for _, kind := range workloadKinds {
		Expect(cluster.API.Apply(ctx, fmt.Appendf(nil, `
apiVersion: apps/v1
kind: %s
metadata: {name: spare, namespace: %s, annotations: {networkoperator.openshift.io/non-critical: ""}}
spec:
  selector: {matchLabels: {app: spare}}
  template:
    metadata: {labels: {app: spare}}
    spec: {containers: [{name: main, image: example.invalid/operand}]}
`, kind, operandNamespace))).To(Succeed())
		act.CreatePod(&corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: operandNamespace, Name: strings.ToLower(kind),
				OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: kind, Name: "spare", UID: "spare"}},
			},
			Spec: corev1.PodSpec{NodeName: "worker-0"},
			Status: corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{{
				Name: "main", RestartCount: 5,
				State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}},
			}}},
		})
	}
}

// singleGrants splits rules into one for each resource and verb.
func singleGrants(rules []rbacv1.PolicyRule) (grants []rbacv1.PolicyRule) {
	for _, rule := range rules {
		for _, group := range rule.APIGroups {
			for _, resource := range rule.Resources {
				for _, verb := range rule.Verbs {
					grants = append(grants, rbacv1.PolicyRule{
						APIGroups: []string{group}, Resources: []string{resource},
						ResourceNames: rule.ResourceNames, Verbs: []string{verb},
					})
				}
			}
		}
	}
	return grants
}

var _ = Describe("deploy: the ClusterRole", func() {
	It("is enough to see pods and non-critical workloads, and to read back a gap", func(ctx context.Context) {
		// Only a server that has restarted makes the monitor walk back.
		ownCluster(ctx, testcluster.Options{})
		act.Install(testcluster.Installation{})
		loopEveryWorkload(ctx)
		m := newMonitor().asServiceAccount(ctx).watch()
		Expect(m.stop(syscall.SIGTERM)).To(Equal(exitInconclusive))
		Expect(strings.Count(readFile(m.artifact(recordingFile)), `"nonCritical":true`)).To(
			BeNumerically(">=", len(workloadKinds)))

		act.StartUpgrade(next)
		act.BeginPoolUpdate("worker")
		act.Blip("ingress", testcluster.Available, "Unwatched", "")
		act.Reboot("worker-1")
		act.FinishUpgrade()
		act.FinishPoolUpdate("worker")
		Expect(cluster.API.Restart(ctx)).To(Succeed())
		m.run("--resume")

		Expect(m.exitCode()).To(Equal(exitFailed))
		Expect(m.caseOf("available/ingress").Findings).To(
			ConsistOf(And(HaveField("Reasons", ConsistOf("Unwatched")), HaveField("Inferred", false))))
		for _, kind := range []string{"ClusterVersion", "ClusterOperator", "MachineConfigPool", "Node"} {
			Expect(m.result().Gaps).To(ContainElement(And(HaveField("Kind", kind), HaveField("Closure", "walked"))))
		}
		Expect(readFile(m.artifact(recordingFile))).NotTo(ContainSubstring("no permission"))
	})

	It("only lists and watches, and the monitor misses any one verb of it", func(ctx context.Context) {
		act.Install(testcluster.Installation{})
		loopEveryWorkload(ctx)
		grants := singleGrants(decodeDeployed[rbacv1.ClusterRole]("clusterrole.yaml").Rules)
		Expect(grants).To(HaveEach(HaveField("Verbs", HaveEach(BeElementOf("list", "watch")))))
		for i, grant := range grants {
			if grant.APIGroups[0] == "policy" || grant.Resources[0] == "machineconfignodes" {
				continue // Only a stalled drain, or status, would miss it.
			}
			missing := grant.Verbs[0] + " " + grant.Resources[0]
			By("taking away " + missing)
			Expect(cluster.API.Grant(ctx, watcher, slices.Delete(slices.Clone(grants), i, i+1)...)).To(Succeed())
			if m := newMonitor().run(); grant.Resources[0] == "pods" || grant.APIGroups[0] == "apps" {
				m.awaitReady().awaitRecorded("no permission to " + missing)
				Expect(m.stop(syscall.SIGTERM)).To(Equal(exitInconclusive))
			} else {
				Expect(m.exitCode()).To(Equal(exitBadInput))
				Expect(m.printed()).To(ContainSubstring("cannot " + missing))
			}
		}
	})
})
