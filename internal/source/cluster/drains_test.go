package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster"
)

// hasty takes any drain for stalled almost at once.
var hasty = cluster.Timing{
	MaxBackoff: time.Second, Heartbeat: 200 * time.Millisecond, StalledDrain: 400 * time.Millisecond,
}

// required are the permissions without which nothing is recorded.
var required = []rbacv1.PolicyRule{
	testcluster.ReadOnly("config.openshift.io", "*"),
	testcluster.ReadOnly("machineconfiguration.openshift.io", "*"),
	testcluster.ReadOnly("", "nodes"),
}

func (r *rig) looks() (looks []recording.Drain) {
	for _, e := range r.log.Recording().Events {
		if e.Drain != nil {
			looks = append(looks, *e.Drain)
		}
	}
	return looks
}

// asked lists the requests so far for a resource, as path and field selector.
func (r *rig) asked(plural string) (requests []string) {
	for _, u := range r.proxy.Requests() {
		if strings.HasSuffix(u.Path, "/"+plural) {
			requests = append(requests, strings.TrimSpace(u.Path+" "+u.Query().Get("fieldSelector")))
		}
	}
	return requests
}

// awaitLooks returns once the recorder has made a whole further look at a node.
func (r *rig) awaitLooks() {
	GinkgoHelper()
	before := len(r.asked("pods"))
	Eventually(func() int { return len(r.asked("pods")) }).Should(BeNumerically(">", before+1))
}

