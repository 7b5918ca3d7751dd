package podtrouble_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/podtrouble"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

func TestPodTrouble(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Pod trouble")
}

var (
	running   = corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	completed = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed"}}
	backOff   = waiting("CrashLoopBackOff")
)

func waiting(reason string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}
}

func newPod(status corev1.PodStatus) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "pod", UID: "1"}, Status: status}
}

func containers(state corev1.ContainerState, restarts int) []corev1.ContainerStatus {
	return []corev1.ContainerStatus{{Name: "c", State: state, RestartCount: int32(restarts)}}
}

var _ = Describe("A tracker", func() {
	var tracker *podtrouble.Tracker
	var events []recording.Event

	BeforeEach(func() { tracker, events = &podtrouble.Tracker{}, nil })

	observe := func(at time.Time, pod *corev1.Pod) {
		events = append(events, tracker.Tick(at)...)
		events = append(events, tracker.Observe(pod, at)...)
	}
	see := func(at string, state corev1.ContainerState, restarts int) {
		observe(scenario.Time(at), newPod(corev1.PodStatus{ContainerStatuses: containers(state, restarts)}))
	}
	// troubles ends the run, and returns what the timeline makes of it.
	troubles := func(end string) []timeline.PodTrouble {
		events = append(events, tracker.Flush(scenario.Time(end))...)
		return timeline.Build(&recording.Recording{Events: events}, timeline.Options{Now: scenario.Time(end)}).Pods
	}
	lasting := func(from, to string) OmegaMatcher {
		return HaveField("Span", timeline.Span{From: scenario.Time(from), To: scenario.Time(to)})
	}

	It("writes nothing for a healthy pod, nor for a restart now and then", func() {
		see("0s", waiting("ContainerCreating"), 0)
		for i, at := range []string{"1m", "20m", "40m", "60m"} {
			see(at, running, i)
		}
		Expect(troubles("2h")).To(BeEmpty())
		Expect(events).To(BeEmpty())
	})

	It("makes one trouble, and few events, of a loop that alternates with Running and Completed", func() {
		for round := range 40 {
			at := scenario.Start.Add(time.Duration(round) * time.Minute)
			for i, state := range []corev1.ContainerState{running, completed, backOff} {
				observe(at.Add(time.Duration(i)*time.Second), newPod(corev1.PodStatus{ContainerStatuses: containers(state, round)}))
			}
		}
		Expect(troubles("40m")).To(ConsistOf(And(lasting("2s", "40m"), HaveField("Restarts", 39), HaveField("Open", true))))
		Expect(len(events)).To(BeNumerically("<=", 8))
	})

	It("sees a loop by its restarts alone", func() {
		for i, at := range []string{"0s", "1m", "2m", "3m", "4m"} {
			see(at, running, i)
		}
		Expect(troubles("30m")).To(ConsistOf(lasting("1m", "4m")))
	})

	It("ends a loop when the container came up, even if the run ends soon after", func() {
		see("1m", backOff, 3)
		see("5m", running, 4)
		Expect(troubles("6m30s")).To(ConsistOf(And(lasting("1m", "5m"), HaveField("Open", false))))
	})

	It("takes two crashes some minutes apart for no long loop, but a steady series for one", func() {
		see("1m", backOff, 3)
		see("2m", running, 4)
		see("8m", backOff, 4)
		see("9m", running, 5)
		Expect(troubles("10m")).To(HaveExactElements(lasting("1m", "2m"), lasting("8m", "9m")))
		see("15m", backOff, 6)
		Expect(troubles("16m")).To(ConsistOf(lasting("1m", "16m")))
	})

	It("ends an init container's loop when it succeeds", func() {
		observe(scenario.Time("1m"), newPod(corev1.PodStatus{InitContainerStatuses: containers(backOff, 2)}))
		observe(scenario.Time("8m"), newPod(corev1.PodStatus{InitContainerStatuses: containers(completed, 3)}))
		Expect(troubles("30m")).To(ConsistOf(lasting("1m", "8m")))
	})

	It("ends a trouble when the pod is deleted or replaced", func() {
		see("1m", backOff, 3)
		replacement := newPod(corev1.PodStatus{ContainerStatuses: containers(waiting("ErrImagePull"), 0)})
		replacement.UID = "2"
		observe(scenario.Time("3m"), replacement)
		key := podtrouble.Key{Namespace: "ns", Name: "pod"}
		events = append(events, tracker.Delete(key, scenario.Time("4m"), scenario.Time("9m"))...)
		Expect(troubles("30m")).To(HaveExactElements(lasting("1m", "3m"), lasting("3m", "4m")))
	})

	It("writes one event for an image pull that alternates between failing and backing off", func() {
		see("1m", waiting("ErrImagePull"), 0)
		see("2m", waiting("ImagePullBackOff"), 0)
		Expect(events).To(HaveLen(1))
		see("3m", running, 0)
		Expect(troubles("9m")).To(ConsistOf(And(lasting("1m", "3m"), HaveField("Kind", recording.ImagePull))))
	})

	It("takes a pod for stuck once its grace period is over, with no further word from it", func() {
		pod := newPod(corev1.PodStatus{})
		pod.DeletionTimestamp = &metav1.Time{Time: scenario.Time("2m")}
		observe(scenario.Time("1m"), pod)
		Expect(events).To(BeEmpty())
		Expect(troubles("9m")).To(ConsistOf(And(lasting("2m", "9m"), HaveField("Kind", recording.Terminating))))
	})

	It("gives a pod with no grace period half a minute to go", func() {
		pod := newPod(corev1.PodStatus{})
		observe(scenario.Start, pod)
		pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = &metav1.Time{Time: scenario.Start}, new(int64(0))
		observe(scenario.Time("1m"), pod)
		Expect(events).To(BeEmpty())
		Expect(troubles("9m")).To(ConsistOf(lasting("90s", "9m")))
	})

	DescribeTable("knows by its status alone", func(status corev1.PodStatus, reasons ...string) {
		observe(scenario.Start, newPod(status))
		var got []string
		for _, trouble := range troubles("1m") {
			got = append(got, trouble.Reason)
		}
		Expect(got).To(Equal(reasons))
	},
		Entry("an evicted pod", corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Evicted"}, "Evicted"),
		Entry("a full node", corev1.PodStatus{Phase: corev1.PodFailed, Reason: "OutOfpods"}, "OutOfpods"),
		Entry("a busy node", corev1.PodStatus{Phase: corev1.PodFailed, Reason: "OutOfcpu"}, "OutOfcpu"),
		Entry("an unschedulable pod", corev1.PodStatus{Conditions: []corev1.PodCondition{
			{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: "Unschedulable"},
		}}, "Unschedulable"),
	)

	DescribeTable("honours the non-critical annotation", func(marked string, replicaSetExists, want bool) {
		annotations := func(kind string) map[string]string {
			if kind == marked {
				return map[string]string{"networkoperator.openshift.io/non-critical": ""}
			}
			return nil
		}
		tracker.Workloads = func(kind, _, name string) *metav1.ObjectMeta {
			switch {
			case kind == "ReplicaSet" && replicaSetExists:
				return &metav1.ObjectMeta{
					Annotations:     annotations(kind),
					OwnerReferences: []metav1.OwnerReference{{Kind: "Deployment", Name: "app"}},
				}
			case kind == "Deployment" && name == "app":
				return &metav1.ObjectMeta{Annotations: annotations(kind)}
			}
			return nil
		}
		pod := newPod(corev1.PodStatus{ContainerStatuses: containers(backOff, 1)})
		pod.Annotations, pod.Labels = annotations("Pod"), map[string]string{"pod-template-hash": "5d9"}
		pod.OwnerReferences = []metav1.OwnerReference{{Kind: "ReplicaSet", Name: "app-5d9"}}
		observe(scenario.Start, pod)
		Expect(troubles("1m")).To(ConsistOf(HaveField("NonCritical", want)))
	},
		Entry("on the Deployment", "Deployment", true, true),
		Entry("on the Deployment, with its ReplicaSet unseen", "Deployment", false, true),
		Entry("not on the pod", "Pod", true, false),
	)
})
