package cluster

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/randfill"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster/apiclient"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/podtrouble"
)

// oneOf fills a type with the words that mean something to the reducers.
func oneOf[S ~string](words ...S) func(*S, randfill.Continue) {
	return func(s *S, c randfill.Continue) { *s = words[c.Intn(len(words))] }
}

// filler fills every field of an API object, at random.
func filler(seed int64, words ...string) *randfill.Filler {
	return randfill.NewWithSeed(seed).NilChance(0.3).NumElements(1, 3).Funcs(
		oneOf(words...),
		oneOf(corev1.ConditionTrue, corev1.ConditionFalse, corev1.ConditionUnknown),
		oneOf(corev1.NodeReady, corev1.NodeDiskPressure, corev1.NodeNetworkUnavailable, "ReadyToo"),
		oneOf(corev1.PodReady, corev1.PodScheduled, corev1.PodInitialized),
		oneOf(corev1.PodPending, corev1.PodRunning, corev1.PodSucceeded, corev1.PodFailed),
		func(t *metav1.Time, c randfill.Continue) { t.Time = time.Unix(c.Int63n(4e9), 0) },
		func(n *int64, c randfill.Continue) { *n = c.Int63n(2) },
		func(n *int32, c randfill.Continue) { *n = c.Int31n(6) },
	)
}

// decodedWhole returns an object as the server would send it, and a full decode of that.
func decodedWhole[T any, P interface {
	*T
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}](object P) (apiclient.Raw, P) {
	GinkgoHelper()
	data, err := object.Marshal()
	Expect(err).NotTo(HaveOccurred())
	full := P(new(T))
	Expect(full.Unmarshal(data)).To(Succeed())
	return apiclient.Raw{Data: data, Protobuf: true}, full
}

var _ = Describe("The protobuf field filter, beside a full decode,", func() {
	const seeds = 400

	It("gives the same node", func() {
		const daemon = "machineconfiguration.openshift.io/"
		var nodes []*recording.Node
		for seed := range int64(seeds) {
			var node corev1.Node
			filler(seed, "", "17", "other", "drain-1", corev1.LabelArchStable, "node-role.kubernetes.io/master",
				daemon+"state", daemon+"currentConfig", daemon+"desiredConfig", daemon+"reason",
				daemon+"desiredDrain", daemon+"lastAppliedDrain").Fill(&node)
			node.Namespace = "" // No node has one.
			raw, full := decodedWhole(&node)
			want := source.Node(full)
			Expect(kind{name: recording.KindNode}.reduce(raw)).To(Equal(want), "seed %d", seed)
			nodes = append(nodes, want.State.Node)
		}
		for _, telling := range []string{"ControlPlane", "Cordoned", "Draining", "ConfigState", "Ready.Reason"} {
			Expect(nodes).To(ContainElement(HaveField(telling, Not(BeZero()))), "no seed sets %s", telling)
		}
	})

	It("gives the same troubles of a pod, and the same drain", func() {
		budgets := []*policyv1.PodDisruptionBudget{{}}
		budgets[0].Namespace, budgets[0].Status.DesiredHealthy, budgets[0].Status.CurrentHealthy = "ours", 1, 1
		budgets[0].Spec.Selector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: "app", Operator: metav1.LabelSelectorOpDoesNotExist},
		}}
		now := time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)
		type reduced struct {
			events          []recording.Event
			drain           *recording.Drain
			resourceVersion string
		}
		reduce := func(pod *corev1.Pod) reduced {
			var tracker podtrouble.Tracker
			events := append(tracker.Observe(pod, now), tracker.Flush(now.Add(time.Hour))...)
			pods := []*corev1.Pod{pod}
			drain := source.Drain("a", pods, budgets, func(string) []*corev1.Pod { return pods })
			return reduced{events, drain, pod.ResourceVersion}
		}

		troubles, refused := map[recording.TroubleKind]bool{}, false
		for seed := range int64(seeds) {
			var pod corev1.Pod
			filler(seed, "app", "ours", "Evicted", "CrashLoopBackOff", "ImagePullBackOff", corev1.PodReasonUnschedulable,
				"DaemonSet", "ReplicaSet", "pod-template-hash", corev1.MirrorPodAnnotationKey).Fill(&pod)
			pod.Namespace = "ours"
			if seed%2 == 0 {
				pod.DeletionTimestamp = nil // The filler always sets it.
			}
			raw, full := decodedWhole(&pod)
			filtered, err := decodePod(raw)
			Expect(err).NotTo(HaveOccurred())
			want := reduce(full)
			Expect(reduce(filtered)).To(Equal(want), "seed %d", seed)
			Expect(filtered.Spec.Containers).To(BeEmpty(), "they may hold credentials")

			for _, e := range want.events {
				for _, trouble := range e.Pod.Troubles {
					troubles[trouble.Kind] = true
				}
			}
			refused = refused || (len(want.drain.Pods) > 0 && len(want.drain.Pods[0].Budgets) > 0)
		}
		Expect(troubles).To(HaveLen(5), "the seeds must reach every kind of trouble")
		Expect(refused).To(BeTrue(), "the seeds must reach a budget that refuses")
	})
})
