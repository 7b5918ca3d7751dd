package e2e_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const dnsNamespace = "openshift-dns"

// crashing creates a pod whose container is backing off. Its owner, if it has
// one, is a DaemonSet.
func crashing(namespace, name, node, owner string) {
	GinkgoHelper()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: corev1.PodSpec{NodeName: node, Containers: []corev1.Container{
			{Name: "dns", Image: "example.invalid/dns", Env: []corev1.EnvVar{{Name: "PASSWORD", Value: "from-the-pod-spec"}}},
		}},
		Status: corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{{
			Name: "dns", RestartCount: 4,
			State: corev1.ContainerState{
				Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff", Message: "from-the-pod-log"},
			},
		}}},
	}
	if owner != "" {
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "DaemonSet", Name: owner, UID: "1"}}
	}
	act.CreatePod(pod)
}

func nonCriticalDaemonSet(ctx context.Context, name string) {
	GinkgoHelper()
	Expect(cluster.API.Apply(ctx, fmt.Appendf(nil, `
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: %s, namespace: %s, annotations: {networkoperator.openshift.io/non-critical: ""}}
spec:
  selector: {matchLabels: {a: b}}
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: example.invalid/c}]}}
`, name, dnsNamespace))).To(Succeed())
}

var _ = Describe("Pods", func() {
	BeforeEach(func() {
		act.Install(testcluster.Installation{})
		act.SetNamespaces("dns", dnsNamespace)
	})

	It("are named in the finding that they overlap, in every report, and nothing else of them is kept", func() {
		m := watch()
		act.StartUpgrade(next)
		act.CreateNamespace("tenant")
		crashing("tenant", "not-ours", "worker-0", "")
		crashing(dnsNamespace, "dns-default-x7k2p", "worker-1", "")
		m.awaitRecorded("dns-default-x7k2p")
		act.Blip("dns", testcluster.Degraded, "DNSDegraded", "")
		act.FinishUpgrade()

		Expect(m.expectOnlyFailure("degraded/dns").Evidence).To(ConsistOf(And(
			HaveField("Name", "dns-default-x7k2p"), HaveField("Namespace", dnsNamespace), HaveField("Node", "worker-1"),
			HaveField("Container", "dns"), HaveField("Reason", "CrashLoopBackOff"), HaveField("Restarts", 4))))
		markdown := m.replay("--output", "markdown")
		Expect(markdown.exitCode()).To(Equal(exitFailed))
		for _, report := range []string{
			m.printed(),
			markdown.printed(),
			readFile(m.artifact(junitFile)),
			readFile(m.artifact("upgrade-conformance-summary.html")),
		} {
			Expect(report).To(ContainSubstring("dns-default-x7k2p"))
		}
		Expect(readFile(m.artifact(recordingFile))).NotTo(Or(ContainSubstring("from-the-pod"), ContainSubstring("not-ours")))
	})

	It("that crash-loop unreported are a finding, "+
		"unless non-critical or on a node that has just come up", func(ctx context.Context) {
		nonCriticalDaemonSet(ctx, "optional")
		m := newMonitor().withPolicy("crashLoop: {after: 2s}").watch()
		act.StartUpgrade(next)
		act.Reboot("worker-0")
		crashing(dnsNamespace, "just-rebooted", "worker-0", "")
		crashing(dnsNamespace, "non-critical", "worker-1", "optional")
		crashing(dnsNamespace, "unreported", "worker-1", "needed")
		m.awaitOutput(`informing dns \[crashloop-reported\]`)
		act.FinishUpgrade()

		m.expectPass()
		c := m.caseOf("crashloop-reported/dns")
		Expect(c).To(And(HaveField("Outcome", result.Fail), HaveField("Blocking", false)))
		Expect(c.Findings).To(ConsistOf(HaveField("Message", ContainSubstring("openshift-dns/unreported"))))
	})

	It("that hold up a drain are named, with the node, when machine-config is over its limit", func() {
		m := newMonitor().withPolicy("timeLimit: {operators: {machine-config: 3s}}").watch()
		act.CreatePod(&corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: dnsNamespace, Name: "stuck"},
			Spec:       corev1.PodSpec{NodeName: "worker-1"},
		})
		act.StartUpgrade(next)
		act.RollOut("config-operator", "etcd", "kube-apiserver", "console", "ingress", "dns", "network")
		act.BeginRollout("machine-config")
		act.BeginPoolUpdate("worker")
		act.Drain("worker-1")
		act.DeletePod(dnsNamespace, "stuck", 1)
		act.DegradePool("worker", "failed to drain node worker-1")
		m.awaitOutput(`violation machine-config \[time-limit\]`)
		m.awaitRecorded("stuck-terminating")

		Expect(m.stop(syscall.SIGTERM)).To(Equal(exitFailed))
		Expect(m.caseOf("time-limit/machine-config").Findings).To(ConsistOf(HaveField("Evidence", HaveExactElements(
			HaveField("Summary", "node worker-1: still draining"),
			HaveField("Summary", "pod openshift-dns/stuck on worker-1: Terminating past its grace period"),
			HaveField("Summary", ContainSubstring("failed to drain node worker-1"))))))
	})

	It("are followed as an operator's namespaces change, and never cluster-wide", func() {
		before := len(readFile(auditLog))
		m := watch()
		act.StartUpgrade(next)
		act.SetNamespaces("dns", "openshift-dns-new")
		crashing("openshift-dns-new", "newly-ours", "worker-0", "")
		m.awaitRecorded("newly-ours")
		crashing(dnsNamespace, "no-longer-ours", "worker-0", "")
		act.FinishUpgrade()
		m.expectPass()
		Expect(readFile(m.artifact(recordingFile))).NotTo(ContainSubstring("no-longer-ours"))
		Expect(readFile(auditLog)[before:]).To(
			And(ContainSubstring("/namespaces/openshift-dns-new/pods"), Not(ContainSubstring("/api/v1/pods"))))
	})

	It("that recovered while the monitor was away are no finding after --resume", func() {
		policy := "crashLoop: {after: 3s}"
		m := newMonitor().withPolicy(policy).watch()
		act.StartUpgrade(next)
		crashing(dnsNamespace, "short-lived", "worker-0", "")
		m.awaitRecorded("short-lived")
		m.stop(syscall.SIGKILL)
		act.DeletePod(dnsNamespace, "short-lived", 0)
		time.Sleep(4 * time.Second) // This is the input: an absence longer than crashLoop.after.
		again := newMonitor().withPolicy(policy)
		again.artifacts = m.artifacts
		again.watch("--resume")
		act.FinishUpgrade()
		again.expectPass()
		Expect(again.caseOf("crashloop-reported/dns")).To(
			And(HaveField("Findings", BeEmpty()), HaveField("Outcome", result.Inconclusive)))
		Expect(again.result().Gaps).To(gapClosed("Pod", "relisted"))
	})

	DescribeTable("are optional", func(ctx context.Context, allowed bool, why string, args ...string) {
		if !allowed {
			withoutPods := append(slices.Clone(readRules[:2]), testcluster.ReadOnly("", "nodes"))
			Expect(cluster.API.Grant(ctx, watcher, withoutPods...)).To(Succeed())
		}
		m := watch(args...)
		act.StartUpgrade(next)
		crashing(dnsNamespace, "unseen", "worker-0", "")
		act.Blip("dns", testcluster.Degraded, "DNSDegraded", "")
		act.FinishUpgrade()

		Expect(m.expectOnlyFailure("degraded/dns").Evidence).To(BeEmpty())
		Expect(m.caseOf("crashloop-reported/dns")).To(
			And(HaveField("Outcome", result.Skip), HaveField("Detail", ContainSubstring(why))))
		Expect(strings.Join(m.result().Notes, "\n")).To(ContainSubstring(why))
		Expect(m.result().Gaps).To(BeEmpty())
	},
		Entry("when listing them is forbidden", false, "no permission to list pods"),
		Entry("with --no-pods", true, "--no-pods", "--no-pods"),
	)
})
