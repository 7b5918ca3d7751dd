package cluster_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func isExact(u *url.URL) bool { return u.Query().Get("resourceVersionMatch") == "Exact" }

// noResume refuses to resume a watch from before now, as a restarted server does,
// and gives the requests for past revisions to walk.
func noResume(ctx context.Context, r *rig, walk testcluster.Fault) testcluster.Fault {
	GinkgoHelper()
	now, err := r.cluster.Etcd.Revision(ctx)
	Expect(err).NotTo(HaveOccurred())
	return func(w http.ResponseWriter, request *http.Request, pass http.Handler) {
		var from int64
		_, _ = fmt.Sscan(request.URL.Query().Get("resourceVersion"), &from) // A plain list has none.
		switch {
		case request.URL.Query().Has("watch") && from < now:
			testcluster.Refuse(http.StatusGone)(w, request, pass)
		case isExact(request.URL) && walk != nil:
			walk(w, request, pass)
		default:
			pass.ServeHTTP(w, request)
		}
	}
}

// shiftedDate makes a server's clock seem off.
type shiftedDate struct {
	http.ResponseWriter
	by time.Duration
}

func (w shiftedDate) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w shiftedDate) WriteHeader(code int) {
	w.Header().Set("Date", time.Now().Add(w.by).UTC().Format(http.TimeFormat))
	w.ResponseWriter.WriteHeader(code)
}

func clockOffBy(d time.Duration) testcluster.Fault {
	return func(w http.ResponseWriter, request *http.Request, pass http.Handler) {
		pass.ServeHTTP(shiftedDate{w, d}, request)
	}
}

