package cluster_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// changed names the objects that events change or delete.
func changed(events []recording.Event) (names []string) {
	for _, e := range events {
		if _, meta := e.Object(); e.Type == recording.Changed || e.Type == recording.Deleted {
			names = append(names, meta.Name)
		}
	}
	return names
}

// noHistory answers as a server that has compacted everything up to now.
func noHistory(ctx context.Context, r *rig) testcluster.Fault {
	return noResume(ctx, r, testcluster.Refuse(http.StatusGone))
}

var _ = Describe("A recorder in the field", Label("server"), Ordered, ContinueOnFailure, func() {
	r := newRig()

	It("finds every outage, at its time, "+
		"if the Date header is 20 s ahead of the objects' timestamps", func(ctx context.Context) {
		r.proxy.Set(clockOffBy(20 * time.Second))
		r.start(ctx, brisk)
		// The operators fall quiet for longer than the clocks differ, and ClusterVersion does not.
		for i := 0; r.recorder.Now().Sub(r.log.Recording().Events[0].Time) < 22*time.Second; i++ {
			r.act.RejectRelease("NotYet", fmt.Sprint(i))
			Eventually(r.log.Recording).Should(HaveField("Events", ContainElement(
				HaveField("Time", BeTemporally(">", r.recorder.Now().Add(2*time.Second))))))
		}
		r.act.StartUpgrade(target)
		began := r.recorder.Now()
		r.act.Blip("dns", available, "Watched", "")
		Eventually(r.written).Should(ContainSubstring("Watched"))
		r.disconnect(http.StatusServiceUnavailable)
		r.act.Blip("etcd", degraded, "Recovered", "")
		r.proxy.Set(clockOffBy(20 * time.Second))
		verdict := r.finish()
		Expect(problems(verdict)).To(ConsistOf("fail available/dns Watched", "fail degraded/etcd Recovered"))
		Expect(findingsOf(verdict, "available", "dns")[0].From).To(BeTemporally(">=", began))
	})

	DescribeTable("makes up no change and no restore in resuming a recording that lacks fields",
		func(ctx context.Context, fault func(context.Context, *rig) testcluster.Fault) {
			r.startUpgrade(ctx, brisk)
			r.stop()
			// As if its writer had kept none of these.
			facts := regexp.MustCompile(`,"(?:architecture|platform|image)":"[^"]*"`)
			earlier := facts.ReplaceAllString(r.written(), "")
			Expect(len(earlier)).To(BeNumerically("<", len(r.written())-200))
			Expect(os.WriteFile(r.path(), []byte(earlier), 0o600)).To(Succeed())
			r.act.EditNode("worker-0", func(n *corev1.Node) { n.Labels["unrelated"] = "yes" })
			r.act.Cordon("worker-1")
			r.proxy.Set(fault(ctx, r))

			r.start(ctx, brisk)
			Eventually(r.soFar).ShouldNot(haveGap("", recording.Open))
			Expect(changed(r.log.Recording().Events[strings.Count(earlier, "\n")-1:])).To(ConsistOf("worker-1"))
			Expect(r.finish()).To(And(HaveField("Verdict", result.Pass), Not(haveGap("", recording.Lost))))
		},
		Entry("by resuming the watch", func(context.Context, *rig) testcluster.Fault { return nil }),
		Entry("by walking back", func(ctx context.Context, r *rig) testcluster.Fault { return noResume(ctx, r, nil) }),
		Entry("with the history gone", noHistory),
	)

	It("does not take a pod that is deleted with no grace period for stuck", func(ctx context.Context) {
		const namespace = "openshift-dns"
		r.act.CreateNamespace(namespace)
		r.act.SetNamespaces("dns", namespace)
		r.start(ctx, brisk)
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "forced", Namespace: namespace}}
		pod.Spec.NodeName = "worker-0"
		r.act.CreatePod(pod)
		r.act.DeletePod(namespace, pod.Name, 0)
		pod.Name, pod.Status = "evicted", corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Evicted"}
		r.act.CreatePod(pod)
		Eventually(r.written).Should(ContainSubstring("Evicted"))
		Expect(r.written()).NotTo(ContainSubstring(string(recording.Terminating)))
	})

	DescribeTable("notices a restore of etcd "+
		"whose revision has passed the cursor", func(ctx context.Context, undone, redone func()) {
		r.startUpgrade(ctx, brisk)
		backup, err := r.cluster.Etcd.Backup()
		Expect(err).NotTo(HaveOccurred())
		undone()
		Expect(r.recorder.CatchUp(ctx)).To(Succeed())
		r.disconnect(http.StatusServiceUnavailable)
		cursor, err := r.cluster.Etcd.Revision(ctx)
		Expect(err).NotTo(HaveOccurred())

		r.watched.Kill()
		r.cluster.API.Kill()
		Expect(r.cluster.Etcd.Restore(ctx, backup)).To(Succeed())
		Expect(r.cluster.API.Start(ctx)).To(Succeed())
		Expect(r.watched.Start(ctx)).To(Succeed())
		Eventually(func() (int64, error) {
			r.act.CreateNamespace(fmt.Sprint("filler-", time.Now().UnixNano()))
			return r.cluster.Etcd.Revision(ctx)
		}).Should(BeNumerically(">", cursor))
		redone()
		r.proxy.Set(nil)

		Eventually(r.soFar).Should(
			And(haveGap(recording.KindOperator, recording.Lost), haveGap(recording.KindNode, recording.Lost)))
		Expect(r.finish().Verdict).To(Equal(result.Inconclusive))
	},
		Entry("in an operator that was written again",
			func() { r.act.BeginRollout("config-operator") }, func() { r.act.FinishRollout("config-operator") }),
		Entry("in a node that is again as it was recorded",
			func() { r.act.Cordon("worker-0") }, func() { r.act.Cordon("worker-0") }),
	)
})