var _ = Describe("A stalled drain", Label("server"), Ordered, func() {
	r := newRig()
	blocked := recording.Drain{Node: "worker-0", Pods: []recording.DrainPod{{
		Namespace: "shop", Name: "ledger-0",
		Budgets: []recording.Budget{{Namespace: "shop", Name: "ledger", Expected: 2, Healthy: 2, Desired: 2}},
	}, {Namespace: "shop", Name: "web-0"}}}
	unguarded := recording.Drain{Node: "worker-0", Pods: []recording.DrainPod{
		{Namespace: "shop", Name: "ledger-0"}, blocked.Pods[1],
	}}

	// setBudget has the real controller write the status, where there is one.
	var setBudget func(namespace, app string, minAvailable, pods int32)
	BeforeAll(func(ctx context.Context) {
		err := r.cluster.StartDisruptionController(ctx)
		settle := r.act.AwaitBudget
		if errors.Is(err, testcluster.ErrNoControllers) {
			AddReportEntry("Budgets' statuses are scripted", err.Error())
			settle, err = r.act.SyncBudget, nil
		}
		Expect(err).NotTo(HaveOccurred())
		setBudget = func(namespace, app string, minAvailable, pods int32) {
			r.act.SetBudget(namespace, app, minAvailable)
			settle(namespace, app, pods)
		}
	})
	BeforeEach(func() {
		r.act.RunApp("shop", "ledger", "worker-0", "worker-1")
		r.act.RunApp("shop", "web", "worker-0", "worker-1")
		r.act.RunApp("elsewhere", "queue", "worker-1")
		setBudget("shop", "ledger", 2, 2)
		setBudget("shop", "web", 1, 2)
		setBudget("elsewhere", "queue", 1, 1)
	})

	stall := func(ctx context.Context) {
		GinkgoHelper()
		r.startUpgrade(ctx, hasty)
		r.act.BeginPoolUpdate("worker")
		r.act.Drain("worker-0")
		Eventually(r.looks).ShouldNot(BeEmpty())
	}

	It("names the pods that are left, and the budget that the server refuses, "+
		"until they give way", func(ctx context.Context) {
		stall(ctx)
		r.awaitLooks()
		Expect(r.looks()).To(HaveExactElements(blocked))
		Expect(r.asked("pods")).To(HaveEach("/api/v1/pods spec.nodeName=worker-0"))
		Expect(r.asked("poddisruptionbudgets")).To(HaveEach("/apis/policy/v1/namespaces/shop/poddisruptionbudgets"))
		Expect(r.act.Evict("shop", "ledger-0")).To(BeFalse())

		setBudget("shop", "ledger", 1, 2)
		Eventually(r.looks).Should(HaveExactElements(blocked, unguarded))
		Expect(r.act.Evict("shop", "ledger-0")).To(BeTrue())
		Expect(r.act.Evict("shop", "web-0")).To(BeTrue())
		r.stop()
	})

	It("names a pod that won't terminate, leaves static pods out, "+
		"and records nothing of a spec", func(ctx context.Context) {
		const secret = "swordfish"
		spec := corev1.PodSpec{NodeName: "worker-0", Containers: []corev1.Container{
			{Name: "main", Image: secret, Env: []corev1.EnvVar{{Name: "WORD", Value: secret}}},
		}}
		r.act.CreatePod(&corev1.Pod{Spec: spec, ObjectMeta: metav1.ObjectMeta{
			Namespace: "shop", Name: "volume", Finalizers: []string{"example.com/unmount"},
			Labels: map[string]string{"word": secret}, Annotations: map[string]string{"word": secret},
		}})
		r.act.CreatePod(&corev1.Pod{Spec: spec, ObjectMeta: metav1.ObjectMeta{
			Namespace: "shop", Name: "static", Annotations: map[string]string{corev1.MirrorPodAnnotationKey: "hash"},
		}})
		r.act.DeletePod("shop", "volume", 1)
		r.act.DeletePod("shop", "static", 1)
		stall(ctx)
		Expect(r.looks()[0].Pods).To(HaveExactElements(blocked.Pods[0], And(
			HaveField("Name", "volume"), HaveField("Finalizers", ConsistOf("example.com/unmount")),
			HaveField("Deadline", Not(BeZero())),
		), blocked.Pods[1]))
		Expect(r.written()).NotTo(ContainSubstring(secret))
	})

	It("says once that it may not read budgets, and names them when it may", func(ctx context.Context) {
		rules := append(slices.Clone(required), testcluster.ReadOnly("", "pods"))
		Expect(r.watched.Grant(ctx, testcluster.Alice, rules...)).To(Succeed())
		r.connect(r.proxy.URL, testcluster.Alice)
		stall(ctx)
		r.awaitLooks()
		Expect(strings.Count(r.written(), "no permission to list poddisruptionbudgets")).To(Equal(1))
		Expect(r.looks()).To(HaveExactElements(unguarded))

		rules = append(rules, testcluster.ReadOnly("policy", "poddisruptionbudgets"))
		Expect(r.watched.Grant(ctx, testcluster.Alice, rules...)).To(Succeed())
		Eventually(r.looks).Should(ContainElement(blocked))
		r.act.PowerOff("worker-0")
		r.act.PowerOn("worker-0")
		r.act.Reboot("worker-1")
		r.act.FinishPoolUpdate("worker")
		Expect(problems(r.finish())).To(BeEmpty())
	})

	It("has the error of the node's MachineConfigNode", func(ctx context.Context) {
		r.proxy.Set(func(w http.ResponseWriter, request *http.Request, pass http.Handler) {
			if !strings.HasSuffix(request.URL.Path, "/machineconfignodes") {
				pass.ServeHTTP(w, request)
				return
			}
			fmt.Fprint(w, `{"metadata": {"resourceVersion": "1"}, "items": [{"metadata": {"name": "worker-0"},
				"status": {"conditions": [{"type": "Drained", "status": "Unknown", "message": "Error: denied"}]}}]}`)
		})
		stall(ctx)
		Expect(r.looks()[0].Error).To(Equal("denied"))
		Expect(r.asked("machineconfignodes")).To(HaveEach(HaveSuffix(" metadata.name=worker-0")))
	})

	It("does not take a failed list for the end of the block", func(ctx context.Context) {
		stall(ctx)
		r.proxy.Set(func(w http.ResponseWriter, request *http.Request, pass http.Handler) {
			if strings.HasSuffix(request.URL.Path, "/poddisruptionbudgets") {
				testcluster.Refuse(http.StatusServiceUnavailable)(w, request, pass)
				return
			}
			pass.ServeHTTP(w, request)
		})
		r.awaitLooks()
		Expect(r.looks()).To(HaveExactElements(blocked))
	})

	It("is taken up by a resumed recorder, which repeats nothing", func(ctx context.Context) {
		stall(ctx)
		r.stop()
		slow := hasty
		slow.StalledDrain = 2 * time.Second
		r.start(ctx, slow)
		r.awaitLooks()
		Expect(r.looks()).To(HaveExactElements(blocked))
		setBudget("shop", "ledger", 1, 2)
		Eventually(r.looks).Should(HaveExactElements(blocked, unguarded))
	})

	It("is the only thing for which users' namespaces cost a request", func(ctx context.Context) {
		r.act.SetNamespaces("dns", "openshift-dns")
		// requests are those of a new recording in which a node is drained in good time.
		requests := func() (paths []string) {
			before := len(r.proxy.Requests())
			r.dir = GinkgoT().TempDir()
			r.start(ctx, brisk)
			r.act.Reboot("worker-1")
			r.stop()
			for _, u := range slices.DeleteFunc(r.proxy.Requests()[before:], isCatchingUp) {
				paths = append(paths, u.Path)
			}
			return paths
		}
		without := requests()
		for i := range 50 {
			r.act.RunApp(fmt.Sprint("tenant-", i), "app", "worker-1")
			r.act.SetBudget(fmt.Sprint("tenant-", i), "app", 1)
		}
		Expect(requests()).To(ConsistOf(without))
		Expect(r.asked("poddisruptionbudgets")).To(BeEmpty())
		Expect(r.asked("pods")).To(HaveEach("/api/v1/namespaces/openshift-dns/pods"))
	})
})

// isCatchingUp spots the requests whose number depends on how far a watch had got at the stop.
func isCatchingUp(u *url.URL) bool {
	return u.Query().Has("resourceVersion") && u.Query().Get("resourceVersion") != "0"
}