var _ = Describe("A recorder whose server misbehaves", Label("server"), Ordered, ContinueOnFailure, func() {
	r := newRig()

	DescribeTable("resumes after errors in mid-run, "+
		"and loses nothing (origin 26862)", func(ctx context.Context, code int) {
		r.startUpgrade(ctx, brisk)
		r.disconnect(code)
		r.act.Blip("dns", available, "InTheGap", "")
		r.proxy.Set(nil)
		verdict := r.finish()
		Expect(problems(verdict)).To(ConsistOf("fail available/dns InTheGap"))
		Expect(verdict).To(haveGap(recording.KindOperator, recording.Resumed))
	}, Entry(nil, 401), Entry(nil, 403), Entry(nil, 404), Entry(nil, 429), Entry(nil, 500), Entry(nil, 503))

	It("backs off from a server that is coming up, and spares it the lists", func(ctx context.Context) {
		r.startUpgrade(ctx, brisk)
		r.disconnect(http.StatusTooManyRequests)
		before, began := len(r.proxy.Requests()), time.Now()
		time.Sleep(3 * time.Second) // This is the input: how long the server stays down.
		requests := r.proxy.Requests()[before:]
		// Five kinds, each pausing for half of MaxBackoff at least, after three quicker tries.
		Expect(len(requests)).To(BeNumerically("<=", 5*(4+2*time.Since(began).Seconds())))
		Expect(requests).To(HaveEach(HaveField("RawQuery", ContainSubstring("watch=true"))))
		r.proxy.Set(nil)
	})

	It("picks up rotated credentials, and records neither", func(ctx context.Context) {
		everything := testcluster.ReadOnly("*", "*")
		Expect(r.watched.Grant(ctx, testcluster.Alice, everything)).To(Succeed())
		Expect(r.watched.Grant(ctx, testcluster.Bob, everything)).To(Succeed())
		r.connect(r.proxy.URL, testcluster.Alice)
		r.startUpgrade(ctx, brisk)
		r.proxy.Break(func(w http.ResponseWriter, request *http.Request, pass http.Handler) {
			if strings.Contains(request.Header.Get("Authorization"), r.cluster.Token(testcluster.Alice)) {
				request.Header.Set("Authorization", "Bearer expired")
			}
			pass.ServeHTTP(w, request)
		})
		Eventually(r.soFar).Should(haveGap(recording.KindOperator, recording.Open))
		Eventually(r.soFar).Should(HaveField("Gaps", ContainElement(And(
			HaveField("Kind", string(recording.KindOperator)),
			HaveField("Cause", ContainSubstring("rejected the credentials"))))))
		r.act.Blip("dns", available, "WhileExpired", "")
		r.connect(r.proxy.URL, testcluster.Bob)
		Expect(problems(r.finish())).To(ConsistOf("fail available/dns WhileExpired"))
		Expect(r.written()).NotTo(Or(
			ContainSubstring(r.cluster.Token(testcluster.Alice)),
			ContainSubstring(r.cluster.Token(testcluster.Bob))))
	})

	It("does not follow a kubeconfig to another server", func(ctx context.Context) {
		r.startUpgrade(ctx, brisk)
		r.connect(r.cluster.API.URL, testcluster.Admin)
		r.disconnect(http.StatusUnauthorized)
		Consistently(r.soFar, 3*time.Second).Should(haveGap(recording.KindOperator, recording.Open))
		r.proxy.Set(nil)
	})

	It("walks back through 300 revisions, however often that is interrupted", func(ctx context.Context) {
		r.startUpgrade(ctx, brisk)
		r.disconnect(http.StatusServiceUnavailable)
		for i := range 150 {
			r.act.Blip("dns", degraded, fmt.Sprint("Flap", i), "")
		}
		var walked atomic.Int32
		r.proxy.Set(noResume(ctx, r, func(w http.ResponseWriter, request *http.Request, pass http.Handler) {
			if n := walked.Add(1); n%100 == 0 {
				testcluster.Refuse([]int{429, 500, 503}[n/100%3])(w, request, pass)
			} else {
				pass.ServeHTTP(w, request)
			}
		}))
		Eventually(r.soFar).Should(haveGap(recording.KindOperator, recording.Walked))
		findings := findingsOf(r.finish(), "degraded", "dns")
		Expect(findings).To(HaveLen(150))
		for i, f := range findings {
			Expect(f.Reasons).To(ConsistOf(fmt.Sprint("Flap", i)))
		}
		Expect(walked.Load()).To(BeNumerically("<", 320), "what was read is not read again")
	})

	It("keeps what it walked before the history ran out", func(ctx context.Context) {
		r.startUpgrade(ctx, brisk)
		r.disconnect(http.StatusServiceUnavailable)
		r.act.Blip("dns", degraded, "Compacted", "")
		r.act.Blip("dns", available, "Kept", "")
		var walked atomic.Int32
		r.proxy.Set(noResume(ctx, r, func(w http.ResponseWriter, request *http.Request, pass http.Handler) {
			if request.URL.Query().Get("fieldSelector") == "" || walked.Add(1) > 2 {
				testcluster.Refuse(http.StatusGone)(w, request, pass)
			} else {
				pass.ServeHTTP(w, request)
			}
		}))
		Eventually(r.soFar).Should(haveGap(recording.KindOperator, recording.PartlyInferred))
		Expect(problems(r.finish())).To(ConsistOf("fail available/dns Kept", "inconclusive degraded/dns"))
	})

	It("follows operators that were deleted, or made anew, in a gap", func(ctx context.Context) {
		r.startUpgrade(ctx, brisk)
		r.disconnect(http.StatusServiceUnavailable)
		r.act.Blip("console", degraded, "BeforeDeletion", "")
		r.act.DeleteOperator("console")
		r.act.Blip("ingress", available, "OldLife", "")
		r.act.DeleteOperator("ingress")
		r.act.CreateOperator("ingress")
		r.act.ReportHealthy("ingress", "4.21.0")
		r.act.Blip("ingress", available, "NewLife", "")
		r.proxy.Set(noResume(ctx, r, nil))
		Eventually(r.soFar).Should(haveGap(recording.KindOperator, recording.Walked))
		Expect(problems(r.finish())).To(ConsistOf(
			"fail degraded/console BeforeDeletion", "fail available/ingress OldLife NewLife",
			"inconclusive available/console", "inconclusive degraded/ingress", // While it is deleted, it is not healthy.
		))
	})

	It("recovers a whole upgrade, with a scale-up, from one gap", func(ctx context.Context) {
		r.start(ctx, brisk)
		r.disconnect(http.StatusServiceUnavailable)
		r.act.Blip("etcd", degraded, "BeforeTheUpgrade", "")
		r.act.StartUpgrade(target)
		r.act.Blip("etcd", degraded, "InTheUpgrade", "")
		r.act.AddWorker("worker-9")
		r.act.Blip("dns", testcluster.Progressing, "Growing", "")
		r.act.FinishUpgrade()
		r.proxy.Set(noResume(ctx, r, nil))
		Eventually(r.soFar).ShouldNot(haveGap("", recording.Open))
		Expect(problems(r.stop())).To(ConsistOf("fail degraded/etcd InTheUpgrade", "fail scale-up/dns Growing"))
	})

	It("is inconclusive, and says why, if the server never comes back", func(ctx context.Context) {
		timing := brisk
		timing.LastList = time.Second
		r.startUpgrade(ctx, timing)
		r.disconnect(http.StatusBadGateway)
		verdict := r.stop()
		Expect(verdict).To(And(HaveField("Verdict", result.Inconclusive), haveGap(recording.KindOperator, recording.Open)))
		Expect(problems(verdict)).To(
			ContainElements("inconclusive available/dns", "inconclusive degraded/etcd", "inconclusive coverage/"))
	})

	DescribeTable("notices a watch that is open and silent", func(ctx context.Context, silence func() (undo func())) {
		timing := brisk
		timing.Silence, timing.Request = 2*time.Second, 3*time.Second
		r.connect(r.watched.URL, testcluster.Admin)
		r.startUpgrade(ctx, timing)
		undo := silence()
		DeferCleanup(undo)
		r.act.Blip("dns", available, "Unheard", "")
		Eventually(r.soFar).Should(haveGap(recording.KindOperator, recording.Open))
		undo()
		Expect(problems(r.finish())).To(ConsistOf("fail available/dns Unheard"))
	},
		Entry("on a frozen server", func() func() { r.watched.Freeze(); return r.watched.Thaw }),
		Entry("on a server that is cut off from etcd", func() func() { return r.link.Stall() }),
	)

	It("does not pass on a silent watch that it had no time to notice", func(ctx context.Context) {
		timing := brisk
		timing.LastList = time.Second
		r.startUpgrade(ctx, timing)
		r.act.FinishUpgrade()
		Eventually(r.soFar).Should(HaveField("Verdict", result.Pass))
		DeferCleanup(r.link.Stall())
		r.act.Blip("dns", available, "Unheard", "")
		Expect(problems(r.stop())).To(ContainElement("inconclusive available/dns"))
	})

	It("dates changes that a stalled server delivers late by when they were written", func(ctx context.Context) {
		r.startUpgrade(ctx, brisk)
		release := r.link.Stall()
		DeferCleanup(release)
		began := time.Now()
		r.act.Flip("dns", available, "Delayed", "")
		flipped := time.Now()
		time.Sleep(5 * time.Second) // This is the input: how late the change is delivered.
		release()
		Eventually(r.written).Should(ContainSubstring("Delayed"))
		from := findingsOf(r.finish(), "available", "dns")[0].From
		Expect(from).To(And(BeTemporally(">=", began.Add(-time.Second)), BeTemporally("<=", flipped)))
	})

	DescribeTable("keeps the cluster's time when its own clock is off", func(ctx context.Context, skew time.Duration) {
		r.proxy.Set(clockOffBy(skew))
		r.startUpgrade(ctx, brisk)
		r.act.Blip("dns", available, "Skewed", "")
		verdict := r.finish()
		Expect(problems(verdict)).To(ConsistOf("fail available/dns Skewed"))
		Expect(verdict.From).To(BeTemporally("~", time.Now().Add(skew), time.Minute))
		Expect(verdict.Notes).To(ContainElement(ContainSubstring("own clock")))
	}, Entry(nil, 7*time.Minute), Entry(nil, -7*time.Minute))

	It("is not led astray by one server whose clock is wrong", func(ctx context.Context) {
		r.startUpgrade(ctx, brisk)
		r.act.BeginRollout("config-operator")
		r.proxy.Break(clockOffBy(40 * time.Minute))
		Eventually(r.soFar).Should(haveGap(recording.KindOperator, recording.Unchanged, recording.Resumed))
		verdict := r.finish()
		Expect(problems(verdict)).To(BeEmpty())
		Expect(verdict.To).To(BeTemporally("~", time.Now(), time.Minute))
	})

	It("stops although its credential plugin is stuck", func(ctx context.Context) {
		timing := brisk
		timing.LastList = time.Second
		r.startUpgrade(ctx, timing)
		config := r.cluster.Kubeconfig(r.proxy.URL, testcluster.Admin)
		// It ends with the spec, whose folder then goes.
		config.AuthInfos[string(testcluster.Admin)] = &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
			APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
			Command: "sh", Args: []string{"-c", `touch "$0/asked" 2>/dev/null; while [ -d "$0" ]; do sleep 0.2; done`, r.dir},
		}}
		Expect(clientcmd.WriteToFile(*config, r.kubeconfig)).To(Succeed())
		r.disconnect(http.StatusUnauthorized)
		asked := filepath.Join(r.dir, "asked")
		Eventually(asked).Should(BeAnExistingFile())
		Expect(r.stop().Verdict).To(Equal(result.Inconclusive))
	})

	It("starts although its first watch is refused as too old", func(ctx context.Context) {
		var refused atomic.Bool
		r.proxy.Set(func(w http.ResponseWriter, request *http.Request, pass http.Handler) {
			if request.URL.Query().Has("watch") && !refused.Swap(true) {
				testcluster.Refuse(http.StatusGone)(w, request, pass)
			} else {
				pass.ServeHTTP(w, request)
			}
		})
		r.startUpgrade(ctx, brisk)
		Expect(r.finish().Verdict).To(Equal(result.Pass))
	})

	It("keeps a violation that it saw before the server went for good", func(ctx context.Context) {
		timing := brisk
		timing.LastList = time.Second
		r.startUpgrade(ctx, timing)
		r.act.WaitOn("config-operator")
		r.act.AddWorker("worker-9")
		r.act.Blip("dns", testcluster.Progressing, "Seen", "")
		Eventually(r.written).Should(And(
			ContainSubstring("waiting on"), ContainSubstring("Seen"), ContainSubstring("worker-9")))
		r.disconnect(http.StatusServiceUnavailable)
		Expect(problems(r.stop())).To(ContainElement("fail scale-up/dns Seen"))
	})

	It("resumes a recording that ends in a torn line", func(ctx context.Context) {
		r.startUpgrade(ctx, brisk)
		r.act.Blip("etcd", degraded, "Torn", "")
		r.stop()
		torn, _, _ := strings.Cut(r.written(), "Torn")
		Expect(os.WriteFile(r.path(), []byte(torn), 0o600)).To(Succeed())
		r.act.Blip("dns", available, "WhileAway", "")
		r.start(ctx, brisk)
		verdict := r.finish()
		Expect(problems(verdict)).To(ConsistOf("fail degraded/etcd Torn", "fail available/dns WhileAway"))
		Expect(verdict.Gaps).To(ContainElement(HaveField("Cause", "the monitor was not running")))
	})

	It("pages its lists, and writes nothing for a node's heartbeat", func(ctx context.Context) {
		for i := range 510 {
			r.act.AddWorker(fmt.Sprint("many-", i))
		}
		r.start(ctx, brisk)
		continues := func(u *url.URL) bool { return u.Query().Has("continue") }
		Expect(slices.ContainsFunc(r.proxy.Requests(), continues)).To(BeTrue())
		awaitNextSecond() // Or else the heartbeat would be no write.
		r.act.SetReady("worker-0", true)
		r.act.Cordon("worker-1")
		Expect(r.stop().Cluster.Nodes).To(Equal(515))
		Expect(strings.Count(r.written(), `"name":"worker-0"`)).To(Equal(1))
		Expect(strings.Count(r.written(), `"name":"worker-1"`)).To(Equal(2))
	})

	It("can vouch for nothing in the gap that a restore of etcd leaves", func(ctx context.Context) {
		r.connect(r.watched.URL, testcluster.Admin)
		r.startUpgrade(ctx, brisk)
		backup, err := r.cluster.Etcd.Backup()
		Expect(err).NotTo(HaveOccurred())
		r.act.Blip("etcd", degraded, "BeforeTheRestore", "")
		Eventually(r.written).Should(ContainSubstring("BeforeTheRestore"))
		r.watched.Kill()
		r.cluster.API.Kill()
		Expect(r.cluster.Etcd.Restore(ctx, backup)).To(Succeed())
		Expect(r.cluster.API.Start(ctx)).To(Succeed())
		Expect(r.watched.Start(ctx)).To(Succeed())
		Eventually(r.soFar).Should(haveGap(recording.KindOperator, recording.Lost))
		r.act.Blip("dns", available, "AfterTheRestore", "")
		Expect(problems(r.finish())).To(ContainElements(
			"fail degraded/etcd BeforeTheRestore", "fail available/dns AfterTheRestore", "inconclusive available/console"))
	})
})
